/* The matrix operations that cu-matrix-speed-test and the benchmark time, and their operands.
   bench/operations.py mirrors these structs. */
#ifndef CUMATRIX_SPEED_TESTS_OPERATIONS_H
#define CUMATRIX_SPEED_TESTS_OPERATIONS_H

#include "speed-tests/report.h"
#include "speed-tests/timing.h"

typedef struct Operation {
  const char *name;
  Work *work;   /* takes Operands */
  double terms; /* multiply-adds or differences, over rows * cols * depth; 0 if memory-bound */
  int matrices, row_vectors, col_vectors; /* read or written, if memory-bound */
  bool needs_square;
} Operation;

/* Ends with a row that has no name. */
extern const Operation operations[];

typedef struct Shape {
  int64_t rows, cols;
  int64_t depth;  /* 0 for a memory-bound operation */
  int64_t gap;    /* elements between rows */
  int64_t offset; /* elements from an aligned address */
} Shape;

/* Vectors with one element for each row, or for each column. */
typedef struct AxisVectors {
  CuVector ones, result, index, shuffle;
} AxisVectors;

/* c is rows x cols. With a depth, a is rows x depth and b is cols x depth. Without, they have c's
   shape, and b is near 1, so that repeated products with it stay in range. */
typedef struct Operands {
  CuMatrix c, a, b;
  CuMatrix transposed;          /* cols x rows, if there is no depth */
  CuMatrix covariance;          /* if the three sizes are equal */
  CuMatrix probabilities, mask; /* of c's shape, if there is no depth; the mask is uint8 */
  AxisVectors rows, cols;
  double number;
  int64_t position;
  CuMoments moments;
  bool truth;
  CuRand rng;
  Shape shape;
  CuStatus status; /* of the allocations */
  int storage_count;
  CuMatrix storage[16];
} Operands;

/* Both allocate on the selected device. The view has zeros, and no padding but the shape's gap. */
CuStatus new_view(CuMatrix *view, CuMatrix *storage, const Shape *shape, CuType type);
CuStatus operands_init(Operands *o, const Shape *shape, CuType type);

/* Restores what an operation may have changed. */
void operands_reset(Operands *o);
void operands_free(Operands *o);

/* Fills two matrices, takes their distances, and multiplies them. */
DeviceTest time_workload;

#endif
