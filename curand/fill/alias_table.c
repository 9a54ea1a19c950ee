#include "curand/fill/alias_table.h"
#include "base/call.h"

static const AliasKernels *const kernels[BACKEND_COUNT] = {EACH_BACKEND(WIDE_UNIT, alias_kernels)};

CuStatus enter_alias_kernels(int device, const AliasKernels **found) {
  Backend backend;
  TRY(backend_enter(device, &backend));
  *found = kernels[backend];
  return CUMATRIX_OK;
}
