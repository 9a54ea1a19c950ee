/* The arithmetic on one small matrix, which the host and a GPU share. */
#ifndef CUMATRIX_BATCHES_KERNELS_SMALL_H
#define CUMATRIX_BATCHES_KERNELS_SMALL_H

#include "base/lanes/lanes.h"
#include "cumatrix/batches/batches.h"

typedef struct Square {
  Scalar *data;
  int64_t stride;
} Square;

LANE_FN Scalar *row_of(Square m, int row) {
  return m.data + row * m.stride;
}

/* x - a b, rounded once. */
LANE_FN Scalar minus_product(Scalar x, Scalar a, Scalar b) {
  return BY_PRECISION(fmaf, fma)(-a, b, x);
}

LANE_FN void wait_for_team(void) {
#ifdef __CUDACC__
  __syncthreads();
#endif
}

/* Makes row j of U from the rows above it, all but the diagonal element, which it returns. */
LANE_FN Scalar eliminate(Square u, int order, int j, int thread, int team) {
  Scalar *row = row_of(u, j), pivot = row[j];
  for (int k = 0; k < j; k++)
    pivot = minus_product(pivot, row_of(u, k)[j], row_of(u, k)[j]);
  Scalar root = BY_PRECISION(sqrtf, sqrt)(pivot);
  for (int col = j + 1 + thread * LANES; col < order; col += team * LANES) {
    int count = order - col < LANES ? order - col : LANES;
    Real rest = load_part(row + col, count);
    for (int k = 0; k < j; k++)
      rest = mul_add(splat(-row_of(u, k)[j]), load_part(row_of(u, k) + col, count), rest);
    store_part(row + col, rest / splat(root), count);
  }
  return root;
}

/* Cholesky, by a team of threads. It works on U = L^T, whose rows suit both vectors and warps, in
   the upper triangle of `u`, which may be `a` itself. */
LANE_FN void factor_square(Square a, Square u, int order, int thread, int team) {
  for (int row = 0; row < order; row++)
    for (int col = row + thread; col < order; col += team)
      row_of(u, row)[col] = row_of(a, col)[row];
  wait_for_team();
  bool definite = true;
  for (int j = 0; j < order; j++) {
    Scalar root = eliminate(u, order, j, thread, team);
    definite &= root > 0 && root <= SCALAR_MAX;
    wait_for_team();
    if (thread == 0)
      row_of(u, j)[j] = root;
  }
  for (int row = 0; row < order; row++)
    for (int col = row + thread; col < order; col += team) {
      Scalar element = row_of(u, row)[col];
      row_of(a, row)[col] = definite ? 0 : NAN;
      row_of(a, col)[row] = definite ? element : NAN;
    }
}

/* Forward or back substitution, for one column of one matrix. */
LANE_FN void substitute_column(const Substitutions *job, int64_t matrix, int64_t col) {
  const Scalar *triangle = (const Scalar *)job->triangle.data + matrix * job->triangle_step;
  Scalar *x = (Scalar *)job->x.data + matrix * job->x_step + col * job->x.col_step;
  int64_t x_step = job->x.row_step, along = job->triangle.col_step;
  int order = (int)job->x.rows, step = job->is_lower ? 1 : -1, first = step > 0 ? 0 : order - 1;
  for (int i = first; i != first + order * step; i += step) {
    const Scalar *weights = triangle + i * job->triangle.row_step;
    Scalar rest = x[i * x_step];
#ifdef __CUDACC__
#pragma unroll 8 /* to overlap the loads */
#endif
    for (int left = (i - first) * step, known = first; left > 0; left--, known += step)
      rest = minus_product(rest, weights[known * along], x[known * x_step]);
    x[i * x_step] = rest / weights[i * along];
  }
}

#endif
