/* A step of a particle filter: move, weigh, resample and estimate. */
#include "speed-tests/bench/program.cuh"
#include "tools/examples/particle_filter.h"
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <curand_kernel.h>
#include <random>
#include <thrust/iterator/transform_iterator.h>

namespace {

constexpr int PARTICLES = 1000000, THREADS = 256;
constexpr float OBSERVATION = 1.5;

struct Data {
  CuRand rng = cu_rand_seed(1);
  Filter f = filter_start(&rng, PARTICLES);
  CuVector y;

  Data() {
    check(cu_vector_init(&y, 1, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
    check(cu_set(&y, OBSERVATION));
  }
  ~Data() {
    filter_free(&f);
    cu_vector_free(&y);
  }
  double estimate(int i) {
    double value;
    check(cu_vector_get(&f.estimate, i, &value));
    return value;
  }
};

struct Ours : Data {
  void step() {
    filter_step(&rng, &f, &y);
  }
  Kalman belief() {
    return {estimate(0), estimate(1) * estimate(1)};
  }
};

struct OnGpu : Ours {
  OnGpu() {
    check(cu_rand_init_on(&rng, &rng, y.device));
  }
  ~OnGpu() {
    cu_rand_free(&rng);
  }
};

/* A thread takes four particles, to use all of Philox's block. */
__global__ void move_and_weigh(float4 *moved, float4 *log_weights, const float4 *particles,
                               const float *y, float persistence, float noise, float precision,
                               uint64_t step) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= PARTICLES / 4)
    return;
  curandStatePhilox4_32_10_t state;
  curand_init(1, i, 4 * step, &state);
  auto move = [&](float x, float z) { return persistence * x + noise * z; };
  auto weigh = [&, seen = *y](float x) { return -precision / 2 * (x - seen) * (x - seen); };
  float4 x = particles[i], z = curand_normal4(&state);
  moved[i] = x = {move(x.x, z.x), move(x.y, z.y), move(x.z, z.z), move(x.w, z.w)};
  log_weights[i] = {weigh(x.x), weigh(x.y), weigh(x.z), weigh(x.w)};
}

__global__ void resample(float *particles, const float *moved, const float *sums, float u) {
  int i = blockIdx.x * THREADS + threadIdx.x, lo = 0, hi = PARTICLES - 1;
  if (i >= PARTICLES)
    return;
  float point = (i + u) / PARTICLES * sums[PARTICLES - 1];
  while (lo < hi) {
    int middle = (lo + hi) / 2;
    if (sums[middle] > point)
      hi = middle;
    else
      lo = middle + 1;
  }
  particles[i] = moved[lo];
}

struct Weight {
  const float *peak;
  __device__ float operator()(float log_weight) const {
    return expf(log_weight - *peak);
  }
};

struct Powers {
  __device__ float2 operator()(float x) const {
    return {x, x * x};
  }
  __device__ float2 operator()(float2 a, float2 b) const {
    return {a.x + b.x, a.y + b.y};
  }
};

/* Its estimate holds the sums of x and x^2, and then the largest log weight. */
struct ByHand : Data {
  static constexpr size_t WORK_BYTES = 1 << 20;
  void *work;
  std::mt19937 host_rng{1};
  uint64_t steps = 0;

  ByHand() {
    check_peer("CUDA", cudaMalloc(&work, WORK_BYTES));
  }
  ~ByHand() {
    cudaFree(work);
  }
  void step() {
    auto *x = (float *)f.particles.data, *moved = (float *)f.moved.data;
    auto *log_weights = (float *)f.log_weights.data, *sums = (float *)f.ancestors.data;
    float *peak = (float *)f.estimate.data + 2;
    size_t bytes = WORK_BYTES;
    move_and_weigh<<<PARTICLES / 4 / THREADS + 1, THREADS>>>(
        (float4 *)moved, (float4 *)log_weights, (float4 *)x, (float *)y.data, PERSISTENCE,
        STATE_NOISE, 1 / (SENSOR_NOISE * SENSOR_NOISE), steps++);
    check_peer("CUB", cub::DeviceReduce::Max(work, bytes, log_weights, peak, PARTICLES));
    auto weights = thrust::make_transform_iterator(log_weights, Weight{peak});
    check_peer("CUB", cub::DeviceScan::InclusiveSum(work, bytes, weights, sums, PARTICLES));
    resample<<<PARTICLES / THREADS + 1, THREADS>>>(x, moved, sums, host_rng() * 0x1p-32F);
    check_peer("CUB", cub::DeviceReduce::TransformReduce(work, bytes, x, (float2 *)f.estimate.data,
                                                         PARTICLES, Powers{}, Powers{}, float2{}));
  }
  Kalman belief() {
    double mean = estimate(0) / PARTICLES;
    return {mean, estimate(1) / PARTICLES - mean * mean};
  }
};

template <class Method> struct Checked : Method {
  bool is_right() {
    Kalman exact = {0, 1};
    for (int i = 0; i < 20; i++) { /* enough to forget a step that a capture ran first */
      this->step();
      exact = kalman_step(exact, OBSERVATION);
    }
    Kalman found = this->belief();
    return fabs(found.mean - exact.mean) < 0.005 && fabs(found.variance - exact.variance) < 0.005;
  }
};

constexpr char ROW[] = "particle filter, 1M particles, a step";

} // namespace

VERSIONS(version<Checked<Ours>>(ROW, "cumatrix"),
         version<Checked<Replayed<OnGpu>>>(ROW, "cumatrix in a graph"),
         version<Checked<ByHand>>(ROW, "hand-written"))
