#include "tests/support/harness.h"
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD = -77777, SMALL_GUARD = 177, NAME_BYTES = 128 };

static const char *const instruction_sets[] = {"scalar", "avx2", "avx512", "neon"};
static const char *best_isa;
static bool on_xoshiro;
static int device = CUMATRIX_HOST;
static uint64_t random_state;
static CuMatrix *kept;
static size_t kept_count;

static int start_case(void **state) {
  (void)state;
  random_state = 0;
  cu_debug_strides(true);
  return 0;
}

static int end_case(void **state) {
  (void)state;
  release_scratch();
  return cu_cpu_set_threads(0);
}

static void skipped_case(void **state) {
  (void)state;
  skip();
}

static bool is_wanted(const char *variable, const char *name) {
  const char *wanted = getenv(variable);
  return !wanted || strstr(wanted, name);
}

static int run_group(const char *backend, bool present, const struct CMUnitTest *cases, int count) {
  struct CMUnitTest *group = calloc((size_t)count, sizeof *group);
  char(*names)[NAME_BYTES] = calloc((size_t)count, sizeof *names);
  if (!group || !names || cu_device_selected(&device) != CUMATRIX_OK)
    abort();
  for (int i = 0; i < count; i++) {
    (void)snprintf(names[i], NAME_BYTES, "%s [%s%s]", cases[i].name, backend,
                   on_xoshiro ? ", xoshiro" : "");
    group[i] = (struct CMUnitTest){names[i], present ? cases[i].test_func : skipped_case,
                                   start_case, end_case, cases[i].initial_state};
  }
  int failures = _cmocka_run_group_tests(backend, group, (size_t)count, NULL, NULL);
  free(names);
  free(group);
  return failures;
}

int run_on_backends(const struct CMUnitTest *cases, int count) {
  int failures = 0;
  if (getenv("TEST_FILTER"))
    cmocka_set_test_filter(getenv("TEST_FILTER"));
  if (getenv("TEST_SKIP"))
    cmocka_set_skip_filter(getenv("TEST_SKIP"));
  if (!best_isa)
    best_isa = cu_cpu_isa();
  for (int i = 0; i < COUNT_OF(instruction_sets); i++)
    if (is_wanted("TEST_BACKENDS", instruction_sets[i]) &&
        cu_cpu_select_isa(instruction_sets[i]) == CUMATRIX_OK &&
        cu_device_select("no") == CUMATRIX_OK)
      failures += run_group(instruction_sets[i], true, cases, count);
  if (is_wanted("TEST_BACKENDS", "gpu") && cu_cpu_select_isa(best_isa) == CUMATRIX_OK) {
    /* CUMATRIX_GPU=yes makes a missing GPU a failure. */
    if (cu_device_select(NULL) != CUMATRIX_OK) {
      print_error("%s\n", cu_last_error());
      return 1;
    }
    failures += run_group("gpu", *cu_device_why_host() == '\0', cases, count);
  }
  return failures != 0;
}

int run_on_engines(const struct CMUnitTest *cases, int count) {
  int failed = is_wanted("TEST_ENGINES", "philox") && run_on_backends(cases, count);
  on_xoshiro = true;
  failed |= is_wanted("TEST_ENGINES", "xoshiro") && run_on_backends(cases, count);
  on_xoshiro = false;
  return failed;
}

CuRand test_generator(uint64_t seed, uint32_t stream) {
  return on_xoshiro ? cu_rand_xoshiro(seed, stream) : cu_rand_stream(seed, stream);
}

int test_device(void) {
  return device;
}

void skip_unless_gpu(void) {
  if (device == CUMATRIX_HOST)
    skip();
}

bool on_slow_backend(void) {
  return strcmp(cu_cpu_isa(), best_isa) != 0;
}

void skip_on_slow_backends(void) {
  if (on_slow_backend())
    skip();
}

double epsilon_of(CuType type) {
  return type == CUMATRIX_FLOAT ? FLT_EPSILON : DBL_EPSILON;
}

void check_ok(CuStatus status, const char *file, int line) {
  if (status == CUMATRIX_OK)
    return;
  print_error("status %d: %s\n", (int)status, cu_last_error());
  _fail(file, line);
}

void check_fails(CuStatus status, CuStatus expected, const char *words, const char *file,
                 int line) {
  if (status == expected && strstr(cu_last_error(), words))
    return;
  print_error("wanted status %d with \"%s\"; got %d with \"%s\"\n", (int)expected, words,
              (int)status, cu_last_error());
  _fail(file, line);
}

void check_near(long double actual, long double expected, long double tolerance, const char *file,
                int line) {
  if (actual == expected || fabsl(actual - expected) <= tolerance ||
      (isnan(actual) && isnan(expected)))
    return;
  print_error("%.18Lg is not within %Lg of %.18Lg\n", actual, tolerance, expected);
  _fail(file, line);
}

static CuMatrix keep(int64_t rows, int64_t cols, CuType type, unsigned flags, int where) {
  CuMatrix *grown = realloc(kept, (kept_count + 1) * sizeof *kept);
  if (!grown)
    abort();
  kept = grown;
  assert_ok(cu_matrix_init_on(&kept[kept_count], rows, cols, type, flags, where));
  return cu_matrix_range(&kept[kept_count++], 0, rows, 0, cols);
}

void release_scratch(void) {
  while (kept_count > 0)
    cu_matrix_free(&kept[--kept_count]);
  free(kept);
  kept = NULL;
}

void *scratch(int64_t count, size_t size) {
  int64_t doubles = larger(1, divide_up(count * (int64_t)size, sizeof(double)));
  return keep(1, doubles, CUMATRIX_DOUBLE, CUMATRIX_PACKED, CUMATRIX_HOST).data;
}

CuMatrix new_matrix(int64_t rows, int64_t cols, CuType type) {
  return keep(rows, cols, type, CUMATRIX_SET_ZERO, device);
}

void write_values(const CuMatrix *m, const double *values) {
  CuMatrix host =
      cu_matrix_wrap((void *)values, m->rows, m->cols, m->cols, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  assert_ok(cu_copy(m, &host));
}

CuMatrix matrix_of(int64_t rows, int64_t cols, CuType type, const double *values) {
  CuMatrix m = new_matrix(rows, cols, type);
  write_values(&m, values);
  return m;
}

CuVector new_vector(int64_t dim, CuType type) {
  CuMatrix row = new_matrix(1, dim, type);
  return cu_matrix_row(&row, 0);
}

CuVector vector_of(int64_t dim, CuType type, const double *values) {
  CuMatrix row = matrix_of(1, dim, type, values);
  return cu_matrix_row(&row, 0);
}

double *values_of(const CuMatrix *m) {
  double *values = scratch(m->rows * m->cols, sizeof *values);
  CuMatrix host = cu_matrix_wrap(values, m->rows, m->cols, m->cols, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  assert_ok(cu_copy(&host, m));
  return values;
}

static double guard_of(CuType type) {
  return type > CUMATRIX_INT32 ? SMALL_GUARD : GUARD;
}

Guarded guarded_view(int64_t rows, int64_t cols, CuType type) {
  /* One in four is contiguous, since drivers have a path of their own for that. */
  bool contiguous = random_below(4) == 0;
  Guarded guarded = {.row = 1 + random_below(2), .col = contiguous ? 0 : random_below(5)};
  int64_t whole_cols = guarded.col + cols + (contiguous ? 0 : random_below(5));
  guarded.whole = keep(guarded.row + rows + 1, whole_cols, type, CUMATRIX_PACKED, device);
  assert_ok(cu_set(&guarded.whole, guard_of(type)));
  guarded.view = cu_matrix_range(&guarded.whole, guarded.row, rows, guarded.col, cols);
  return guarded;
}

void assert_guards_intact(const Guarded *guarded) {
  const double *values = values_of(&guarded->whole);
  for (int64_t r = 0; r < guarded->whole.rows; r++) {
    bool view_row = r >= guarded->row && r < guarded->row + guarded->view.rows;
    for (int64_t c = 0; c < guarded->whole.cols; c++) {
      bool inside = view_row && c >= guarded->col && c < guarded->col + guarded->view.cols;
      if (!inside && values[r * guarded->whole.cols + c] != guard_of(guarded->whole.type))
        fail_msg("the guard at (%lld, %lld) was overwritten", (long long)r, (long long)c);
    }
  }
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t random_word(void) {
  uint64_t z = random_state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

int64_t random_below(int64_t bound) {
  return (int64_t)(random_word() % (uint64_t)bound);
}

double random_between(double lo, double hi) {
  return lo + (hi - lo) * 0x1p-53 * (double)(random_word() >> 11);
}

CuType random_real_type(void) {
  return random_below(2) ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE;
}
