/* The metrics, for the CPU's lanes and for CUDA. */
#ifndef CUMATRIX_PAIRWISE_METRICS_H
#define CUMATRIX_PAIRWISE_METRICS_H

#include "base/lanes/lanes.h"
#include "cumatrix/pairwise/kernels.h"

/* Joins the totals of two runs of columns. Every total starts at 0. */
LANE_FN Real join_totals(CuMetric metric, Real left, Real right) {
  return metric == CUMATRIX_MAX ? larger_or_nan(left, right) : left + right;
}

LANE_FN Real add_column(CuMetric metric, Real total, Real x, Real y) {
  Real difference = x - y;
  if (metric == CUMATRIX_L1 || metric == CUMATRIX_MAX)
    return join_totals(metric, total, magnitude(difference));
  return mul_add(difference, difference, total);
}

LANE_FN const Scalar *row_start(const Operand *m, int64_t row) {
  return (const Scalar *)m->data + row * m->row_step;
}

LANE_FN Scalar *distance_address(const Pairs *pairs, int64_t i, int64_t j) {
  return (Scalar *)pairs->out.data + i * pairs->out.row_step + j * pairs->out.col_step;
}

/* Whether a sum of squares has overflowed, or may have lost digits to underflow. */
LANE_FN Mask is_out_of_range(Real squares) {
  return less(squares, splat(SCALAR_MIN / BY_PRECISION(FLT_EPSILON, DBL_EPSILON))) |
         less(splat(SCALAR_MAX), squares);
}

/* The Euclidean distance in that case, summed again at a scale that keeps it in range. */
RARE_LANE_FN Scalar rescaled_distance(const Scalar *x, const Scalar *y, int64_t cols,
                                      bool overflowed) {
  double scale = BY_PRECISION(1, overflowed ? 0x1p-600 : 0x1p600), squares = 0;
  (void)overflowed;
  for (int64_t col = 0; col < cols && x != y; col++) {
    double difference = (x[col] - y[col]) * scale;
    squares += difference * difference;
  }
  return (Scalar)(sqrt(squares) / scale);
}

/* The Euclidean distances from row i of a to `count` rows of b, starting at row j. */
LANE_FN Real euclidean_from(Real squares, const Pairs *pairs, int64_t i, int64_t j, int count) {
  uint32_t out_of_range = mask_bits(is_out_of_range(squares));
  if (!out_of_range)
    return square_root(squares);
  Scalar roots[LANES];
  store(roots, square_root(squares));
  for (int lane = 0; lane < count; lane++)
    if (out_of_range >> lane & 1)
      roots[lane] = rescaled_distance(row_start(&pairs->a, i), row_start(&pairs->b, j + lane),
                                      pairs->a.cols, roots[lane] > 1);
  return load(roots);
}

LANE_FN void keep_if_nearer(Neighbours best, Neighbours found, int32_t first, int64_t row) {
  Scalar *held = (Scalar *)best.distances + row, offered = ((Scalar *)found.distances)[row];
  if (first == 0 || offered < *held || (isnan(offered) && !isnan(*held))) {
    *held = offered;
    best.indices[row] = first + found.indices[row];
  }
}

#endif
