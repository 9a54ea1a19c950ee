/* Random fills whose elements depend on each other or on a whole row. As in rand.h, one seed gives
   the same bits on every device, and the generator advances by x's element count, unless a
   call says otherwise. */
#ifndef CUMATRIX_RAND_JOINT_H
#define CUMATRIX_RAND_JOINT_H

#include <cumatrix/rand.h>

/* Each row of x, of a real type, is one Dirichlet variate. `alpha` has an entry for each column,
   none negative and not all 0, and may be of any type and on any device. */
CUMATRIX_API CuStatus cu_rand_dirichlet(CuRand *rng, const CuMatrix *x, const CuVector *alpha);

/* The same, with a parameter that broadcasts to x as a CuArgument does; a 1 x 1 gives the
   symmetric distribution. An invalid entry, or all 0, makes its whole row NaN. */
CUMATRIX_API CuStatus cu_rand_dirichlet_each(CuRand *rng, const CuMatrix *x, const CuMatrix *alpha);

/* x[r] = a column c, drawn in proportion to exp(log_weights[r][c]), so never one of -infinity.
   x is one column or row, of any type. One row of weights serves every element. A row of weights
   that holds NaN or +infinity, or nothing finite, gives NaN, or an integer of all ones. */
CUMATRIX_API CuStatus cu_rand_categorical(CuRand *rng, const CuMatrix *x,
                                          const CuMatrix *log_weights);

/* x's n elements, of any type, become 0 to n - 1, with every order equally likely. */
CUMATRIX_API CuStatus cu_rand_permutation(CuRand *rng, const CuMatrix *x);

/* Shuffles each row of x by itself, in place. */
CUMATRIX_API CuStatus cu_rand_permuted(CuRand *rng, const CuMatrix *x);

/* Each row of x counts the outcomes of `trials` draws of a column, in proportion to its weight.
   The weights need not sum to 1, and may be of any type and on any device. */
CUMATRIX_API CuStatus cu_rand_multinomial(CuRand *rng, const CuMatrix *x, int64_t trials,
                                          const CuVector *weights);

/* Likewise for `nsample` items taken without replacement, where column c has colors[c] of them. */
CUMATRIX_API CuStatus cu_rand_multivariate_hypergeometric(CuRand *rng, const CuMatrix *x,
                                                          const CuVector *colors, int64_t nsample);

/* The same, with a count for each row (a vector) or 1 x 1, and with weights or colors on x's device
   for each row, or one row for all. An invalid entry makes its whole row NaN, or -1. */
CUMATRIX_API CuStatus cu_rand_multinomial_each(CuRand *rng, const CuMatrix *x,
                                               const CuMatrix *trials, const CuMatrix *weights);
CUMATRIX_API CuStatus cu_rand_multivariate_hypergeometric_each(CuRand *rng, const CuMatrix *x,
                                                               const CuMatrix *colors,
                                                               const CuMatrix *nsample);

/* x's elements become distinct integers from 0 to count - 1, with every sequence equally likely.
   The generator advances by `count` if they are over a quarter of it, and otherwise by the integers
   that were drawn, repeats included. */
CUMATRIX_API CuStatus cu_rand_sample(CuRand *rng, const CuMatrix *x, int64_t count);

/* x's elements become distinct indices into `weights`, each drawn in proportion to its weight among
   those that are left. The weights may be of any type and on any device. The generator advances by
   their number. */
CUMATRIX_API CuStatus cu_rand_weighted_sample(CuRand *rng, const CuMatrix *x,
                                              const CuVector *weights);

typedef enum CuResampling { CUMATRIX_SYSTEMATIC, CUMATRIX_STRATIFIED } CuResampling;

/* x's m elements, int32 or int64, become ascending indices into `weights`: element j is the weight
   that holds the fraction (j + u) / m of their running sum. Systematic resampling draws one uniform
   u, and advances by 1; stratified draws one for each element. The weights are of any type, on x's
   device. A negative one, NaN, infinity or all 0 makes all of x -1. */
CUMATRIX_API CuStatus cu_rand_resample(CuRand *rng, const CuMatrix *x, const CuVector *weights,
                                       CuResampling scheme);

/* The same for the weights exp(log_weights), which may be of any size. */
CUMATRIX_API CuStatus cu_rand_resample_log(CuRand *rng, const CuMatrix *x,
                                           const CuVector *log_weights, CuResampling scheme);

#ifndef CUMATRIX_NO_GENERICS
#define cu_rand_resample(...) CUMATRIX_FILL(cu_rand_resample, __VA_ARGS__)
#define cu_rand_resample_log(...) CUMATRIX_FILL(cu_rand_resample_log, __VA_ARGS__)
#define cu_rand_multinomial_each(...) CUMATRIX_FILL_2(cu_rand_multinomial_each, __VA_ARGS__)
#define cu_rand_multivariate_hypergeometric_each(...)                                              \
  CUMATRIX_FILL_2(cu_rand_multivariate_hypergeometric_each, __VA_ARGS__)
#define cu_rand_sample(...) CUMATRIX_FILL(cu_rand_sample, __VA_ARGS__)
#define cu_rand_weighted_sample(...) CUMATRIX_FILL(cu_rand_weighted_sample, __VA_ARGS__)
#define cu_rand_dirichlet_each(...) CUMATRIX_FILL_1(cu_rand_dirichlet_each, __VA_ARGS__)
#define cu_rand_categorical(rng, x, weights) cu_rand_categorical(rng, CUMATRIX_ANY(x), weights)
#define cu_rand_permutation(rng, x) cu_rand_permutation(rng, CUMATRIX_ANY(x))
#endif

#endif
