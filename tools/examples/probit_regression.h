/* Albert and Chib's Gibbs sampler (1993) for P(y = 1) = Phi(x . beta), where each coefficient has a
   standard Gaussian prior. y is 1 where a latent z ~ N(x . beta, 1) is positive.

   With L L^T = X^T X + I, it works with W = X L^-T and gamma = L^T beta, so a sweep needs no solve:
     z | gamma ~ N(W gamma, I), truncated to the side of 0 that y gives
     gamma | z ~ N(W^T z, I) */
#ifndef EXAMPLES_PROBIT_REGRESSION_H
#define EXAMPLES_PROBIT_REGRESSION_H

#include "check.h"
#include <math.h>

typedef struct Probit {
  CuMatrix w, factor;
  CuVector gamma, mean, latent, lo, hi;
} Probit;

/* x has a row for each outcome in y, and both are float. */
static inline Probit probit_start(const CuMatrix *x, const CuVector *y) {
  Probit p;
  CuVector *by_outcome[] = {&p.mean, &p.latent, &p.lo, &p.hi};
  for (int i = 0; i < 4; i++)
    check(cu_vector_init(by_outcome[i], x->rows, CUMATRIX_FLOAT, CUMATRIX_SET_ZERO));
  check(cu_vector_init(&p.gamma, x->cols, CUMATRIX_FLOAT, CUMATRIX_SET_ZERO));
  check(cu_matrix_init(&p.w, x->rows, x->cols, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_matrix_init(&p.factor, x->cols, x->cols, CUMATRIX_FLOAT, CUMATRIX_SET_ZERO));

  CuVector diagonal = cu_matrix_diag(&p.factor);
  check(cu_set(&diagonal, 1));
  check(cu_sym_add_mat2(&p.factor, 1, x, CUMATRIX_TRANS, 1));
  check(cu_cholesky(&p.factor));
  check(cu_copy(&p.w, x));
  check(cu_triangular_solve(&p.w, CUMATRIX_RIGHT, &p.factor, CUMATRIX_TRANS));

  float ends[] = {-INFINITY, 0, INFINITY};
  CuVector end[3];
  for (int i = 0; i < 3; i++)
    end[i] = cu_vector_wrap(&ends[i], 1, 1, CUMATRIX_FLOAT, CUMATRIX_HOST);
  check(cu_select(&p.lo, y, &end[1], &end[0]));
  check(cu_select(&p.hi, y, &end[2], &end[1]));
  return p;
}

static inline void draw_latents(CuRand *rng, const Probit *p) {
  float one = 1;
  CuVector stddev = cu_vector_wrap(&one, 1, 1, CUMATRIX_FLOAT, CUMATRIX_HOST);
  check(cu_rand_truncated_gaussian_each(rng, &p->latent, &p->mean, &stddev, &p->lo, &p->hi));
}

/* It never waits for the GPU, so a graph can capture it. */
static inline void probit_sweep(CuRand *rng, const Probit *p) {
  check(cu_add_mat_vec(&p->mean, 1, &p->w, CUMATRIX_NO_TRANS, &p->gamma, 0));
  draw_latents(rng, p);
  check(cu_rand_gaussian(rng, &p->gamma, 0, 1));
  check(cu_add_mat_vec(&p->gamma, 1, &p->w, CUMATRIX_TRANS, &p->latent, 1));
}

static inline void probit_coefficients(const CuVector *beta, const Probit *p) {
  CuMatrix column = cu_vector_as_matrix(beta);
  check(cu_copy(beta, &p->gamma));
  check(cu_triangular_solve(&column, CUMATRIX_LEFT, &p->factor, CUMATRIX_TRANS));
}

static inline void probit_free(Probit *p) {
  CuVector *vectors[] = {&p->gamma, &p->mean, &p->latent, &p->lo, &p->hi};
  for (int i = 0; i < 5; i++)
    cu_vector_free(vectors[i]);
  cu_matrix_free(&p->w);
  cu_matrix_free(&p->factor);
}

#endif
