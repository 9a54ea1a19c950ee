/* Fills of float16 and bfloat16, against the float fills that they round. */
#include "tests/support/fills.h"
#include "tests/types/halves.h"

static CuRand random_generator(void) {
  CuRand rng = test_generator(random_word(), 0);
  cu_rand_skip(&rng, random_below(2) ? random_word() : 0);
  return rng;
}

typedef struct Bounds {
  double least, most;
} Bounds;

static const Bounds unbounded = {-INFINITY, INFINITY};

static void assert_rounded(const CuMatrix *halves, const CuMatrix *floats, Bounds bounds,
                           const char *name) {
  const uint16_t *got = bits_in(halves);
  const double *exact = values_of(floats);
  for (int64_t i = 0; i < floats->rows * floats->cols; i++) {
    double wanted = to_half(halves->type, exact[i], rint), value = half_value(halves->type, got[i]);
    wanted = wanted < bounds.least ? bounds.least : wanted > bounds.most ? bounds.most : wanted;
    if (isnan(wanted) ? got[i] != 0x7fff : value != wanted)
      fail_msg("%s, type %d, element %ld: %a gave %a", name, halves->type, i, exact[i], value);
  }
}

/* From the first and last halves in the support. */
static Bounds bounds_of(const CuDistribution *d, const double *p, CuType type) {
  const int lo = strcmp(d->name, "truncated_gaussian") == 0 ? 2 : 0;
  if (strcmp(d->name, "uniform") == 0)
    return (Bounds){p[0] == 0 && p[1] >= 1 ? half_value(type, 1) : to_half(type, p[0], ceil),
                    to_half(type, nextafterf((float)p[1], -INFINITY), floor)};
  if (strcmp(d->name, "von_mises") == 0)
    return (Bounds){-3.140625, 3.140625};
  if (lo || strcmp(d->name, "triangular") == 0)
    return (Bounds){to_half(type, p[lo], ceil), to_half(type, p[d->parameter_count - 1], floor)};
  return unbounded;
}

static const int64_t shapes[][2] = {{0, 3}, {1, 1}, {3, 1}, {5, 11}, {7, 301}, {1, 9001}};

/* With numbers, by element, and as a block, which a GPU draws with another kernel. */
static void check_distribution(const CuDistribution *d, const double *p, CuType type) {
  for (int i = 0; i < 3 * COUNT_OF(shapes); i++) {
    const int64_t rows = shapes[i / 3][0], cols = shapes[i / 3][1];
    CuMatrix matrices[CUMATRIX_MAX_PARAMETERS], floats = new_matrix(rows, cols, CUMATRIX_FLOAT);
    CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
    for (int k = 0; k < d->parameter_count; k++) {
      matrices[k] = new_matrix(1, cols, CUMATRIX_DOUBLE);
      assert_ok(cu_set(&matrices[k], p[k]));
      arguments[k] = (CuArgument){.number = p[k], .matrix = i % 3 == 1 ? &matrices[k] : NULL};
    }
    Guarded x = guarded_view(rows, cols, type);
    CuRand rng = random_generator(), same = rng;
    for (int half = 0; half < 2; half++) {
      const CuMatrix *out = half ? &x.view : &floats;
      assert_ok(i % 3 == 2 ? cu_rand_fill_block(half ? &rng : &same, out,
                                                (CuBlock){1, 2, rows + 1, cols + 5}, d, arguments)
                           : cu_rand_fill(half ? &rng : &same, out, d, arguments));
    }
    assert_rounded(&x.view, &floats, bounds_of(d, p, type), d->name);
    assert_guards_intact(&x);
    assert_int_equal(rng.position, same.position);
    release_scratch();
  }
}

static void every_distribution_gives_its_floats_rounded(void **state) {
  (void)state;
  const CuDistribution *d;
  int refused = 0, checked = 0;
  for (int i = 0; (d = cu_distribution_at(i)); i++)
    for (int e = 0; e < d->example_count; e++)
      EACH_HALF_TYPE(type) {
        CuArgument numbers[CUMATRIX_MAX_PARAMETERS];
        for (int k = 0; k < CUMATRIX_MAX_PARAMETERS; k++)
          numbers[k] = (CuArgument){.number = d->examples[e].parameters[k]};
        if (cu_rand_check(d, type, numbers) != CUMATRIX_OK) {
          refused++;
          continue;
        }
        check_distribution(d, d->examples[e].parameters, type);
        checked++;
      }
  assert_true(checked > 8 * refused);
}

static void bounded_distributions_stay_within_their_bounds(void **state) {
  (void)state;
  static const struct {
    const char *name;
    double parameters[CUMATRIX_MAX_PARAMETERS];
  } cases[] = {{"uniform", {0, 1}},
               {"uniform", {-0.1, 0.1}},
               {"uniform", {1 + 1e-12, 1.02}},
               {"uniform", {256, 260}},
               {"uniform", {-1e-6, 0}},
               {"uniform", {1, 1 + 0x1p-10}},
               {"truncated_gaussian", {0, 1, 0.3, 0.31}},
               {"truncated_gaussian", {0, 0.001, 1 + 1e-12, 2}},
               {"truncated_gaussian", {0, 0.001, -2, -1 - 1e-12}},
               {"triangular", {0.7, 0.7, 0.71}},
               {"von_mises", {3.14159, 1e4}}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    EACH_HALF_TYPE(type)
  check_distribution(cu_distribution_named(cases[i].name), cases[i].parameters, type);
}

/* A GPU takes its longest tiles. 2^-25 of float16's values would round to 0. */
static void a_large_unit_uniform_is_never_0_or_1(void **state) {
  (void)state;
  skip_on_slow_backends();
  EACH_HALF_TYPE(type) {
    CuMatrix x = new_matrix(1, 1 << 25, type);
    CuRand rng = test_generator(1, 0);
    for (int round = 0; round < 4; round++) {
      CuMoments moments;
      assert_ok(cu_rand_uniform(&rng, &x, 0, 1));
      assert_ok(cu_moments(&x, &moments));
      assert_true(moments.min > 0 && moments.max < 1);
      assert_near(moments.mean, 0.5, 3e-4);
      cu_rand_skip(&rng, 1);
    }
    release_scratch();
  }
}

static void parameters_must_suit_the_type(void **state) {
  (void)state;
  CuRand rng = test_generator(1, 0);
  CuMatrix x = new_matrix(1, 3, CUMATRIX_FLOAT16), y = new_matrix(1, 3, CUMATRIX_BFLOAT16);
  assert_refused(cu_rand_gaussian(&rng, &x, 1e5, 1),
                 "mean is 100000; the values would be beyond the type's range");
  assert_refused(cu_rand_gaussian(&rng, &x, 0, 1e4), "overflow");
  assert_refused(cu_rand_exponential(&rng, &x, 1e-8), "it is 0 in the type");
  assert_refused(cu_rand_add_gauss_noise(&rng, &y, 1e-42), "it is 0 in the type");
  assert_refused(cu_rand_uniform(&rng, &y, 1001, 1002), "no number between");
  assert_refused(cu_rand_truncated_gaussian(&rng, &x, 0, 1, 7e4, INFINITY), "no finite number");
  assert_refused(cu_rand_integers(&rng, &y, 0, 258), "256 for bfloat16");
  assert_refused(cu_rand_poisson(&rng, &x, 65000), "62000 for float16");
  assert_int_equal(rng.position, 0);
  CuMatrix lo = matrix_of(1, 3, CUMATRIX_DOUBLE, (double[]){0.1, 2049, 1});
  CuMatrix hi = matrix_of(1, 3, CUMATRIX_DOUBLE, (double[]){0.1, 2049.5, 1e5});
  assert_ok(cu_rand_uniform_each(&rng, &x, &lo, &hi));
  const double *got = values_of(&x);
  assert_true(got[0] == to_half(x.type, 0.1, rint) && isnan(got[1]) && isnan(got[2]));
}

static void only_the_values_must_fit_the_type(void **state) {
  (void)state;
  CuRand rng = test_generator(1, 0);
  CuMatrix x = new_matrix(1, 500, CUMATRIX_FLOAT16), y = new_matrix(1, 500, CUMATRIX_BFLOAT16);
  CuMoments moments;
  assert_ok(cu_rand_gamma(&rng, &x, 1e6, 1e-6));
  assert_ok(cu_moments(&x, &moments));
  assert_near(moments.mean, 1, 1e-3);
  assert_ok(cu_rand_student_t(&rng, &x, 1e9));
  assert_ok(cu_rand_binomial(&rng, &y, 259, 0.999)); /* 259 would round up to 260 */
  assert_ok(cu_moments(&y, &moments));
  assert_near(moments.max, 258, 0);
  CuMatrix bytes = new_matrix(1, 500, CUMATRIX_UINT8);
  assert_ok(cu_rand_hypergeometric(&rng, &bytes, 1000, 1000, 255));
  assert_refused(cu_rand_hypergeometric(&rng, &bytes, 1000, 1000, 256), "255 for uint8");
  assert_refused(cu_rand_binomial(&rng, &bytes, 256, 0.5), "255 for uint8");
}

static CuMatrix random_halves(const CuMatrix *halves, double lo, double hi) {
  CuMatrix floats = new_matrix(halves->rows, halves->cols, CUMATRIX_FLOAT);
  CuRand rng = random_generator();
  assert_ok(cu_rand_uniform(&rng, halves, lo, hi));
  assert_ok(cu_copy(&floats, halves));
  return floats;
}

static void noise_and_dropout_work_in_place(void **state) {
  (void)state;
  EACH_HALF_TYPE(type)
  for (int i = 0; i <= COUNT_OF(shapes); i++) {
    const bool is_large = i == COUNT_OF(shapes);
    if (is_large && test_device() == CUMATRIX_HOST)
      continue;
    Guarded x =
        is_large ? guarded_view(1, 5000001, type) : guarded_view(shapes[i][0], shapes[i][1], type);
    for (int drops = 0; drops < 2; drops++) {
      CuMatrix floats = random_halves(&x.view, -3, 3);
      CuRand rng = random_generator(), same = rng;
      assert_ok((drops ? cu_rand_dropout : cu_rand_add_gauss_noise)(&rng, &x.view, 0.3));
      assert_ok((drops ? cu_rand_dropout : cu_rand_add_gauss_noise)(&same, &floats, 0.3));
      assert_rounded(&x.view, &floats, unbounded, drops ? "dropout" : "noise");
    }
    assert_guards_intact(&x);
    release_scratch();
  }
}

static void parameters_and_logits_of_any_type_stand_for_their_values(void **state) {
  (void)state;
  EACH_STORAGE_TYPE(type)
  EACH_REAL_TYPE (out_type)
    for (int64_t cols = 7; cols < 1000; cols *= 100) {
      CuMatrix given = new_matrix(9, cols, type), floats = new_matrix(9, cols, CUMATRIX_FLOAT);
      CuMatrix x = new_matrix(9, cols, out_type), y = new_matrix(9, cols, out_type);
      CuRand rng = random_generator();
      assert_ok(cu_rand_poisson(&rng, &given, 20));
      assert_ok(cu_copy(&floats, &given));
      CuRand same = rng;
      assert_ok(cu_rand_gamma_each(&rng, &x, &given, &given));
      assert_ok(cu_rand_gamma_each(&same, &y, &floats, &floats));
      assert_int_equal(digest_of(&x), digest_of(&y));
      CuVector weights = cu_matrix_row(&given, 1), float_weights = cu_matrix_row(&floats, 1);
      assert_ok(cu_rand_choice(&rng, &x, &weights));
      assert_ok(cu_rand_choice(&same, &y, &float_weights));
      CuVector picks = cu_matrix_col(&x, 0), float_picks = cu_matrix_col(&y, 0);
      if (type <= CUMATRIX_BFLOAT16) {
        assert_ok(cu_rand_categorical(&rng, &picks, &given));
        assert_ok(cu_rand_categorical(&same, &float_picks, &floats));
      }
      assert_int_equal(digest_of(&x), digest_of(&y));
      release_scratch();
    }
}

static void dirichlet_rows_are_rounded(void **state) {
  (void)state;
  EACH_HALF_TYPE(type) {
    CuMatrix x = new_matrix(50, 3, type), floats = new_matrix(50, 3, CUMATRIX_FLOAT);
    CuVector alpha = vector_of(3, CUMATRIX_DOUBLE, (double[]){1e-4, 0.3, 7.1});
    CuRand rng = random_generator(), same = rng;
    assert_ok(cu_rand_dirichlet(&rng, &x, &alpha));
    assert_ok(cu_rand_dirichlet(&same, &floats, &alpha));
    assert_rounded(&x, &floats, unbounded, "dirichlet");
  }
}

static void stochastic_rounding_keeps_the_mean(void **state) {
  (void)state;
  enum { DRAWS = 40000 };
  const double values[] = {1.0001, -0.3, 1000.1, 3e-8, -1e-40, 1.5, -0.0, INFINITY, NAN};
  static const uint64_t digests[] = {0xdf69c51a65940ec7, 0xb6c1be1eedd3b162};
  EACH_HALF_TYPE(type) {
    CuMatrix src = matrix_of(COUNT_OF(values), 1, CUMATRIX_FLOAT, values);
    CuMatrix x = new_matrix(COUNT_OF(values), DRAWS, type);
    CuRand rng = cu_rand_seed(5);
    assert_ok(cu_rand_round(&rng, &x, &src));
    const double *got = values_of(&x);
    for (int i = 0; i < COUNT_OF(values); i++, got += DRAWS) {
      const double exact = (float)values[i], down = to_half(type, exact, floor),
                   up = to_half(type, exact, ceil);
      int ups = 0;
      for (int k = 0; k < DRAWS; k++) {
        assert_true(is_same(got[k], down) || is_same(got[k], up));
        ups += got[k] > down;
      }
      const double p = down < up ? (exact - down) / (up - down) : 0;
      assert_near(ups, DRAWS * p, 4.5 * sqrt(DRAWS * p * (1 - p)));
    }
    assert_int_equal(digest_of(&x), digests[type - CUMATRIX_FLOAT16]);
    assert_refused(cu_rand_round(&rng, &src, &src), "float16 or bfloat16");
    assert_refused(cu_rand_round(&rng, &x, &x), "it must be float");
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(every_distribution_gives_its_floats_rounded),
      cmocka_unit_test(bounded_distributions_stay_within_their_bounds),
      cmocka_unit_test(a_large_unit_uniform_is_never_0_or_1),
      cmocka_unit_test(parameters_must_suit_the_type),
      cmocka_unit_test(only_the_values_must_fit_the_type),
      cmocka_unit_test(noise_and_dropout_work_in_place),
      cmocka_unit_test(parameters_and_logits_of_any_type_stand_for_their_values),
      cmocka_unit_test(dirichlet_rows_are_rounded),
      cmocka_unit_test(stochastic_rounding_keeps_the_mean),
  };
  return RUN_ON_ENGINES(cases);
}
