/* Restates matrices as arrays of two axes, so that a call on arrays can serve them. */
#ifndef CUMATRIX_CURAND_FILL_MATRIX_ARGUMENTS_H
#define CUMATRIX_CURAND_FILL_MATRIX_ARGUMENTS_H

#include "base/call.h"
#include "cumatrix/view.h"
#include <cumatrix/rand_part.h>

typedef struct MatrixArray {
  CuArray array;
  int64_t shape[2], strides[2];
} MatrixArray;

static inline const CuArray *as_array(const CuMatrix *m, MatrixArray *room) {
  *room = (MatrixArray){{m->data, 2, room->shape, room->strides, m->type, m->device},
                        {m->rows, m->cols},
                        {m->stride, 1}};
  return &room->array;
}

typedef struct ArrayArguments {
  CuArrayArgument each[CUMATRIX_MAX_PARAMETERS];
  MatrixArray room[CUMATRIX_MAX_PARAMETERS];
} ArrayArguments;

static inline CuStatus as_array_arguments(const CuDistribution *distribution,
                                          const CuArgument *arguments, ArrayArguments *converted) {
  REQUIRE_POINTER(distribution);
  REQUIRE_POINTER(arguments);
  for (int i = 0; i < CUMATRIX_MAX_PARAMETERS; i++) {
    const CuArgument given = i < distribution->parameter_count ? arguments[i] : (CuArgument){0};
    if (given.matrix)
      TRY(check_matrix(given.matrix, distribution->parameters[i].name));
    converted->each[i] = (CuArrayArgument){
        .number = given.number,
        .array = given.matrix ? as_array(given.matrix, &converted->room[i]) : NULL,
        .integer = given.integer};
  }
  return CUMATRIX_OK;
}

#endif
