/* Fills from cuRAND's generators, against a program that calls cuRAND itself. */
#include "tests/support/fills.h"
#include <cuda_runtime_api.h>
#include <curand.h>
#include <float.h>
#include <math.h>

typedef enum Law { UNIFORM, GAUSSIAN, LOGNORMAL, POISSON } Law;

/* The same generator, through the library and bare. */
typedef struct Twins {
  CuRand ours;
  curandGenerator_t bare;
  bool sobol;
} Twins;

static void assert_curand(curandStatus_t result) {
  assert_int_equal(result, CURAND_STATUS_SUCCESS);
}

static CuRand open_ours(CuEngine kind, uint64_t seed, uint64_t offset, int64_t dimensions) {
  CuRand rng;
  skip_on_slow_backends();
  assert_ok(cu_rand_open_engine(&rng, kind, seed, offset, dimensions, test_device()));
  return rng;
}

static Twins open_twins(CuEngine kind, curandRngType_t type, uint64_t offset, int dimensions) {
  Twins twins = {.sobol = type >= CURAND_RNG_QUASI_DEFAULT};
  uint64_t seed = twins.sobol ? 0 : 0x0123456789abcdef;
  twins.ours = open_ours(kind, seed, offset, dimensions);
  if (test_device() == CUMATRIX_HOST) {
    assert_curand(curandCreateGeneratorHost(&twins.bare, type));
  } else {
    assert_int_equal(cudaSetDevice(test_device()), cudaSuccess);
    assert_curand(curandCreateGenerator(&twins.bare, type));
    assert_curand(curandSetStream(twins.bare, cu_device_stream()));
  }
  assert_curand(twins.sobol
                    ? curandSetQuasiRandomGeneratorDimensions(twins.bare, (unsigned)dimensions)
                    : curandSetPseudoRandomGeneratorSeed(twins.bare, seed));
  if (offset)
    assert_curand(curandSetGeneratorOffset(twins.bare, offset));
  return twins;
}

static void close_twins(Twins *twins) {
  cu_rand_close_engine(&twins->ours);
  assert_null(twins->ours.engine);
  assert_curand(curandDestroyGenerator(twins->bare));
}

static CuStatus fill(CuRand *rng, Law law, const CuMatrix *x) {
  return law == UNIFORM     ? cu_rand_uniform(rng, x, 0, 1)
         : law == GAUSSIAN  ? cu_rand_gaussian(rng, x, 1, 2)
         : law == LOGNORMAL ? cu_rand_lognormal(rng, x, 1, 2)
                            : cu_rand_poisson(rng, x, 5.5);
}

static curandStatus_t call_bare(curandGenerator_t bare, Law law, const CuMatrix *out, size_t n) {
  if (law == POISSON)
    return curandGeneratePoisson(bare, out->data, n, 5.5);
  if (out->type == CUMATRIX_FLOAT)
    return law == UNIFORM    ? curandGenerateUniform(bare, out->data, n)
           : law == GAUSSIAN ? curandGenerateNormal(bare, out->data, n, 1, 2)
                             : curandGenerateLogNormal(bare, out->data, n, 1, 2);
  return law == UNIFORM    ? curandGenerateUniformDouble(bare, out->data, n)
         : law == GAUSSIAN ? curandGenerateNormalDouble(bare, out->data, n, 1, 2)
                           : curandGenerateLogNormalDouble(bare, out->data, n, 1, 2);
}

/* One call of cuRAND; for an odd count that it refuses, one of a value more. */
static const double *bare_values(const Twins *twins, Law law, CuType type, int64_t count) {
  CuMatrix out = new_matrix(1, count + 1, law == POISSON ? CUMATRIX_INT32 : type);
  curandStatus_t result = call_bare(twins->bare, law, &out, (size_t)count);
  if (result == CURAND_STATUS_LENGTH_NOT_MULTIPLE)
    result = call_bare(twins->bare, law, &out, (size_t)count + 1);
  assert_curand(result);
  return values_of(&out);
}

static void assert_fill_matches(Twins *twins, Law law, const CuMatrix *x) {
  const double *theirs = bare_values(twins, law, x->type, x->rows * x->cols);
  assert_ok(fill(&twins->ours, law, x));
  const double *ours = values_of(x);
  double below_one = 1 - (x->type == CUMATRIX_FLOAT ? FLT_EPSILON : DBL_EPSILON) / 2;
  for (int64_t r = 0; r < x->rows; r++) {
    for (int64_t c = 0; c < x->cols; c++) {
      double expected = theirs[twins->sobol ? c * x->rows + r : r * x->cols + c];
      if (ours[r * x->cols + c] != (law == UNIFORM ? fmin(expected, below_one) : expected))
        fail_msg("law %d, type %d: (%d, %d) of %d x %d differs", law, x->type, (int)r, (int)c,
                 (int)x->rows, (int)x->cols);
    }
  }
}

static void assert_view_matches(Twins *twins, Law law, CuType type, int64_t rows, int64_t cols) {
  Guarded x = guarded_view(rows, cols, type);
  assert_fill_matches(twins, law, &x.view);
  assert_guards_intact(&x);
  release_scratch();
}

#define EACH_LAW_AND_TYPE(law, type)                                                               \
  for (Law law = UNIFORM; (law) <= POISSON; (law)++)                                               \
    for (CuType type = 0; (type) <= ((law) == POISSON ? CUMATRIX_INT32 : CUMATRIX_DOUBLE); (type)++)

/* More elements than the library's scratch memory holds. */
static int64_t beyond_scratch(void) {
  return (test_device() == CUMATRIX_HOST ? 1 << 18 : 1 << 22) + 5000;
}

static void check_pseudo_random(CuEngine kind, curandRngType_t bare_type, uint64_t offset) {
  Twins twins = open_twins(kind, bare_type, offset, 1);
  EACH_LAW_AND_TYPE(law, type) {
    for (int start = 0; start < 2; start++) {
      CuMatrix row = new_matrix(1, 20000, type);
      CuMatrix even = cu_matrix_range(&row, 0, 1, start, 19000);
      CuMatrix odd = cu_matrix_range(&row, 0, 1, start, 9001);
      assert_fill_matches(&twins, law, &even);
      assert_fill_matches(&twins, law, &odd);
    }
    assert_view_matches(&twins, law, type, 1, 1);
    assert_view_matches(&twins, law, type, 5, 11);
    cu_rand_skip(&twins.ours, 10001);
    bare_values(&twins, law, type, 10001);
    assert_view_matches(&twins, law, type, 56, 1);
  }
  assert_view_matches(&twins, GAUSSIAN, CUMATRIX_FLOAT, beyond_scratch() / 1001, 1001);
  close_twins(&twins);
}

static void check_sobol(CuEngine kind, curandRngType_t bare_type, int dimensions) {
  Twins twins = open_twins(kind, bare_type, 13, dimensions);
  EACH_LAW_AND_TYPE(law, type) {
    assert_view_matches(&twins, law, type, 1, dimensions);
    cu_rand_skip(&twins.ours, 3 * (uint64_t)dimensions);
    bare_values(&twins, law, type, 3 * dimensions);
    assert_view_matches(&twins, law, type, 11, dimensions);
  }
  assert_view_matches(&twins, UNIFORM, CUMATRIX_FLOAT, beyond_scratch() / dimensions + 1,
                      dimensions);
  close_twins(&twins);
}

#define DEFINE_CASE(name, call)                                                                    \
  static void name(void **state) {                                                                 \
    (void)state;                                                                                   \
    call;                                                                                          \
  }

DEFINE_CASE(xorwow, check_pseudo_random(CUMATRIX_XORWOW, CURAND_RNG_PSEUDO_XORWOW, 77))
DEFINE_CASE(mrg32k3a, check_pseudo_random(CUMATRIX_MRG32K3A, CURAND_RNG_PSEUDO_MRG32K3A, 0))
DEFINE_CASE(mtgp32, check_pseudo_random(CUMATRIX_MTGP32, CURAND_RNG_PSEUDO_MTGP32, 0))
DEFINE_CASE(mt19937, check_pseudo_random(CUMATRIX_MT19937, CURAND_RNG_PSEUDO_MT19937, 0))
DEFINE_CASE(philox, check_pseudo_random(CUMATRIX_PHILOX, CURAND_RNG_PSEUDO_PHILOX4_32_10, 1001))
DEFINE_CASE(sobol32, check_sobol(CUMATRIX_SOBOL32, CURAND_RNG_QUASI_SOBOL32, 3))
DEFINE_CASE(sobol64, check_sobol(CUMATRIX_SOBOL64, CURAND_RNG_QUASI_SOBOL64, 1))
DEFINE_CASE(scrambled_sobol32,
            check_sobol(CUMATRIX_SCRAMBLED_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, 20000))
DEFINE_CASE(scrambled_sobol64,
            check_sobol(CUMATRIX_SCRAMBLED_SOBOL64, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, 101))

/* Sobol's point 0xaaaaaaaa is all ones, which cuRAND rounds to 1 in float. */
static void uniform_values_stay_below_hi(void **state) {
  (void)state;
  const double bounds[][2] = {{0, 1}, {-3, 5}, {-FLT_MAX, FLT_MAX}, {16777216, 16777220}};
  CuRand start = open_ours(CUMATRIX_SOBOL32, 0, 0xaaaaa000, 1);
  CuMatrix x = new_matrix(4096, 1, CUMATRIX_FLOAT);
  for (int i = 0; i < COUNT_OF(bounds); i++) {
    double lo = bounds[i][0], hi = bounds[i][1], greatest = lo, in_lower_half = 0;
    CuRand rng = start;
    assert_ok(cu_rand_uniform(&rng, &x, lo, hi));
    const double *values = values_of(&x);
    for (int j = 0; j < x.rows; j++) {
      assert_true(values[j] >= lo);
      greatest = fmax(greatest, values[j]);
      in_lower_half += values[j] < (lo + hi) / 2;
    }
    assert_near(greatest, nextafterf((float)hi, -INFINITY), 0);
    assert_near(in_lower_half, 2048, 1);
  }
  cu_rand_close_engine(&start);
}

static void edge_parameters_give_the_constant(void **state) {
  (void)state;
  CuRand rng = open_ours(CUMATRIX_PHILOX, 1, 0, 1);
  CuMatrix x = new_matrix(1, 3, CUMATRIX_FLOAT);
  assert_ok(cu_rand_gaussian(&rng, &x, 4, 0));
  assert_near(values_of(&x)[2], 4, 0);
  assert_ok(cu_rand_poisson(&rng, &x, 0));
  assert_near(values_of(&x)[2], 0, 0);
  assert_ok(cu_rand_poisson(&rng, &x, 400000));
  assert_near(values_of(&x)[2], 400000, 4000);
  assert_refused(cu_rand_poisson(&rng, &x, 400001), "at most 400000");
  cu_rand_close_engine(&rng);
}

static void other_samplers_are_refused(void **state) {
  (void)state;
  CuRand rng = open_ours(CUMATRIX_PHILOX, 1, 0, 1);
  CuMatrix x = matrix_of(1, 1, CUMATRIX_FLOAT, (double[]){7}), other = new_matrix(1, 1, x.type);
  CuVector weights = cu_matrix_row(&x, 0);
  const CuStatus results[] = {
      cu_rand_gamma(&rng, &x, 2, 1),         cu_rand_binomial(&rng, &x, 10, 0.5),
      cu_rand_choice(&rng, &x, &weights),    cu_rand_add_gauss_noise(&rng, &x, 1),
      cu_rand_dirichlet(&rng, &x, &weights), cu_rand_categorical(&rng, &x, &other),
      cu_rand_permutation(&rng, &x)};
  for (int i = 0; i < COUNT_OF(results); i++)
    assert_fails(results[i], CUMATRIX_UNSUPPORTED, "only uniform, Gaussian, lognormal and Poisson");
  assert_near(values_of(&x)[0], 7, 0);
  assert_int_equal(rng.position, 0);
  cu_rand_close_engine(&rng);
}

static void positions_that_a_generator_cannot_reach_are_refused(void **state) {
  (void)state;
  CuRand rng = open_ours(CUMATRIX_PHILOX, 1, 0, 1), stale = rng;
  CuRand sobol = open_ours(CUMATRIX_SOBOL32, 0, UINT32_MAX, 3);
  CuMatrix x = new_matrix(1, 3, CUMATRIX_FLOAT), wide = new_matrix(1, 4, CUMATRIX_FLOAT);
  assert_ok(fill(&rng, UNIFORM, &x));
  assert_fails(fill(&stale, UNIFORM, &x), CUMATRIX_UNSUPPORTED, "cannot go back");
  cu_rand_skip(&rng, UINT64_C(1) << 50);
  assert_fails(fill(&rng, UNIFORM, &x), CUMATRIX_UNSUPPORTED, "at most 2^32");
  assert_refused(fill(&sobol, UNIFORM, &wide), "a point of 3 dimensions");
  assert_ok(fill(&sobol, UNIFORM, &x));
  assert_refused(fill(&sobol, UNIFORM, &x), "the last of sobol32's 2^32 points");
  cu_rand_skip(&sobol, 1);
  assert_refused(fill(&sobol, UNIFORM, &x), "inside a point");
  cu_rand_close_engine(&rng);
  cu_rand_close_engine(&sobol);
}

static void a_generator_keeps_its_device_but_follows_the_stream(void **state) {
  (void)state;
  skip_unless_gpu();
  Twins twins = open_twins(CUMATRIX_XORWOW, CURAND_RNG_PSEUDO_XORWOW, 0, 1);
  float value;
  CuMatrix on_host = cu_matrix_wrap(&value, 1, 1, 1, CUMATRIX_FLOAT, CUMATRIX_HOST);
  assert_refused(fill(&twins.ours, UNIFORM, &on_host), "rng's cuRAND generator is on device");
  CuMatrix first = new_matrix(1, 1 << 22, CUMATRIX_FLOAT), next = new_matrix(1, 1000, first.type);
  bare_values(&twins, GAUSSIAN, first.type, first.cols);
  const double *expected = bare_values(&twins, GAUSSIAN, next.type, next.cols);
  cudaStream_t stream;
  assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  assert_ok(fill(&twins.ours, GAUSSIAN, &first));
  cu_device_set_stream(stream);
  assert_ok(fill(&twins.ours, GAUSSIAN, &next));
  assert_memory_equal(values_of(&next), expected, 1000 * sizeof *expected);
  assert_int_equal(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), cudaSuccess);
  assert_fails(fill(&twins.ours, GAUSSIAN, &next), CUMATRIX_UNSUPPORTED, "repeat");
  cudaGraph_t graph;
  assert_int_equal(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphDestroy(graph);
  cu_device_set_stream(NULL);
  cudaStreamDestroy(stream);
  close_twins(&twins);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(xorwow),
      cmocka_unit_test(mrg32k3a),
      cmocka_unit_test(mtgp32),
      cmocka_unit_test(mt19937),
      cmocka_unit_test(philox),
      cmocka_unit_test(sobol32),
      cmocka_unit_test(sobol64),
      cmocka_unit_test(scrambled_sobol32),
      cmocka_unit_test(scrambled_sobol64),
      cmocka_unit_test(uniform_values_stay_below_hi),
      cmocka_unit_test(edge_parameters_give_the_constant),
      cmocka_unit_test(other_samplers_are_refused),
      cmocka_unit_test(positions_that_a_generator_cannot_reach_are_refused),
      cmocka_unit_test(a_generator_keeps_its_device_but_follows_the_stream),
  };
  return RUN_ON_BACKENDS(cases);
}
