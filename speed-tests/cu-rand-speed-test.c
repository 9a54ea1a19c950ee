/* Times the random fills, and checks the mean and standard deviation of what they give. */
#include "speed-tests/fill_cases.h"
#include "speed-tests/graph.h"
#include "speed-tests/report.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum Form { OWNER, PACKED, VIEW, VECTOR, BEYOND_CACHE } Form;

typedef struct Shape {
  const char *name;
  Form form;
  int rows, cols;
  bool for_all; /* or only for the main cases */
} Shape;

static const Shape shapes[] = {
    {"249x1001", OWNER, 249, 1001, false},    {"256x1024", OWNER, 256, 1024, false},
    {"249x1001 view", VIEW, 249, 1001, true}, {"256x1024 view", VIEW, 256, 1024, false},
    {"2011 vector", VECTOR, 2011, 1, false},  {"2048 vector", VECTOR, 2048, 1, false},
    {"large", BEYOND_CACHE, 0, 1, false}};

/* A correct sampler exceeds this many standard errors in fewer than one check in a million. */
static const double STANDARD_ERRORS = 6, LARGEST_KURTOSIS = 30;

/* These come first, and in every shape. */
static const char *const main_cases[] = {"uniform", "gaussian", "gamma(2)"};
enum { MAIN_CASES = sizeof main_cases / sizeof *main_cases };

enum { FILLS_IN_GRAPH = 100 };

static void fill(void *context) {
  FillJob *job = context;
  must(job->what.fill(job));
}

static double mean_of(const CuMatrix *x) {
  double sum;
  must(cu_sum(x, &sum));
  return sum / (double)(x->rows * x->cols);
}

/* Overwrites x. */
static bool has_median(const CuMatrix *x, double median) {
  must(cu_add(x, -median));
  must(cu_apply_heaviside(x));
  return fabs(mean_of(x) - 0.5) <= STANDARD_ERRORS * 0.5 / sqrt((double)(x->rows * x->cols));
}

/* Gives the moments, and whether they agree with theory. The error of a standard deviation depends
   on the kurtosis, which is measured too. Where theory has no moments, the median is judged. */
static bool measure_moments(const CuMatrix *x, const CuExample *theory, double *mean,
                            double *stddev) {
  CuMatrix copy;
  must(cu_matrix_init(&copy, x->rows, x->cols, x->type,
                      CUMATRIX_UNDEFINED | (x->cols == 1 ? CUMATRIX_PACKED : 0)));
  must(cu_copy(&copy, x));
  *mean = mean_of(&copy);
  must(cu_add(&copy, -*mean));
  must(cu_apply_pow(&copy, 2));
  *stddev = sqrt(mean_of(&copy));
  must(cu_apply_pow(&copy, 2));
  double kurtosis = fmin(mean_of(&copy) / pow(*stddev, 4), LARGEST_KURTOSIS);
  double tolerance = STANDARD_ERRORS * theory->stddev / sqrt((double)(x->rows * x->cols));
  bool agrees = fabs(*mean - theory->mean) <= tolerance &&
                fabs(*stddev - theory->stddev) <= tolerance * sqrt(kurtosis) / 2;
  if (isinf(theory->stddev)) {
    must(cu_copy(&copy, x));
    agrees = !isnan(*mean) && has_median(&copy, theory->mean);
  }
  cu_matrix_free(&copy);
  return agrees;
}

/* Leaves the values of a replay in x. */
static double seconds_per_replayed_fill(const Options *options, FillJob *job) {
  must(cu_rand_init_on(&job->rng, &job->rng, job->x.device));
  void *graph = capture_graph(fill, job, FILLS_IN_GRAPH);
  double seconds = seconds_per_call(options, replay_graph, graph);
  free_graph(graph);
  cu_rand_free(&job->rng);
  return seconds / FILLS_IN_GRAPH;
}

static void test_line(const Options *options, const char *label, FillJob *job, bool replayed,
                      double bandwidth) {
  double count = (double)(job->x.rows * job->x.cols), mean, stddev;
  double seconds = replayed ? seconds_per_replayed_fill(options, job) : NAN;
  if (!replayed)
    fill(job);
  bool agrees = measure_moments(&job->x, &job->what.example, &mean, &stddev);
  double rate = count / (replayed ? seconds : seconds_per_call(options, fill, job));
  double share = 100 * rate * (double)cu_type_size(job->x.type) / bandwidth;
  Figure figures[] = {{"rand_elems_per_second", " %9.3e rand_elems/s", rate},
                      {"mean", "  mean %11.6g", mean},
                      {"stddev", "  std-dev %9.6g", stddev},
                      {"percent_of_write_bandwidth", "  %.0f%% of write bandwidth", share},
                      {"write_gigabytes_per_second", " (%.0f GB/s)", bandwidth * 1e-9}};
  report_line(options, label, figures, sizeof figures / sizeof figures[0], agrees);
}

/* `bandwidth` is measured when a line first needs it. */
static void test_if_selected(const Options *options, const char *where, CuType type,
                             const FillCase *what, const Shape *shape, bool replayed,
                             double *bandwidth) {
  char label[LABEL_BYTES];
  bool large = shape->form == BEYOND_CACHE;
  snprintf(label, sizeof label, "%s %-6s %-34s %s%s", where, real_type_name(type), what->name,
           shape->name, replayed ? " replayed" : "");
  if (!is_selected(options, label))
    return;
  if (large && isnan(*bandwidth))
    *bandwidth = write_bandwidth(options);
  int64_t margin = shape->form == VIEW ? 3 : 0;
  int64_t rows = large ? beyond_cache_bytes() / (int64_t)cu_type_size(type) : shape->rows;
  bool packed = shape->form == PACKED || shape->cols == 1;
  CuMatrix storage;
  must(cu_matrix_init(&storage, rows + 2 * margin, shape->cols + 2 * margin, type,
                      CUMATRIX_UNDEFINED | (packed ? CUMATRIX_PACKED : 0)));
  FillJob job = {*what, cu_matrix_range(&storage, margin, rows, margin, shape->cols),
                 .rng = cu_rand_seed(shape->rows + shape->form)};
  make_inputs(&job);
  test_line(options, label, &job, replayed, large ? *bandwidth : NAN);
  free_inputs(&job);
  cu_matrix_free(&storage);
}

/* Its place among the main cases, or else their number. */
static int rank_of(const FillCase *what) {
  int rank = 0;
  while (rank < MAIN_CASES && strcmp(what->name, main_cases[rank]) != 0)
    rank++;
  return rank;
}

static void test_case(const Options *options, const char *where, CuType type, const FillCase *what,
                      double *bandwidth) {
  char name[48];
  snprintf(name, sizeof name, "%" PRId64 "x%" PRId64, what->rows, what->cols);
  if (what->rows)
    test_if_selected(options, where, type, what,
                     &(Shape){name, PACKED, (int)what->rows, (int)what->cols, false}, false,
                     bandwidth);
  for (const Shape *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes; shape++)
    if (!what->rows && (rank_of(what) < MAIN_CASES || shape->for_all ||
                        (shape->form == BEYOND_CACHE && where[0] == 'g')))
      test_if_selected(options, where, type, what, shape, false, bandwidth);
  for (const Shape *shape = shapes; shape->form != BEYOND_CACHE; shape++)
    if (where[0] == 'g' && rank_of(what) < MAIN_CASES)
      test_if_selected(options, where, type, what, shape, true, bandwidth);
}

static void test_device(const Options *options, const char *where) {
  double bandwidth = NAN;
  FillCase what;
  for (CuType type = CUMATRIX_FLOAT; type <= CUMATRIX_DOUBLE; type++)
    for (int rank = 0; rank <= MAIN_CASES; rank++)
      for (int i = 0; fill_case_at(i, &what); i++)
        if (rank_of(&what) == rank)
          test_case(options, where, type, &what, &bandwidth);
}

int main(int argc, char **argv) {
  Options options =
      read_options(argc, argv,
                   "Times each random fill on the CPU and then on the GPU, and checks "
                   "its mean and standard\ndeviation against theory. A \"replayed\" line is for a "
                   "CUDA graph of 100 fills.");
  return run_speed_test(&options, test_device);
}
