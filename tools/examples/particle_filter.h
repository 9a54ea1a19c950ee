/* The bootstrap particle filter (Gordon, Salmond and Smith, 1993), for a state x that is seen only
   through noisy observations y:
     x' ~ N(PERSISTENCE x, STATE_NOISE^2), from x ~ N(0, 1)
     y  ~ N(x', SENSOR_NOISE^2) */
#ifndef EXAMPLES_PARTICLE_FILTER_H
#define EXAMPLES_PARTICLE_FILTER_H

#include "check.h"

static const double PERSISTENCE = 0.9, STATE_NOISE = 0.5, SENSOR_NOISE = 0.8;

typedef struct Filter {
  CuVector particles, moved, log_weights, ancestors;
  CuVector estimate; /* the particles' mean, stddev, min and max */
} Filter;

static inline Filter filter_start(CuRand *rng, int64_t count) {
  Filter f;
  CuVector *by_particle[] = {&f.particles, &f.moved, &f.log_weights};
  for (int i = 0; i < 3; i++)
    check(cu_vector_init(by_particle[i], count, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&f.ancestors, count, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&f.estimate, 4, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_rand_gaussian(rng, &f.particles, 0, 1));
  return f;
}

/* y is one float, on the particles' device. Nothing waits for the GPU, so a graph can capture the
   step, and each replay reads y afresh. */
static inline void filter_step(CuRand *rng, const Filter *f, const CuVector *y) {
  check(cu_rand_gaussian(rng, &f->moved, 0, STATE_NOISE));
  check(cu_add_vec(&f->moved, PERSISTENCE, &f->particles, 1));

  /* -(x - y)^2 / 2 is x y - x^2 / 2, apart from a term that all particles share. */
  const double precision = 1 / (SENSOR_NOISE * SENSOR_NOISE);
  CuMatrix log_weights = cu_vector_as_matrix(&f->log_weights);
  check(cu_add_mat_mat_elements(&log_weights, -precision / 2, &f->moved, &f->moved, 0));
  check(cu_add_vec_vec(&log_weights, precision, &f->moved, y));

  check(cu_rand_resample_log(rng, &f->ancestors, &f->log_weights, CUMATRIX_SYSTEMATIC));
  check(cu_copy_rows_async(&f->particles, &f->moved, &f->ancestors));
  check(cu_moments_into(&f->estimate, &f->particles));
}

static inline void filter_free(Filter *f) {
  CuVector *vectors[] = {&f->particles, &f->moved, &f->log_weights, &f->ancestors, &f->estimate};
  for (int i = 0; i < 5; i++)
    cu_vector_free(vectors[i]);
}

/* The model is linear and Gaussian, so Kalman's filter gives the exact answer. */
typedef struct Kalman {
  double mean, variance;
} Kalman;

static inline Kalman kalman_step(Kalman k, double y) {
  double mean = PERSISTENCE * k.mean;
  double variance = PERSISTENCE * PERSISTENCE * k.variance + STATE_NOISE * STATE_NOISE;
  double gain = variance / (variance + SENSOR_NOISE * SENSOR_NOISE);
  Kalman next = {mean + gain * (y - mean), (1 - gain) * variance};
  return next;
}

#endif
