/* The arithmetic on one small matrix, which the host and a GPU share. */
#ifndef CUMATRIX_BATCHES_KERNELS_SMALL_H
#define CUMATRIX_BATCHES_KERNELS_SMALL_H

#include "base/lanes/lanes.h"
#include "cumatrix/batches/batches.h"

typedef struct Square {
  Scalar *data;
  int64_t stride;
} Square;

LANE_FN Square nth_square(const CuMatrix *first, int64_t i) {
  Square square = {(Scalar *)first->data + i * first->rows * first->stride, first->stride};
  return square;
}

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

LANE_FN bool is_good_pivot(Scalar root) {
  return root > 0 && root <= SCALAR_MAX;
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
    definite &= is_good_pivot(root);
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

/* Whether a thread's share of a library's factor is good. One that is not finite anywhere is not on
   its diagonal. */
LANE_FN bool has_good_pivots(Square factor, int order, int thread, int team) {
  bool good = true;
  for (int j = thread; j < order; j += team)
    good &= is_good_pivot(row_of(factor, j)[j]);
  return good;
}

LANE_FN void finish_row(Square factor, int order, int row, bool definite, int thread, int team) {
  for (int col = (definite ? row + 1 : 0) + thread; col < order; col += team)
    row_of(factor, row)[col] = definite ? 0 : NAN;
}

/* On a GPU, the team is a power of two of neighbouring threads in a warp. */
LANE_FN Scalar sum_over_team(Scalar x, int team) {
#ifdef __CUDACC__
  unsigned members = WHOLE_WARP >> (WARP - team) << (threadIdx.x % WARP & -team);
  for (int distance = team / 2; distance > 0; distance /= 2)
    x += __shfl_xor_sync(members, x, distance);
#endif
  (void)team;
  return x;
}

/* Forward or back substitution, for one column of one matrix. The team's threads take the unknowns
   in turn, and each touches only its own. */
LANE_FN void substitute_column(const Substitutions *job, int64_t matrix, int64_t col, int thread,
                               int team) {
  const Scalar *triangle = (const Scalar *)job->triangle.data + matrix * job->triangle_step;
  Scalar *x = (Scalar *)job->x.data + matrix * job->x_step + col * job->x.col_step;
  int64_t x_step = job->x.row_step, down = job->triangle.row_step, along = job->triangle.col_step;
  int order = (int)job->x.rows;
  if (!job->is_lower) { /* an upper triangle is a lower one, read from its last element */
    triangle += (order - 1) * (down + along);
    x += (order - 1) * x_step;
    x_step = -x_step, down = -down, along = -along;
  }
  for (int i = 0; i < order; i++, triangle += down) {
    bool is_mine = (i & (team - 1)) == thread;
    Scalar rest = is_mine ? x[i * x_step] : 0, diagonal = triangle[i * along];
    for (int known = thread; known < i; known += team)
      rest = minus_product(rest, triangle[known * along], x[known * x_step]);
    rest = sum_over_team(rest, team);
    if (is_mine)
      x[i * x_step] = rest / diagonal;
  }
}

#endif
