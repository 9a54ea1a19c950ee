/* Helpers for matrices that own their elements. */
#ifndef CUMATRIX_STORAGE_H
#define CUMATRIX_STORAGE_H

#include "cumatrix/view.h"

/* The vector takes over the column's ownership. */
static inline CuVector vector_from_column(const CuMatrix *m) {
  return (CuVector){m->data, m->rows, m->stride, m->type, m->device, m->owner, m->invalid};
}

/* Gives a view of m if it is on `device`, or else a packed copy there. Free it either way. */
INTERNAL CuStatus bring_to_device(const CuMatrix *m, int device, CuMatrix *local);

/* Likewise, but it is also copied if it is not of that type. */
INTERNAL CuStatus bring_to_device_as(const CuMatrix *m, CuType type, int device, CuMatrix *local);

#endif
