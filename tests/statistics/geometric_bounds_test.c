/* The geometric sampler's shortcut in float, where it is most likely to fail: beside each power. */
#define LANE_BITS 32
#define LANE_HEADER "base/lanes/scalar.h"

#include "tests/statistics/subjects.h"

#include "curand/distributions/geometric.h"

static void counts_beside_each_power_are_those_of_exact_inversion(void **state) {
  (void)state;
  int decided = 0, undecided = 0;
  for (int i = 0; i < 300000; i++) {
    double p = pow(LEAST_FIXED_POINT_P, random_between(0, 1));
    Wide hazard = -log1pl(-p), power = ceill(random_between(0, i % 2 ? 3 : 24) / hazard);
    Wide nudge = (i % 4 < 2 ? 1 : -1) * exp2(random_between(-34, -10));
    Wide units = floorl(expl(nudge - power * hazard) * 0x1p64L);
    Wide exact = -logl(units * 0x1p-64L) / hazard;
    if (fabsl(exact - power) * hazard * units < 0x1p13L) /* within the fixed point's error */
      continue;
    Geometric geometric = geometric_setup(p);
    Attempt attempt = {
        .word = {(uint32_t)((uint64_t)units >> 32), [4] = (uint32_t)(uint64_t)units}};
    Word count = geometric_count(&geometric, &attempt, 0);
    *(attempt.accepted ? &decided : &undecided) += 1;
    attempt.full_test = true;
    if (!attempt.accepted)
      count = geometric_count(&geometric, &attempt, 0);
    assert_int_equal(count, (int)exact + 1);
  }
  assert_true(decided > 20000 && undecided > 20000);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(counts_beside_each_power_are_those_of_exact_inversion)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
