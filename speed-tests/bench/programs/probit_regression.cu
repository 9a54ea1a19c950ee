/* Probit regression: the latent draws alone, and a whole sweep. */
#include "speed-tests/bench/program.cuh"
#include "tools/examples/probit_regression.h"
#include <cublas_v2.h>
#include <curand_kernel.h>

namespace {

constexpr int OUTCOMES = 100000, FEATURES = 16, THREADS = 128;
constexpr double EACH_COEFFICIENT = 0.25; /* so x . beta is a standard Gaussian */

/* Outcomes drawn from the model, with p.mean at its true value. */
struct Data {
  CuRand rng = cu_rand_seed(1);
  Probit p;

  Data() {
    CuMatrix x;
    CuVector mean, y;
    check(cu_matrix_init(&x, OUTCOMES, FEATURES, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
    check(cu_vector_init(&mean, OUTCOMES, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
    check(cu_vector_init(&y, OUTCOMES, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
    check(cu_rand_gaussian(&rng, &x, 0, 1));
    check(cu_add_col_sum_mat(&mean, EACH_COEFFICIENT, &x, 0));
    check(cu_rand_gaussian(&rng, &y, 0, 1));
    check(cu_add_vec(&y, 1, &mean, 1));
    check(cu_apply_heaviside(&y));
    p = probit_start(&x, &y);
    check(cu_copy(&p.mean, &mean));
    cu_matrix_free(&x);
    cu_vector_free(&mean);
    cu_vector_free(&y);
  }
  ~Data() {
    probit_free(&p);
  }
};

struct Ours : Data {
  void latents() {
    draw_latents(&rng, &p);
  }
  void sweep() {
    probit_sweep(&rng, &p);
  }
};

struct OnGpu : Ours {
  OnGpu() {
    check(cu_rand_init_on(&rng, &rng, p.w.device));
  }
  ~OnGpu() {
    cu_rand_free(&rng);
  }
};

/* By inversion, reflected so that the interval is in the lower tail, where floats are dense. */
__global__ void invert_cdf(float *latent, const float *mean, const float *lo, const float *hi,
                           uint64_t step) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= OUTCOMES)
    return;
  curandStatePhilox4_32_10_t state;
  curand_init(1, i, 4 * step, &state);
  float a = lo[i] - mean[i], b = hi[i] - mean[i], sign = a + b > 0 ? -1 : 1;
  float from = normcdff(fminf(sign * a, sign * b)), to = normcdff(fmaxf(sign * a, sign * b));
  float u = fminf(from + curand_uniform(&state) * (to - from), 0x1.fffffep-1F);
  latent[i] = mean[i] + sign * normcdfinvf(u);
}

__global__ void draw_noise(float *gamma, uint64_t step) {
  curandStatePhilox4_32_10_t state;
  curand_init(2, threadIdx.x, 4 * step, &state);
  gamma[threadIdx.x] = curand_normal(&state);
}

struct ByHand : Data {
  cublasHandle_t blas;
  uint64_t steps = 0;

  ByHand() {
    check_peer("cuBLAS", cublasCreate(&blas));
  }
  ~ByHand() {
    cublasDestroy(blas);
  }
  void latents() {
    invert_cdf<<<OUTCOMES / THREADS + 1, THREADS>>>((float *)p.latent.data, (float *)p.mean.data,
                                                    (float *)p.lo.data, (float *)p.hi.data,
                                                    steps++);
  }
  void multiply(const CuVector &y, cublasOperation_t op, const CuVector &x, float beta) {
    const float one = 1;
    check_peer("cuBLAS", cublasSgemv(blas, op, FEATURES, OUTCOMES, &one, (float *)p.w.data,
                                     p.w.stride, (float *)x.data, 1, &beta, (float *)y.data, 1));
  }
  void sweep() {
    multiply(p.mean, CUBLAS_OP_T, p.gamma, 0);
    latents();
    draw_noise<<<1, FEATURES>>>((float *)p.gamma.data, steps);
    multiply(p.gamma, CUBLAS_OP_N, p.latent, 1);
  }
};

/* z is above its lower bound, and over outcomes from the model z - mean is a standard Gaussian. */
template <class Sampler> struct Latents : Sampler {
  void step() {
    this->latents();
  }
  bool is_right() {
    const Probit &p = this->p;
    CuMoments residual;
    double least;
    step();
    check(cu_add_vec(&p.latent, -1, &p.lo, 1));
    check(cu_min(&p.latent, &least, NULL));
    step();
    check(cu_add_vec(&p.latent, -1, &p.mean, 1));
    check(cu_moments(&p.latent, &residual));
    return least > -1e-5 && fabs(residual.mean) < 0.02 && fabs(residual.stddev - 1) < 0.02;
  }
};

/* A coefficient's posterior has a standard deviation of about 0.005. */
template <class Sampler> struct Sweep : Sampler {
  void step() {
    this->sweep();
  }
  bool is_right() {
    CuVector beta = cu_vector_range(&this->p.mean, 0, FEATURES);
    CuMoments found;
    for (int i = 0; i < 100; i++)
      step();
    probit_coefficients(&beta, &this->p);
    check(cu_moments(&beta, &found));
    return fabs(found.mean - EACH_COEFFICIENT) < 0.01 && found.stddev < 0.02;
  }
};

constexpr char LATENTS[] = "probit, 100,000 truncated Gaussians with their own bounds";
constexpr char SWEEP[] = "probit, 100,000 x 16, a sweep";

} // namespace

VERSIONS(version<Latents<Ours>>(LATENTS, "cumatrix"),
         version<Replayed<Latents<OnGpu>>>(LATENTS, "cumatrix in a graph"),
         version<Latents<ByHand>>(LATENTS, "hand-written"), version<Sweep<Ours>>(SWEEP, "cumatrix"),
         version<Replayed<Sweep<OnGpu>>>(SWEEP, "cumatrix in a graph"),
         version<Sweep<ByHand>>(SWEEP, "hand-written"))
