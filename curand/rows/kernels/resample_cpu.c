/* Resampling on the host. The points ascend, so each thread merges its own with the running sums.
 */
#include "base/threads.h"
#include "cumatrix/kernels/pack.h"
#include "curand/rows/kernels/resample_maths.h"

enum { ITEMS_WORTH_A_THREAD = 16384 };

/* The vector at `at` of `count` weights, padded with weights of 0. */
LANE_FN Real load_weights(const Resampling *job, const double *weights, int64_t at, int64_t count) {
  if (count - at >= LANES)
    return load(weights + at);
  Mask inside = word_less(lane_numbers(), splat_word((ScalarWord)(count - at)));
  return pick(inside, load_part(weights + at, (int)(count - at)), splat(no_weight(job)));
}

static double peak_of(const Resampling *job, const double *weights, int64_t count, double peak) {
  Real peaks = splat(peak);
  for (int64_t at = 0; at < count; at += LANES)
    peaks = raise_peak(job, peaks, load_weights(job, weights, at, count));
  double of_lane[LANES];
  store(of_lane, peaks);
  for (int lane = 0; lane < LANES; lane++)
    peak = of_lane[lane] > peak ? of_lane[lane] : peak;
  return peak;
}

static void sum_part(Resampling job, int64_t part) {
  const int64_t begin = part * job.part_length;
  const int64_t end = smaller(begin + job.part_length, job.weights.cols);
  double buffer[WEIGHT_TILE], peak = no_weight(&job);
  for (int64_t first = begin; first < end; first += WEIGHT_TILE) {
    const int64_t count = smaller(end - first, WEIGHT_TILE);
    peak =
        peak_of(&job, pack_run(buffer, CUMATRIX_DOUBLE, &job.weights, first, count), count, peak);
  }
  int64_t sum = 0;
  for (int64_t first = begin; first < end && is_usable_peak(&job, peak); first += WEIGHT_TILE) {
    const int64_t count = smaller(end - first, WEIGHT_TILE);
    const double *weights = pack_run(buffer, CUMATRIX_DOUBLE, &job.weights, first, count);
    int64_t *sums = job.running_sums + first;
    for (int64_t at = 0; at < count; at += LANES) {
      Word units = in_units(&job, load_weights(&job, weights, at, count), peak, splat(job.unit));
      memcpy(sums + at, &units, sizeof units);
    }
    for (int64_t at = 0; at < count; at++)
      sums[at] = sum += sums[at];
  }
  job.summary->peak[part] = peak;
  job.summary->sum[part] = sum;
}

static void sum_parts(const void *context, int64_t begin, int64_t end) {
  for (int64_t part = begin; part < end; part++)
    sum_part(*(const Resampling *)context, part);
}

typedef struct Draws {
  const Resampling *job;
  PartTable table;
} Draws;

static void find_ancestors(const void *context, int64_t begin, int64_t end) {
  const Resampling job = *((const Draws *)context)->job;
  const PartTable *table = &((const Draws *)context)->table;
  const int64_t total = table->mass_before[job.parts];
  const double stratum = (double)total / (double)job.count;
  int part = 0;
  int32_t ancestor = 0;
  for (int64_t draw = begin; draw < end; draw++) {
    const int64_t point = point_of_draw(&job, draw, stratum, total);
    while (table->mass_before[part + 1] <= point)
      ancestor = ++part * job.part_length;
    for (const int64_t within = point_in_part(table, part, point);
         job.running_sums[ancestor] <= within;)
      ancestor++;
    store_ancestor(&job, draw, ancestor);
  }
}

static CuStatus run(const Resampling *job) {
  parallel_for(job->parts, divide_up(ITEMS_WORTH_A_THREAD, job->part_length), sum_parts, job);
  const WeightParts *parts = job->summary;
  const double peak = peak_of(job, parts->peak, job->parts, no_weight(job));
  if (!is_usable_peak(job, peak)) {
    for (int64_t draw = 0; draw < job->count; draw++)
      store_ancestor(job, draw, -1);
    return CUMATRIX_OK;
  }
  Draws draws;
  draws.job = job;
  draws.table.mass_before[0] = 0;
  for (int part = 0; part < job->parts; part++) {
    const int64_t sum = parts->sum[part];
    const Word in_lanes =
        mass_of_part(job, splat(parts->peak[part]), splat_word((ScalarWord)sum), peak);
    int64_t mass;
    memcpy(&mass, &in_lanes, sizeof mass);
    enter_part(&draws.table, part, draws.table.mass_before[part], mass, sum);
  }
  parallel_for(job->count, ITEMS_WORTH_A_THREAD, find_ancestors, &draws);
  return CUMATRIX_OK;
}

const ResampleKernels UNIT_TABLE(resample_kernels) = {run};
