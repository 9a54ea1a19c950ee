/* The source of <cumatrix/draw/in_float.h> and in_double.h: single draws in a user's kernel.

   The build preprocesses it once for each precision, and tools/cmake/expand_header.cmake makes a
   header of each. In them, `float` and `double` have become the classes of ieee.h. */

/* Only the macros of these reach the output, as NVRTC has no standard headers. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#undef bool
#undef true
#undef false
#undef isnan
#undef isinf
#undef isfinite
#undef NULL
#undef NAN
#undef INFINITY
#undef DBL_MAX
#undef DBL_MIN
#undef DBL_EPSILON
#define NULL nullptr
#define NAN __longlong_as_double(0x7ff8000000000000)
#define INFINITY __longlong_as_double(0x7ff0000000000000)
#define DBL_MAX 0x1.fffffffffffffp1023 /* the C library spells these as long doubles */
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52

#define __CUDACC__
#define __cplusplus 201703L
#define CUMATRIX_STATUS_H
#define CUMATRIX_API __device__
#define LANE_HEADER "base/lanes/cuda.h"
#define SINGLE_DRAWS
#define __forceinline__ CUMATRIX_DRAW_INLINE
#define SLOT_ARRAY(Type, name, count) Registers<Type, count> name
#define OPERAND_ARRAY(Type, name, count) OneForAll<Type> name
#define REGISTER(x) (x).bare

#include "base/linkage.h"
#undef SHARED_FN
#define SHARED_FN static __device__ __forceinline__

/* The two precisions share this part, so only the first header has it. */
#if LANE_BITS == 32
EXPORT
#endif
namespace cu_draw_device {
typedef CuUint32 uint32_t;
typedef CuUint64 uint64_t;
typedef int int32_t;
typedef CuInt64 int64_t;
typedef float BareFloat;
typedef double BareDouble;
#include "curand/draw/device/ieee.h"
#include "curand/draw/device/registers.h"
#define float Float
#define double Double
#include "curand/draw/cursor.h"
typedef CuDraw Source;
} // namespace cu_draw_device
#if LANE_BITS == 64
EXPORT
#define IN_THIS_PRECISION cu_in_double
#else
#define IN_THIS_PRECISION cu_in_float
#endif

namespace cu_draw_device::IN_THIS_PRECISION {
#include "curand/distributions/common/define.h"
#include "curand/draw/device/attempts.h"

#undef SAMPLER_SHAPE
#define SAMPLER_SHAPE(sample, Setup, ...)                                                          \
  typedef Setup sample##_Setup;                                                                    \
  __host__ __device__ constexpr SamplerShape sample##_fields(SamplerShape shape) {                 \
    return (void)0, __VA_ARGS__, shape;                                                            \
  }                                                                                                \
  SHAPE_CONSTANT SamplerShape sample##_shape = sample##_fields({});

#define EXPORT_IN_FLOAT(Type, name) LANE_FN Type name
#define IN_FLOAT(name) cu_in_float::name

#if LANE_BITS == 32
#include "curand/draw/one_draw.h"
#include "curand/draw/split.h"
#else
#include "curand/draw/device/functions.h"
#endif
} // namespace cu_draw_device::IN_THIS_PRECISION
END_EXPORT
