/* A CuSobol's position is on the host, so a graph would replay the same points. */
#include "tests/support/graph.h"

static void a_capture_is_refused_and_goes_on(void **state) {
  (void)state;
  start_graph_case();
  const CuMatrix x = new_matrix(4, 3, CUMATRIX_FLOAT);
  CuSobol sobol = cu_sobol_scrambled(1, 0);
  begin_capture();
  assert_fails(cu_sobol_uniform(&sobol, &x), CUMATRIX_UNSUPPORTED, "same Sobol points");
  assert_ok(cu_set(&x, 7));
  replay_capture(1);
  assert_true(sobol.position == 0 && *values_of(&x) == 7);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(a_capture_is_refused_and_goes_on)};
  return RUN_ON_BACKENDS(cases);
}
