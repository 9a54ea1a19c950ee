/* Temporary copies of matrices. */
#ifndef CUMATRIX_STORAGE_H
#define CUMATRIX_STORAGE_H

#include "cumatrix/view.h"

/* Gives a view of m if it is on `device`, or else a packed copy there. Free it either way. */
INTERNAL CuStatus bring_to_device(const CuMatrix *m, int device, CuMatrix *local);

#endif
