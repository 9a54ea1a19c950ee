/* Sobol points on the host. A strip of dimensions keeps its digits and scrambles in the cache, and
   is drawn one group of points at a time. */
#include "base/threads.h"
#include "cumatrix/kernels/pack.h"
#include "curand/sobol/kernels/points.h"

enum {
  WIDEST_STRIP = 1024,
  BUFFERED_STRIP = 128, /* leaves the buffer enough rows for a quick transpose */
  BUFFER = 4096,
  STRIP_ROWS = 64, /* if there are several strips, so that new pages fill while in the cache */
  ENOUGH_LANES = 128,
  FEWEST_GROUPS = 8, /* to repay the setting up of a wider one */
  GRAIN = 1 << 16
};

typedef struct Strip {
  int width;             /* the elements in a group */
  const uint32_t *steps; /* a row for each bit of the index at which a carry may stop */
  int64_t pitch;
  uint32_t dimensions[WIDEST_STRIP];
  struct {
    Uint32s digits;
    Scramble scramble;
  } lanes[WIDEST_STRIP / UINT32_LANES];
  uint32_t grouped_steps[DIRECTION_ROWS][2 * ENOUGH_LANES];
} Strip;

static void store_uint32s(uint32_t *to, Uint32s x) {
  memcpy(to, &x, sizeof x);
}

static void start_lanes(const SobolJob *job, Strip *strip, Region region, int group_bits) {
  const uint32_t *directions = job->directions + region.col;
  const int cols = (int)region.cols, padded = (int)round_up(strip->width, UINT32_LANES);
  static const uint32_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  uint32_t digits[WIDEST_STRIP], *dimensions = strip->dimensions;
  for (int c = 0; c < cols; c += UINT32_LANES) {
    store_uint32s(digits + c, digits_of_point(directions + c, job->first + (uint32_t)region.row));
    store_uint32s(dimensions + c, load_uint32s(counting) + (uint32_t)(region.col + c));
  }
  if (group_bits) {
    for (int point = 1, i = cols; i < padded; point++)
      for (int c = 0; c < cols && i < padded; c++, i++) {
        dimensions[i] = (uint32_t)c;
        digits[i] = digits[i - cols] ^ directions[__builtin_ctz(point) * DIRECTION_PITCH + c];
      }
  }
  for (int i = 0, v = 0; i < padded; i += UINT32_LANES, v++) {
    strip->lanes[v].digits = load_uint32s(digits + i);
    strip->lanes[v].scramble = scramble_of(job->key, load_uint32s(dimensions + i));
  }
}

static void find_steps(const SobolJob *job, Strip *strip, Region region, int group_bits) {
  const uint32_t *directions = job->directions + region.col;
  strip->steps = group_bits ? strip->grouped_steps[0] : directions;
  strip->pitch = group_bits ? COUNT_OF(strip->grouped_steps[0]) : DIRECTION_PITCH;
  const uint64_t first = job->first + (uint64_t)region.row;
  const uint64_t changing = first ^ (first + (uint64_t)region.rows);
  const int64_t padded = round_up(strip->width, UINT32_LANES);
  for (int bit = group_bits; group_bits && changing >> bit; bit++) {
    uint32_t step[ENOUGH_LANES];
    for (int c = 0; c < region.cols; c += UINT32_LANES)
      store_uint32s(step + c, step_to_next_group(directions + c, group_bits, bit));
    for (int i = 0; i < padded; i++)
      strip->grouped_steps[bit][i] = step[strip->dimensions[i]];
  }
}

LANE_FN void draw_side_by_side(Form form, Strip *strip, uint32_t index, int group_bits, Scalar *to,
                               int64_t stride, int groups) {
  const uint32_t *steps[MOST_SIDE_BY_SIDE];
  UNROLL
  for (int g = 0; g < groups; g++)
    steps[g] = strip->steps + trailing_zeros(index + ((g + 1U) << group_bits)) * strip->pitch;
  for (int i = 0, v = 0, width = strip->width; i < width; i += UINT32_LANES, v++) {
    Real values[MOST_SIDE_BY_SIDE * VECTORS_OF_VALUES];
    Uint32s digits[MOST_SIDE_BY_SIDE + 1] = {strip->lanes[v].digits};
    UNROLL
    for (int g = 0; g < groups; g++)
      digits[g + 1] = digits[g] ^ load_uint32s(steps[g] + i);
    strip->lanes[v].digits = digits[groups];
    coordinates_of(form, &strip->lanes[v].scramble, digits, groups, values);
    UNROLL
    for (int k = 0; k < VECTORS_OF_VALUES; k++) {
      const int at = i + k * LANES;
      if (at + LANES <= width) {
        UNROLL
        for (int g = 0; g < groups; g++)
          store(to + g * stride + at, values[g * VECTORS_OF_VALUES + k]);
      } else if (at < width) {
        UNROLL
        for (int g = 0; g < groups; g++)
          store_part(to + g * stride + at, values[g * VECTORS_OF_VALUES + k], width - at);
      }
    }
  }
}

/* Draws each row of `to` as a group, from the point `index` on. */
LANE_FN void draw_groups(Form form, Strip *strip, uint32_t index, int group_bits, Operand to) {
  for (int64_t row = 0; row < to.rows;) {
    Scalar *first = (Scalar *)to.data + row * to.row_step;
    const uint32_t point = index + ((uint32_t)row << group_bits);
    const bool several = to.rows - row >= MOST_SIDE_BY_SIDE;
    if (several)
      draw_side_by_side(form, strip, point, group_bits, first, to.row_step, MOST_SIDE_BY_SIDE);
    else
      draw_side_by_side(form, strip, point, group_bits, first, to.row_step, 1);
    row += several ? MOST_SIDE_BY_SIDE : 1;
  }
}

static bool rows_are_plain(Operand out) {
  return out.type == UNIT_TYPE && out.col_step == 1;
}

/* The region is whole groups. */
static void draw_strip(const SobolJob *job, Region region, int group_bits) {
  if (region.rows == 0)
    return;
  Strip strip;
  strip.width = (int)region.cols << group_bits;
  start_lanes(job, &strip, region, group_bits);
  find_steps(job, &strip, region, group_bits);

  _Alignas(64) Scalar buffer[BUFFER];
  const bool direct = rows_are_plain(job->out) && (!group_bits || is_dense(job->out));
  const int64_t end = region.row + region.rows;
  const int64_t at_once = direct ? region.rows : BUFFER / strip.width << group_bits;
  for (; region.row < end; region.row += at_once) {
    region.rows = smaller(at_once, end - region.row);
    const Operand out = operand_block(job->out, region);
    Operand to = dense_operand(buffer, region.rows >> group_bits, strip.width, UNIT_TYPE);
    if (direct) {
      to.data = out.data;
      to.row_step = out.row_step * (1 << group_bits);
    }
    const uint32_t index = job->first + (uint32_t)region.row;
    if (job->gaussian)
      draw_groups((Form){true, job->scrambled, job->most}, &strip, index, group_bits, to);
    else if (job->scrambled)
      draw_groups((Form){false, true, job->most}, &strip, index, group_bits, to);
    else
      draw_groups((Form){false, false, job->most}, &strip, index, group_bits, to);
    if (!direct)
      copy_block(out, dense_operand(buffer, out.rows, out.cols, UNIT_TYPE));
  }
}

/* The points before the first whole group, and after the last, are groups of one. */
static void draw_narrow_rows(const SobolJob *job, int64_t begin, int64_t end) {
  const int64_t cols = job->out.cols;
  int bits = 0;
  while (cols << bits < ENOUGH_LANES && 2 * FEWEST_GROUPS << bits <= end - begin)
    bits++;
  const int64_t mask = (1 << bits) - 1;
  const int64_t head = -(job->first + begin) & mask, tail = (job->first + end) & mask;
  draw_strip(job, (Region){begin, head, 0, cols}, 0);
  draw_strip(job, (Region){begin + head, end - begin - head - tail, 0, cols}, bits);
  draw_strip(job, (Region){end - tail, tail, 0, cols}, 0);
}

static void draw_rows(const void *context, int64_t begin, int64_t end) {
  const SobolJob *job = context;
  const int64_t cols = job->out.cols;
  const int64_t width = rows_are_plain(job->out) ? WIDEST_STRIP : BUFFERED_STRIP;
  if (cols <= width) {
    draw_narrow_rows(job, begin, end);
    return;
  }
  for (int64_t row = begin; row < end; row += STRIP_ROWS)
    for (int64_t col = 0; col < cols; col += width)
      draw_strip(job,
                 (Region){row, smaller(STRIP_ROWS, end - row), col, smaller(width, cols - col)}, 0);
}

static CuStatus fill(const SobolJob *job) {
  parallel_for(job->out.rows, divide_up(GRAIN, job->out.cols), draw_rows, job);
  return CUMATRIX_OK;
}

const SobolKernels UNIT_TABLE(sobol_kernels) = {fill};
