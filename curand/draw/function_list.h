/* The source of <cumatrix/draw/functions.h>, which lists each distribution's two functions. */
#define LANE_BITS 64
#define LANE_HEADER "base/lanes/scalar.h"
#include "curand/distributions/common/define.h"
#include "curand/draw/signature.h"

#define LIST_FUNCTION(Type, function, PARAMETERS)                                                  \
  EXPORT CUMATRIX_DRAW(Type, function, (CuDraw * cu_d PARAMETERS(DECLARE_PARAMETER)),              \
                       (cu_d PARAMETERS(PASS_PARAMETER))) END_EXPORT

#undef ON_DISTRIBUTION
#define ON_DISTRIBUTION(name, kind, PARAMETERS, ...)                                               \
  LIST_FUNCTION(RESULT_##kind, cu_draw_##name, PARAMETERS)                                         \
  LIST_FUNCTION(float, cu_draw_##name##f, PARAMETERS)

#include "all_distributions.h"
