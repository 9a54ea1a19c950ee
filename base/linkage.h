/* Lets the .cu files, which are C++, share declarations with the C files. */
#ifndef CUMATRIX_BASE_LINKAGE_H
#define CUMATRIX_BASE_LINKAGE_H

#ifdef __cplusplus
#define INTERNAL extern "C" __attribute__((visibility("hidden")))
#else
#define INTERNAL extern __attribute__((visibility("hidden")))
#endif

/* A helper that both host code and CUDA kernels call. */
#ifdef __CUDACC__
#define SHARED_FN static __host__ __device__ __forceinline__
#else
#define SHARED_FN static inline
#endif

/* Likewise, for one that is long until its constant arguments are known. */
#ifdef __CUDACC__
#define INLINE_FN SHARED_FN
#else
#define INLINE_FN static inline __attribute__((always_inline))
#endif

/* A SHARED_FN that C++ may also call at compile time. */
#ifdef __cplusplus
#define CONSTEXPR_FN SHARED_FN constexpr
#else
#define CONSTEXPR_FN SHARED_FN
#endif

#endif
