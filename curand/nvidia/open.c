/* Opens and closes cuRAND's generators. */
#include "base/integers.h"
#include "base/memory.h"
#include "curand/nvidia/fill.h"
#include <inttypes.h>

enum { MOST_SOBOL_DIMENSIONS = 20000 };

const char *cu_rand_engine_name(CuEngine kind) {
  static const char *const names[] = {[CUMATRIX_XORWOW] = "xorwow",
                                      [CUMATRIX_MRG32K3A] = "mrg32k3a",
                                      [CUMATRIX_MTGP32] = "mtgp32",
                                      [CUMATRIX_MT19937] = "mt19937",
                                      [CUMATRIX_PHILOX] = "philox",
                                      [CUMATRIX_SOBOL32] = "sobol32",
                                      [CUMATRIX_SCRAMBLED_SOBOL32] = "scrambled-sobol32",
                                      [CUMATRIX_SOBOL64] = "sobol64",
                                      [CUMATRIX_SCRAMBLED_SOBOL64] = "scrambled-sobol64"};
  return (unsigned)kind < COUNT_OF(names) ? names[kind] : NULL;
}

static CuStatus check_options(const NvidiaGenerator *options) {
  const char *name = cu_rand_engine_name(options->kind);
  REQUIRE(name, "kind is %d, which is not a CuEngine", (int)options->kind);
  if (is_sobol(options->kind)) {
    REQUIRE(options->seed == 0, "seed is %" PRIu64 ", but %s has no seed; pass 0", options->seed,
            name);
    REQUIRE(options->dimensions >= 1 && options->dimensions <= MOST_SOBOL_DIMENSIONS,
            "dimensions is %" PRId64 "; it must be from 1 to %d", options->dimensions,
            MOST_SOBOL_DIMENSIONS);
  } else {
    REQUIRE(options->dimensions == 1, "dimensions is %" PRId64 "; for %s it must be 1",
            options->dimensions, name);
  }
  bool has_offset = options->kind != CUMATRIX_MTGP32 && options->kind != CUMATRIX_MT19937;
  REQUIRE(has_offset || options->offset == 0, "offset is %" PRIu64 ", but %s has no offset; pass 0",
          options->offset, name);
  return CUMATRIX_OK;
}

static void free_generator(OpenGenerator *opened) {
  nvidia_destroy(&opened->generator);
  memory_release(CUMATRIX_HOST, opened);
}

CuStatus cu_rand_open_engine(CuRand *rng, CuEngine kind, uint64_t seed, uint64_t offset,
                             int64_t dimensions, int device) {
  PUBLIC_CALL();
  REQUIRE_POINTER(rng);
  NvidiaGenerator options = {kind, device, seed, offset, dimensions, NULL, NULL};
  TRY(check_options(&options));
  void *memory;
  TRY(memory_allocate(CUMATRIX_HOST, sizeof(OpenGenerator), &memory));
  OpenGenerator *opened = memory;
  *opened = (OpenGenerator){.generator = options};
  CuStatus status = nvidia_create(&opened->generator);
  if (status == CUMATRIX_OK)
    *rng = (CuRand){.seed = seed, .engine = opened};
  else
    free_generator(opened);
  return status;
}

void cu_rand_close_engine(CuRand *rng) {
  PUBLIC_CALL();
  if (!rng || !rng->engine)
    return;
  free_generator(rng->engine);
  *rng = (CuRand){0};
}
