/* Prices a call under Heston's model, in one kernel. With no GPU, or compiled as C, it runs the
   same paths in a loop. */
#include "check.h"
#include "heston.h"

#ifdef __CUDACC__
static __global__ void simulate(CuRand rng, float *payoffs) {
  int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path < PATHS)
    payoffs[path] = simulate_path(&rng, path);
}
#endif

static void simulate_all(CuRand *rng, const CuVector *payoffs) {
  float *values = (float *)payoffs->data;
  for (int path = 0; path < PATHS && payoffs->device == CUMATRIX_HOST; path++)
    values[path] = simulate_path(rng, path);
#ifdef __CUDACC__
  if (payoffs->device != CUMATRIX_HOST) {
    cudaSetDevice(payoffs->device);
    simulate<<<PATHS / 128 + 1, 128>>>(*rng, values);
  }
#endif
  cu_rand_skip(rng, (uint64_t)PATHS * 2 * STEPS);
}

int main(void) {
  CuRand rng = cu_rand_seed(1);
  CuVector payoffs;
  CuMoments sample;
  check(cu_vector_init(&payoffs, PATHS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  simulate_all(&rng, &payoffs);
  check(cu_moments(&payoffs, &sample));
  cu_vector_free(&payoffs);

  double error = sample.stddev / sqrt((double)PATHS);
  printf("Monte Carlo %.4f +- %.4f, Heston's formula %.4f\n", sample.mean, error, EXACT_PRICE);
  return fabs(sample.mean - EXACT_PRICE) < 4 * error ? EXIT_SUCCESS : EXIT_FAILURE;
}
