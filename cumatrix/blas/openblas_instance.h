/* A private, single-threaded instance of OpenBLAS, which runs on our threads.

   Idle threads of OpenBLAS's pool and of OpenMP's both spin, so a loop of fills and products would
   have them fight over the cores. But OpenBLAS's thread count is global to the library, and the
   program may be using that very library. So dlmopen loads it once more, in a link-map namespace
   of its own: the two instances share their code pages, and no settings, threads or symbols. */
#ifndef CUMATRIX_BLAS_OPENBLAS_INSTANCE_H
#define CUMATRIX_BLAS_OPENBLAS_INSTANCE_H

#include "base/shared_library.h"
#include "base/threads.h"
#include <cblas.h>

/* LAPACK's C interface is a library apart, so these are the Fortran routines. Each string's length
   follows the other arguments. */
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define DECLARE_LAPACK(prefix, Real)                                                               \
  void prefix##potrf_(const char *triangle, const int *order, Real *a, const int *lda, int *info,  \
                      size_t);                                                                     \
  void prefix##geqrt_(const int *rows, const int *cols, const int *block, Real *a, const int *lda, \
                      Real *t, const int *ldt, Real *work, int *info);                             \
  void prefix##gemqrt_(const char *side, const char *trans, const int *rows, const int *cols,      \
                       const int *reflectors, const int *block, const Real *v, const int *ldv,     \
                       const Real *t, const int *ldt, Real *c, const int *ldc, Real *work,         \
                       int *info, size_t, size_t);                                                 \
  void prefix##syevd_(const char *job, const char *triangle, const int *order, Real *a,            \
                      const int *lda, Real *values, Real *work, const int *work_size, int *iwork,  \
                      const int *iwork_size, int *info, size_t, size_t);                           \
  void prefix##gesdd_(const char *job, const int *rows, const int *cols, Real *a, const int *lda,  \
                      Real *values, Real *u, const int *ldu, Real *vt, const int *ldvt,            \
                      Real *work, const int *work_size, int *iwork, int *info, size_t);
DECLARE_LAPACK(s, float)
DECLARE_LAPACK(d, double)
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

// clang-format off
#define OPENBLAS_FUNCTIONS(X)                                                                      \
  X(openblas_get_config) X(openblas_get_parallel) X(cblas_sdot) X(cblas_ddot)                      \
  X(cblas_sgemv) X(cblas_dgemv) X(cblas_sgemm) X(cblas_dgemm) X(cblas_ssyrk) X(cblas_dsyrk)        \
  X(cblas_strsm) X(cblas_dtrsm) X(cblas_strsv) X(cblas_dtrsv) X(spotrf_) X(dpotrf_)                \
  X(sgeqrt_) X(dgeqrt_) X(sgemqrt_) X(dgemqrt_) X(ssyevd_) X(dsyevd_) X(sgesdd_) X(dgesdd_)
// clang-format on

typedef struct OpenBlas {
  OPENBLAS_FUNCTIONS(FUNCTION_POINTER)
} OpenBlas;

/* To be called only from a task of blas_parallel_for. */
INTERNAL OpenBlas openblas;

/* This must succeed before the rest are called. */
INTERNAL CuStatus load_openblas(void);

/* How many threads are worth starting for that many multiply-adds. */
INTERNAL int64_t blas_threads_for(double multiply_adds);

typedef void PieceTask(const void *context, int64_t piece, int64_t pieces);

/* Runs each of `count` pieces on a thread of its own, or on fewer where OpenBLAS is short of
   buffers. */
INTERNAL void blas_parallel_for(int64_t count, PieceTask *task, const void *context);

#endif
