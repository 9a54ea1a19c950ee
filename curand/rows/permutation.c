/* Random permutations. curand/rows/shuffle.h defines them. */
#define LANE_BITS 32
#define LANE_HEADER "base/lanes/scalar.h"
#include "base/integers.h"
#include "base/memory.h"
#include "curand/fill/fill.h"
#include "curand/rows/shuffle.h"
#include <cumatrix/copy.h>
#include <cumatrix/rand_joint.h>

enum { STEPS_AT_ONCE = 2048, STEPS_AHEAD = 48 /* enough to cover a miss in the cache */ };

static CuStatus shuffle_on_host(Origin origin, uint32_t count, int32_t *order) {
  const Shuffle shuffle = start_shuffle(origin, count);
  CuRand rng = generator_at(origin, 0);
  uint32_t picks[STEPS_AT_ONCE];
  for (uint32_t first = 0; first < count; first += STEPS_AT_ONCE) {
    uint32_t steps = (uint32_t)smaller(STEPS_AT_ONCE, count - first);
    CuMatrix words = cu_matrix_wrap(picks, 1, steps, steps, CUMATRIX_INT32, CUMATRIX_HOST);
    TRY(cu_rand_bits(&rng, &words));
    for (uint32_t i = 0; i < steps + STEPS_AHEAD; i++) {
      if (i < steps) {
        picks[i] = pick_of_step(&shuffle, first + i, picks[i]);
        __builtin_prefetch(&order[picks[i]]);
      }
      if (i >= STEPS_AHEAD) {
        uint32_t step = first + i - STEPS_AHEAD, index = picks[i - STEPS_AHEAD];
        order[step] = order[index];
        order[index] = (int32_t)step;
      }
    }
  }
  return CUMATRIX_OK;
}

static CuStatus shuffle_into(Origin origin, const CuMatrix *order) {
  const uint32_t count = (uint32_t)element_count(order);
#if HAVE_CUDA
  if (order->device != CUMATRIX_HOST) {
    void *links;
    TRY(memory_allocate(order->device, sizeof(int32_t) * count, &links));
    CuStatus status = shuffle_on_gpu(origin, 1, count, order->data, links);
    memory_release(order->device, links);
    return status;
  }
#endif
  return shuffle_on_host(origin, count, order->data);
}

static CuStatus shuffle_and_copy(Origin origin, const CuMatrix *x) {
  __attribute__((cleanup(cu_matrix_free))) CuMatrix order = {0};
  TRY(cu_matrix_init_on(&order, x->rows, x->cols, CUMATRIX_INT32,
                        CUMATRIX_UNDEFINED | CUMATRIX_PACKED, x->device));
  TRY(shuffle_into(origin, &order));
  return cu_copy(x, &order);
}

CuStatus cu_rand_permutation(CuRand *rng, const CuMatrix *x) {
  PUBLIC_CALL();
  TRY(check_fill(rng, x, false));
  int64_t count = element_count(x), most = most_indexed(x->type);
  REQUIRE(count <= most, "x has %" PRId64 " elements; for %s it can have at most %" PRId64, count,
          type_name(x->type), most);
  if (count == 0)
    return CUMATRIX_OK;
  Backend backend;
  Origin origin;
  TRY(enter_generator(rng, x->device, &backend, &origin));
  TRY(x->type == CUMATRIX_INT32 && is_contiguous(x) ? shuffle_into(origin, x)
                                                    : shuffle_and_copy(origin, x));
  return cu_rand_skip(rng, (uint64_t)count);
}
