/* What every caller of cuSOLVER needs. */
#ifndef CUMATRIX_BLAS_CUSOLVER_H
#define CUMATRIX_BLAS_CUSOLVER_H

#include "cumatrix/blas/routines.h"
#include <cusolverDn.h>

/* A routine's handle, and the workspaces whose sizes the routine's _bufferSize sets. */
typedef struct SolverCall {
  int device;
  cudaDataType type;
  cusolverDnHandle_t handle;
  size_t gpu_bytes, host_bytes;
  void *on_gpu, *on_host;
  int *info; /* on the GPU */
} SolverCall;

/* Declares a call on the device and type of a matrix. It frees its workspaces on every return. */
#define SOLVER_CALL(name, matrix)                                                                  \
  SolverCall name __attribute__((cleanup(solver_end))) = {0};                                      \
  TRY(solver_begin(&(name), matrix))

/* Sizes and allocates the workspaces of cusolverDnX<name>, from the file's own table of functions,
   and queues it. The arguments are those between its parameters and its compute type. */
#define CUSOLVER_RUN(call, name, ...)                                                              \
  TRY(load_cusolver());                                                                            \
  TRY(check_solver(cusolver_api.cusolverDnX##name##_bufferSize(                                    \
      (call).handle, NULL, __VA_ARGS__, (call).type, &(call).gpu_bytes, &(call).host_bytes)));     \
  TRY(solver_allocate(&(call)));                                                                   \
  TRY(check_solver(cusolver_api.cusolverDnX##name((call).handle, NULL, __VA_ARGS__, (call).type,   \
                                                  (call).on_gpu, (call).gpu_bytes, (call).on_host, \
                                                  (call).host_bytes, (call).info)))

/* Calls a routine that has a name for each type. */
#define CUSOLVER(type, name, ...)                                                                  \
  check_solver((type) == CUMATRIX_DOUBLE ? cusolver_api.cusolverDnD##name(__VA_ARGS__)             \
                                         : cusolver_api.cusolverDnS##name(__VA_ARGS__))

INTERNAL CuStatus solver_begin(SolverCall *call, const CuMatrix *matrix);
INTERNAL CuStatus solver_allocate(SolverCall *call);
INTERNAL CuStatus solver_wait_for_info(const SolverCall *call, int *info);
INTERNAL void solver_end(const SolverCall *call);

INTERNAL CuStatus check_solver(cusolverStatus_t result);

#endif
