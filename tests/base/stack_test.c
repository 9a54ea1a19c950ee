/* Every kind of call, on a thread with the stack that docs/api.md asks for. */
#include "tests/support/fills.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The guard is larger than any frame, so that none can step over it. */
enum { GUARD_BYTES = 4 << 20 };

static void *on_small_stack(void *(*work)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_t thread;
  void *failure;
  assert_int_equal(pthread_attr_init(&attributes), 0);
  assert_int_equal(pthread_attr_setstacksize(&attributes, (size_t)MANUALS_STACK_KIB << 10), 0);
  assert_int_equal(pthread_attr_setguardsize(&attributes, GUARD_BYTES), 0);
  assert_int_equal(pthread_create(&thread, &attributes, work, argument), 0);
  assert_int_equal(pthread_join(thread, &failure), 0);
  pthread_attr_destroy(&attributes);
  return failure;
}

#define RUN(call)                                                                                  \
  do {                                                                                             \
    if ((call) != CUMATRIX_OK)                                                                     \
      return (void)fprintf(stderr, "%s\n", cu_last_error()), #call;                                \
  } while (0)

static void *fill_all(void *unused) {
  CuRand rng = cu_rand_seed(1);
  EACH_FILL_AND_TYPE (fill, type) {
    CuMatrix x = guarded_view(30, 301, type).view;
    RUN(call_test_fill(fill, &rng, &x));
    release_scratch();
  }
  return unused;
}

typedef struct Operands {
  CuMatrix x, y, turned, square, draws;
  CuVector per_row, per_col, index;
} Operands;

static void *draw_rows(void *operands) {
  const Operands *o = operands;
  CuRand rng = cu_rand_seed(1);
  RUN(cu_set(&o->per_col, 0.5));
  RUN(cu_rand_dirichlet(&rng, &o->y, &o->per_col));
  RUN(cu_rand_uniform(&rng, &o->x, 1, 2));
  RUN(cu_rand_dirichlet_each(&rng, &o->y, &o->x));
  RUN(cu_rand_categorical(&rng, &o->index, &o->x));
  RUN(cu_rand_permutation(&rng, &o->draws));
  RUN(cu_sobol_gaussian(&(CuSobol){.scrambled = true}, &o->y));
  return NULL;
}

static void *operate(void *operands) {
  const Operands *o = operands;
  RUN(cu_copy_from_mat(&o->turned, &o->x, CUMATRIX_TRANS));
  RUN(cu_add_mat(&o->y, 1, &o->turned, CUMATRIX_TRANS));
  RUN(cu_pow(&o->y, &o->x, 1.7));
  RUN(cu_tanh(&o->y, &o->x));
  RUN(cu_compare_number(&o->y, &o->x, CUMATRIX_LESS, 1));
  RUN(cu_select(&o->y, &o->y, &o->x, &o->y));
  RUN(cu_add_vec_to_rows(&o->y, 1, &o->per_col, 1));
  RUN(cu_set(&o->index, 0));
  RUN(cu_copy_rows(&o->y, &o->x, &o->index));
  RUN(cu_add_to_rows(&o->y, 1, &o->x, &o->index));
  RUN(cu_add_pair_counts(&o->y, &o->index, &o->index));
  RUN(cu_add_row_ranges(&o->y, &o->x, &o->index, &o->index));
  RUN(cu_swap_elements(&o->y, &o->x));
  return NULL;
}

static void *reduce(void *operands) {
  const Operands *o = operands;
  CuMoments moments;
  double value;
  int64_t position;
  bool equal;
  RUN(cu_moments(&o->x, &moments));
  RUN(cu_max(&o->x, &value, &position));
  RUN(cu_norm(&o->x, 1.7, &value));
  RUN(cu_approx_equal(&o->x, &o->y, 0.1, &equal));
  RUN(cu_trace_mat_mat(&o->x, &o->turned, CUMATRIX_NO_TRANS, &value));
  RUN(cu_add_diag_mat_mat(&o->per_row, 1, &o->x, CUMATRIX_NO_TRANS, &o->turned, CUMATRIX_NO_TRANS,
                          0));
  RUN(cu_mean_var_per_row(&o->per_row, NULL, &o->x));
  RUN(cu_mean_var_per_col(&o->per_col, NULL, &o->x));
  RUN(cu_norm_per_row(&o->per_row, &o->x, 1.7));
  RUN(cu_norm_per_col(&o->per_col, &o->x, 1.7));
  RUN(cu_max_per_row(&o->per_row, &o->index, &o->x));
  RUN(cu_log_softmax_per_row(&o->y, &o->x));
  RUN(cu_cumsum_per_row(&o->y, &o->x));
  return NULL;
}

static void *multiply(void *operands) {
  const Operands *o = operands;
  CuVector diagonal = cu_matrix_diag(&o->square);
  CuRand rng = cu_rand_seed(1);
  RUN(cu_add_mat_vec(&o->per_col, 1, &o->x, CUMATRIX_TRANS, &o->per_row, 0));
  RUN(cu_add_mat_mat(&o->square, 1, &o->x, CUMATRIX_NO_TRANS, &o->turned, CUMATRIX_NO_TRANS, 0));
  RUN(cu_pairwise(&o->square, &o->x, &o->y, CUMATRIX_EUCLIDEAN));
  RUN(cu_nearest_rows(&o->per_row, &o->index, &o->x, &o->y, CUMATRIX_EUCLIDEAN));
  RUN(cu_sym_add_mat2(&o->square, 1e-3, &o->x, CUMATRIX_NO_TRANS, 0));
  RUN(cu_add(&diagonal, 100));
  RUN(cu_cholesky(&o->square));
  RUN(cu_triangular_solve(&o->y, CUMATRIX_LEFT, &o->square, CUMATRIX_NO_TRANS));
  RUN(cu_rand_correlated_gaussian(&rng, &o->turned, NULL, &o->square));
  return NULL;
}

static void *decompose(void *operands) {
  const Operands *o = operands;
  CuRand rng = cu_rand_seed(1);
  CuMatrix q = cu_matrix_range(&o->y, 0, o->x.rows, 0, smaller(o->x.rows, o->x.cols));
  RUN(cu_rand_gaussian(&rng, &o->square, 0, 1));
  RUN(cu_qr(&q, NULL, &o->x));
  RUN(cu_svd(NULL, &q, NULL, &o->x));
  RUN(cu_sym_eig(&o->per_row, &o->square, &o->square));
  return NULL;
}

static void *write_and_read(void *operands) {
  static const char *const endings[] = {"mat", "txt", "npy", "csv"};
  const Operands *o = operands;
  CuMatrix copy = {0};
  char folder[] = "/tmp/cumatrix-stack-XXXXXX", path[64];
  if (!mkdtemp(folder))
    return "mkdtemp";
  for (int i = 0; i < COUNT_OF(endings); i++) {
    (void)snprintf(path, sizeof path, "%s/x.%s", folder, endings[i]);
    RUN(cu_matrix_write(&o->x, path, CUMATRIX_BY_NAME));
    RUN(cu_matrix_read(&copy, path, CUMATRIX_AS_STORED));
    unlink(path);
  }
  cu_matrix_free(&copy);
  rmdir(folder);
  return NULL;
}

static void assert_fits(void *(*work)(void *), void *argument) {
  const char *failure = on_small_stack(work, argument);
  if (failure)
    fail_msg("%s failed", failure);
}

static void every_kind_of_call_fits(void **state) {
  static const int64_t shapes[][2] = {{300, 3}, {270, 130}, {3, 9000}};
  void *(*const kinds[])(void *) = {draw_rows, operate,   reduce,
                                    multiply,  decompose, write_and_read};
  (void)state;
#if !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__)
  skip(); /* the figure is a release build's */
#endif
  assert_ok(cu_cpu_set_threads(1));
  assert_fits(fill_all, NULL);
  EACH_REAL_TYPE (type)
    for (int shape = 0; shape < COUNT_OF(shapes); shape++) {
      int64_t rows = shapes[shape][0], cols = shapes[shape][1];
      Operands operands = {new_matrix(rows, cols, type),
                           new_matrix(rows, cols, type),
                           new_matrix(cols, rows, type),
                           new_matrix(rows, rows, type),
                           new_matrix(rows, cols, CUMATRIX_INT32),
                           new_vector(rows, type),
                           new_vector(cols, type),
                           new_vector(rows, CUMATRIX_INT32)};
      for (int kind = 0; kind < COUNT_OF(kinds); kind++)
        assert_fits(kinds[kind], &operands);
    }
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(every_kind_of_call_fits)};
  return RUN_ON_BACKENDS(cases);
}
