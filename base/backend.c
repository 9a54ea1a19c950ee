#include "base/backend.h"
#include "base/call.h"
#include "base/gpu.h"
#include <cumatrix/device.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { UNCHOSEN = -1 };

static const char *const isa_names[] = {[BACKEND_SCALAR] = "scalar",
                                        [BACKEND_AVX2] = "avx2",
                                        [BACKEND_AVX512] = "avx512",
                                        [BACKEND_NEON] = "neon"};
static atomic_int chosen_isa = UNCHOSEN;

#if defined(__x86_64__) && !defined(NO_SIMD)
#include <cpuid.h>

/* Older versions of Clang's __builtin_cpu_supports do not know it. */
static bool has_f16c(void) {
  unsigned eax, ebx, ecx, edx;
  return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_F16C;
}
#endif

static bool processor_supports(int isa) {
#if defined(__x86_64__) && !defined(NO_SIMD)
  __builtin_cpu_init();
  if (isa == BACKEND_AVX2)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c();
  if (isa == BACKEND_AVX512)
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && has_f16c();
#elif defined(__aarch64__) && !defined(NO_SIMD)
  if (isa == BACKEND_NEON)
    return true;
#endif
  return isa == BACKEND_SCALAR;
}

static CuStatus choose_named(const char *source, const char *name) {
  for (int isa = BACKEND_SCALAR; isa <= BACKEND_NEON; isa++) {
    if (strcmp(name, isa_names[isa]) != 0)
      continue;
    if (!processor_supports(isa))
      return FAIL(CUMATRIX_UNSUPPORTED, "%s is \"%s\", which this processor lacks", source, name);
    chosen_isa = isa;
    return CUMATRIX_OK;
  }
  return FAIL(CUMATRIX_BAD_ARGUMENT, "%s is \"%s\"; it must be scalar, avx2, avx512 or neon",
              source, name);
}

CuStatus cu_cpu_select_isa(const char *name) {
  PUBLIC_CALL();
  if (name)
    return choose_named("name", name);
  const char *setting = getenv("CUMATRIX_ISA");
  if (setting && *setting)
    return choose_named("CUMATRIX_ISA", setting);
  int best = BACKEND_NEON;
  while (!processor_supports(best))
    best--;
  chosen_isa = best;
  return CUMATRIX_OK;
}

CuStatus backend_enter(int device, Backend *backend) {
  if (device != CUMATRIX_HOST) {
    *backend = BACKEND_CUDA;
    return gpu_enter(device);
  }
  if (chosen_isa == UNCHOSEN)
    TRY(cu_cpu_select_isa(NULL));
  *backend = (Backend)chosen_isa;
  return CUMATRIX_OK;
}

const char *cu_cpu_isa(void) {
  Backend backend;
  return backend_enter(CUMATRIX_HOST, &backend) == CUMATRIX_OK ? isa_names[backend] : "none";
}
