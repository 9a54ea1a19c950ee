/* Random fills whose elements depend on each other or on a whole row. As in rand.h, one seed gives
   the same bits on every device, and the generator advances by x's element count. */
#ifndef CUMATRIX_RAND_JOINT_H
#define CUMATRIX_RAND_JOINT_H

#include <cumatrix/rand.h>

/* Each row of x, float or double, is one Dirichlet variate. `alpha` has an entry for each column,
   none negative and not all 0, and may be of any type and on any device. */
CUMATRIX_API CuStatus cu_rand_dirichlet(CuRand *rng, const CuMatrix *x, const CuVector *alpha);

/* The same, with a parameter that broadcasts to x as a CuArgument does; a 1 x 1 gives the
   symmetric distribution. An invalid entry, or all 0, makes its whole row NaN. */
CUMATRIX_API CuStatus cu_rand_dirichlet_each(CuRand *rng, const CuMatrix *x, const CuMatrix *alpha);

/* x[r] = a column c, drawn in proportion to exp(log_weights[r][c]), so never one of -infinity.
   x is one column or row, of any type. One row of weights serves every element. A row of weights
   that holds NaN or +infinity, or nothing finite, gives NaN, or -1 in int32. */
CUMATRIX_API CuStatus cu_rand_categorical(CuRand *rng, const CuMatrix *x,
                                          const CuMatrix *log_weights);

/* x's n elements, of any type, become 0 to n - 1, with every order equally likely. */
CUMATRIX_API CuStatus cu_rand_permutation(CuRand *rng, const CuMatrix *x);

#ifndef CUMATRIX_NO_GENERICS
#define cu_rand_dirichlet_each(...) CUMATRIX_FILL_1(cu_rand_dirichlet_each, __VA_ARGS__)
#define cu_rand_categorical(rng, x, weights) cu_rand_categorical(rng, CUMATRIX_ANY(x), weights)
#define cu_rand_permutation(rng, x) cu_rand_permutation(rng, CUMATRIX_ANY(x))
#endif

#endif
