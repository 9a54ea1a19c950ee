/* Unpacks directions.bin, whose format pack_directions.py gives. The numbers are Joe and Kuo's,
   under the LICENSE of this folder. */
#define LANE_BITS 32
#define LANE_HEADER "base/lanes/scalar.h"
#include "curand/sobol/directions.h"
#include "base/gpu_graph.h"
#include "base/memory.h"
#include "curand/sobol/kernels/bits.h"
#include <pthread.h>
#include <stdatomic.h>

enum { POLYNOMIAL_BITS = 19, DIGITS = 32 };

static const uint32_t packed[] = {
#include "sobol_directions.inc"
    0};

static _Alignas(CACHE_LINE) uint32_t table[DIRECTION_ROWS][DIRECTION_PITCH];

static uint32_t take_bits(uint32_t *offset, int count) {
  const uint32_t *words = packed + *offset / 32;
  const uint64_t bits = ((uint64_t)words[0] << 32 | words[1]) << *offset % 32;
  *offset += (uint32_t)count;
  return (uint32_t)(bits >> 32) >> 1 >> (31 - count);
}

/* v[k] is the fraction m_(k+1) / 2^(k+1). The recurrence is Bratley and Fox's (1988). */
static void unpack_dimension(uint32_t *offset, uint32_t v[DIGITS]) {
  const uint32_t polynomial = take_bits(offset, POLYNOMIAL_BITS);
  const int degree = 31 - __builtin_clz(polynomial);
  for (int k = 0; k < degree; k++)
    v[k] = reversed_bits((take_bits(offset, k) << 1 | 1) << (31 - k));
  for (int k = degree; k < DIGITS; k++) {
    v[k] = v[k - degree] << degree;
    for (uint32_t terms = polynomial ^ 1U << degree; terms; terms &= terms - 1)
      v[k] ^= v[k - degree + __builtin_ctz(terms)];
  }
}

static void unpack_table(void) {
  uint32_t offset = 0, v[DIGITS];
  for (int k = 0; k < DIGITS; k++)
    table[k][0] = 1U << k;
  for (int dimension = 1; dimension < CUMATRIX_SOBOL_DIMENSIONS; dimension++) {
    unpack_dimension(&offset, v);
    for (int k = 0; k < DIGITS; k++)
      table[k][dimension] = v[k];
  }
}

/* Memory from a pool outlives a reset of the GPU. */
static CuStatus find_on_gpu(int device, const uint32_t **directions) {
  static void *_Atomic copies[MAX_GPUS];
  if (!copies[device]) {
    void *copy, *none = NULL;
    TRY(gpu_upload_at_once(table, sizeof table, &copy));
    if (!atomic_compare_exchange_strong(&copies[device], &none, copy))
      memory_release(device, copy);
  }
  *directions = copies[device];
  return CUMATRIX_OK;
}

CuStatus find_directions(int device, const uint32_t **directions) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, unpack_table);
  *directions = table[0];
  return device == CUMATRIX_HOST ? CUMATRIX_OK : find_on_gpu(device, directions);
}
