/* The leading singular values and vectors of a large matrix, from a random sketch of its range
   (Halko, Martinsson and Tropp, 2011, algorithms 4.4 and 5.1). */
#ifndef EXAMPLES_RANDOMIZED_SVD_H
#define EXAMPLES_RANDOMIZED_SVD_H

#include "check.h"
#include <math.h>

enum { RANK = 50, OVERSAMPLING = 10, WIDTH = RANK + OVERSAMPLING, POWER_ITERATIONS = 2 };

typedef struct RandomizedSvd {
  CuMatrix u, vt; /* the result; the first RANK of vt's rows and of s count */
  CuVector s;
  CuMatrix probes, basis, rotation;
} RandomizedSvd;

static inline RandomizedSvd new_randomized_svd(const CuMatrix *a) {
  RandomizedSvd svd;
  check(cu_matrix_init_on(&svd.u, a->rows, RANK, a->type, 0, a->device));
  check(cu_matrix_init_on(&svd.vt, WIDTH, a->cols, a->type, 0, a->device));
  check(cu_vector_init_on(&svd.s, WIDTH, a->type, 0, a->device));
  check(cu_matrix_init_on(&svd.probes, a->cols, WIDTH, a->type, 0, a->device));
  check(cu_matrix_init_on(&svd.basis, a->rows, WIDTH, a->type, 0, a->device));
  check(cu_matrix_init_on(&svd.rotation, WIDTH, WIDTH, a->type, 0, a->device));
  return svd;
}

static inline void free_randomized_svd(RandomizedSvd *svd) {
  cu_matrix_free(&svd->u);
  cu_matrix_free(&svd->vt);
  cu_vector_free(&svd->s);
  cu_matrix_free(&svd->probes);
  cu_matrix_free(&svd->basis);
  cu_matrix_free(&svd->rotation);
}

/* q = orthonormal columns that span op(a) x */
static inline void find_range(const CuMatrix *q, const CuMatrix *a, CuTranspose trans,
                              const CuMatrix *x) {
  check(cu_add_mat_mat(q, 1, a, trans, x, CUMATRIX_NO_TRANS, 0));
  check(cu_qr_async(q, NULL, q));
}

/* These two steps never wait for the GPU, so a CUDA graph can capture them. */

static inline void sketch(CuRand *rng, const RandomizedSvd *svd, const CuMatrix *a) {
  check(cu_rand_gaussian(rng, &svd->probes, 0, 1));
  find_range(&svd->basis, a, CUMATRIX_NO_TRANS, &svd->probes);
}

static inline void power_iteration(const RandomizedSvd *svd, const CuMatrix *a) {
  find_range(&svd->probes, a, CUMATRIX_TRANS, &svd->basis);
  find_range(&svd->basis, a, CUMATRIX_NO_TRANS, &svd->probes);
}

static inline void randomized_svd(CuRand *rng, const RandomizedSvd *svd, const CuMatrix *a) {
  sketch(rng, svd, a);
  for (int i = 0; i < POWER_ITERATIONS; i++)
    power_iteration(svd, a);

  /* a is near basis basis^T a, and basis^T a is small enough for a full SVD. */
  CuMatrix leading = cu_matrix_range(&svd->rotation, 0, WIDTH, 0, RANK);
  check(cu_add_mat_mat(&svd->vt, 1, &svd->basis, CUMATRIX_TRANS, a, CUMATRIX_NO_TRANS, 0));
  check(cu_svd(&svd->s, &svd->rotation, &svd->vt, &svd->vt));
  check(cu_add_mat_mat(&svd->u, 1, &svd->basis, CUMATRIX_NO_TRANS, &leading, CUMATRIX_NO_TRANS, 0));
}

/* A matrix to try it on, whose answer is known. */

static inline double singular_value(int i, int rank) {
  return i < rank ? pow(0.9, i) : 0;
}

/* a = u diag(singular values) v^T, for random orthonormal u and v. */
static inline void build_test_matrix(CuRand *rng, const CuMatrix *a, int rank) {
  CuMatrix u, v;
  check(cu_matrix_init(&u, a->rows, rank, a->type, CUMATRIX_UNDEFINED));
  check(cu_matrix_init(&v, a->cols, rank, a->type, CUMATRIX_UNDEFINED));
  check(cu_rand_gaussian(rng, &u, 0, 1));
  check(cu_rand_gaussian(rng, &v, 0, 1));
  check(cu_qr(&u, NULL, &u));
  check(cu_qr(&v, NULL, &v));
  for (int i = 0; i < rank; i++) {
    CuVector column = cu_matrix_col(&v, i);
    check(cu_scale(&column, singular_value(i, rank)));
  }
  check(cu_add_mat_mat(a, 1, &u, CUMATRIX_NO_TRANS, &v, CUMATRIX_TRANS, 0));
  cu_matrix_free(&u);
  cu_matrix_free(&v);
}

static inline double worst_error(const CuVector *s, int rank) {
  double worst = 0, found;
  for (int i = 0; i < RANK; i++) {
    check(cu_vector_get(s, i, &found));
    worst = isnan(found) ? INFINITY : fmax(worst, fabs(found - singular_value(i, rank)));
  }
  return worst;
}

#endif
