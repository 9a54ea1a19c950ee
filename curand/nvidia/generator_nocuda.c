#include "curand/nvidia/generator.h"

static CuStatus refuse(void) {
  return FAIL(CUMATRIX_UNSUPPORTED, "this call needs cuRAND, but cumatrix was built without CUDA");
}

CuStatus nvidia_create(NvidiaGenerator *generator) {
  (void)generator;
  return refuse();
}

void nvidia_destroy(const NvidiaGenerator *generator) {
  (void)generator;
}

CuStatus nvidia_set_offset(const NvidiaGenerator *generator, uint64_t offset) {
  (void)generator, (void)offset;
  return refuse();
}

CuStatus nvidia_generate(const NvidiaGenerator *generator, const NvidiaDraw *draw, void *out,
                         int64_t count) {
  (void)generator, (void)draw, (void)out, (void)count;
  return refuse();
}
