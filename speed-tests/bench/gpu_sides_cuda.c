/* The GPU's limits, cuRAND and cuBLAS, all on the default stream. */
#include "speed-tests/bench/gpu_limits.h"
#include "speed-tests/bench/sides.h"
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <curand.h>
#include <stdio.h>
#include <stdlib.h>

static void check(const char *library, int status) {
  if (status == 0)
    return;
  fprintf(stderr, "%s failed with status %d\n", library, status);
  exit(EXIT_FAILURE);
}

static double time_launches(Work *work, void *context, int64_t calls) {
  double seconds = time_calls(work, context, calls);
  check("CUDA", cudaGetLastError());
  return seconds;
}

double time_empty_launch(int64_t calls) {
  return time_launches(launch_nothing, NULL, calls);
}

static void move_bytes(void *context) {
  const Traffic *traffic = context;
  if (!traffic->from)
    cudaMemsetAsync(traffic->to, 1, traffic->bytes, NULL);
  else if (traffic->to)
    cudaMemcpyAsync(traffic->to, traffic->from, traffic->bytes, cudaMemcpyDeviceToDevice, NULL);
  else
    launch_read(traffic->from, traffic->bytes);
}

double time_gpu_traffic(Traffic *traffic, int64_t calls) {
  return time_launches(move_bytes, traffic, calls);
}

void *open_curand(int engine, int ordering) {
  curandGenerator_t generator;
  check("cuRAND", curandCreateGenerator(&generator, (curandRngType_t)engine));
  if (curandSetGeneratorOrdering(generator, (curandOrdering_t)ordering) == CURAND_STATUS_SUCCESS)
    return generator;
  curandDestroyGenerator(generator);
  return NULL;
}

static curandStatus_t generate(const CurandFill *fill, void *out, size_t count) {
  curandGenerator_t generator = fill->generator;
  bool wide = fill->x.type == CUMATRIX_DOUBLE;
  switch ((int)fill->law) {
  case LAW_UNIFORM:
    return wide ? curandGenerateUniformDouble(generator, out, count)
                : curandGenerateUniform(generator, out, count);
  case LAW_GAUSSIAN:
    return wide ? curandGenerateNormalDouble(generator, out, count, fill->a, fill->b)
                : curandGenerateNormal(generator, out, count, fill->a, fill->b);
  case LAW_LOGNORMAL:
    return wide ? curandGenerateLogNormalDouble(generator, out, count, fill->a, fill->b)
                : curandGenerateLogNormal(generator, out, count, fill->a, fill->b);
  default:
    return curandGeneratePoisson(generator, out, count, fill->a);
  }
}

static void fill_by_curand(void *context) {
  const CurandFill *fill = context;
  const CuMatrix *x = &fill->x;
  size_t count = x->rows * x->cols;
  check("cuRAND", generate(fill, fill->temporary ? fill->temporary : x->data, count + count % 2));
  if (fill->temporary) {
    size_t size = cu_type_size(x->type), width = x->cols * size;
    cudaMemcpy2DAsync(x->data, x->stride * size, fill->temporary, width, width, x->rows,
                      cudaMemcpyDeviceToDevice, NULL);
  }
}

double time_curand_fill(CurandFill *fill, int64_t calls) {
  return time_launches(fill_by_curand, fill, calls);
}

/* cuBLAS is column-major, so it makes c^T = b a^T. */
static void multiply_by_cublas(void *context) {
  static cublasHandle_t handle;
  const AlgebraOperands *p = context;
  const float one = 1, zero = 0;
  if (!handle)
    check("cuBLAS", cublasCreate(&handle));
  check("cuBLAS",
        cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, p->c.cols, p->c.rows, p->a.cols, &one,
                    p->b.data, p->b.stride, p->a.data, p->a.stride, &zero, p->c.data, p->c.stride));
}

double time_cublas_product(AlgebraOperands *operands, int64_t calls) {
  return time_launches(multiply_by_cublas, operands, calls);
}
