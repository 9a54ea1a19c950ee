/* Systematic and stratified resampling. */
#include "tests/joint/joint.h"
#include "tests/reduce/reference.h"

enum { TRIALS = 48 };

static CuStatus resample(CuRand *rng, const CuMatrix *x, const CuVector *weights, bool in_logs,
                         CuResampling scheme) {
  return (in_logs ? cu_rand_resample_log : cu_rand_resample)(rng, x, weights, scheme);
}

/* Uneven, with single zeros and long runs of them. Floats hold them exactly. */
static double *random_weights(int64_t count, bool in_logs) {
  const double spread = random_between(0, 12), level = random_between(-50, 50);
  const int64_t gap = random_below(count), gap_end = gap + random_below(count);
  double *weights = scratch(count, sizeof *weights);
  for (int64_t i = 0; i < count; i++) {
    double logarithm = level + random_between(-spread, spread);
    if (i != gap && (random_below(4) == 0 || (i > gap && i < gap_end)))
      logarithm = -INFINITY;
    weights[i] = (float)(in_logs ? logarithm : exp(logarithm));
  }
  return weights;
}

static const double *next_uniforms(CuRand *rng, int64_t count) {
  CuMatrix uniforms = new_matrix(1, count, CUMATRIX_DOUBLE);
  assert_ok(cu_rand_uniform(rng, &uniforms, 0, 1));
  return values_of(&uniforms);
}

static void draws_invert_the_cumulative_weights(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++, release_scratch()) {
    const bool in_logs = trial & 1, stratified = trial & 2;
    const int64_t count = (int64_t)exp(random_between(0, 11));
    const Shape shape = random_shape(40000);
    const int64_t draws = shape.rows * shape.cols;
    const double *weights = random_weights(count, in_logs);
    GuardedVector w = guarded_vector(count, random_real_type());
    Guarded x = guarded_view(shape.rows, shape.cols, trial & 4 ? CUMATRIX_INT32 : CUMATRIX_INT64);
    write_values(&w.in.view, weights);
    CuRand rng = cu_rand_seed(random_word()), plain = rng;
    assert_ok(resample(&rng, &x.view, &w.v, in_logs,
                       stratified ? CUMATRIX_STRATIFIED : CUMATRIX_SYSTEMATIC));
    const double *uniforms = next_uniforms(&plain, stratified ? draws : 1);
    assert_int_equal(rng.position, plain.position);

    long double *before = scratch(count + 1, sizeof *before);
    before[0] = 0;
    for (int64_t i = 0; i < count; i++)
      before[i + 1] = before[i] + (in_logs ? exp(weights[i]) : weights[i]);
    const double *found = checked_values(&x);
    for (int64_t j = 0; j < draws; j++) {
      const int64_t i = (int64_t)found[j];
      const long double point = (j + (long double)uniforms[stratified ? j : 0]) / draws;
      assert_in_range(i, 0, count - 1);
      assert_true(weights[i] > (in_logs ? -INFINITY : 0));
      assert_true(before[i] / before[count] - 1e-10 < point);
      assert_true(before[i + 1] / before[count] + 1e-10 > point);
    }
  }
}

/* The steps of docs/resampling.md, one by one, on more weights than 512 shortest parts hold. */
static void draws_follow_the_manual(void **state) {
  (void)state;
  skip_on_slow_backends();
  enum { COUNT = 2200000, LENGTH = 6144, PARTS = 359, DRAWS = 3001 };
  const double *w = random_weights(COUNT, false);
  int64_t *q = scratch(COUNT, sizeof *q), sum[PARTS] = {0}, mass[PARTS], total = 0;
  double peak[PARTS] = {0}, highest = 0;
  for (int i = 0; i < COUNT; i++)
    highest = fmax(highest, peak[i / LENGTH] = fmax(peak[i / LENGTH], w[i]));
  for (int i = 0; i < COUNT; i++)
    sum[i / LENGTH] += q[i] = w[i] > 0 ? (int64_t)(w[i] / peak[i / LENGTH] * 0x1p49) : 0;
  for (int k = 0; k < PARTS; k++)
    total += mass[k] = (int64_t)((double)sum[k] / 512 * (peak[k] / highest));

  CuRand rng = awkward_generator(), plain = rng;
  CuVector weights = vector_of(COUNT, CUMATRIX_FLOAT, w);
  CuMatrix x = new_matrix(1, DRAWS, CUMATRIX_INT32);
  assert_ok(cu_rand_resample(&rng, &x, &weights, CUMATRIX_STRATIFIED));
  const double *u = next_uniforms(&plain, DRAWS), *found = values_of(&x);
  for (int j = 0; j < DRAWS; j++) {
    int64_t t = smaller((int64_t)((j + u[j]) * ((double)total / DRAWS)), total - 1);
    int k = 0;
    while (t >= mass[k])
      t -= mass[k++];
    t = smaller((int64_t)((double)t * ((double)sum[k] / (double)mass[k])), sum[k] - 1);
    int i = k * LENGTH;
    while (t >= q[i])
      t -= q[i++];
    assert_int_equal(found[j], i);
  }
}

static uint64_t draw_all(CuType type) {
  CuRand rng = awkward_generator();
  CuVector narrow = new_vector(70001, CUMATRIX_FLOAT), weights = new_vector(70001, type);
  CuMatrix x = new_matrix(4, 50001, CUMATRIX_INT32);
  assert_ok(cu_rand_exponential(&rng, &narrow, 2));
  assert_ok(cu_copy(&weights, &narrow));
  for (int r = 0; r < 4; r++) {
    CuMatrix row = cu_matrix_range(&x, r, 1, 0, x.cols);
    assert_ok(resample(&rng, &row, &weights, r / 2, (CuResampling)(r % 2)));
  }
  return digest_of(&x);
}

static void one_seed_gives_the_recorded_indexes(void **state) {
  (void)state;
  EACH_REAL_TYPE (type)
    assert_digest(draw_all, type, 0xf0d40843aadd6701);
}

static void assert_ancestors(CuVector weights, bool in_logs, int draws, const double *expected) {
  CuRand rng = cu_rand_seed(1);
  CuMatrix x = new_matrix(draws, 1, CUMATRIX_INT64);
  for (CuResampling scheme = CUMATRIX_SYSTEMATIC; scheme <= CUMATRIX_STRATIFIED; scheme++) {
    assert_ok(resample(&rng, &x, &weights, in_logs, scheme));
    assert_memory_equal(values_of(&x), expected, (size_t)draws * sizeof *expected);
  }
}

static void weights_may_have_any_size_and_type(void **state) {
  (void)state;
  const double expected[] = {1, 1, 1, 3}, sizes[] = {DBL_MAX / 4, 1e-300, 0x1p-1074};
  for (int i = 0; i < COUNT_OF(sizes); i++)
    assert_ancestors(vector_of(5, CUMATRIX_DOUBLE, (double[]){0, 3 * sizes[i], -0.0, sizes[i], 0}),
                     false, 4, expected);
  for (CuType type = CUMATRIX_FLOAT; type <= CUMATRIX_UINT8; type++)
    assert_ancestors(vector_of(4, type, (double[]){0, 3, 0, 1}), false, 4, expected);
  const double levels[] = {-1e300, -1e4, 1e4, DBL_MAX};
  for (int i = 0; i < COUNT_OF(levels); i++)
    assert_ancestors(
        vector_of(4, CUMATRIX_DOUBLE, (double[]){-DBL_MAX, levels[i], -INFINITY, levels[i]}), true,
        4, (double[]){1, 1, 3, 3});
}

static void equal_weights_keep_every_particle(void **state) {
  (void)state;
  enum { COUNT = 10007 };
  double *each = scratch(COUNT, sizeof *each);
  for (int i = 0; i < COUNT; i++)
    each[i] = i;
  CuVector weights = new_vector(COUNT, CUMATRIX_FLOAT);
  assert_ok(cu_set(&weights, 0.1));
  assert_ancestors(weights, false, COUNT, each);
  assert_ancestors(weights, true, COUNT, each);
}

static void bad_weights_give_minus_one(void **state) {
  (void)state;
  const double none[] = {-1, -1, -1}, bad[] = {NAN, INFINITY, -1e-30};
  CuVector weights = new_vector(5000, CUMATRIX_FLOAT);
  for (int in_logs = 0; in_logs < 2; in_logs++) {
    assert_ok(cu_set(&weights, in_logs ? -INFINITY : 0));
    assert_ancestors(weights, in_logs, 3, none);
    for (int i = 0; i < COUNT_OF(bad) - in_logs; i++) {
      assert_ok(cu_set(&weights, 1));
      assert_ok(cu_vector_set(&weights, random_below(weights.dim), bad[i]));
      assert_ancestors(weights, in_logs, 3, none);
    }
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(1);
  CuVector x = vector_of(2, CUMATRIX_INT32, (double[]){7, 7}), none = cu_vector_range(&x, 0, 0);
  CuVector w = vector_of(2, CUMATRIX_FLOAT, (double[]){1, 2});
  CuVector huge = cu_vector_wrap(w.data, INT64_C(1) << 31, 1, w.type, w.device);
  assert_refused(cu_rand_resample(NULL, &x, &w, CUMATRIX_SYSTEMATIC), "rng is NULL");
  assert_refused(cu_rand_resample(&rng, &w, &x, CUMATRIX_SYSTEMATIC), "x is float");
  assert_refused(cu_rand_resample(&rng, &x, &w, (CuResampling)2), "scheme is 2");
  assert_refused(cu_rand_resample(&rng, &x, &x, CUMATRIX_SYSTEMATIC), "x overlaps weights");
  assert_refused(cu_rand_resample(&rng, &x, &huge, CUMATRIX_SYSTEMATIC), "at most 2147483647");
  assert_refused(cu_rand_resample_log(&rng, &x, &none, CUMATRIX_STRATIFIED), "weights is empty");
  assert_ok(cu_rand_resample(&rng, &none, &w, CUMATRIX_SYSTEMATIC));
  assert_int_equal(rng.position, 0);
  assert_memory_equal(values_of(CUMATRIX_ANY(&x)), ((double[]){7, 7}), sizeof(double[2]));
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(draws_invert_the_cumulative_weights),
      cmocka_unit_test(draws_follow_the_manual),
      cmocka_unit_test(one_seed_gives_the_recorded_indexes),
      cmocka_unit_test(weights_may_have_any_size_and_type),
      cmocka_unit_test(equal_weights_keep_every_particle),
      cmocka_unit_test(bad_weights_give_minus_one),
      cmocka_unit_test(bad_arguments_are_refused),
  };
  return RUN_ON_BACKENDS(cases);
}
