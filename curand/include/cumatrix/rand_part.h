/* Fills of a part of a larger whole, and of arrays with any number of axes and any strides.

   A part gets the values that a fill of the whole would put there, and the generator advances by
   the whole, even if the part is empty. The whole's elements take positions in C's order. */
#ifndef CUMATRIX_RAND_PART_H
#define CUMATRIX_RAND_PART_H

#include <cumatrix/rand.h>

/* Where a block's first element lies in its matrix, and that matrix's shape. */
typedef struct CuBlock {
  int64_t row, col, whole_rows, whole_cols;
} CuBlock;

/* cu_rand_fill, for an x that is one block of a matrix. The arguments broadcast to x. */
CUMATRIX_API CuStatus cu_rand_fill_block(CuRand *rng, const CuMatrix *x, CuBlock block,
                                         const CuDistribution *distribution,
                                         const CuArgument *arguments);

enum { CUMATRIX_MAX_AXES = 64 };

/* Element (i, j, ...) is data[i * strides[0] + j * strides[1] + ...]. Strides count elements, and
   may be negative. NULL strides mean C's order, with no gaps. With no axes it is one element. */
typedef struct CuArray {
  void *data;
  int axes;
  const int64_t *shape, *strides;
  CuType type;
  int device;
} CuArray;

/* Along one axis, x's index i is index start + i * step of the whole, whose length is `whole`. */
typedef struct CuSlice {
  int64_t whole, start, step;
} CuSlice;

/* As CuArgument. The array broadcasts to x, not to the whole, by NumPy's rules. */
typedef struct CuArrayArgument {
  double number;
  const CuArray *array;
  int64_t integer; /* as in CuArgument */
} CuArrayArgument;

/* Each of these is the call of rand.h that its name starts with. `part` has a slice for each axis
   of x, or is NULL if x is the whole. */
CUMATRIX_API CuStatus cu_rand_fill_array(CuRand *rng, const CuArray *x, const CuSlice *part,
                                         const CuDistribution *distribution,
                                         const CuArrayArgument *arguments);
CUMATRIX_API CuStatus cu_rand_bits_array(CuRand *rng, const CuArray *x, const CuSlice *part);
CUMATRIX_API CuStatus cu_rand_choice_array(CuRand *rng, const CuArray *x, const CuSlice *part,
                                           const CuAliasTable *table);
CUMATRIX_API CuStatus cu_rand_add_gauss_noise_array(CuRand *rng, const CuArray *x,
                                                    const CuSlice *part, double stddev);
CUMATRIX_API CuStatus cu_rand_dropout_array(CuRand *rng, const CuArray *x, const CuSlice *part,
                                            double p);
CUMATRIX_API CuStatus cu_rand_check_array(const CuDistribution *distribution, CuType type,
                                          const CuArrayArgument *arguments);

#endif
