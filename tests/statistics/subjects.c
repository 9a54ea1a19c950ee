#include "tests/statistics/subjects.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static CuStatus fill_bits(CuRand *rng, const CuMatrix *x, const double *p) {
  (void)p;
  return cu_rand_bits(rng, x);
}

static CuStatus fill_noise(CuRand *rng, const CuMatrix *x, const double *p) {
  assert_ok(cu_set(x, p[0]));
  return cu_rand_add_gauss_noise(rng, x, p[1]);
}

static CuStatus fill_dropout(CuRand *rng, const CuMatrix *x, const double *p) {
  assert_ok(cu_set(x, DROPOUT_KEPT * (1 - p[0])));
  return cu_rand_dropout(rng, x, p[0]);
}

/* The caller frees it. */
static CuVector host_vector(double dim) {
  CuVector v;
  assert_ok(cu_vector_init_on(&v, (int64_t)dim, CUMATRIX_DOUBLE, 0, CUMATRIX_HOST));
  return v;
}

static CuStatus fill_choice(CuRand *rng, const CuMatrix *x, const double *p) {
  CuVector weights = host_vector(p[0]);
  double *weight = weights.data;
  for (int64_t k = 0; k < weights.dim; k++)
    weight[k] = k > 0 ? weight[k - 1] * p[1] : 3;
  CuStatus status = cu_rand_choice(rng, x, &weights);
  cu_vector_free(&weights);
  return status;
}

static CuMatrix flattened(const CuMatrix *x) {
  return cu_matrix_wrap(x->data, x->rows * x->cols, 1, 1, x->type, x->device);
}

/* The caller frees it. */
static CuMatrix packed(int64_t rows, int64_t cols, CuType type) {
  CuMatrix m;
  assert_ok(cu_matrix_init(&m, rows, cols, type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED));
  return m;
}

/* Fills x with every `step`-th element of `drawn` from `first` on, and frees that. */
static void keep_some(const CuMatrix *x, CuMatrix *drawn, int64_t first, int64_t step) {
  CuMatrix to = flattened(x), all = flattened(drawn);
  CuMatrix start = cu_matrix_range(&all, first, 1, 0, 1);
  CuMatrix from = cu_matrix_wrap(start.data, to.rows, 1, step, drawn->type, drawn->device);
  assert_ok(cu_copy(&to, &from));
  cu_matrix_free(drawn);
}

/* Keeps one column of a narrow row. A wide one's elements are alike and all but independent. */
static CuStatus fill_dirichlet(CuRand *rng, const CuMatrix *x, const double *p) {
  CuVector alpha = host_vector(p[2]);
  assert_ok(cu_set(&alpha, p[1]));
  ((double *)alpha.data)[1] = p[0];
  int64_t count = x->rows * x->cols;
  bool wide = alpha.dim >= 100;
  CuMatrix drawn = packed(wide ? count / alpha.dim + 1 : count, alpha.dim, x->type);
  CuStatus status = cu_rand_dirichlet(rng, &drawn, &alpha);
  keep_some(x, &drawn, 1, wide ? 1 : alpha.dim);
  cu_vector_free(&alpha);
  return status;
}

static CuStatus fill_categorical(CuRand *rng, const CuMatrix *x, const double *p) {
  CuVector row = host_vector(p[0]);
  for (int64_t k = 0; k < row.dim; k++)
    ((double *)row.data)[k] = 1 + (double)k * log(p[1]);
  CuMatrix out = flattened(x),
           near = packed(1, row.dim, x->type == CUMATRIX_DOUBLE ? x->type : CUMATRIX_FLOAT);
  CuMatrix weights = packed(divide_up(out.rows, larger(row.dim, 8)), row.dim, near.type);
  CuVector near_row = cu_matrix_row(&near, 0);
  assert_ok(cu_copy(&near_row, &row));
  assert_ok(cu_copy_rows_from_vec(&weights, &near_row));
  CuStatus status = CUMATRIX_OK;
  for (int64_t done = 0; done < out.rows && status == CUMATRIX_OK; done += weights.rows) {
    CuMatrix part = cu_matrix_range(&out, done, smaller(weights.rows, out.rows - done), 0, 1);
    CuMatrix its_weights = cu_matrix_range(&weights, 0, part.rows, 0, weights.cols);
    status = cu_rand_categorical(rng, &part, &its_weights);
  }
  cu_matrix_free(&weights);
  cu_matrix_free(&near);
  cu_vector_free(&row);
  return status;
}

/* The first half of an order, as shares of its length. Noise fills the gaps between them. */
static CuStatus fill_permutation(CuRand *rng, const CuMatrix *x, const double *p) {
  (void)p;
  CuMatrix order = packed(2 * x->rows, x->cols, CUMATRIX_INT32);
  CuStatus status = cu_rand_permutation(rng, &order);
  keep_some(x, &order, 0, 1);
  CuMatrix noise = packed(x->rows, x->cols, x->type);
  assert_ok(cu_rand_uniform(rng, &noise, 0, 1));
  assert_ok(cu_add_mat(x, 1, &noise, CUMATRIX_NO_TRANS));
  cu_matrix_free(&noise);
  assert_ok(cu_scale(x, 0.5 / (double)(x->rows * x->cols)));
  return status;
}

/* Draws each value between two with other parameters, so that every vector and warp holds a
   mixture. */
static CuStatus fill_mixed(const Subject *subject, CuRand *rng, const CuMatrix *x,
                           const double *p) {
  const Law *law = subject->law;
  CuMatrix rows = packed(x->rows * x->cols, 3, x->type);
  CuMatrix parameters = packed(CUMATRIX_MAX_PARAMETERS, 3, CUMATRIX_DOUBLE),
           row[CUMATRIX_MAX_PARAMETERS];
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < CUMATRIX_MAX_PARAMETERS; i++) {
    double values[] = {law->grid[0].p[i], p[i], law->grid[law->points / 2].p[i]};
    CuMatrix host = cu_matrix_wrap(values, 1, 3, 3, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    row[i] = cu_matrix_range(&parameters, i, 1, 0, 3);
    assert_ok(cu_copy(&row[i], &host));
    arguments[i] = (CuArgument){.matrix = &row[i]};
  }
  CuStatus status = cu_rand_fill(rng, &rows, subject->distribution, arguments);
  keep_some(x, &rows, 1, 3);
  cu_matrix_free(&parameters);
  return status;
}

CuStatus fill_subject(const Subject *subject, CuRand *rng, const CuMatrix *x, const double *p) {
  if (subject->fill)
    return subject->fill(rng, x, p);
  if (subject->by_element)
    return fill_mixed(subject, rng, x, p);
  CuArgument numbers[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < subject->distribution->parameter_count; i++)
    numbers[i] = (CuArgument){.number = p[i]};
  return cu_rand_fill(rng, x, subject->distribution, numbers);
}

static const Subject other_fills[] = {
    {"bits", &bits_law, 0, 1, .fill = fill_bits},
    {"choice", &geometric_law, 0, 2, .fill = fill_choice},
    {"add_gauss_noise", &gaussian_law, NOT_INT32, 4, .fill = fill_noise},
    {"dropout", &dropout_law, NOT_INT32, 4, .fill = fill_dropout},
    {"dirichlet", &dirichlet_law, NOT_INT32, 4, .fill = fill_dirichlet},
    {"categorical", &short_geometric_law, 0, 8, .fill = fill_categorical},
    {"permutation", &unit_law, NOT_FLOAT | NOT_INT32, 8, .fill = fill_permutation},
};

Subject subjects[MOST_SUBJECTS];
int subject_count;

__attribute__((constructor)) static void list_subjects(void) {
  const CuDistribution *d;
  for (; (d = cu_distribution_at(subject_count / 2)); subject_count++) {
    Subject *subject = &subjects[subject_count];
    bool by_element = subject_count % 2;
    *subject =
        (Subject){"", law_named(d->name), d->discrete ? 0 : NOT_INT32, by_element ? 4 : 1, NULL,
                  d,  by_element};
    snprintf(subject->name, sizeof subject->name, "%s%s", d->name, by_element ? "_each" : "");
    if (!subject->law) {
      fprintf(stderr, "tests/statistics/laws.c has no reference for %s\n", d->name);
      exit(EXIT_FAILURE);
    }
  }
  memcpy(subjects + subject_count, other_fills, sizeof other_fills);
  subject_count += COUNT_OF(other_fills);
}

const Subject *subject_named(const char *name) {
  for (int i = 0; i < subject_count; i++)
    if (strcmp(subjects[i].name, name) == 0)
      return &subjects[i];
  abort();
}

bool takes_type(const Subject *subject, const GridPoint *point, CuType type) {
  return !((subject->excluded | point->excluded) & 1U << type);
}

int run_on_subjects(CMUnitTestFunction test) {
  struct CMUnitTest cases[COUNT_OF(subjects)];
  for (int i = 0; i < subject_count; i++)
    cases[i] = (struct CMUnitTest){subjects[i].name, test, NULL, NULL, (void *)&subjects[i]};
  return run_on_engines(cases, subject_count);
}

static double setting(const char *name) {
  const char *text = getenv(name);
  if (!text)
    return 0;
  char *end;
  double value = strtod(text, &end);
  if (*end || !(value >= 1 && value <= 1e15))
    fail_msg("%s is \"%s\"; it must be a number from 1 to 1e15", name, text);
  return value;
}

double draws_wanted(double usual) {
  double asked = setting(test_device() == CUMATRIX_HOST ? "TEST_HOST_DRAWS" : "TEST_GPU_DRAWS");
  if (asked == 0)
    return on_slow_backend() ? usual / 64 : usual;
  skip_on_slow_backends();
  return asked;
}

CuRand generator_for(int trial) {
  return test_generator((uint64_t)setting("TEST_SEED") * 1000003 + (uint64_t)trial * 16, 0);
}

CuMatrix new_batch(CuType type, double draws) {
  enum { COLS = 1024, LEAST_ROWS = 8 };
  assert_ok(cu_cpu_set_threads(1)); /* counting takes longer than filling, and has one thread */
  double most_rows = test_device() == CUMATRIX_HOST ? 128 : 65536, all_rows = ceil(draws / COLS);
  int64_t rows = larger((int64_t)ceil(all_rows / ceil(all_rows / most_rows)), LEAST_ROWS);
  CuMatrix flat = new_matrix(1, rows * COLS, type);
  return cu_matrix_wrap(flat.data, rows, COLS, COLS, type, flat.device);
}

const char *name_of_type(CuType type) {
  static const char *const names[] = {"float", "double", "int32"};
  return names[type];
}
