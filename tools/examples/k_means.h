/* Lloyd's algorithm for k-means. Its centres have the same bits on every run. */
#ifndef EXAMPLES_K_MEANS_H
#define EXAMPLES_K_MEANS_H

#include "check.h"

typedef struct KMeans {
  const CuMatrix *points; /* one a row, in float */
  CuMatrix centres;
  CuVector nearest, sizes, bad_count;
} KMeans;

static inline KMeans k_means_start(const CuMatrix *points, const CuMatrix *guesses) {
  KMeans k;
  k.points = points;
  check(
      cu_matrix_init(&k.centres, guesses->rows, guesses->cols, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&k.nearest, points->rows, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&k.sizes, guesses->rows, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&k.bad_count, 1, CUMATRIX_INT64, CUMATRIX_SET_ZERO));
  check(cu_copy(&k.centres, guesses));
  return k;
}

static inline void assign_points(const KMeans *k) {
  check(cu_nearest_rows(NULL, &k->nearest, k->points, &k->centres, CUMATRIX_SQEUCLIDEAN));
}

/* Each centre moves to the mean of its points. It counts as one of them, with a weight so small
   that it matters only if there are no others. */
static inline void move_centres(const KMeans *k) {
  const double own_weight = 0x1p-40;
  check(cu_scale(&k->centres, own_weight));
  check(cu_set(&k->sizes, own_weight));
  check(cu_add_to_rows_async(&k->centres, 1, k->points, &k->nearest, &k->bad_count));
  check(cu_add_counts_async(&k->sizes, &k->nearest, &k->bad_count));
  check(cu_div_rows_vec(&k->centres, &k->sizes));
}

/* It never waits for the GPU, so a graph can capture it. */
static inline void k_means_step(const KMeans *k) {
  assign_points(k);
  move_centres(k);
}

static inline void k_means_free(KMeans *k) {
  cu_matrix_free(&k->centres);
  cu_vector_free(&k->nearest);
  cu_vector_free(&k->sizes);
  cu_vector_free(&k->bad_count);
}

#endif
