/* The routines on a GPU. NVIDIA's libraries are column-major, so each sees our transposes. */
#include "base/gpu_runtime.h"
#include "base/memory.h"
#include "base/shared_library.h"
#include "cumatrix/blas/cusolver.h"
#include "cumatrix/blas/temporary.h"
#include "cumatrix/reduce/reduction.h"
#include <cublas_v2.h>
#include <cumatrix/elementwise.h>
#include <pthread.h>

// clang-format off
#define CUBLAS_FUNCTIONS(X)                                                                        \
  X(cublasCreate) X(cublasDestroy) X(cublasSetStream) X(cublasSetMathMode)                         \
  X(cublasGetStatusString) X(cublasSgemm) X(cublasDgemm) X(cublasSgemv) X(cublasDgemv)             \
  X(cublasSsyrk) X(cublasDsyrk) X(cublasStrsm) X(cublasDtrsm)                                      \
  X(cublasSgemmStridedBatched) X(cublasDgemmStridedBatched) \
  X(cublasStrsmBatched) X(cublasDtrsmBatched) X(cublasStrsv) X(cublasDtrsv)
#define CUSOLVER_FUNCTIONS(X)                                                                      \
  X(cusolverDnCreate) X(cusolverDnDestroy) X(cusolverDnSetStream) X(cusolverDnXpotrf)              \
  X(cusolverDnXpotrf_bufferSize) X(cusolverDnSpotrfBatched) X(cusolverDnDpotrfBatched)
// clang-format on
NVIDIA_LIBRARY(cublas, "cuBLAS", CUBLAS_VER_MAJOR, 12, CUBLAS_FUNCTIONS)
NVIDIA_LIBRARY(cusolver, "cuSOLVER", CUSOLVER_VER_MAJOR, 11, CUSOLVER_FUNCTIONS)

/* Below this, SYRK has too few tiles to fill the GPU, and GEMM is faster for twice the work.
   Mirroring the triangle afterwards is cheap: about 5 us at order 1024. */
enum { FEWEST_SYRK_ROWS = 2048 };

/* Handles serve one CUDA context, and must not be touched once it has ended. */
typedef struct Handles {
  int device;
  uint64_t context;
  cublasHandle_t blas;
  cusolverDnHandle_t solver;
} Handles;

static _Thread_local Handles thread_handles[MAX_GPUS];
static _Thread_local int64_t contexts_seen;
static pthread_key_t thread_exit;

static CuStatus find_handles(int device, Handles **handles) {
  uint64_t context;
  TRY(gpu_context_id(&context));
  for (int i = 0; i < smaller(contexts_seen, MAX_GPUS); i++) {
    *handles = &thread_handles[i];
    if ((*handles)->context == context)
      return CUMATRIX_OK;
  }
  *handles = &thread_handles[contexts_seen++ % MAX_GPUS];
  **handles = (Handles){.device = device, .context = context};
  pthread_setspecific(thread_exit, thread_handles);
  return CUMATRIX_OK;
}

static void destroy_handles(void *unused) {
  PUBLIC_CALL();
  (void)unused;
  cu_device_set_stream(NULL); /* the thread may have destroyed its own */
  for (int i = 0; i < smaller(contexts_seen, MAX_GPUS); i++) {
    const Handles *handles = &thread_handles[i];
    uint64_t context;
    if (gpu_enter(handles->device) || gpu_context_id(&context) || context != handles->context)
      continue;
    if (handles->blas)
      cublas_api.cublasDestroy(handles->blas);
    if (handles->solver)
      cusolver_api.cusolverDnDestroy(handles->solver);
  }
  contexts_seen = 0;
}

__attribute__((constructor)) static void watch_for_thread_exits(void) {
  pthread_key_create(&thread_exit, destroy_handles);
}

static CuStatus library_failure(bool out_of_memory) {
  cudaGetLastError(); /* or the next launch would report it again */
  return out_of_memory ? CUMATRIX_OUT_OF_MEMORY : CUMATRIX_GPU_FAILURE;
}

static CuStatus check_blas(cublasStatus_t result) {
  if (result == CUBLAS_STATUS_SUCCESS)
    return CUMATRIX_OK;
  return FAIL(library_failure(result == CUBLAS_STATUS_ALLOC_FAILED), "cuBLAS failed: %s",
              cublas_api.cublasGetStatusString(result));
}

CuStatus check_solver(cusolverStatus_t result) {
  if (result == CUSOLVER_STATUS_SUCCESS)
    return CUMATRIX_OK;
  return FAIL(library_failure(result == CUSOLVER_STATUS_ALLOC_FAILED),
              "cuSOLVER failed with status %d", (int)result);
}

static CuStatus blas_handle(int device, bool allow_tf32, cublasHandle_t *handle) {
  Handles *handles;
  TRY(find_handles(device, &handles));
  *handle = handles->blas;
  if (!*handle) {
    TRY(gpu_refuse_capture("a thread's first use of cuBLAS must come before the capture"));
    TRY(load_cublas());
    TRY(check_blas(cublas_api.cublasCreate(handle)));
    handles->blas = *handle;
  }
  TRY(check_blas(cublas_api.cublasSetMathMode(*handle, allow_tf32 ? CUBLAS_TF32_TENSOR_OP_MATH
                                                                  : CUBLAS_DEFAULT_MATH)));
  return check_blas(cublas_api.cublasSetStream(*handle, gpu_stream()));
}

CuStatus solver_begin(SolverCall *call, const CuMatrix *matrix) {
  Handles *handles;
  TRY(gpu_enter(matrix->device));
  TRY(find_handles(matrix->device, &handles));
  *call = (SolverCall){.device = matrix->device,
                       .type = matrix->type == CUMATRIX_DOUBLE ? CUDA_R_64F : CUDA_R_32F,
                       .handle = handles->solver};
  if (!call->handle) {
    TRY(gpu_refuse_capture("a thread's first use of cuSOLVER must come before the capture"));
    TRY(load_cusolver());
    TRY(check_solver(cusolver_api.cusolverDnCreate(&call->handle)));
    handles->solver = call->handle;
  }
  return check_solver(cusolver_api.cusolverDnSetStream(call->handle, gpu_stream()));
}

CuStatus solver_allocate(SolverCall *call) {
  size_t info_offset = (size_t)round_up((int64_t)call->gpu_bytes, sizeof(int));
  TRY(memory_allocate(call->device, info_offset + sizeof(int), &call->on_gpu));
  call->info = (int *)((char *)call->on_gpu + info_offset);
  /* SYEVD reads parts of its workspace that it has not written, as initcheck shows. */
  TRY(gpu_set_bytes(call->on_gpu, 0, info_offset));
  return memory_allocate(CUMATRIX_HOST, call->host_bytes, &call->on_host);
}

CuStatus solver_wait_for_info(const SolverCall *call, int *info) {
  TRY(gpu_copy(info, call->info, sizeof(int)));
  return gpu_wait();
}

void solver_end(const SolverCall *call) {
  memory_release(call->device, call->on_gpu);
  memory_release(CUMATRIX_HOST, call->on_host);
}

typedef union Coefficient {
  float in_float;
  double in_double;
} Coefficient;

static Coefficient coefficient_of(double value, CuType type) {
  return type == CUMATRIX_DOUBLE ? (Coefficient){.in_double = value} : (Coefficient){(float)value};
}

#define CUBLAS(type, name, ...)                                                                    \
  check_blas((type) == CUMATRIX_DOUBLE ? cublas_api.cublasD##name(__VA_ARGS__)                     \
                                       : cublas_api.cublasS##name(__VA_ARGS__))

static cublasOperation_t flag_for(bool transposed) {
  return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

static CuStatus reduce_products(const Product *p, const VectorProduct *v) {
  Reduction job = reduction_of(REDUCE_PRODUCTS, &v->a.stored, v->a.transposed ? COLUMNS : ROWS);
  job.y = (Operand){v->x.data, job.lines, job.length, 0, v->x.stride, v->x.type};
  job.outputs[0] = (Output){v->y.data, v->y.stride, v->y.type, p->alpha, p->beta};
  return gpu_reduce_lines(&job);
}

// NOLINTNEXTLINE(misc-no-recursion)
static CuStatus multiply(const Product *p) {
  Product halves[2];
  if (halve_product(p, fits_blas, halves)) {
    TRY(multiply(&halves[0]));
    return multiply(&halves[1]);
  }
  VectorProduct v;
  bool has_vector = as_vector_product(p, &v);
  if (has_vector && reduction_beats_gemv(&v.a, gpu_single_to_double_ratio()))
    return reduce_products(p, &v);
  cublasHandle_t handle;
  TRY(blas_handle(p->c.device, p->allow_tf32, &handle));
  Coefficient alpha = coefficient_of(p->alpha, p->c.type),
              beta = coefficient_of(p->beta, p->c.type);
  if (has_vector)
    return CUBLAS(p->c.type, gemv, handle, flag_for(!v.a.transposed), (int)v.a.stored.cols,
                  (int)v.a.stored.rows, (void *)&alpha, BLAS_MATRIX(v.a.stored), BLAS_VECTOR(v.x),
                  (void *)&beta, BLAS_VECTOR(v.y));
  return CUBLAS(p->c.type, gemm, handle, flag_for(p->b.transposed), flag_for(p->a.transposed),
                (int)p->c.cols, (int)p->c.rows, (int)cols_of(&p->a), (void *)&alpha,
                BLAS_MATRIX(p->b.stored), BLAS_MATRIX(p->a.stored), (void *)&beta,
                BLAS_MATRIX(p->c));
}

static CuStatus multiply_lower(const Product *p) {
  if (p->c.rows < FEWEST_SYRK_ROWS || !fits_blas(&p->c) || !fits_blas(&p->a.stored))
    return multiply(p);
  cublasHandle_t handle;
  TRY(blas_handle(p->c.device, p->allow_tf32, &handle));
  Coefficient alpha = coefficient_of(p->alpha, p->c.type),
              beta = coefficient_of(p->beta, p->c.type);
  return CUBLAS(p->c.type, syrk, handle, CUBLAS_FILL_MODE_UPPER, flag_for(!p->a.transposed),
                (int)p->c.rows, (int)cols_of(&p->a), (void *)&alpha, BLAS_MATRIX(p->a.stored),
                (void *)&beta, BLAS_MATRIX(p->c));
}

/* TRSM's arguments from the side to the sizes. */
#define TRSM_FORM(s)                                                                               \
  (s)->on_left ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER,                     \
      flag_for((s)->lower.transposed), CUBLAS_DIAG_NON_UNIT, (int)(s)->b.cols, (int)(s)->b.rows

static CuStatus solve(const Solve *s) {
  cublasHandle_t handle;
  TRY(blas_handle(s->b.device, false, &handle));
  Coefficient one = coefficient_of(1, s->b.type);
  return CUBLAS(s->b.type, trsm, handle, TRSM_FORM(s), (void *)&one, BLAS_MATRIX(s->lower.stored),
                BLAS_MATRIX(s->b));
}

static CuStatus factor(const CuMatrix *a, int64_t *good_rows) {
  int info = 0;
  TRY(gpu_check_may_wait());
  SOLVER_CALL(call, a);
  CUSOLVER_RUN(call, potrf, CUBLAS_FILL_MODE_LOWER, a->rows, call.type, BLAS_MATRIX(*a));
  TRY(solver_wait_for_info(&call, &info));
  return read_potrf_info(info, a->rows, good_rows);
}

/* The pointer, the stride, and the step to the next matrix. */
#define BLAS_BATCH(first) BLAS_MATRIX(first), ((first).rows * (first).stride)

static CuStatus multiply_batch(const Product *p, int64_t count) {
  cublasHandle_t handle;
  TRY(blas_handle(p->c.device, p->allow_tf32, &handle));
  Coefficient alpha = coefficient_of(p->alpha, p->c.type),
              beta = coefficient_of(p->beta, p->c.type);
  return CUBLAS(p->c.type, gemmStridedBatched, handle, flag_for(p->b.transposed),
                flag_for(p->a.transposed), (int)p->c.cols, (int)p->c.rows, (int)cols_of(&p->a),
                (void *)&alpha, BLAS_BATCH(p->b.stored), BLAS_BATCH(p->a.stored), (void *)&beta,
                BLAS_BATCH(p->c), (int)count);
}

/* Makes an array of the addresses of a batch's matrices. A double holds any of a GPU's exactly. */
static CuStatus list_addresses(CuMatrix *addresses, const CuMatrix *first, int64_t count) {
  TRY(cu_matrix_init_on(addresses, 1, count, CUMATRIX_INT64, CUMATRIX_UNDEFINED, first->device));
  return cu_ramp(addresses, (double)(uintptr_t)first->data,
                 (double)(first->rows * first->stride * element_bytes(first->type)));
}

static CuStatus solve_in_turn(const Solve *first, int64_t count, cublasHandle_t handle) {
  for (int64_t i = 0; i < count; i++) {
    Solve s = nth_solve(*first, i);
    VectorSolve v;
    TRY(as_vector_solve(&s, &v)
            ? CUBLAS(v.x.type, trsv, handle, CUBLAS_FILL_MODE_UPPER, flag_for(!v.lower.transposed),
                     CUBLAS_DIAG_NON_UNIT, (int)v.x.dim, BLAS_MATRIX(v.lower.stored),
                     BLAS_VECTOR(v.x))
            : solve(&s));
  }
  return CUMATRIX_OK;
}

static CuStatus solve_batch(const Solve *s, int64_t count) {
  enum {
    ROWS_PER_TURN = 256,          /* a few large matrices are faster one at a time */
    MOST_BATCHED_SYSTEMS = 524280 /* before CUDA 12.1, the batched routine fails on more */
  };
  cublasHandle_t handle;
  TRY(blas_handle(s->b.device, false, &handle));
  if (count <= 1 + s->lower.stored.rows / ROWS_PER_TURN ||
      larger(s->b.rows, s->b.cols) > MOST_BATCHED_SYSTEMS)
    return solve_in_turn(s, count, handle);
  TEMPORARY(lowers);
  TEMPORARY(bs);
  TRY(list_addresses(&lowers, &s->lower.stored, count));
  TRY(list_addresses(&bs, &s->b, count));
  Coefficient one = coefficient_of(1, s->b.type);
  return CUBLAS(s->b.type, trsmBatched, handle, TRSM_FORM(s), (void *)&one, lowers.data,
                (int)leading_dimension(&s->lower.stored), bs.data, (int)leading_dimension(&s->b),
                (int)count);
}

static CuStatus factor_batch(const CuMatrix *first, int64_t count, int *infos) {
  TEMPORARY(addresses);
  SOLVER_CALL(call, first);
  TRY(list_addresses(&addresses, first, count));
  return CUSOLVER(first->type, potrfBatched, call.handle, CUBLAS_FILL_MODE_UPPER, (int)first->rows,
                  addresses.data, (int)leading_dimension(first), infos, (int)count);
}

const BlasRoutines cublas_routines = {multiply,       multiply_lower, solve,        factor,
                                      multiply_batch, solve_batch,    factor_batch, true};
