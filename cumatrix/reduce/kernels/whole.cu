/* Reductions of a whole view on the GPU. A warp reduces a chunk, and a block merges its warps'. */
#include "cumatrix/reduce/kernels/accumulator.cuh"

namespace {

static_assert(ACCUMULATORS == WARP);

struct WholeJob {
  Walk x, y;
  int64_t length, chunk_length;
  Settings settings;
  double *partials;
};

template <Reducer R, CuType T> LANE_FN State reduce_chunk(const WholeJob &job, int64_t chunk) {
  constexpr int BATCH = Accumulator<R, T>::BATCH;
  int lane = threadIdx.x % WARP;
  int64_t begin = chunk * job.chunk_length, first = begin + lane;
  int64_t length = larger(smaller(job.length - begin, job.chunk_length), 0);
  int count = (length - lane + WARP - 1) >> WARP_BITS;
  Accumulator<R, T> own = {{job.x, first}, {job.y, first}, static_cast<double>(first), WARP};
  own.load(job.x, job.y, count);
  own.state = start_state(R, &job.settings, own.FROM_FLOAT, __shfl_sync(WHOLE_WARP, own.xs[0], 0));
#pragma unroll 1
  for (; count >= 2 * BATCH; count -= BATCH) {
    own.accumulate(job.settings, BATCH);
    own.load(job.x, job.y, BATCH);
  }
#pragma unroll 1
  for (; count > 0; count -= BATCH) {
    own.accumulate(job.settings, count);
    own.load(job.x, job.y, count - BATCH);
  }
  return own.state;
}

template <Reducer R, CuType T>
__global__ void __launch_bounds__(WARP *WARP, 1)
    reduce_whole(const __grid_constant__ WholeJob job) {
  __shared__ double of_warp[MAX_FIELDS][WARP];
  int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP, warps = blockDim.x / WARP;
  State s = reduce_chunk<R, T>(job, blockIdx.x * warps + warp);
  /* Levels below 0 merge each warp's lanes; then the first warp merges the warps. They share one
     loop so that its code is fetched once, which matters in a launch of a few microseconds. */
#pragma unroll 1
  for (int level = -WARP_BITS; level < 0 || 1 << level < warps; level++) {
    if (level == 0) {
      for (int f = 0; f < fields_of(R) && lane == 0; f++)
        of_warp[f][warp] = s.field[f];
      __syncthreads();
      if (warp > 0)
        return;
      for (int f = 0; f < fields_of(R); f++)
        s.field[f] = of_warp[f][lane % warps];
    }
    s = merge_in_warp<R>(job.settings, s, 1 << (level < 0 ? -1 - level : level));
  }
  for (int f = 0; f < fields_of(R) && lane == 0; f++)
    job.partials[f * gridDim.x + blockIdx.x] = s.field[f];
}

#define LIST_KERNEL(name, fields, operands) reduce_whole<REDUCE_##name, T>,
template <CuType T> constexpr void (*kernels[])(WholeJob) = {EACH_REDUCER(LIST_KERNEL)};

int64_t chunks_of(const Reduction *job) {
  return divide_up(job->length, chunk_length_for(job->length, MOST_CHUNKS));
}

/* The largest blocks leave the host least to merge, but take the most chunks to fill the GPU. */
int warps_in_block(const Reduction *job) {
  return chunks_of(job) > MOST_CHUNKS / 8 * 7 ? WARP : 1 << PART_BITS;
}

} // namespace

int64_t gpu_whole_parts(const Reduction *job) {
  return divide_up(chunks_of(job), warps_in_block(job));
}

CuStatus gpu_reduce_whole(const Reduction *job, Partials partials) {
  WholeJob whole = {plan_walk(job->x, WARP),
                    plan_walk(job->y, WARP),
                    job->length,
                    chunk_length_for(job->length, MOST_CHUNKS),
                    job->settings,
                    partials.data};
  int threads = warps_in_block(job) * WARP;
  WITH_CONSTANT_TYPE(T, job->x.type,
                     kernels<T>[job->reducer]<<<partials.parts, threads, 0, gpu_stream()>>>(whole))
  return gpu_launched();
}
