/* The segment kernels on the CPU. Each lane takes a segment, so narrow rows fill whole vectors. */
#include "base/threads.h"
#include "cumatrix/kernels/transpose.h"
#include "curand/rows/kernels/segment_maths.h"

enum { ELEMENTS_WORTH_A_THREAD = 16384 };

/* The segments that the lanes hold. Idle lanes have length 0. */
typedef struct LaneSegments {
  int longest, width; /* the most that a length can be, and a power of two that covers it */
  int count;          /* of the lanes in use */
  bool whole_rows;    /* every lane holds a whole row, the one after its neighbour's */
  int64_t row[LANES];
  int32_t start[LANES], length[LANES];
  /* Node i of the n that a halving leaves is tree[n + i]; the leaves have n = width. */
  Real tree[2 * SEGMENT];
} LaneSegments;

typedef struct Span {
  Scalar *data;
  int count;
} Span;

/* Up to LANES columns of a lane's segment. Each `whole_rows` gets its own copy of the caller. */
LANE_FN Span span_of(void *data, int64_t stride, const LaneSegments *held, bool whole_rows,
                     int lane, int col) {
  int64_t offset =
      whole_rows ? (held->row[0] + lane) * stride : held->row[lane] * stride + held->start[lane];
  int left = (whole_rows ? held->longest : held->length[lane]) - col;
  return (Span){(Scalar *)data + offset + col, left < 0 ? 0 : left < LANES ? left : LANES};
}

/* Writes whole LANES x LANES blocks, and 0 past the end of a segment. */
LANE_FN void read_squares(Real *restrict columns, void *data, int64_t stride,
                          const LaneSegments *held, bool whole_rows) {
  for (int col = 0; col < held->longest; col += LANES) {
    Real square[LANES];
    UNROLLED_FOR (lane, LANES) {
      Span span = span_of(data, stride, held, whole_rows, lane, col);
      square[lane] = load_part(span.data, span.count);
    }
    transpose_square(square);
    UNROLLED_FOR (i, LANES)
      columns[col + i] = square[i];
  }
}

static void read_columns(Real *columns, void *data, int64_t stride, const LaneSegments *held) {
  if (held->whole_rows)
    read_squares(columns, data, stride, held, true);
  else
    read_squares(columns, data, stride, held, false);
}

LANE_FN void write_squares(const Real *columns, void *data, int64_t stride,
                           const LaneSegments *restrict held, bool whole_rows) {
  for (int col = 0; col < held->longest; col += LANES) {
    Real square[LANES];
    UNROLLED_FOR (i, LANES)
      square[i] = columns[col + i];
    transpose_square(square);
    UNROLLED_FOR (lane, LANES) {
      Span span = span_of(data, stride, held, whole_rows, lane, col);
      store_part(span.data, square[lane], span.count);
    }
  }
}

static void find_segments(const SegmentJob *job, int64_t first, int64_t end, LaneSegments *held) {
  held->count = (int)smaller(LANES, end - first);
  held->whole_rows = held->count == LANES && job->level.cols <= SEGMENT;
  if (held->whole_rows) {
    for (int lane = 0; lane < LANES; lane++) {
      held->row[lane] = first + lane;
      held->start[lane] = 0;
      held->length[lane] = held->longest;
    }
    return;
  }
  int64_t visits = segments_visited(job), row = first / visits, visit = first % visits;
  for (int lane = 0; lane < LANES; lane++) {
    int64_t segment = lane >= held->count   ? -1
                      : job->task == CHOOSE ? chosen_segment(job, row)
                                            : visit;
    held->row[lane] = smaller(row, job->rows - 1);
    held->start[lane] = (int32_t)(larger(segment, 0) * SEGMENT);
    held->length[lane] =
        segment < 0 ? 0 : (int32_t)smaller(SEGMENT, job->level.cols - segment * SEGMENT);
    visit = visit + 1 == visits ? 0 : visit + 1;
    row += visit == 0;
  }
}

/* Leaves the values in the leaves, and returns their peak. */
static Real read_values(const Level *level, LaneSegments *held) {
  Real *leaves = held->tree + held->width, peak = splat(-INFINITY);
  Scalar lengths[LANES];
  for (int lane = 0; lane < LANES; lane++)
    lengths[lane] = (Scalar)held->length[lane];
  read_columns(leaves, level->values, level->stride, held);
  for (int col = 0, longest = held->longest; col < longest; col++) {
    Mask inside = less(splat((Scalar)col), load(lengths));
    leaves[col] = pick(inside, without_nan(leaves[col]), splat(-INFINITY));
    peak = maximum(peak, leaves[col]);
  }
  return peak;
}

static void weigh_leaves(Encoding encoding, Real peak, LaneSegments *held) {
  Real *leaves = held->tree + held->width;
  Divisor divisor = divisor_of(peak);
  for (int col = 0, longest = held->longest; col < longest; col++)
    leaves[col] = weight_of(encoding, leaves[col], divisor);
}

/* Fills in the tree above its weights, and returns its root. */
static Real sum_leaves(const Level *level, LaneSegments *held) {
  Real *tree = held->tree, *leaves = tree + held->width;
  if (level->masses) {
    Real masses[SEGMENT];
    read_columns(masses, level->masses, level->stride, held);
    for (int col = 0; col < held->longest; col++)
      leaves[col] *= masses[col]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
  }
  for (int col = held->longest; col < held->width; col++)
    leaves[col] = splat(0);
  for (int n = held->width / 2; n > 0; n /= 2)
    for (int i = 0; i < n; i++)
      tree[n + i] = tree[2 * n + i] + tree[3 * n + i];
  return tree[1]; // NOLINT(clang-analyzer-core.*): the width is at least 1
}

static Real read_by_row(const void *data, const LaneSegments *held) {
  Scalar values[LANES];
  for (int lane = 0; lane < LANES; lane++)
    values[lane] = ((const Scalar *)data)[held->row[lane]];
  return load(values);
}

static void normalise(const SegmentJob *job, Real peak, LaneSegments *held) {
  bool summarised = job->above.values;
  peak = summarised ? read_by_row(job->above.values, held) : peak;
  weigh_leaves(job->encoding, peak, held);
  Real mass = summarised ? read_by_row(job->above.masses, held) : sum_leaves(&job->level, held);
  Real *leaves = held->tree + held->width;
  Divisor divisor = divisor_of(mass);
  for (int col = 0, longest = held->longest; col < longest; col++)
    leaves[col] = share_of(leaves[col], peak, divisor);
  if (held->whole_rows)
    write_squares(leaves, job->level.values, job->level.stride, held, true);
  else
    write_squares(leaves, job->level.values, job->level.stride, held, false);
}

/* Walks down every lane's tree side by side, since each step waits for a division. */
static void choose(const SegmentJob *job, const LaneSegments *held) {
  double uniform[LANES];
  Scalar first[LANES], second[LANES];
  ScalarWord col[LANES] = {0};
  if (held->count == LANES)
    memcpy(uniform, job->choices.uniform + held->row[0], sizeof uniform);
  else
    for (int lane = 0; lane < LANES; lane++)
      uniform[lane] = lane < held->count ? job->choices.uniform[held->row[lane]] : 0;
  for (int n = 1; n < held->width; n *= 2) {
    Word nodes;
    memcpy(&nodes, col, sizeof nodes);
    nodes = nodes * LANES + lane_numbers();
    store(first, real_from_bits(gather((const ScalarWord *)(held->tree + 2 * n), nodes)));
    store(second, real_from_bits(gather((const ScalarWord *)(held->tree + 3 * n), nodes)));
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
      col[lane] += (ScalarWord)n * falls_in_second(&uniform[lane], first[lane], second[lane]);
  }
  uint32_t good_rows = mask_bits(less(splat(0), held->tree[1]));
  for (int lane = 0; lane < smaller(held->count, LANES); lane++) {
    int32_t index = good_rows >> lane & 1 ? held->start[lane] + (int32_t)col[lane] : -1;
    record_choice(job, held->row[lane], index, uniform[lane]);
  }
}

static void visit_segments(const void *context, int64_t begin, int64_t end) {
  const SegmentJob job = *(const SegmentJob *)context;
  LaneSegments held;
  held.longest = (int)smaller(SEGMENT, job.level.cols);
  for (held.width = 1; held.width < held.longest;)
    held.width *= 2;
  for (int64_t first = begin; first < end; first += LANES) {
    find_segments(&job, first, end, &held);
    Real peak = read_values(&job.level, &held);
    if (job.task == NORMALISE) {
      normalise(&job, peak, &held);
      continue;
    }
    weigh_leaves(job.encoding, peak, &held);
    Real mass = sum_leaves(&job.level, &held);
    if (job.task == CHOOSE) {
      choose(&job, &held);
    } else {
      store_part((Scalar *)job.above.values + first, peak, held.count);
      store_part((Scalar *)job.above.masses + first, mass, held.count);
    }
  }
}

static CuStatus run_on_cpu(const SegmentJob *job) {
  int64_t grain = ELEMENTS_WORTH_A_THREAD / smaller(SEGMENT, job->level.cols + 4);
  parallel_for(job->rows * segments_visited(job), grain, visit_segments, job);
  return CUMATRIX_OK;
}

const SegmentKernels UNIT_TABLE(segment_kernels) = {run_on_cpu, SEGMENT};
