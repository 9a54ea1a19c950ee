/* Scatters a short list on the GPU, in one launch with no scratch. A warp takes one element of one
   item, and compares that item's target with all the others. Only a target's last item writes. */
#include "cumatrix/indexing/scatter/gpu.cuh"

namespace {

constexpr int THREADS = 1024, WARP = 32, UNROLL_FACTOR = 8, SPAN = WARP * UNROLL_FACTOR;
constexpr int MOST_ITEMS = 23 * SPAN, MOST_ELEMENTS = 1 << 16, MOST_COMPARISONS = 1 << 25;
constexpr unsigned WHOLE_WARP = ~0U;
constexpr uint32_t NO_KEY = ~0U;

/* An item's key is its target as if dst had no gaps. NO_KEY pads the keys to whole spans. */
__device__ bool is_last(const uint32_t *keys, int count, int item) {
  const uint32_t key = keys[item];
  for (int span = item / SPAN * SPAN; span < count; span += SPAN) {
    bool later = false;
#pragma unroll
    for (int i = 0, other = span + threadIdx.x % WARP; i < UNROLL_FACTOR; i++, other += WARP)
      later |= keys[other] == key && other > item;
    if (__any_sync(WHOLE_WARP, later))
      return false;
  }
  return true;
}

/* Sums term(i) over the items that have the last one's key, in an order that their places fix. */
template <class T, class Term>
__device__ double sum_alike(const uint32_t *keys, int last, Term term) {
  const uint32_t key = keys[last];
  double sum = EMPTY_SUM;
  for (int span = 0; span <= last; span += SPAN) {
    const int first = span + threadIdx.x % WARP;
    bool any = false;
#pragma unroll
    for (int i = 0; i < UNROLL_FACTOR; i++)
      any |= keys[first + i * WARP] == key;
    if (!any)
      continue;
    T terms[UNROLL_FACTOR];
#pragma unroll
    for (int i = 0; i < UNROLL_FACTOR; i++)
      terms[i] = keys[first + i * WARP] == key ? term(first + i * WARP) : (T)EMPTY_SUM;
#pragma unroll
    for (int i = 0; i < UNROLL_FACTOR; i++)
      sum += terms[i];
  }
  for (int distance = WARP / 2; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(WHOLE_WARP, sum, distance);
  return sum;
}

/* T has the size of dst's type. A copy only moves its bits. */
template <class T>
__global__ void __launch_bounds__(THREADS)
    scatter_short(const __grid_constant__ Scatter job, IndexCheck check) {
  __shared__ uint32_t keys[MOST_ITEMS];
  const int count = (int)job.items, width = (int)job.width;
#pragma unroll 3
  for (int i = threadIdx.x; i < round_up(count, SPAN); i += THREADS)
    keys[i] =
        i < count ? (uint32_t)target_named(&job.indexes, job.indexes.second.limit, i) : NO_KEY;
  if (!passes(check))
    return;
  const bool writes = threadIdx.x % WARP == 0;
  for (int at = thread_in_grid() / WARP; at < count * width; at += threads_in_grid() / WARP) {
    const int item = at / width, col = at % width;
    const int64_t target =
        checked_target(job, item, writes && col == 0 ? check.bad_count : nullptr);
    if (keys[item] == NO_KEY || !is_last(keys, count, item))
      continue;
    auto term = [&](int i) {
      return job.effect == COUNT ? 1 : ((const T *)job.src)[i * job.src_step + col];
    };
    const double sum = job.effect == COPY ? 0 : sum_alike<T>(keys, item, term);
    T *element = (T *)job.dst + target * job.dst_step + col;
    if (writes && job.effect == COUNT)
      add_count(element, 0, job.type, (int64_t)sum);
    else if (writes)
      *element = job.effect == COPY ? term(item) : with_sum(job, *element, sum);
  }
}

} // namespace

bool is_short_list(const Scatter *job) {
  const int64_t elements = job->items * job->width;
  return !job->values.data && job->items <= MOST_ITEMS && elements <= MOST_ELEMENTS &&
         elements * job->items <= MOST_COMPARISONS &&
         job->indexes.first.limit * job->indexes.second.limit <= NO_KEY;
}

CuStatus scatter_short_list(const Scatter *job, IndexCheck check) {
  const int64_t blocks =
      smaller(divide_up(job->items * job->width * WARP, THREADS), gpu_multiprocessors());
  auto kernel = element_bytes(job->type) == 4 ? scatter_short<float> : scatter_short<double>;
  kernel<<<(unsigned)blocks, THREADS, 0, gpu_stream()>>>(*job, check);
  return gpu_launched();
}
