/* Sampling without replacement, in proportion to weights. sample.h defines it. */
#include "base/memory.h"
#include "curand/fill/fill.h"
#include "curand/rows/sample.h"
#include <cumatrix/copy.h>
#include <cumatrix/rand_graph.h>
#include <cumatrix/rand_joint.h>

enum { CHUNK = 1024 };

/* Lomuto's partition, with no branch, about a pivot that no order of the ranks can make always bad.
   Returns the pivot's place. */
static int64_t partition(Rank *ranks, int64_t count) {
  const uint64_t mixed = (uint64_t)(ranks[0] >> INDEX_BITS ^ (Rank)count) * 0x9e3779b97f4a7c15;
  const int64_t chosen = (int64_t)((mixed >> 32) * (uint64_t)count >> 32);
  const Rank pivot = ranks[chosen];
  ranks[chosen] = ranks[count - 1];
  int64_t below = 0;
  for (int64_t i = 0; i < count - 1; i++) {
    const Rank rank = ranks[i];
    ranks[i] = ranks[below];
    ranks[below] = rank;
    below += rank < pivot;
  }
  ranks[count - 1] = ranks[below];
  ranks[below] = pivot;
  return below;
}

/* Puts the ranks from `first` to before `end` where a sort would, by a partial quicksort. */
// NOLINTNEXTLINE(misc-no-recursion): its depth is logarithmic
static void sort_part(Rank *ranks, int64_t count, int64_t first, int64_t end) {
  while (count > 1 && end > 0 && first < count) {
    const int64_t after = partition(ranks, count) + 1;
    sort_part(ranks, after - 1, first, end);
    ranks += after;
    count -= after;
    first -= after;
    end -= after;
  }
}

/* The items that may still be among the earliest. */
typedef struct Candidates {
  Rank *ranks;
  int64_t count, room, wanted;
  double latest; /* a time that none of the earliest can pass */
} Candidates;

static void drop_latest(Candidates *candidates) {
  const int64_t wanted = candidates->count = candidates->wanted;
  sort_part(candidates->ranks, candidates->room, wanted - 1, wanted);
  const double key = key_of_rank(candidates->ranks[wanted - 1]), exponent = ceil(key) - 1;
  candidates->latest = fmax(ldexp(key - exponent + 0x1p-30, (int)exponent), DBL_MIN);
}

static CuStatus find_candidates(CuRand *rng, const CuMatrix *weights, Candidates *candidates) {
  double weight[CHUNK], exponential[CHUNK];
  for (int64_t first = 0; first < weights->rows; first += CHUNK) {
    const int64_t length = smaller(CHUNK, weights->rows - first);
    CuMatrix from = cu_matrix_range(weights, first, length, 0, 1);
    CuMatrix chunk = cu_matrix_wrap(weight, length, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    TRY(cu_copy(&chunk, &from));
    chunk.data = exponential;
    TRY(cu_rand_exponential(rng, &chunk, 1));
    for (int64_t i = 0; i < length; i++) {
      if (!(weight[i] >= 0 && weight[i] <= DBL_MAX))
        return check_sampled_weights(first + i, 0, 0);
      if (!(exponential[i] <= weight[i] * candidates->latest)) /* as for a weight of 0 */
        continue;
      candidates->ranks[candidates->count++] =
          rank_of(key_of_time(exponential[i], weight[i]), first + i);
      if (candidates->count == candidates->room)
        drop_latest(candidates);
    }
  }
  return check_sampled_weights(-1, candidates->count, candidates->wanted);
}

static CuStatus draw_on_host(CuRand *rng, const CuMatrix *x, const CuMatrix *weights) {
  CuRand plain = cu_rand_seed(0);
  TRY(cu_rand_copy(&plain, rng));
  const int64_t wanted = element_count(x), room = smaller(2 * wanted + 64, weights->rows + 1);
  void *ranks;
  TRY(memory_allocate(CUMATRIX_HOST, (size_t)room * sizeof(Rank), &ranks));
  Candidates candidates = {ranks, 0, room, wanted, wanted ? INFINITY : 0};
  CuStatus status = find_candidates(&plain, weights, &candidates);
  if (status == CUMATRIX_OK) {
    const Operand out = flattened(operand_of(x));
    sort_part(candidates.ranks, candidates.count, 0, wanted);
    for (int64_t i = 0; i < wanted; i++)
      store_item(out, i, (uint32_t)candidates.ranks[i]);
    status = cu_rand_skip(rng, (uint64_t)weights->rows);
  }
  memory_release(CUMATRIX_HOST, ranks);
  return status;
}

#if HAVE_CUDA
static CuStatus draw_on_gpu(CuRand *rng, const CuMatrix *x, const CuMatrix *weights) {
  __attribute__((cleanup(cu_matrix_free))) CuMatrix times = {0};
  TRY(cu_matrix_init_on(&times, 1, weights->rows, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED, x->device));
  TRY(cu_rand_exponential(rng, &times, 1));
  CuStatus status = earliest_on_gpu(x, weights, times.data);
  if (status != CUMATRIX_OK)
    (void)cu_rand_skip(rng, 0 - (uint64_t)weights->rows);
  return status;
}
#endif

static CuStatus draw_beside(CuRand *rng, const CuMatrix *x, const CuMatrix *weights) {
#if HAVE_CUDA
  if (weights->device != CUMATRIX_HOST)
    return draw_on_gpu(rng, x, weights);
#endif
  return draw_on_host(rng, x, weights);
}

CuStatus cu_rand_weighted_sample(CuRand *rng, const CuMatrix *x, const CuVector *weights) {
  PUBLIC_CALL();
  CuMatrix column;
  __attribute__((cleanup(cu_matrix_free))) CuMatrix near = {0};
  TRY(check_fill(rng, x, false));
  TRY(check_vector(weights, "weights", &column));
  REQUIRE(weights->dim <= most_indexed(x->type),
          "there are %" PRId64 " weights; for %s there can be at most %" PRId64, weights->dim,
          type_name(x->type), most_indexed(x->type));
  TRY(check_sampled_weights(-1, weights->dim, element_count(x)));
  if (weights->dim == 0)
    return CUMATRIX_OK;
  const int device = element_count(x) > 0 ? x->device : CUMATRIX_HOST;
  TRY(check_generator(rng, device));
  if (column.device == device)
    return draw_beside(rng, x, &column);
  TRY(cu_matrix_init_on(&near, column.rows, 1, column.type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED,
                        device));
  TRY(cu_copy(&near, &column));
  return draw_beside(rng, x, &near);
}
