/* Shuffles each row in place, into the order that curand/rows/shuffle.h gives its positions. */
#define LANE_BITS 32
#define LANE_HEADER "base/lanes/scalar.h"
#include "base/memory.h"
#include "base/threads.h"
#include "curand/fill/fill.h"
#include "curand/rows/shuffle.h"
#include <cumatrix/copy.h>
#include <cumatrix/rand_joint.h>

enum { HOST_BATCH = 1 << 17, GPU_BATCH = 1 << 22, STEPS_WORTH_A_THREAD = 1 << 14 };

/* The steps of x's elements from `first` to before `end`. */
typedef struct Steps {
  const CuMatrix *x;
  Origin origin;
  int64_t first, end;
  const uint32_t *words;
} Steps;

LANE_FN void take_steps(const Steps *steps, int64_t begin, int64_t end, size_t bytes) {
  const int64_t cols = steps->x->cols, first_row = steps->first / cols;
  Shuffle shuffle = start_shuffle(steps->origin, (uint32_t)cols);
  for (int64_t row = first_row + begin; row < first_row + end; row++) {
    char *data = element_address(steps->x, row, 0), held[sizeof(double)];
    const int64_t start = row * cols - steps->first, stop = smaller(cols, steps->end - row * cols);
    shuffle.position = steps->origin.position + (uint64_t)(row * cols);
    for (int64_t step = larger(0, -start); step < stop; step++) {
      char *own = data + (size_t)step * bytes;
      char *picked =
          data + pick_of_step(&shuffle, (uint32_t)step, steps->words[start + step]) * bytes;
      memcpy(held, own, bytes);
      memmove(own, picked, bytes);
      memcpy(picked, held, bytes);
    }
  }
}

static void shuffle_rows(const void *context, int64_t begin, int64_t end) {
  const Steps steps = *(const Steps *)context;
  WITH_CONSTANT_TYPE(type, steps.x->type,
                     take_steps(&steps, begin, end, (size_t)element_bytes(type)))
}

static CuStatus permute_on_host(CuRand *rng, const CuMatrix *x, Origin origin) {
  const int64_t count = element_count(x);
  CuRand plain = generator_at(origin, 0);
  void *words;
  TRY(memory_allocate(CUMATRIX_HOST, (size_t)smaller(count, HOST_BATCH) * sizeof(uint32_t),
                      &words));
  CuStatus status = CUMATRIX_OK;
  for (int64_t first = 0; first < count && status == CUMATRIX_OK; first += HOST_BATCH) {
    const int64_t length = smaller(HOST_BATCH, count - first), end = first + length;
    CuMatrix bits = cu_matrix_wrap(words, 1, length, length, CUMATRIX_INT32, CUMATRIX_HOST);
    status = cu_rand_bits(&plain, &bits);
    if (status == CUMATRIX_OK)
      parallel_for(divide_up(end, x->cols) - first / x->cols,
                   divide_up(STEPS_WORTH_A_THREAD, x->cols), shuffle_rows,
                   &(Steps){x, origin, first, end, words});
  }
  memory_release(CUMATRIX_HOST, words);
  return status == CUMATRIX_OK ? cu_rand_skip(rng, (uint64_t)count) : status;
}

#if HAVE_CUDA
/* The links' memory then holds the rows' old elements. */
static CuStatus permute_batches(CuRand *rng, const CuMatrix *x, int64_t batch, void *links,
                                int32_t *order) {
  CuRand advanced = *rng;
  for (int64_t row = 0; row < x->rows; row += batch) {
    Backend backend;
    Origin origin;
    TRY(enter_generator(&advanced, x->device, &backend, &origin));
    CuMatrix rows = cu_matrix_range(x, row, smaller(batch, x->rows - row), 0, x->cols);
    CuMatrix old = cu_matrix_wrap(links, rows.rows, x->cols, x->cols, x->type, x->device);
    TRY(shuffle_on_gpu(origin, (uint32_t)rows.rows, (uint32_t)x->cols, order, links));
    TRY(cu_copy(&old, &rows));
    TRY(reorder_on_gpu(operand_of(&rows), operand_of(&old), order));
    TRY(cu_rand_skip(&advanced, (uint64_t)element_count(&rows)));
  }
  *rng = advanced;
  return CUMATRIX_OK;
}

static CuStatus permute_on_gpu(CuRand *rng, const CuMatrix *x) {
  const int64_t batch = smaller(x->rows, larger(GPU_BATCH / x->cols, 1)), count = batch * x->cols;
  const size_t link_bytes = (size_t)(count * larger(element_bytes(x->type), sizeof(int32_t)));
  void *scratch;
  TRY(memory_allocate(x->device, link_bytes + (size_t)count * sizeof(int32_t), &scratch));
  CuStatus status =
      permute_batches(rng, x, batch, scratch, (int32_t *)((char *)scratch + link_bytes));
  memory_release(x->device, scratch);
  return status;
}
#endif

CuStatus cu_rand_permuted(CuRand *rng, const CuMatrix *x) {
  PUBLIC_CALL();
  TRY(check_fill(rng, x, false));
  REQUIRE(x->cols <= INT32_MAX, "x has %" PRId64 " columns; it can have at most %d", x->cols,
          INT32_MAX);
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  Backend backend;
  Origin origin;
  TRY(enter_generator(rng, x->device, &backend, &origin));
#if HAVE_CUDA
  if (backend == BACKEND_CUDA)
    return permute_on_gpu(rng, x);
#endif
  return permute_on_host(rng, x, origin);
}
