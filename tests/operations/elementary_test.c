/* The accuracy and special cases of the element-wise functions, against libm's long double. */
#include "tests/operations/shapes.h"
#include <float.h>
#include <math.h>
#include <stdio.h>

enum { DRAWS = 20000 };

static const double specials[] = {0,
                                  -0.,
                                  1,
                                  -1,
                                  2,
                                  -2,
                                  0.5,
                                  -0.5,
                                  3,
                                  -3,
                                  -4,
                                  1.5,
                                  10,
                                  1e-45,
                                  -1e-45,
                                  1e-310,
                                  -1e-310,
                                  FLT_MAX,
                                  DBL_MAX,
                                  -DBL_MAX,
                                  1e30,
                                  INFINITY,
                                  -INFINITY,
                                  NAN,
                                  2.5,
                                  -2.5,
                                  0x1.fffffep-2,
                                  0x1.fffffffffffffp-2,
                                  0x1p23 - 0.5,
                                  0x1p23 + 1,
                                  0x1p52 - 0.5,
                                  0x1p52 + 1};

static long double sigmoid(long double x) {
  return 1 / (1 + expl(-x));
}

static long double soft_hinge(long double x) {
  return x > 100 ? x : log1pl(expl(x));
}

#define ROOT_HALF 0.707106781186547524401L

/* Far out, the rounding of erfc's argument t matters even in long double, so it is corrected for.
 */
static long double normal_cdf(long double x) {
  long double t = -x * ROOT_HALF, cdf = erfcl(t) / 2;
  if (!(x < -1 && x > -50))
    return cdf;
  return cdf * (1 + (t * t - x * x / 2) + (fmal(t, t, -t * t) - fmal(x, x, -x * x) / 2));
}

/* Newton's method: on erf in the middle, and on the logarithm of the CDF in the tails. */
// NOLINTNEXTLINE(misc-no-recursion)
static long double normal_quantile(long double p) {
  if (p > 0.5)
    return -normal_quantile(1 - p);
  if (!(p > 0))
    return p == 0 ? -INFINITY : NAN;
  long double x = p > 0.25 ? 0 : -sqrtl(-2 * logl(4 * p)) - 0.5;
  for (int i = 0; i < 5; i++) {
    long double density = expl(-x * x / 2) * 0.398942280401432677940L, cdf = normal_cdf(x);
    x -= (p > 0.25 ? erfl(x * ROOT_HALF) / 2 - (p - 0.5) : cdf * logl(cdf / p)) / density;
  }
  return x;
}

static long double ulp_of(long double x, CuType type) {
  int least = (type == CUMATRIX_FLOAT ? FLT_MIN_EXP : DBL_MIN_EXP) - 1;
  return ldexpl(epsilon_of(type), (int)larger(ilogbl(x), least));
}

/* Infinities, NaN and the sign of 0 must match. Anything else may be off by `ulps`. */
static void assert_accurate(double got, long double wanted, CuType type, double ulps, double x,
                            const char *name) {
  bool is_float = type == CUMATRIX_FLOAT;
  double rounded = is_float ? (double)(float)wanted : (double)wanted;
  bool right = isnan(got) ? isnan(rounded) : !signbit(got) == !signbit(rounded);
  if (right && !isnan(got) && got != rounded)
    right = isfinite(wanted) && wanted != 0 && fabsl(got - wanted) <= ulps * ulp_of(wanted, type);
  if (!right)
    fail_msg("%s(%a) in %s is %a, not %La", name, x, is_float ? "float" : "double", got, wanted);
}

/* The special values, then a share each of every magnitude, of moderate ones, and of those near 1.
   A few more special ones interrupt them. */
static CuMatrix arguments(CuType type, int64_t count) {
  double *x = scratch(count, sizeof *x), reach = type == CUMATRIX_FLOAT ? 150 : 1075;
  for (int64_t i = 0; i < count; i++) {
    double sign = random_below(4) ? 1 : -1,
           kinds[] = {sign * exp2(random_between(-reach, reach)),
                      random_between(-0.75 * reach, 0.75 * reach), random_between(-4, 4),
                      random_between(0.6, 1.5)};
    x[i] = i < COUNT_OF(specials)   ? specials[i]
           : random_below(500) == 0 ? specials[random_below(COUNT_OF(specials))]
                                    : kinds[i * 4 / count];
  }
  return matrix_of(1, count, type, x);
}

typedef CuStatus Function(const CuMatrix *dst, const CuMatrix *src);

#define ROUNDING(name, rounding)                                                                   \
  static CuStatus name(const CuMatrix *dst, const CuMatrix *src) {                                 \
    return cu_round(dst, src, rounding);                                                           \
  }
ROUNDING(to_nearest, CUMATRIX_TO_NEAREST)
ROUNDING(downward, CUMATRIX_DOWNWARD)
ROUNDING(upward, CUMATRIX_UPWARD)
ROUNDING(toward_zero, CUMATRIX_TOWARD_ZERO)

static const struct {
  const char *name;
  Function *call;
  long double (*reference)(long double);
  double ulps;
} functions[] = {{"exp", cu_exp, expl, 1.1},
                 {"log", cu_log, logl, 1.1},
                 {"tanh", cu_tanh, tanhl, 3.5},
                 {"sigmoid", cu_sigmoid, sigmoid, 3},
                 {"soft_hinge", cu_soft_hinge, soft_hinge, 3},
                 {"expm1", cu_expm1, expm1l, 2.5},
                 {"log1p", cu_log1p, log1pl, 1.6},
                 {"sin", cu_sin, sinl, 1.7},
                 {"cos", cu_cos, cosl, 1.7},
                 {"lgamma", cu_lgamma, lgammal, 6},
                 {"normal_cdf", cu_normal_cdf, normal_cdf, 5},
                 {"normal_quantile", cu_normal_quantile, normal_quantile, 4},
                 {"rint", to_nearest, rintl, 0},
                 {"floor", downward, floorl, 0},
                 {"ceil", upward, ceill, 0},
                 {"trunc", toward_zero, truncl, 0}};

static void check_function(int f, const CuMatrix *src) {
  CuMatrix dst = new_matrix(1, src->cols, src->type);
  assert_ok(functions[f].call(&dst, src));
  const double *x = values_of(src), *got = values_of(&dst);
  for (int i = 0; i < src->cols; i++) {
    long double wanted = functions[f].reference(x[i]);
    if (functions[f].call == cu_lgamma && x[i] < 0 && isfinite(wanted)) {
      long double largest = fmaxl(fmaxl(fabsl(wanted), lgammal(-x[i])), 1);
      assert_near(got[i], wanted, 8 * ulp_of(largest, src->type));
    } else {
      assert_accurate(got[i], wanted, src->type, functions[f].ulps, x[i], functions[f].name);
    }
  }
}

static void functions_meet_their_bounds(void **state) {
  (void)state;
  EACH_REAL_TYPE (type)
    for (int f = 0; f < COUNT_OF(functions); f++) {
      CuMatrix src = arguments(type, DRAWS);
      check_function(f, &src);
    }
}

/* Each side of the zeros of sine, cosine and lgamma, of the ends of the quantile, and of the places
   where a method changes; and the float and double that are nearest to a multiple of pi / 2. */
static void functions_keep_their_digits_near_zeros_and_tails(void **state) {
  (void)state;
  enum { COUNT = 4000 };
  static const double centres[] = {0.5, 1,       2,  4,   -1,     -3,    -14,
                                   -38, 0x1p-10, 88, 709, 0x1p17, 0x1p38};
  double x[COUNT] = {0x1.f37c8ap+95, 0x1.6ac5b262ca1ffp+849};
  for (int i = 2; i < COUNT; i += 2) {
    double offset = exp2(random_between(-53, -4)) * (i % 4 ? 1 : -1);
    x[i] = centres[random_below(COUNT_OF(centres))] * (1 + offset);
    x[i + 1] = (double)(floor(exp2(random_between(0, i % 4 ? 20 : 45))) * acosl(0));
  }
  EACH_REAL_TYPE (type)
    for (int f = 0; f < COUNT_OF(functions); f++) {
      CuMatrix src = matrix_of(1, COUNT, type, x);
      check_function(f, &src);
    }
}

static void check_pow(CuType type, double power) {
  CuMatrix m = arguments(type, DRAWS / 20);
  const double *x = values_of(&m);
  assert_ok(cu_apply_pow(&m, power));
  const double *got = values_of(&m);
  char name[48];
  (void)snprintf(name, sizeof name, "power %a", power);
  long double seen = type == CUMATRIX_FLOAT ? (double)(float)power : power;
  for (int i = 0; i < m.cols; i++)
    assert_accurate(got[i], powl(x[i], seen), type, power == -0.5 ? 1.5 : 1, x[i], name);
  release_scratch();
}

static void pow_is_as_in_c(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    double widest = type == CUMATRIX_FLOAT ? 260 : 2100;
    for (int i = 0; i < COUNT_OF(specials); i++) {
      check_pow(type, specials[i]);
      check_pow(type, random_between(-widest, widest));
      check_pow(type, round(random_between(-30, 30)));
      check_pow(type, random_between(-2, 2));
    }
  }
}

/* The hardest cases: a logarithm near 0, and a power that takes the result near a limit. */
static void pow_keeps_its_digits_near_one(void **state) {
  (void)state;
  EACH_REAL_TYPE (type)
    for (int trial = 0; trial < 100; trial++) {
      double step = exp2(random_between(-12, -2)) * (trial % 2 ? 1 : -1);
      double power = (double)(float)((type == CUMATRIX_FLOAT ? 87 : 708) / log1p(step));
      power *= trial % 4 < 2 ? 1 : -1;
      Sample x = random_sample((Shape){1, 200}, type, 1 + 0.8 * step, 1 + step);
      assert_ok(cu_apply_pow(&x.m, power));
      const double *got = values_of(&x.m);
      for (int i = 0; i < x.m.cols; i++)
        assert_accurate(got[i], powl(x.values[i], power), type, 1, x.values[i], "a huge power");
    }
}

static void exact_powers_are_exact(void **state) {
  (void)state;
  EACH_REAL_TYPE (type)
    for (int power = 3; power < 24; power++) {
      double bases[511];
      for (int i = 0; i < COUNT_OF(bases); i++)
        bases[i] = i - 255;
      CuMatrix m = matrix_of(1, COUNT_OF(bases), type, bases);
      assert_ok(cu_apply_pow(&m, power));
      const double *got = values_of(&m);
      for (int i = 0; i < COUNT_OF(bases); i++)
        if (fabs(pow(bases[i], power)) < (type == CUMATRIX_FLOAT ? 0x1p24 : 0x1p53))
          assert_near(got[i], pow(bases[i], power), 0);
    }
}

/* Kaldi's self-check: powers agree with products, and undo one another. */
static void powers_agree_with_products(void **state) {
  (void)state;
  static const double there_and_back[] = {2, 0.5, -1, -0.5, 4, -0.25};
  for (int i = 0; i < 2 * COUNT_OF(there_and_back); i++) {
    Sample x = random_sample(random_shape(), (CuType)(i % 2), 0.1, 9);
    CuMatrix product = new_matrix(x.m.rows, x.m.cols, x.m.type),
             square = new_matrix(x.m.rows, x.m.cols, x.m.type);
    int64_t count = x.m.rows * x.m.cols;
    assert_ok(cu_add_mat_mat_elements(&product, 1, &x.m, &x.m, 0));
    assert_ok(cu_pow(&square, &x.m, 2));
    assert_memory_equal(values_of(&square), values_of(&product), (size_t)count * sizeof(double));
    assert_ok(cu_apply_pow(&x.m, there_and_back[i / 2]));
    assert_ok(cu_apply_pow(&x.m, 1 / there_and_back[i / 2]));
    const double *got = values_of(&x.m);
    for (int64_t j = 0; j < count; j++)
      assert_near(got[j], x.values[j],
                  5 * x.values[j] * (i % 2 ? DBL_EPSILON : (double)FLT_EPSILON));
  }
}

static CuStatus odd_power(const CuMatrix *dst, const CuMatrix *src) {
  return cu_pow(dst, src, -1.7);
}

static void every_back_end_gives_the_bits_of_plain_c(void **state) {
  (void)state;
  const char *isa = cu_cpu_isa();
  EACH_REAL_TYPE (type)
    for (int f = 0; f <= COUNT_OF(functions); f++) {
      Function *call = f < COUNT_OF(functions) ? functions[f].call : odd_power;
      CuMatrix m = arguments(type, DRAWS);
      CuMatrix plain =
          cu_matrix_wrap(scratch(DRAWS, sizeof(double)), 1, DRAWS, DRAWS, type, CUMATRIX_HOST);
      assert_ok(cu_copy(&plain, &m));
      assert_ok(call(&m, &m));
      assert_ok(cu_cpu_select_isa("scalar"));
      assert_ok(call(&plain, &plain));
      assert_ok(cu_cpu_select_isa(isa));
      const double *got = values_of(&m), *wanted = values_of(&plain);
      for (int i = 0; i < DRAWS; i++)
        assert_near(got[i], wanted[i], 0);
    }
}

/* A GPU refines its own estimate of a reciprocal, which must round as a division does. */
static void pow_gives_the_hosts_bits_for_every_float_mantissa(void **state) {
  (void)state;
  skip_unless_gpu();
  enum { COUNT = 1 << 23 };
  float *x = scratch(COUNT, sizeof *x), *got = scratch(COUNT, sizeof *got);
  for (int i = 0; i < COUNT; i++)
    x[i] = 1 + (float)i / COUNT;
  CuMatrix host = cu_matrix_wrap(x, 1, COUNT, COUNT, CUMATRIX_FLOAT, CUMATRIX_HOST), back = host;
  CuMatrix m = new_matrix(1, COUNT, CUMATRIX_FLOAT);
  back.data = got;
  assert_ok(cu_copy(&m, &host));
  /* The second round has ragged ends, and results that vanish. */
  for (int trim = 0; trim < 2; trim++) {
    CuMatrix parts[] = {cu_matrix_range(&m, 0, 1, trim, COUNT - 3 * trim),
                        cu_matrix_range(&host, 0, 1, trim, COUNT - 3 * trim)};
    for (int i = 0; i < 2; i++)
      assert_ok(cu_apply_pow(&parts[i], trim ? -1.3 : 123.4));
    assert_ok(cu_copy(&back, &m));
    assert_memory_equal(got, x, COUNT * sizeof *x);
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(functions_meet_their_bounds),
      cmocka_unit_test(functions_keep_their_digits_near_zeros_and_tails),
      cmocka_unit_test(pow_is_as_in_c),
      cmocka_unit_test(pow_keeps_its_digits_near_one),
      cmocka_unit_test(exact_powers_are_exact),
      cmocka_unit_test(powers_agree_with_products),
      cmocka_unit_test(every_back_end_gives_the_bits_of_plain_c),
      cmocka_unit_test(pow_gives_the_hosts_bits_for_every_float_mantissa)};
  return RUN_ON_BACKENDS(cases);
}
