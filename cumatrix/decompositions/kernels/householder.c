/* Householder QR of narrow tiles, one reflector at a time. They are too narrow for LAPACK's blocks
   to pay. A reflector's v takes the place of its column, from the diagonal down. */
#include "base/threads.h"
#include "cumatrix/blas/temporary.h"
#include "cumatrix/decompositions/kernels/reflection.h"
#include "cumatrix/decompositions/routines.h"
#include "cumatrix/reduce/kernels/horizontal.h"

enum { CHAINS = 4, WORK_PER_THREAD = 1 << 17 /* multiply-adds */ };

LANE_FN int lanes_from(int64_t first, int64_t length) {
  return (int)smaller(length - first, LANES);
}

LANE_FN Real dot(const Scalar *x, const Scalar *y, int64_t length) {
  Real sums[CHAINS] = {0};
  int64_t i = 0;
  while (i + (int64_t)CHAINS * LANES <= length) {
    UNROLL
    for (int chain = 0; chain < CHAINS; chain++, i += LANES)
      sums[chain] += load(x + i) * load(y + i);
  }
  for (; i < length; i += LANES)
    sums[0] += load_part(x + i, lanes_from(i, length)) * load_part(y + i, lanes_from(i, length));
  return combine_lanes(ADDED, (sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static void scale(Scalar *x, Scalar factor, int64_t length) {
#pragma omp simd
  for (int64_t i = 0; i < length; i++)
    x[i] *= factor;
}

static void reflect(Scalar *x, const Scalar *v, Scalar tau, int64_t length) {
  Real weight = splat(tau) * dot(x, v, length);
  int64_t i = 0;
  for (; i + LANES <= length; i += LANES)
    store(x + i, load(x + i) - weight * load(v + i));
  int rest = (int)(length - i);
  if (rest > 0)
    store_part(x + i, load_part(x + i, rest) - weight * load_part(v + i, rest), rest);
}

/* Replaces x by the v of its reflection. */
static Reflection eliminate(Scalar *x, int64_t length) {
  Scalar squares = first_lane(dot(x, x, length)), factor = 1;
  if (squares < LEAST_SAFE_SQUARES) {
    factor = RESCALING;
    scale(x, factor, length);
    squares = first_lane(dot(x, x, length));
  }
  Reflection reflection = reflection_of(x[0], squares);
  reflection.image /= factor;
  scale(x, reflection.weight, length);
  x[0] = 1;
  return reflection;
}

static Scalar *element_of(const CuMatrix *columns, int64_t col, int64_t row) {
  return (Scalar *)columns->data + col * columns->stride + row;
}

static void factor_tiles(const void *context, int64_t begin, int64_t end) {
  const TileJob *job = context;
  const Tiles *t = job->tiles;
  for (int64_t tile = begin; tile < end; tile++) {
    int64_t start = tile_start(t, tile), rows = tile_start(t, tile + 1) - start;
    Scalar *taus = element_of(&t->scratch, tile, 0);
    for (int64_t j = 0; j < t->a.rows; j++) {
      Scalar *column = element_of(&t->a, j, start), *r = element_of(job->stack, j, tile * t->k);
      copy_padded(r, column, smaller(j, t->k), t->k, UNIT_TYPE);
      if (j >= t->k)
        continue;
      Reflection reflection = eliminate(column + j, rows - j);
      r[j] = reflection.image;
      taus[j] = reflection.tau;
      for (int64_t col = j + 1; col < t->a.rows; col++)
        reflect(element_of(&t->a, col, start + j), column + j, taus[j], rows - j);
    }
  }
}

static void expand_tiles(const void *context, int64_t begin, int64_t end) {
  const TileJob *job = context;
  const Tiles *t = job->tiles;
  for (int64_t tile = begin; tile < end; tile++) {
    int64_t start = tile_start(t, tile), rows = tile_start(t, tile + 1) - start;
    const Scalar *taus = element_of(&t->scratch, tile, 0);
    for (int64_t col = 0; col < t->k; col++) {
      Scalar *column = element_of(job->q, col, start);
      copy_padded(column, element_of(job->stack, col, tile * t->k), t->k, rows, UNIT_TYPE);
      int64_t j = t->k - 1;
      while (j > 0 && column[j] == 0) /* those reflectors would meet only zeros */
        j--;
      for (; j >= 0; j--)
        reflect(column + j, element_of(&t->a, j, start + j), taus[j], rows - j);
    }
  }
}

static CuStatus for_each_tile(RangeTask *task, TileJob job) {
  int64_t work_per_tile = element_count(&job.tiles->a) / job.tiles->count * job.tiles->k;
  parallel_for(job.tiles->count, divide_up(WORK_PER_THREAD, work_per_tile), task, &job);
  return CUMATRIX_OK;
}

static CuStatus factor(Tiles *tiles, const CuMatrix *stack) {
  TRY(allocate_like(&tiles->scratch, tiles->count, tiles->k, stack));
  return for_each_tile(factor_tiles, (TileJob){tiles, stack, NULL});
}

static CuStatus expand(const Tiles *tiles, const CuMatrix *q, const CuMatrix *top) {
  return for_each_tile(expand_tiles, (TileJob){tiles, top, q});
}

const Householder UNIT_TABLE(householder) = {most_host_tile_rows, factor, expand};
