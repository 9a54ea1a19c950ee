/* Draws inside a kernel: ours, and those of cuRAND's device API. Set-up is part of each. */
#include "tools/examples/heston.h"
#include <curand_kernel.h>
extern "C" {
#include "speed-tests/bench/calls.h"
}

/* Each thread writes the sum of its values, or its path's payoff. */
struct DrawKernel {
  void *out;
  int threads, values;
  CuRand rng;
};

template <class Result, Result thread_result(const DrawKernel &, int)>
static __global__ void run_threads(const DrawKernel job) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread < job.threads)
    static_cast<Result *>(job.out)[thread] = thread_result(job, thread);
}

#define KERNEL(name, Result)                                                                       \
  static __device__ __forceinline__ Result name##_thread(const DrawKernel &, int);                 \
  extern "C" void name(void *context) {                                                            \
    const DrawKernel *job = static_cast<DrawKernel *>(context);                                    \
    run_threads<Result, name##_thread><<<(job->threads + 127) / 128, 128>>>(*job);                 \
    check_peer("CUDA", cudaGetLastError());                                                        \
  }                                                                                                \
  static __device__ __forceinline__ Result name##_thread(const DrawKernel &job, int thread)

#define SUM(name, Result, START, values_a_call, call)                                              \
  KERNEL(name, Result) {                                                                           \
    START;                                                                                         \
    Result sum = 0;                                                                                \
    for (int i = 0; i < job.values; i += (values_a_call))                                          \
      sum += (call);                                                                               \
    return sum;                                                                                    \
  }

#define OURS CuDraw d = cu_draw_at(&job.rng, (uint64_t)thread * job.values)
#define PHILOX                                                                                     \
  curandStatePhilox4_32_10_t state;                                                                \
  curand_init(job.rng.seed, thread, job.rng.position, &state)
/* Subsequences would take far longer to set up. Seeds are not promised to be independent. */
#define XORWOW                                                                                     \
  curandStateXORWOW_t state;                                                                       \
  curand_init((job.rng.seed + thread) * 0x9e3779b97f4a7c15, 0, 0, &state)

static __device__ float total(float4 x) {
  return x.x + x.y + x.z + x.w;
}

static __device__ double total(double2 x) {
  return x.x + x.y;
}

SUM(ours_gaussian_float, float, OURS, 1, cu_draw_gaussianf(&d, 0, 1))
SUM(philox_gaussian_float, float, PHILOX, 1, curand_normal(&state))
SUM(philox_vector_gaussian_float, float, PHILOX, 4, total(curand_normal4(&state)))
SUM(xorwow_gaussian_float, float, XORWOW, 1, curand_normal(&state))
SUM(ours_gaussian_double, double, OURS, 1, cu_draw_gaussian(&d, 0, 1))
SUM(philox_gaussian_double, double, PHILOX, 1, curand_normal_double(&state))
SUM(philox_vector_gaussian_double, double, PHILOX, 2, total(curand_normal2_double(&state)))
SUM(xorwow_gaussian_double, double, XORWOW, 1, curand_normal_double(&state))
SUM(ours_gamma_float, float, OURS, 1, cu_draw_gammaf(&d, 2, 1))

KERNEL(ours_heston_float, float) {
  return simulate_path(&job.rng, thread);
}

KERNEL(philox_vector_heston_float, float) {
  PHILOX;
  Market market = market_today();
  for (int step = 0; step < STEPS; step += 2) {
    const float4 shocks = curand_normal4(&state);
    move_market(&market, shocks.x, shocks.y);
    move_market(&market, shocks.z, shocks.w);
  }
  return discounted_payoff(market);
}

KERNEL(philox_heston_float, float) {
  PHILOX;
  Market market = market_today();
  for (int step = 0; step < STEPS; step++) {
    const float shock = curand_normal(&state);
    move_market(&market, shock, curand_normal(&state));
  }
  return discounted_payoff(market);
}
