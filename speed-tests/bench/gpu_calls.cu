/* The GPU's limits, cuRAND and cuBLAS, all on the default stream. */
#include <cublas_v2.h>
#include <cumatrix/cumatrix.h>
#include <curand.h>
extern "C" {
#include "speed-tests/bench/calls.h"
}

enum { THREADS = 256, LOADS = 8, TILE = THREADS * LOADS };

static __global__ void do_nothing() {}

void launch_nothing(void *) {
  do_nothing<<<1, 32>>>();
  check_peer("CUDA", cudaGetLastError());
}

static __global__ void read_words(uint4 *words, size_t count) {
  size_t first = size_t{blockIdx.x} * TILE + threadIdx.x;
  unsigned seen = 0;
#pragma unroll
  for (int i = 0; i < LOADS; i++) {
    uint4 word = words[min(first + i * THREADS, count - 1)];
    seen |= word.x | word.y | word.z | word.w;
  }
  if (seen) /* never, but it keeps the loads */
    words->x = seen;
}

void move_gpu_bytes(void *context) {
  const Traffic *traffic = static_cast<Traffic *>(context);
  size_t words = traffic->bytes / sizeof(uint4);
  if (!traffic->from)
    cudaMemsetAsync(traffic->to, 1, traffic->bytes);
  else if (traffic->to)
    cudaMemcpyAsync(traffic->to, traffic->from, traffic->bytes, cudaMemcpyDeviceToDevice);
  else
    read_words<<<(words + TILE - 1) / TILE, THREADS>>>(static_cast<uint4 *>(traffic->from), words);
  check_peer("CUDA", cudaGetLastError());
}

enum CurandDistribution { UNIFORM, GAUSSIAN, LOGNORMAL, POISSON };

/* cuRAND fills only flat arrays of even length, so any other x goes through `temporary`. */
struct CurandFill {
  curandGenerator_t generator;
  void *temporary;
  CuMatrix x;
  CurandDistribution distribution;
  double a, b;
};

void *open_curand(int kind, int ordering) {
  curandGenerator_t generator;
  check_peer("cuRAND", curandCreateGenerator(&generator, (curandRngType_t)kind));
  if (curandSetGeneratorOrdering(generator, (curandOrdering_t)ordering) == CURAND_STATUS_SUCCESS)
    return generator;
  curandDestroyGenerator(generator);
  return NULL;
}

static curandStatus_t generate(const CurandFill *fill, void *out, size_t count) {
  curandGenerator_t generator = fill->generator;
  float *floats = static_cast<float *>(out);
  double *doubles = fill->x.type == CUMATRIX_DOUBLE ? static_cast<double *>(out) : nullptr;
  if (fill->distribution == UNIFORM)
    return doubles ? curandGenerateUniformDouble(generator, doubles, count)
                   : curandGenerateUniform(generator, floats, count);
  if (fill->distribution == GAUSSIAN)
    return doubles ? curandGenerateNormalDouble(generator, doubles, count, fill->a, fill->b)
                   : curandGenerateNormal(generator, floats, count, fill->a, fill->b);
  if (fill->distribution == LOGNORMAL)
    return doubles ? curandGenerateLogNormalDouble(generator, doubles, count, fill->a, fill->b)
                   : curandGenerateLogNormal(generator, floats, count, fill->a, fill->b);
  return curandGeneratePoisson(generator, static_cast<unsigned *>(out), count, fill->a);
}

void fill_by_curand(void *context) {
  const CurandFill *fill = static_cast<CurandFill *>(context);
  const CuMatrix *x = &fill->x;
  size_t count = x->rows * x->cols;
  check_peer("cuRAND",
             generate(fill, fill->temporary ? fill->temporary : x->data, count + count % 2));
  if (fill->temporary) {
    size_t size = cu_type_size(x->type), width = x->cols * size;
    check_peer("CUDA", cudaMemcpy2DAsync(x->data, x->stride * size, fill->temporary, width, width,
                                         x->rows, cudaMemcpyDeviceToDevice));
  }
}

/* cuBLAS is column-major, so it makes c^T = b a^T. */
void multiply_by_cublas(void *context) {
  static cublasHandle_t handle;
  const Operands *p = static_cast<Operands *>(context);
  const float one = 1, zero = 0;
  if (!handle)
    check_peer("cuBLAS", cublasCreate(&handle));
  check_peer("cuBLAS",
             cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, p->c.cols, p->c.rows, p->a.cols, &one,
                         (float *)p->b.data, p->b.stride, (float *)p->a.data, p->a.stride, &zero,
                         (float *)p->c.data, p->c.stride));
}
