/* Copies between devices. */
#ifndef CUMATRIX_TRANSFER_H
#define CUMATRIX_TRANSFER_H

#include "cumatrix/operand.h"

/* Copies between any two devices, layouts and types, with a few megabytes of scratch at most. The
   operands have one shape, and either coincide or do not overlap.
   On return it no longer uses host memory, but a GPU destination may still be being written. */
INTERNAL CuStatus transfer(Operand to, int to_device, Operand from, int from_device);

#endif
