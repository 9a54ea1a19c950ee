/* A is 200 x 100 and B is 50000 x 100, both Gaussian. Each round draws them, reduces every row of
   A against every row of B, and multiplies A B^T. Fresh rounds overwrite everything; accumulating
   rounds add noise to A and B, and add their results to those before. */
#include "speed-tests/operations.h"
#include <math.h>
#include <stdio.h>

enum { A_ROWS = 200, B_ROWS = 50000, COLS = 100, ROUNDS = 100 };

static const double NOISE = 0.1;

typedef struct Workload {
  Operands o; /* A, B, and their product in c */
  CuMatrix distances, total_distances;
  CuMetric metric;
  bool accumulates;
} Workload;

static void draw(Workload *w, const CuMatrix *x) {
  must(w->accumulates ? cu_rand_add_gauss_noise(&w->o.rng, x, NOISE)
                      : cu_rand_gaussian(&w->o.rng, x, 0, 1));
}

static void generate(void *workload) {
  Workload *w = workload;
  draw(w, &w->o.a);
  draw(w, &w->o.b);
}

static void reduce_pairwise(void *workload) {
  Workload *w = workload;
  must(cu_pairwise(&w->distances, &w->o.a, &w->o.b, w->metric));
  if (w->accumulates)
    must(cu_add_mat(&w->total_distances, 1, &w->distances, CUMATRIX_NO_TRANS));
}

static void multiply(void *workload) {
  Workload *w = workload;
  must(cu_add_mat_mat(&w->o.c, 1, &w->o.a, CUMATRIX_NO_TRANS, &w->o.b, CUMATRIX_TRANS,
                      w->accumulates));
}

typedef struct Times {
  double generation, pairwise, product;
} Times;

static Times time_rounds(Workload *w, int rounds) {
  Times mean = {0, 0, 0};
  for (int round = 0; round < rounds; round++) {
    mean.generation += time_calls(generate, w, 1) / rounds;
    mean.pairwise += time_calls(reduce_pairwise, w, 1) / rounds;
    mean.product += time_calls(multiply, w, 1) / rounds;
  }
  return mean;
}

static double last_element(const CuMatrix *m) {
  double value;
  must(cu_matrix_get(m, m->rows - 1, m->cols - 1, &value));
  return value;
}

/* Runs one more round, and works out its last distance and product by hand. */
static bool last_results_are_right(Workload *w) {
  double distance = w->accumulates ? last_element(&w->total_distances) : 0;
  double product = w->accumulates ? last_element(&w->o.c) : 0;
  time_rounds(w, 1);
  for (int col = 0; col < COLS; col++) {
    double x, y;
    must(cu_matrix_get(&w->o.a, A_ROWS - 1, col, &x));
    must(cu_matrix_get(&w->o.b, B_ROWS - 1, col, &y));
    distance += w->metric == CUMATRIX_L1 ? fabs(x - y) : (x - y) * (x - y);
    product += x * y;
  }
  const CuMatrix *distances = w->accumulates ? &w->total_distances : &w->distances;
  return fabs(last_element(distances) - distance) < 1e-5 * distance &&
         fabs(last_element(&w->o.c) - product) < 1e-5 * distance;
}

static void time_variant(const Options *options, const char *where, CuMetric metric,
                         bool accumulates) {
  char label[LABEL_BYTES];
  snprintf(label, sizeof label, "%s float workload %s %s", where,
           metric == CUMATRIX_L1 ? "l1" : "sqeuclidean", accumulates ? "accumulating" : "fresh");
  if (!is_selected(options, label))
    return;
  Workload w = {.metric = metric};
  must(operands_init(&w.o, &(Shape){A_ROWS, B_ROWS, COLS, 0, 0}, CUMATRIX_FLOAT));
  must(cu_matrix_init(&w.distances, A_ROWS, B_ROWS, CUMATRIX_FLOAT, CUMATRIX_PACKED));
  must(cu_matrix_init(&w.total_distances, A_ROWS, B_ROWS, CUMATRIX_FLOAT, CUMATRIX_PACKED));
  time_rounds(&w, 1);
  w.accumulates = accumulates;

  cu_profile_enable(false);
  int rounds = options->iterations ? options->iterations : ROUNDS;
  time_rounds(&w, rounds); /* warms up */
  Times times = time_rounds(&w, rounds);
  cu_profile_enable(true);

  Figure figures[] = {{"generation_microseconds", " generation %.1f us,", 1e6 * times.generation},
                      {"pairwise_microseconds", " pairwise %.1f us,", 1e6 * times.pairwise},
                      {"product_microseconds", " product %.1f us,", 1e6 * times.product},
                      {"pairwise_over_product", " ratio %.2f,", times.pairwise / times.product},
                      {"rounds", " %.0f rounds", rounds}};
  report_line(options, label, figures, 5, last_results_are_right(&w));
  operands_free(&w.o);
  cu_matrix_free(&w.distances);
  cu_matrix_free(&w.total_distances);
}

void time_workload(const Options *options, const char *where) {
  for (int accumulates = 0; accumulates <= 1; accumulates++) {
    time_variant(options, where, CUMATRIX_L1, accumulates);
    time_variant(options, where, CUMATRIX_SQEUCLIDEAN, accumulates);
  }
}
