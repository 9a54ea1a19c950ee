/* Where matrices live and where their work runs. */
#ifndef CUMATRIX_DEVICE_H
#define CUMATRIX_DEVICE_H

#include <cumatrix/status.h>
#include <stdbool.h>
#include <stdint.h>

/* A device is CUMATRIX_HOST or the index of a GPU. */
#define CUMATRIX_HOST (-1)

/* Chooses, for the whole process, the device of the matrices made from now on.
     "optional"  a GPU if one is usable, or else the host
     "yes"       a GPU, or an error
     "wait"      as "yes", but waits while other processes hold every GPU
     "no"        the host
     "0", "1"... that GPU, or an error
   NULL means $CUMATRIX_GPU, or "optional"; the first matrix selects that if nothing else has. */
CUMATRIX_API CuStatus cu_device_select(const char *mode);

/* Gives the selected device. */
CUMATRIX_API CuStatus cu_device_selected(int *device);

/* Says why the latest selection is the host; empty if it is a GPU. */
CUMATRIX_API const char *cu_device_why_host(void);

/* The number of GPUs that this process can see. */
CUMATRIX_API int cu_device_count(void);

typedef struct CuDeviceInfo {
  char name[256];
  int64_t total_bytes;    /* the device's memory */
  int64_t reserved_bytes; /* held by this library's pool; 0 on the host */
  int64_t used_bytes;     /* the part of that which is in use */
} CuDeviceInfo;

CUMATRIX_API CuStatus cu_device_info(int device, CuDeviceInfo *info);

/* Sets the cudaStream_t that takes the calling thread's GPU work, allocations and frees included.
   NULL, the default, is CUDA's default stream. The caller orders work between its streams. */
CUMATRIX_API void cu_device_set_stream(void *stream);
CUMATRIX_API void *cu_device_stream(void);

/* Waits for the calling thread's stream. Does nothing if no GPU is in use. */
CUMATRIX_API CuStatus cu_device_synchronize(void);

/* Waits for every stream of the GPUs in use, those of other code in this process included. */
CUMATRIX_API CuStatus cu_device_synchronize_all(void);

/* Waits for the calling thread's stream, then returns unused GPU memory to the driver. */
CUMATRIX_API CuStatus cu_device_trim(void);

/* Adds a folder to those searched for cuBLAS, cuSOLVER and cuRAND, ahead of the system's. */
CUMATRIX_API CuStatus cu_device_add_library_folder(const char *folder);

/* Chooses the host's instruction set: "scalar", "avx2", "avx512" or "neon".
   NULL means $CUMATRIX_ISA, or the best that the processor has, which is also the default. */
CUMATRIX_API CuStatus cu_cpu_select_isa(const char *name);
CUMATRIX_API const char *cu_cpu_isa(void);

/* Sets the most threads that one host call uses. 0, the default, follows OpenMP's setting. */
CUMATRIX_API CuStatus cu_cpu_set_threads(int threads);
CUMATRIX_API int cu_cpu_threads(void);

#endif
