/* The GPU's part in sampling without replacement. sample.h defines the samples. It does without
   CUB, whose headers would link the C++ runtime into the library. */
#include "base/gpu_runtime.h"
#include "curand/rows/sample.h"
#include <cumatrix/reduce.h>

namespace {

constexpr int THREADS = 512;

unsigned blocks_for(int64_t count) {
  return (unsigned)divide_up(count, THREADS);
}

__device__ int64_t own_index() {
  return (int64_t)blockIdx.x * THREADS + threadIdx.x;
}

/* Memory that is released when the stream has passed the work queued so far. */
template <class T> struct Scratch {
  T *data = nullptr;
  CuStatus allocate(size_t count) {
    return gpu_allocate(count * sizeof(T), (void **)&data);
  }
  ~Scratch() {
    if (data)
      gpu_release(data);
  }
};

template <class T> CuStatus read_back(T *to, const T *from) {
  TRY(gpu_copy(to, from, sizeof(T)));
  return gpu_wait();
}

/* ---- The first distinct integers ---- */

using Place = unsigned long long;
constexpr Place NOWHERE = ~0ULL;

/* A hash table that holds, for each value, the first place where it stands. */
struct FirstPlaces {
  const double *integers;
  int64_t count;
  Place *slots, slot_mask;
};

/* Returns the value's slot, and claims one if it has none. */
__device__ Place *slot_of(const FirstPlaces &table, Place own) {
  const double value = table.integers[own];
  for (Place slot = (Place)value;; slot++) {
    Place *held = &table.slots[slot & table.slot_mask], other = atomicCAS(held, NOWHERE, own);
    if (other == NOWHERE || table.integers[other] == value)
      return held;
  }
}

__global__ void record_places(FirstPlaces table) {
  if (const int64_t own = own_index(); own < table.count)
    atomicMin(slot_of(table, own), own);
}

__global__ void mark_firsts(FirstPlaces table, double *marks) {
  if (const int64_t own = own_index(); own < table.count)
    marks[own] = *slot_of(table, own) == (Place)own;
}

/* distinct[i] counts the distinct values up to place i. */
__global__ void store_firsts(FirstPlaces table, const double *distinct, Operand x, int64_t *used) {
  const int64_t own = own_index(), wanted = x.rows * x.cols;
  if (own >= table.count || distinct[table.count - 1] < wanted)
    return;
  const int64_t before = own ? (int64_t)distinct[own - 1] : 0;
  if (distinct[own] == before || before >= wanted)
    return;
  store_item(x, before, table.integers[own]);
  if (before == wanted - 1)
    *used = own + 1;
}

/* ---- The earliest times, by radix selection ---- */

constexpr int DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS, DIGITS_A_THREAD = DIGITS / THREADS;

struct Verdict {
  uint32_t invalid; /* the complement of the first invalid weight's index, or else 0 */
  uint32_t zeros;
};

/* Starts as zeros. */
struct Selection {
  Rank prefix;    /* the leading digits of the last rank that is wanted */
  Rank bound;     /* once it is not 0, the wanted ranks are those below it */
  uint32_t below; /* how many ranks have lesser leading digits */
  uint32_t finished_blocks, collected;
  Verdict verdict;
  uint32_t histogram[DIGITS];
};

struct Race {
  Operand weights;
  double *times;
  uint32_t wanted;
  Selection *selection;
};

__device__ double make_key(const Race &race, uint32_t i) {
  const double weight = load_element(address_at(race.weights, i, 0), 0, race.weights.type);
  if (weight > 0 && weight <= DBL_MAX)
    return key_of_time(race.times[i], weight);
  if (weight == 0)
    atomicAdd(&race.selection->verdict.zeros, 1);
  else
    atomicMax(&race.selection->verdict.invalid, ~i);
  return INFINITY;
}

/* The sum over the block's earlier threads. */
__device__ uint32_t sum_before(uint32_t own) {
  __shared__ uint32_t sums[THREADS];
  uint32_t sum = own;
  for (unsigned distance = 1; distance < THREADS; distance *= 2) {
    sums[threadIdx.x] = sum;
    __syncthreads();
    sum += threadIdx.x >= distance ? sums[threadIdx.x - distance] : 0;
    __syncthreads();
  }
  return sum - own;
}

/* One block finds the digit in which the wanted ranks end, and clears the histogram. */
__device__ void choose_digit(const Race &race, int shift) {
  Selection *selection = race.selection;
  const uint32_t below = selection->below;
  uint32_t counts[DIGITS_A_THREAD], own = 0;
  for (int i = 0; i < DIGITS_A_THREAD; i++)
    own += counts[i] = atomicExch(&selection->histogram[threadIdx.x * DIGITS_A_THREAD + i], 0);
  uint32_t end = below + sum_before(own);
  for (int i = 0; i < DIGITS_A_THREAD; i++) {
    const uint32_t first = end;
    end += counts[i];
    if (first >= race.wanted || end < race.wanted)
      continue;
    selection->prefix |= (Rank)(threadIdx.x * DIGITS_A_THREAD + i) << shift;
    selection->below = first;
    selection->finished_blocks = 0;
    if (end == race.wanted)
      selection->bound = selection->prefix + ((Rank)1 << shift);
  }
}

/* Counts the next digit of the ranks that share the prefix. The first pass makes the keys. */
__global__ void __launch_bounds__(THREADS) narrow(const __grid_constant__ Race race, int shift) {
  __shared__ uint32_t histogram[DIGITS];
  Selection *selection = race.selection;
  if (selection->bound)
    return;
  const Rank prefix = selection->prefix;
  for (int i = threadIdx.x; i < DIGITS; i += THREADS)
    histogram[i] = 0;
  __syncthreads();
  for (int64_t i = own_index(); i < race.weights.rows; i += (int64_t)gridDim.x * THREADS) {
    if (shift == RANK_BITS - DIGIT_BITS)
      race.times[i] = make_key(race, (uint32_t)i);
    const Rank digit = (rank_of(race.times[i], i) ^ prefix) >> shift;
    if (digit < DIGITS)
      atomicAdd(&histogram[(int)digit], 1);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < DIGITS; i += THREADS)
    if (histogram[i])
      atomicAdd(&selection->histogram[i], histogram[i]);
  __threadfence();
  __syncthreads();
  if (__syncthreads_or(threadIdx.x == 0 &&
                       atomicAdd(&selection->finished_blocks, 1) == gridDim.x - 1))
    choose_digit(race, shift);
}

__global__ void collect(const __grid_constant__ Race race, Rank *ranks) {
  if (const int64_t own = own_index(); own < race.weights.rows)
    if (const Rank rank = rank_of(race.times[own], own); rank < race.selection->bound)
      ranks[atomicAdd(&race.selection->collected, 1)] = rank;
}

/* Where a rank goes as two sorted runs merge. No two ranks are equal, so it counts the lesser ones
   in the neighbouring run. `run` is a power of two. */
__device__ int64_t merged_place(const Rank *from, int64_t own, int64_t count, int64_t run) {
  const int64_t other = (own & -run) ^ run;
  int64_t lesser = 0;
  for (int64_t step = run; step > 0; step /= 2)
    if (lesser + step <= smaller(run, count - other) && from[other + lesser + step - 1] < from[own])
      lesser += step;
  return (own & ~run) + lesser;
}

__global__ void sort_blocks(Rank *ranks, int64_t count) {
  __shared__ Rank block[2][THREADS];
  const int64_t own = own_index(), length = smaller(THREADS, count - (own - threadIdx.x));
  int side = 0;
  if (own < count)
    block[0][threadIdx.x] = ranks[own];
  __syncthreads();
  for (int run = 1; run < THREADS; run *= 2, side ^= 1) {
    if (own < count)
      block[!side][merged_place(block[side], threadIdx.x, length, run)] = block[side][threadIdx.x];
    __syncthreads();
  }
  if (own < count)
    ranks[own] = block[side][threadIdx.x];
}

__global__ void merge_runs(Rank *to, const Rank *from, int64_t count, int64_t run) {
  if (const int64_t own = own_index(); own < count)
    to[merged_place(from, own, count, run)] = from[own];
}

/* `ranks` has room for twice `count`. Returns the half that ends up sorted. */
const Rank *sort_ranks(Rank *ranks, int64_t count) {
  Rank *from = ranks;
  sort_blocks<<<blocks_for(count), THREADS, 0, gpu_stream()>>>(from, count);
  for (int64_t run = THREADS; run < count; run *= 2) {
    Rank *to = from == ranks ? ranks + count : ranks;
    merge_runs<<<blocks_for(count), THREADS, 0, gpu_stream()>>>(to, from, count, run);
    from = to;
  }
  return from;
}

/* Bad weights leave x alone, unless it `writes_invalid`. */
__global__ void store_earliest(const __grid_constant__ Race race, const Rank *ranks, Operand x,
                               bool writes_invalid) {
  const int64_t own = own_index();
  const Verdict verdict = race.selection->verdict;
  const bool valid = !verdict.invalid && race.weights.rows - verdict.zeros >= race.wanted;
  if (own < race.wanted && (valid || writes_invalid))
    store_item(x, own, valid ? (uint32_t)ranks[own] : invalid_value_of(x.type));
}

} // namespace

CuStatus first_distinct_on_gpu(const CuMatrix *x, const double *integers, int64_t count,
                               int64_t *used) {
  size_t slot_count = 4;
  while (slot_count < 2 * (size_t)count)
    slot_count *= 2;
  Scratch<Place> slots;
  Scratch<double> distinct;
  TRY(slots.allocate(slot_count + 1));
  TRY(distinct.allocate(count));
  int64_t *taken = (int64_t *)(slots.data + slot_count);
  TRY(gpu_set_bytes(slots.data, 0xff, slot_count * sizeof(Place)));
  TRY(gpu_set_bytes(taken, 0, sizeof *taken));
  const FirstPlaces table = {integers, count, slots.data, slot_count - 1};
  record_places<<<blocks_for(count), THREADS, 0, gpu_stream()>>>(table);
  mark_firsts<<<blocks_for(count), THREADS, 0, gpu_stream()>>>(table, distinct.data);
  TRY(gpu_launched());
  const CuMatrix marks = cu_matrix_wrap(distinct.data, 1, count, count, CUMATRIX_DOUBLE, x->device);
  TRY(cu_cumsum_per_row(&marks, &marks));
  store_firsts<<<blocks_for(count), THREADS, 0, gpu_stream()>>>(table, distinct.data,
                                                                flattened(operand_of(x)), taken);
  TRY(gpu_launched());
  return read_back(used, taken);
}

CuStatus earliest_on_gpu(const CuMatrix *x, const CuMatrix *weights, double *times) {
  const int64_t count = weights->rows, wanted = element_count(x);
  Scratch<Selection> selection;
  Scratch<Rank> ranks;
  TRY(selection.allocate(1));
  TRY(ranks.allocate(2 * wanted));
  TRY(gpu_set_bytes(selection.data, 0, sizeof(Selection)));
  const Race race = {operand_of(weights), times, (uint32_t)wanted, selection.data};
  const unsigned blocks = (unsigned)smaller(blocks_for(count), 3 * gpu_multiprocessors());
  for (int shift = RANK_BITS - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS)
    narrow<<<blocks, THREADS, 0, gpu_stream()>>>(race, shift);
  collect<<<blocks_for(count), THREADS, 0, gpu_stream()>>>(race, ranks.data);
  const Rank *sorted = sort_ranks(ranks.data, wanted);
  const bool capturing = gpu_is_capturing();
  store_earliest<<<blocks_for(wanted), THREADS, 0, gpu_stream()>>>(
      race, sorted, flattened(operand_of(x)), capturing);
  TRY(gpu_launched());
  if (capturing)
    return CUMATRIX_OK;
  Verdict verdict;
  TRY(read_back(&verdict, &selection.data->verdict));
  return check_sampled_weights(verdict.invalid ? (int64_t)~verdict.invalid : -1,
                               count - verdict.zeros, wanted);
}
