/* Copies a block on the host between any two types. */
#include "cumatrix/kernels/copy_elements.h"
#include "cumatrix/kernels/pack.h"

LANE_FN void convert_to(CuType to_type, const Operand *to, const Operand *from) {
  WITH_CONSTANT_TYPE(from_type, from->type, copy_elements(*to, to_type, *from, from_type))
}

void CONVERT_BLOCK(const Operand *to, const Operand *from) {
  WITH_CONSTANT_TYPE(to_type, to->type, convert_to(to_type, to, from))
}
