/* Each allocation of each call that may make any fails in turn. The call must report it, leak
   nothing, leave its arguments whole, and work when tried again. Files have a test of their own. */
#include "tests/allocation/failing.h"
#include "tests/support/harness.h"
#include <pthread.h>
#include <string.h>

enum { SIDE = 3 };

typedef struct Arguments {
  CuRand rng;
  CuMatrix owner;
  CuVector vector_owner;
  CuMatrix x, y;       /* of one shape, and positive */
  CuMatrix transposed; /* of x's shape, transposed */
  CuMatrix square;     /* positive definite */
  CuMatrix narrow;     /* as tall as x, and as wide as `square` */
  CuMatrix few_rows;   /* the first of y's, as many as `narrow` has columns */
  CuMatrix on_host;    /* of x's shape, in float, with gaps */
  CuVector row, column, other_column, host_row;
  CuVector short_column;          /* the start of `column`, as long as a side of `square` */
  CuVector indexes, host_indexes; /* a 0 for each row of x */
  CuVector one, four;             /* the first elements of `square` */
  double number;
  CuMoments moments;
  bool equal;
} Arguments;

/* Builds, uses and frees a cuRAND generator. Where cuRAND is missing, only the building can be
 * tried. */
static CuStatus use_curand(Arguments *a) {
  CuRand rng;
  CuStatus status = cu_rand_open_engine(&rng, CUMATRIX_PHILOX, 1, 0, 1, a->x.device);
  if (status != CUMATRIX_OK)
    return status == CUMATRIX_UNSUPPORTED ? CUMATRIX_OK : status;
  status = cu_rand_gaussian(&rng, &a->x, 0, 1);
  cu_rand_close_engine(&rng);
  return status;
}

static CuStatus init_and_free_matrix(void) {
  CuMatrix m;
  CuStatus status = cu_matrix_init(&m, 5, 7, CUMATRIX_FLOAT, 0);
  cu_matrix_free(&m);
  return status;
}

static CuStatus init_and_free_vector(void) {
  CuVector v;
  CuStatus status = cu_vector_init(&v, 5, CUMATRIX_FLOAT, 0);
  cu_vector_free(&v);
  return status;
}

/* These are large enough to go to LAPACK, cuBLAS and cuSOLVER. */
static CuStatus use_large_batch(void) {
  const int64_t count = 3, order = 65;
  CuMatrix both;
  CuStatus status = cu_matrix_init(&both, count * order, 2 * order, CUMATRIX_FLOAT, 0);
  if (status != CUMATRIX_OK)
    return status;
  CuMatrix a = cu_matrix_range(&both, 0, both.rows, 0, order);
  CuMatrix b = cu_matrix_range(&both, 0, both.rows, order, order);
  status = cu_cholesky_batched(&a, count);
  if (status == CUMATRIX_OK)
    status = cu_triangular_solve_batched(&b, CUMATRIX_LEFT, &a, CUMATRIX_TRANS, count);
  cu_matrix_free(&both);
  return status;
}

// clang-format off
#define EACH_CALL(X) \
  X(init_and_free_matrix()) \
  X(init_and_free_vector()) \
  X(cu_matrix_resize(&a->owner, 5, 7, CUMATRIX_COPY_DATA)) \
  X(cu_vector_resize(&a->vector_owner, 5, CUMATRIX_COPY_DATA)) \
  X(cu_copy(&a->x, &a->on_host)) \
  X(cu_copy(&a->on_host, &a->x)) \
  X(cu_copy_from_mat(&a->transposed, &a->on_host, CUMATRIX_TRANS)) \
  X(cu_copy_rows_from_vec(&a->x, &a->host_row)) \
  X(cu_copy_rows(&a->x, &a->y, &a->indexes)) \
  X(cu_add_rows(&a->x, 2, &a->y, &a->host_indexes)) \
  X(cu_lookup(&a->column, &a->x, &a->host_indexes, &a->indexes)) \
  X(cu_copy_to_rows(&a->x, &a->y, &a->indexes)) \
  X(cu_add_to_rows(&a->x, 2, &a->y, &a->host_indexes)) \
  X(cu_copy_to_elements(&a->x, &a->column, NULL, &a->indexes)) \
  X(cu_add_elements(&a->x, 2, &a->column, &a->indexes, &a->host_indexes)) \
  X(cu_add_counts(&a->row, &a->indexes)) \
  X(cu_add_pair_counts(&a->x, &a->host_indexes, &a->indexes)) \
  X(cu_add_histogram(&a->row, &a->narrow, 1, 2)) \
  X(cu_add_row_ranges(&a->x, &a->y, &a->indexes, &a->host_indexes)) \
  X(cu_matrix_get(&a->x, 1, 1, &a->number)) \
  X(cu_swap_elements(&a->x, &a->y)) \
  X(cu_add_mat(&a->x, 2, &a->transposed, CUMATRIX_TRANS)) \
  X(cu_sum(&a->x, &a->number)) \
  X(cu_moments(&a->x, &a->moments)) \
  X(cu_min(&a->x, &a->number, NULL)) \
  X(cu_max(&a->x, &a->number, NULL)) \
  X(cu_norm(&a->x, 3, &a->number)) \
  X(cu_frobenius_norm(&a->x, &a->number)) \
  X(cu_approx_equal(&a->x, &a->x, 0, &a->equal)) \
  X(cu_dot(&a->x, &a->y, &a->number)) \
  X(cu_trace_mat_mat(&a->x, &a->transposed, CUMATRIX_NO_TRANS, &a->number)) \
  X(cu_sum_into(&a->one, &a->x)) \
  X(cu_moments_into(&a->four, &a->x)) \
  X(cu_min_into(&a->one, NULL, &a->x)) \
  X(cu_max_into(&a->one, NULL, &a->x)) \
  X(cu_norm_into(&a->one, &a->x, 2)) \
  X(cu_dot_into(&a->one, &a->x, &a->y)) \
  X(cu_approx_equal_into(&a->one, &a->x, &a->y, 0)) \
  X(cu_trace_mat_mat_into(&a->one, &a->x, &a->transposed, CUMATRIX_NO_TRANS)) \
  X(cu_log_sum_exp_into(&a->one, &a->column)) \
  X(cu_add_row_sum_mat(&a->row, 2, &a->x, 3)) \
  X(cu_add_col_sum_mat(&a->column, 2, &a->x, 3)) \
  X(cu_add_diag_mat2(&a->row, 2, &a->x, CUMATRIX_TRANS, 3)) \
  X(cu_add_diag_mat_mat(&a->row, 2, &a->x, CUMATRIX_TRANS, &a->y, CUMATRIX_NO_TRANS, 3)) \
  X(cu_add_diag_mat_mat(&a->column, 2, &a->x, CUMATRIX_NO_TRANS, &a->transposed, CUMATRIX_NO_TRANS, 3)) \
  X(cu_mean_var_per_row(&a->column, &a->other_column, &a->x)) \
  X(cu_mean_var_per_col(&a->row, NULL, &a->x)) \
  X(cu_min_per_row(&a->column, &a->indexes, &a->x)) \
  X(cu_max_per_row(&a->column, &a->indexes, &a->x)) \
  X(cu_min_per_col(&a->row, NULL, &a->x)) \
  X(cu_max_per_col(&a->row, NULL, &a->x)) \
  X(cu_find_row_max_id(&a->indexes, &a->x)) \
  X(cu_norm_per_row(&a->column, &a->x, 2)) \
  X(cu_norm_per_col(&a->row, &a->x, 2)) \
  X(cu_softmax_per_row(&a->x, &a->x)) \
  X(cu_log_softmax_per_row(&a->x, &a->y)) \
  X(cu_diff_softmax_per_row(&a->x, &a->y, &a->x)) \
  X(cu_diff_log_softmax_per_row(&a->x, &a->y, &a->x)) \
  X(cu_diff_xent(&a->x, &a->host_indexes, &a->column)) \
  X(cu_cumsum_per_row(&a->x, &a->x)) \
  X(cu_log_sum_exp_per_row(&a->column, &a->x)) \
  X(cu_softmax(&a->column, &a->other_column)) \
  X(cu_log_softmax(&a->column, &a->other_column)) \
  X(cu_cumsum(&a->column, &a->other_column)) \
  X(cu_log_sum_exp(&a->column, &a->number)) \
  X(cu_add_mat_mat(&a->square, 2, &a->narrow, CUMATRIX_TRANS, &a->narrow, CUMATRIX_NO_TRANS, 3)) \
  X(cu_add_mat_vec(&a->column, 2, &a->x, CUMATRIX_NO_TRANS, &a->row, 3)) \
  X(cu_add_mat_vec(&a->row, 2, &a->x, CUMATRIX_TRANS, &a->column, 3)) \
  X(cu_add_vec_vec(&a->x, 2, &a->column, &a->row)) \
  X(cu_sym_add_mat2(&a->square, 2, &a->narrow, CUMATRIX_TRANS, 3)) \
  X(cu_cholesky(&a->square)) \
  X(cu_sym_invert_pos_def(&a->square)) \
  X(cu_qr(&a->narrow, &a->square, &a->narrow)) \
  X(cu_qr_async(&a->square, &a->few_rows, &a->few_rows)) \
  X(cu_sym_eig(&a->short_column, &a->square, &a->square)) \
  X(cu_svd(&a->short_column, &a->narrow, &a->square, &a->narrow)) \
  X(cu_svd(&a->short_column, &a->square, &a->few_rows, &a->few_rows)) \
  X(cu_add_mat_mat_batched(&a->square, 2, &a->narrow, CUMATRIX_TRANS, &a->narrow, CUMATRIX_NO_TRANS, 3, 1)) \
  X(cu_cholesky_batched(&a->square, 1)) \
  X(cu_triangular_solve_batched(&a->few_rows, CUMATRIX_LEFT, &a->square, CUMATRIX_TRANS, 1)) \
  X(use_large_batch()) \
  X(cu_factor_covariance(&a->square, NULL)) \
  X(cu_triangular_solve(&a->narrow, CUMATRIX_RIGHT, &a->square, CUMATRIX_TRANS)) \
  X(cu_pairwise(&a->narrow, &a->x, &a->few_rows, CUMATRIX_EUCLIDEAN)) \
  X(cu_nearest_rows(&a->column, &a->indexes, &a->x, &a->few_rows, CUMATRIX_L1)) \
  X(cu_rand_correlated_gaussian(&a->rng, &a->narrow, NULL, &a->square)) \
  X(cu_rand_gamma(&a->rng, &a->x, 2, 2)) \
  X(cu_rand_poisson(&a->rng, &a->x, 5.5)) \
  X(cu_rand_poisson_each(&a->rng, &a->x, &a->y)) \
  X(cu_rand_binomial(&a->rng, &a->x, 40, 0.3)) \
  X(cu_rand_choice(&a->rng, &a->x, &a->row)) \
  X(cu_rand_choice(&a->rng, &a->x, &a->host_row)) \
  X(cu_rand_dirichlet(&a->rng, &a->x, &a->row)) \
  X(cu_rand_dirichlet(&a->rng, &a->x, &a->host_row)) \
  X(cu_rand_dirichlet_each(&a->rng, &a->x, &a->y)) \
  X(cu_rand_categorical(&a->rng, &a->indexes, &a->x)) \
  X(cu_rand_resample(&a->rng, &a->indexes, &a->row, CUMATRIX_STRATIFIED)) \
  X(cu_rand_resample_log(&a->rng, &a->indexes, &a->column, CUMATRIX_SYSTEMATIC)) \
  X(cu_rand_permutation(&a->rng, &a->x)) \
  X(cu_rand_permuted(&a->rng, &a->x)) \
  X(cu_rand_multinomial_each(&a->rng, &a->x, &a->indexes, &a->y)) \
  X(cu_rand_sample(&a->rng, &a->column, a->x.rows)) \
  X(cu_rand_sample(&a->rng, &a->column, 1 << 24)) \
  X(use_curand(a))
// clang-format on

#define NAME_OF(call) #call,
static const char *const names[] = {EACH_CALL(NAME_OF)};

static CuStatus make_call(int which, Arguments *a) {
#define CALL_IF_ITS_TURN(call)                                                                     \
  if (which-- == 0)                                                                                \
    return call;
  EACH_CALL(CALL_IF_ITS_TURN)
  return CUMATRIX_BAD_ARGUMENT;
}

/* All views lie in `whole` or `on_host`, so that two comparisons cover them. */
typedef struct Bench {
  Arguments arguments;
  CuMatrix whole, original;
  CuMatrix on_host, host_original;
} Bench;

static CuMatrix take_rows(double **next, int64_t rows, int64_t cols, int device) {
  CuMatrix taken = cu_matrix_wrap(*next, rows, cols, cols, CUMATRIX_DOUBLE, device);
  *next += rows * cols;
  return taken;
}

static CuMatrix host_matrix(int64_t rows, int64_t cols, CuType type) {
  return cu_matrix_wrap(scratch(rows * cols, cu_type_size(type)), rows, cols, cols, type,
                        CUMATRIX_HOST);
}

static Bench lay_out(int64_t rows, int64_t cols) {
  int64_t width = 2 * cols + SIDE + 3, count = rows * (width + cols) + cols + SIDE * SIDE;
  Bench bench = {.whole = new_matrix(1, count, CUMATRIX_DOUBLE),
                 .original = new_matrix(1, count, CUMATRIX_DOUBLE),
                 .on_host = host_matrix(rows, cols + 1, CUMATRIX_FLOAT),
                 .host_original = host_matrix(rows, cols + 1, CUMATRIX_FLOAT)};
  int device = test_device();
  double *next = bench.whole.data;
  CuMatrix block = take_rows(&next, rows, width, device), row = take_rows(&next, 1, cols, device);
  CuMatrix host_row = cu_matrix_range(&bench.on_host, 0, 1, 0, cols);
  Arguments *a = &bench.arguments;
  *a = (Arguments){.rng = cu_rand_seed(1),
                   .x = cu_matrix_range(&block, 0, rows, 0, cols),
                   .y = cu_matrix_range(&block, 0, rows, cols, cols),
                   .narrow = cu_matrix_range(&block, 0, rows, 2 * cols, SIDE),
                   .few_rows = cu_matrix_range(&block, 0, SIDE, cols, cols),
                   .on_host = cu_matrix_range(&bench.on_host, 0, rows, 0, cols),
                   .row = cu_matrix_row(&row, 0),
                   .column = cu_matrix_col(&block, width - 3),
                   .other_column = cu_matrix_col(&block, width - 2),
                   .host_row = cu_matrix_row(&host_row, 0),
                   .indexes = cu_vector_wrap((double *)block.data + width - 1, rows, 2 * width,
                                             CUMATRIX_INT32, device),
                   .host_indexes = cu_vector_wrap(scratch(rows, 2 * sizeof(int32_t)), rows, 2,
                                                  CUMATRIX_INT32, CUMATRIX_HOST)};
  a->short_column = cu_vector_range(&a->column, 0, SIDE);
  a->transposed = take_rows(&next, cols, rows, device);
  a->square = take_rows(&next, SIDE, SIDE, device);
  a->one = cu_vector_wrap(a->square.data, 1, 1, CUMATRIX_DOUBLE, device);
  a->four = cu_vector_wrap(a->square.data, 4, 1, CUMATRIX_DOUBLE, device);
  CuRand rng = cu_rand_seed(2);
  CuVector diagonal = cu_matrix_diag(&a->square);
  assert_ok(cu_rand_uniform(&rng, &bench.whole, 1, 2));
  assert_ok(cu_rand_uniform(&rng, &bench.host_original, 1, 2));
  assert_ok(cu_set(&a->square, 1));
  assert_ok(cu_set(&diagonal, 9));
  assert_ok(cu_set(&a->indexes, 0));
  assert_ok(cu_copy(&bench.original, &bench.whole));
  return bench;
}

typedef struct Attempt {
  const Bench *bench;
  int call, granted;
  bool refused;
  const char *fault;
} Attempt;

static bool equal(const CuMatrix *a, const CuMatrix *b) {
  bool same = false;
  return cu_approx_equal(a, b, 0, &same) == CUMATRIX_OK && same;
}

static bool is_whole(const Bench *bench, const Arguments *a, const Arguments *before) {
  return equal(&bench->whole, &bench->original) && equal(&bench->on_host, &bench->host_original) &&
         a->rng.position == 0 && a->number == 0 && a->moments.count == 0 && !a->equal &&
         a->owner.data == before->owner.data && a->vector_owner.data == before->vector_owner.data;
}

static const char *find_fault(Attempt *attempt, Arguments *a) {
  const Arguments before = *a;
  refuse_allocations(attempt->granted, ALL_THE_REST);
  CuStatus status = make_call(attempt->call, a);
  attempt->refused = stop_refusing();
  if (!attempt->refused)
    return status == CUMATRIX_OK ? NULL : "fails with nothing refused";
  if (status != CUMATRIX_OUT_OF_MEMORY || strncmp(cu_last_error(), "cu_", 3) != 0)
    return "does not report it";
  if (!is_whole(attempt->bench, a, &before))
    return "changes its arguments";
  return make_call(attempt->call, a) == CUMATRIX_OK ? NULL : "fails when tried again";
}

/* A new thread has no cached tables or handles, and frees those that it makes when it ends. */
static void *run_attempt(void *context) {
  Attempt *attempt = context;
  Arguments a = attempt->bench->arguments;
  attempt->fault = "has no arguments";
  if (cu_matrix_init(&a.owner, 2, 2, CUMATRIX_FLOAT, 0) == CUMATRIX_OK &&
      cu_vector_init(&a.vector_owner, 2, CUMATRIX_FLOAT, 0) == CUMATRIX_OK)
    attempt->fault = find_fault(attempt, &a);
  if (attempt->fault)
    print_error("%s\n", cu_last_error());
  cu_matrix_free(&a.owner);
  cu_vector_free(&a.vector_owner);
  return NULL;
}

/* Gives the number of allocations that the call makes. */
static int fail_each_allocation(const Bench *bench, int call) {
  int live = live_allocations();
  for (Attempt attempt = {.bench = bench, .call = call};; attempt.granted++) {
    pthread_t thread;
    assert_ok(cu_copy(&bench->whole, &bench->original));
    assert_ok(cu_copy(&bench->on_host, &bench->host_original));
    assert_int_equal(pthread_create(&thread, NULL, run_attempt, &attempt), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    if (!attempt.fault && live_allocations() != live)
      attempt.fault = "leaks";
    if (attempt.fault)
      fail_msg("with %d allocations granted, %s on %lld rows %s", attempt.granted, names[call],
               (long long)bench->arguments.x.rows, attempt.fault);
    if (!attempt.refused)
      return attempt.granted;
  }
}

static void every_allocation_can_fail(void **state) {
  (void)state;
  skip_on_slow_backends();
  const int64_t shapes[][2] = {{5, 7}, {70001, 3}, {SIDE, 140001}, {130, 1031}};
  assert_ok(cu_cpu_set_threads(1));
  int failed = 0;
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    Bench bench = lay_out(shapes[i][0], shapes[i][1]);
    for (int call = 0; call < COUNT_OF(names); call++)
      failed += fail_each_allocation(&bench, call);
    release_scratch();
  }
  print_message("%d allocations were failed\n", failed);
  assert_true(failed >= COUNT_OF(names));
}

static void the_pool_is_trimmed_and_asked_again(void **state) {
  (void)state;
  skip_unless_gpu();
  refuse_allocations(0, 1);
  CuStatus status = init_and_free_matrix();
  assert_true(stop_refusing());
  assert_ok(status);
}

/* A GPU then keeps the table, so this is no row of EACH_CALL. */
static void sobol_points_survive_a_refused_table(void **state) {
  (void)state;
  skip_unless_gpu();
  const CuMatrix x = matrix_of(1, 1, CUMATRIX_FLOAT, (double[]){7});
  CuSobol sobol = cu_sobol_unscrambled();
  refuse_allocations(0, ALL_THE_REST);
  CuStatus status = cu_sobol_uniform(&sobol, &x);
  assert_true(stop_refusing());
  assert_fails(status, CUMATRIX_OUT_OF_MEMORY, "no room");
  assert_true(sobol.position == 0 && *values_of(&x) == 7);
  assert_ok(cu_sobol_uniform(&sobol, &x));
  assert_true(*values_of(&x) == 0);
}

/* This comes before anything else has opened the GPU. */
static void a_gpu_opens_after_its_pool_was_refused(void **state) {
  (void)state;
  if (cu_device_count() == 0)
    skip();
  refuse_allocations(0, ALL_THE_REST);
  CuStatus status = cu_device_select("0");
  assert_true(stop_refusing());
  assert_fails(status, CUMATRIX_OUT_OF_MEMORY, "memory pool");
  assert_int_equal(live_allocations(), 0);
  assert_ok(cu_device_select("0"));
  assert_ok(init_and_free_matrix());
}

int main(void) {
  const struct CMUnitTest first[] = {cmocka_unit_test(a_gpu_opens_after_its_pool_was_refused)};
  const struct CMUnitTest cases[] = {cmocka_unit_test(every_allocation_can_fail),
                                     cmocka_unit_test(the_pool_is_trimmed_and_asked_again),
                                     cmocka_unit_test(sobol_points_survive_a_refused_table)};
  int failures = cmocka_run_group_tests(first, NULL, NULL);
  return RUN_ON_BACKENDS(cases) || failures;
}
