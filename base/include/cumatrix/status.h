/* How calls report failure. The library never aborts and never prints. */
#ifndef CUMATRIX_STATUS_H
#define CUMATRIX_STATUS_H

#ifdef __cplusplus
#define CUMATRIX_API extern "C" __attribute__((visibility("default")))
#else
#define CUMATRIX_API __attribute__((visibility("default")))
#endif

typedef enum CuStatus {
  CUMATRIX_OK = 0,
  CUMATRIX_BAD_ARGUMENT,  /* a value, shape, type or device that the call cannot take */
  CUMATRIX_OUT_OF_MEMORY, /* on the host or the GPU */
  CUMATRIX_NO_GPU,        /* none is present, built in or usable from this process */
  CUMATRIX_GPU_FAILURE,   /* CUDA or one of its libraries reported an error */
  CUMATRIX_UNSUPPORTED,   /* a valid request that this build, generator or stream cannot serve */
  CUMATRIX_NOT_POSITIVE_DEFINITE,
  CUMATRIX_IO_FAILURE, /* the system could not open, read or write a file */
  CUMATRIX_BAD_FORMAT  /* the contents of a file or string are broken or ambiguous */
} CuStatus;

/* Describes the calling thread's latest failure: the call, the argument and its value. */
CUMATRIX_API const char *cu_last_error(void);

/* The library's version, as "MAJOR.MINOR.PATCH". */
CUMATRIX_API const char *cu_version(void);

#endif
