/* The error bounds stated in base/lanes/maths.h, against long double.
   With $EXHAUSTIVE set, every float of each range is tried. */
#include "tests/lanes/probe.h"
#include "tests/support/harness.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { COUNT = 1 << 16 };

static const long double PI = 3.141592653589793238462643383279502884L;

typedef struct Bound {
  const char *name;
  LaneFunction function;
  long double (*exact)(long double);
  double float_range[2], double_range[2];
  double ulps, ulps_per_unit;
} Bound;

static long double sine_pi(long double t) {
  return sinl(PI * t);
}

static long double cosine_pi(long double t) {
  return cosl(PI * t);
}

static const Bound bounds[] = {
    {"log", LOGARITHM, logl, {FLT_MIN, FLT_MAX}, {DBL_MIN, DBL_MAX}, 2.5, 0},
    {"log near 1", LOGARITHM, logl, {0.3, 3}, {0.3, 3}, 2.5, 0},
    {"log1p", LOG_ONE_PLUS, log1pl, {-0.999, 9}, {-0.999, 9}, 4, 0},
    {"moderate exp", MODERATE_EXP, expl, {-86, 86}, {-707, 707}, 1.5, 0.5},
    {"exp", SCALED_EXP, expl, {-200, 200}, {-800, 800}, 2, 0},
    {"expm1", EXP_MINUS_ONE, expm1l, {0, 88}, {0, 709}, 4, 0},
    {"sin", SINE_PI, sine_pi, {-0.25, 0.25}, {-0.25, 0.25}, 2.5, 0},
    {"cos", COSINE_PI, cosine_pi, {-0.25, 0.25}, {-0.25, 0.25}, 2.5, 0},
    {"sqrt", MODERATE_ROOT, sqrtl, {0x1p-100, 0x1p100}, {0x1p-100, 0x1p100}, 0.5, 0},
};

static double error_in_ulps(double actual, long double exact, CuType type) {
  bool single = type == CUMATRIX_FLOAT;
  if (isinf(single ? (float)exact : (double)exact))
    return isinf(actual) ? 0 : INFINITY;
  int exponent = exact == 0 ? INT16_MIN : ilogbl(exact);
  int last_place = single ? (int)larger(exponent, -126) - 23 : (int)larger(exponent, -1022) - 52;
  return (double)ldexpl(fabsl(actual - exact), -last_place);
}

/* Returns the worst error, less what the bound allows for the size of x. */
static double check_points(const Bound *bound, CuType type, const double *points) {
  CuMatrix x = matrix_of(1, COUNT, type, points);
  const double *inputs = values_of(&x);
  probe_for(type)->evaluate(bound->function, x.data, COUNT);
  const double *outputs = values_of(&x);
  double worst = 0;
  for (int i = 0; i < COUNT; i++) {
    double error = error_in_ulps(outputs[i], bound->exact(inputs[i]), type);
    error -= bound->ulps_per_unit * fabs(inputs[i]);
    if (!(error <= bound->ulps))
      fail_msg("%s of %a is %g ulp out", bound->name, inputs[i], error);
    worst = fmax(worst, error);
  }
  release_scratch();
  return worst;
}

/* Half are spread evenly over the range, and half over the exponents. */
static double random_point(const double range[2]) {
  double share = random_between(0, 1), x = range[0] * (1 - share) + range[1] * share;
  double depth = range[0] > 0 ? log2(range[1]) - log2(range[0]) : 60;
  return random_below(2) ? x : fmax(ldexp(x, -(int)random_between(0, depth)), range[0]);
}

static void errors_stay_within_their_bounds(void **state) {
  (void)state;
  static double points[COUNT];
  for (const Bound *bound = bounds; bound < bounds + COUNT_OF(bounds); bound++) {
    EACH_REAL_TYPE (type) {
      const double *range = type == CUMATRIX_FLOAT ? bound->float_range : bound->double_range;
      for (int i = 0; i < COUNT; i++)
        points[i] = i < 2 ? range[i] : random_point(range);
      check_points(bound, type, points);
    }
  }
}

static double check_every_float(const Bound *bound, double lo, double hi) {
  static double points[COUNT];
  double worst = 0;
  for (float x = (float)lo; x < hi;) {
    for (int i = 0; i < COUNT; i++) {
      points[i] = x;
      x = nextafterf(x, (float)hi);
      x = fabsf(x) < 0x1p-30F && lo <= 0 ? 0x1p-30F : x; /* nearer 0 nothing new happens */
    }
    worst = fmax(worst, check_points(bound, CUMATRIX_FLOAT, points));
  }
  return worst;
}

static void every_float_is_within_its_bound(void **state) {
  (void)state;
  skip_on_slow_backends();
  if (!getenv("EXHAUSTIVE"))
    skip();
  for (const Bound *bound = bounds; bound < bounds + COUNT_OF(bounds); bound++)
    print_message("%s: %.3f ulp\n", bound->name,
                  check_every_float(bound, bound->float_range[0], bound->float_range[1]));
}

/* Two binades hold every significand that the GPU's estimate can meet. */
static void the_gpu_rounds_every_float_root_correctly(void **state) {
  (void)state;
  skip_unless_gpu();
  assert_true(check_every_float(&bounds[COUNT_OF(bounds) - 1], 1, 4) <= 0.5);
}

static void double_roots_and_quotients_equal_the_processors(void **state) {
  (void)state;
  static double points[COUNT];
  for (int round = 0; round < 32; round++) {
    bool root = round % 2;
    for (int i = 0; i < COUNT; i++) {
      double near_power_of_two = (i - 64) * 0x1p-53;
      points[i] = root + (i < 128 ? near_power_of_two : random_between(-0.3, root ? 3 : 0.42));
    }
    CuMatrix x = matrix_of(1, COUNT, CUMATRIX_DOUBLE, points);
    probe_for(x.type)->evaluate(root ? MODERATE_ROOT : MODERATE_QUOTIENT, x.data, COUNT);
    const double *results = values_of(&x);
    for (int i = 0; i < COUNT; i++)
      assert_true(results[i] == (root ? sqrt(points[i]) : points[i] / (points[i] + 2)));
    release_scratch();
  }
}

/* The hardest have significands of nearly all ones, or all zeros. */
static void reciprocals_equal_the_processors(void **state) {
  (void)state;
  static double points[COUNT];
  EACH_REAL_TYPE (type) {
    int reach = type == CUMATRIX_FLOAT ? 98 : 898;
    for (int i = 0; i < COUNT; i++) {
      double near_one = 1 + (double)(random_below(129) - 64) * epsilon_of(type) / 2;
      points[i] =
          ldexp(i % 2 ? near_one : random_between(1, 2), (int)random_between(-reach, reach));
    }
    CuMatrix x = matrix_of(1, COUNT, type, points);
    const double *inputs = values_of(&x);
    probe_for(type)->evaluate(MODERATE_RECIPROCAL, x.data, COUNT);
    const double *results = values_of(&x);
    for (int i = 0; i < COUNT; i++)
      if (results[i] != (type == CUMATRIX_FLOAT ? 1 / (float)inputs[i] : 1 / inputs[i]))
        fail_msg("1 / %a gives %a", inputs[i], results[i]);
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(errors_stay_within_their_bounds),
      cmocka_unit_test(every_float_is_within_its_bound),
      cmocka_unit_test(double_roots_and_quotients_equal_the_processors),
      cmocka_unit_test(reciprocals_equal_the_processors),
      cmocka_unit_test(the_gpu_rounds_every_float_root_correctly),
  };
  return RUN_ON_BACKENDS(cases);
}
