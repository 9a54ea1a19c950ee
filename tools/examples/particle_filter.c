/* Tracks a simulated state with the filter of particle_filter.h, beside Kalman's exact answer. */
#include "particle_filter.h"
#include <cumatrix/draw.h>
#include <math.h>

enum { PARTICLES = 1000000, STEPS = 100 };

int main(void) {
  CuRand world = cu_rand_seed(1), rng = cu_rand_seed(2);
  CuDraw nature = cu_draw_at(&world, 0);
  Filter filter = filter_start(&rng, PARTICLES);
  Kalman exact = {0, 1};
  CuVector observation;
  check(cu_vector_init(&observation, 1, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));

  double state = cu_draw_gaussian(&nature, 0, 1), error = 0;
  for (int step = 1; step <= STEPS; step++) {
    state = cu_draw_gaussian(&nature, PERSISTENCE * state, STATE_NOISE);
    double y = cu_draw_gaussian(&nature, state, SENSOR_NOISE);
    check(cu_set(&observation, y));
    filter_step(&rng, &filter, &observation);
    exact = kalman_step(exact, y);

    double mean, stddev, exact_stddev = sqrt(exact.variance);
    check(cu_vector_get(&filter.estimate, 0, &mean));
    check(cu_vector_get(&filter.estimate, 1, &stddev));
    error += hypot(mean - exact.mean, stddev - exact_stddev) / exact_stddev / STEPS;
    if (step % 20 == 0)
      printf("Step %3d: state %7.4f, estimate %7.4f +- %.4f, exact %7.4f +- %.4f\n", step, state,
             mean, stddev, exact.mean, exact_stddev);
  }
  printf("Mean error %.4f standard deviations\n", error);
  cu_vector_free(&observation);
  filter_free(&filter);
  /* It should be a small multiple of 1 / sqrt(PARTICLES). */
  return error < 0.004 ? EXIT_SUCCESS : EXIT_FAILURE;
}
