/* Sampling without replacement, of items that are equally likely. sample.h defines it. */
#define LANE_BITS 32
#define LANE_HEADER "base/lanes/scalar.h"
#include "curand/rows/sample.h"
#include "base/gpu.h"
#include "base/memory.h"
#include "curand/fill/fill.h"
#include "curand/rows/shuffle.h"
#include <cumatrix/copy.h>
#include <cumatrix/rand_graph.h>
#include <cumatrix/rand_joint.h>

enum { CHUNK = 1024 };

/* Takes the shuffle's steps from `wanted` on. Nothing ever moves to a lower index, so all that they
   do to the first `wanted` is to overwrite some. order[wanted] takes the other picks. */
static CuStatus take_later_steps(Origin origin, uint32_t wanted, uint32_t count, int32_t *order) {
  const Shuffle shuffle = start_shuffle(origin, count);
  CuRand rng = generator_at(origin, wanted);
  uint32_t words[CHUNK];
  for (uint32_t first = wanted; first < count; first += CHUNK) {
    const uint32_t steps = (uint32_t)smaller(CHUNK, count - first);
    CuMatrix chunk = cu_matrix_wrap(words, 1, steps, steps, CUMATRIX_INT32, CUMATRIX_HOST);
    TRY(cu_rand_bits(&rng, &chunk));
    for (uint32_t i = 0; i < steps; i++)
      order[smaller(pick_of_step(&shuffle, first + i, words[i]), wanted)] = (int32_t)(first + i);
  }
  return CUMATRIX_OK;
}

static CuStatus start_of_permutation(CuRand *rng, const CuMatrix *x, int64_t count) {
  REQUIRE(count <= INT32_MAX, "a sample of over a quarter needs a count of at most %d", INT32_MAX);
  Backend backend;
  Origin origin;
  TRY(enter_generator(rng, x->device, &backend, &origin));
  const int64_t shuffled = backend == BACKEND_CUDA ? count : element_count(x);
  __attribute__((cleanup(cu_matrix_free))) CuMatrix room = {0};
  TRY(cu_matrix_init_on(&room, 1, shuffled + 1, CUMATRIX_INT32, CUMATRIX_UNDEFINED, x->device));
  CuRand advanced = *rng;
  CuMatrix order = cu_matrix_range(&room, 0, 1, 0, shuffled);
  CuMatrix start = cu_matrix_wrap(room.data, x->rows, x->cols, x->cols, room.type, x->device);
  TRY(cu_rand_permutation(&advanced, &order));
  if (shuffled < count) {
    TRY(take_later_steps(origin, (uint32_t)shuffled, (uint32_t)count, room.data));
    TRY(cu_rand_skip(&advanced, (uint64_t)(count - shuffled)));
  }
  TRY(cu_copy(x, &start));
  *rng = advanced;
  return CUMATRIX_OK;
}

/* The integers seen so far: a bit for each that could be, or else a hash table of each plus 1. */
typedef struct Seen {
  uint64_t *words, size;
  bool is_bitmap;
} Seen;

/* The integers are random, so they need no hashing. */
static bool is_first_sight(Seen seen, uint64_t value) {
  if (seen.is_bitmap) {
    uint64_t word = seen.words[value / 64];
    seen.words[value / 64] = word | UINT64_C(1) << value % 64;
    return !(word >> value % 64 & 1);
  }
  uint64_t slot = value & (seen.size - 1);
  while (seen.words[slot] && seen.words[slot] != value + 1)
    slot = (slot + 1) & (seen.size - 1);
  bool is_new = !seen.words[slot];
  seen.words[slot] = value + 1;
  return is_new;
}

LANE_FN void store_items(Operand x, CuType type, int64_t first, const double *items,
                         int64_t count) {
  x.type = type;
  for (int64_t i = 0; i < count; i++)
    store_item(x, first + i, items[i]);
}

/* It never draws more than are missing, so the generator stops just after the last one kept. */
static CuStatus keep_first_sights(CuRand *rng, const CuMatrix *x, int64_t count, Seen seen) {
  const Operand out = flattened(operand_of(x));
  double values[CHUNK];
  for (int64_t done = 0, wanted = element_count(x); done < wanted;) {
    int64_t length = smaller(CHUNK, wanted - done), kept = 0;
    CuMatrix chunk = cu_matrix_wrap(values, 1, length, length, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    TRY(cu_rand_integers(rng, &chunk, 0, count));
    for (int64_t i = 0; i < length; i++) {
      values[kept] = values[i];
      kept += is_first_sight(seen, (uint64_t)(int64_t)values[i]);
    }
    WITH_CONSTANT_TYPE(type, out.type, store_items(out, type, done, values, kept))
    done += kept;
  }
  return CUMATRIX_OK;
}

static CuStatus distinct_on_host(CuRand *rng, const CuMatrix *x, int64_t count) {
  int64_t slots = 4, bitmap_words = divide_up(count, 64);
  while (slots < 3 * element_count(x))
    slots *= 2;
  const size_t words = (size_t)smaller(slots, bitmap_words);
  void *memory;
  TRY(memory_allocate(CUMATRIX_HOST, words * sizeof(uint64_t), &memory));
  memset(memory, 0, words * sizeof(uint64_t));
  CuStatus status = keep_first_sights(rng, x, count, (Seen){memory, words, bitmap_words <= slots});
  memory_release(CUMATRIX_HOST, memory);
  return status;
}

#if HAVE_CUDA
/* The first try draws several standard deviations more than it expects to need. */
static CuStatus distinct_on_gpu(CuRand *rng, const CuMatrix *x, int64_t count) {
  const double wanted = (double)element_count(x), repeats = 0.7 * wanted * wanted / (double)count;
  int64_t used = 0;
  for (int64_t draws = (int64_t)(wanted + repeats + 8 * sqrt(repeats)) + 16; !used; draws *= 2) {
    CuRand ahead = *rng;
    __attribute__((cleanup(cu_matrix_free))) CuMatrix integers = {0};
    TRY(cu_matrix_init_on(&integers, 1, draws, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED, x->device));
    TRY(cu_rand_integers(&ahead, &integers, 0, count));
    TRY(first_distinct_on_gpu(x, integers.data, draws, &used));
  }
  return cu_rand_skip(rng, (uint64_t)used);
}
#endif

static CuStatus first_distinct(CuRand *rng, const CuMatrix *x, int64_t count) {
#if HAVE_CUDA
  if (x->device != CUMATRIX_HOST)
    return distinct_on_gpu(rng, x, count);
#endif
  return distinct_on_host(rng, x, count);
}

CuStatus cu_rand_sample(CuRand *rng, const CuMatrix *x, int64_t count) {
  PUBLIC_CALL();
  TRY(check_fill(rng, x, false));
  const int64_t most = (int64_t)fmin(traits_of(x->type).largest_exact_integer, 0x1p53);
  REQUIRE(count >= 0 && count <= most, "count is %" PRId64 "; for %s it must be from 0 to %" PRId64,
          count, type_name(x->type), most);
  TRY(check_sampled_weights(-1, count, element_count(x)));
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  if (element_count(x) > count / 4)
    return start_of_permutation(rng, x, count);
  Backend backend;
  TRY(backend_enter(x->device, &backend));
  if (backend == BACKEND_CUDA)
    TRY(gpu_refuse_capture("how far this sample advances the generator depends on its values"));
  CuRand plain = cu_rand_seed(0);
  TRY(cu_rand_copy(&plain, rng));
  const uint64_t start = plain.position;
  TRY(first_distinct(&plain, x, count));
  return cu_rand_skip(rng, plain.position - start);
}
