/* Poses as the build of OpenBLAS that $OPENBLAS_FAKE names. DGEMM fills its output with a report.
 */
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-identifier-naming, *NonNullParamChecker)

static bool poses_as(const char *kind) {
  return strcmp(getenv("OPENBLAS_FAKE"), kind) == 0;
}

const char *openblas_get_config(void) {
  return poses_as("64-bit") ? "OpenBLAS 0.3.21  USE64BITINT DYNAMIC_ARCH" : "OpenBLAS 0.3.21";
}

int openblas_get_parallel(void) {
  return poses_as("serial") ? 0 : 2;
}

static int callers_inside(void) {
  static atomic_int inside;
  int seen = ++inside;
  nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
  inside--;
  return seen;
}

/* As a build with USE_TLS does, it keeps a thread-specific value. */
static int threads_it_would_start(void) {
  pthread_key_t key;
  if (pthread_key_create(&key, NULL) || pthread_setspecific(key, "OpenBLAS's"))
    abort();
  return omp_get_max_threads() * (int)strtol(getenv("OPENBLAS_NUM_THREADS"), NULL, 10);
}

void cblas_dgemm(int order, int trans_a, int trans_b, int rows, int cols, int inner, double alpha,
                 const double *a, int a_stride, const double *b, int b_stride, double beta,
                 double *c, int stride) {
  if ((rows - 1L) * stride > INT_MAX) /* where the AVX-512 kernels would write astray */
    abort();
  int report = poses_as("serial") ? callers_inside() : threads_it_would_start();
  for (int row = 0; row < rows; row++)
    for (int col = 0; col < cols; col++)
      c[(long)row * stride + col] = report;
}

void dpotrf_(const char *triangle, const int *order, const double *a, const int *stride,
             int *info) {
  *info = -4;
}

/* These two fail to converge. */

void dsyevd_(const char *job, const char *triangle, const int *order, const double *a,
             const int *lda, const double *values, const double *work, const int *work_size,
             const int *iwork, const int *iwork_size, int *info) {
  *info = 1;
}

void dgesdd_(const char *job, const int *rows, const int *cols, const double *a, const int *lda,
             const double *values, const double *u, const int *ldu, const double *vt,
             const int *ldvt, const double *work, const int *work_size, const int *iwork,
             int *info) {
  *info = 1;
}

#define UNCALLED(name)                                                                             \
  void name(void) {                                                                                \
    abort();                                                                                       \
  }
// clang-format off
UNCALLED(cblas_sdot) UNCALLED(cblas_ddot) UNCALLED(cblas_sgemv) UNCALLED(cblas_dgemv)
UNCALLED(cblas_sgemm) UNCALLED(cblas_ssyrk) UNCALLED(cblas_dsyrk) UNCALLED(cblas_strsv) UNCALLED(cblas_dtrsv)
UNCALLED(cblas_strsm) UNCALLED(cblas_dtrsm) UNCALLED(spotrf_) UNCALLED(sgeqrt_) UNCALLED(dgeqrt_)
UNCALLED(sgemqrt_) UNCALLED(dgemqrt_) UNCALLED(ssyevd_) UNCALLED(sgesdd_)
// NOLINTEND(misc-unused-parameters, readability-identifier-naming, *NonNullParamChecker)
