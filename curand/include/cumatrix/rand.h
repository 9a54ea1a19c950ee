/* Random fills. One seed gives the same bits on every device, stride and thread count.

   A fill gives element (r, c) the generator's position plus r * cols + c, and then advances the
   generator by its element count. On failure neither the output nor the generator changes. */
#ifndef CUMATRIX_RAND_H
#define CUMATRIX_RAND_H

#include <cumatrix/distribution.h>
#include <cumatrix/generator.h>
#include <cumatrix/matrix.h>

/* Each pair of seed and stream is an independent sequence. cu_rand_seed is stream 0. */
CUMATRIX_API CuRand cu_rand_seed(uint64_t seed);
CUMATRIX_API CuRand cu_rand_stream(uint64_t seed, uint32_t stream);

/* As cu_rand_stream, on the engine whose large fills are faster, and single draws slower. */
CUMATRIX_API CuRand cu_rand_xoshiro(uint64_t seed, uint32_t stream);

/* Advances as a fill of that many elements would. For a generator on a GPU, that is queued. */
CUMATRIX_API CuStatus cu_rand_skip(CuRand *rng, uint64_t elements);

/* One parameter of a fill: `matrix`, or `number` if that is NULL.

   A matrix is of any type and on x's device. It is x's shape, one row, one column (as a vector is)
   or 1 x 1; a 1 x 1 may also be on the host. It may be x itself. An invalid number is an error,
   but an invalid element of a matrix gives NaN in its place, or an integer of all ones. */
typedef struct CuArgument {
  double number;
  const CuMatrix *matrix;
  int64_t
      integer; /* unless 0, it stands for `number` as a bound of integers, which it keeps exact */
} CuArgument;

/* Fills x from any distribution, with one argument for each of its parameters. With numbers alone
   this is cu_rand_NAME, and otherwise cu_rand_NAME_each. */
CUMATRIX_API CuStatus cu_rand_fill(CuRand *rng, const CuMatrix *x,
                                   const CuDistribution *distribution, const CuArgument *arguments);

/* Fails, naming the first, if a number or an element of a matrix on the host is invalid for a fill
   of that type. Matrices on a GPU are not read. */
CUMATRIX_API CuStatus cu_rand_check(const CuDistribution *distribution, CuType type,
                                    const CuArgument *arguments);

/* The engine's raw words, into int32. */
CUMATRIX_API CuStatus cu_rand_bits(CuRand *rng, const CuMatrix *x);

/* Continuous distributions, into any real type. A half is the float fill's value rounded to the
   nearest that lies within the distribution's bounds. */

/* lo <= x < hi, unless they are equal; on (0, 1), never 0 either. */
CUMATRIX_API CuStatus cu_rand_uniform(CuRand *rng, const CuMatrix *x, double lo, double hi);
CUMATRIX_API CuStatus cu_rand_gaussian(CuRand *rng, const CuMatrix *x, double mean, double stddev);
CUMATRIX_API CuStatus cu_rand_truncated_gaussian(CuRand *rng, const CuMatrix *x, double mean,
                                                 double stddev, double lo, double hi);
CUMATRIX_API CuStatus cu_rand_lognormal(CuRand *rng, const CuMatrix *x, double log_mean,
                                        double log_stddev);
CUMATRIX_API CuStatus cu_rand_exponential(CuRand *rng, const CuMatrix *x, double scale);
CUMATRIX_API CuStatus cu_rand_gamma(CuRand *rng, const CuMatrix *x, double shape, double scale);

/* The logarithm of a gamma variate, for shapes so small that the variate would underflow. */
CUMATRIX_API CuStatus cu_rand_log_gamma(CuRand *rng, const CuMatrix *x, double shape, double scale);
CUMATRIX_API CuStatus cu_rand_chi_square(CuRand *rng, const CuMatrix *x, double df);
CUMATRIX_API CuStatus cu_rand_beta(CuRand *rng, const CuMatrix *x, double a, double b);
CUMATRIX_API CuStatus cu_rand_student_t(CuRand *rng, const CuMatrix *x, double df);
CUMATRIX_API CuStatus cu_rand_rayleigh(CuRand *rng, const CuMatrix *x, double scale);
CUMATRIX_API CuStatus cu_rand_laplace(CuRand *rng, const CuMatrix *x, double loc, double scale);
CUMATRIX_API CuStatus cu_rand_gumbel(CuRand *rng, const CuMatrix *x, double loc, double scale);
CUMATRIX_API CuStatus cu_rand_logistic(CuRand *rng, const CuMatrix *x, double loc, double scale);
CUMATRIX_API CuStatus cu_rand_cauchy(CuRand *rng, const CuMatrix *x, double loc, double scale);
CUMATRIX_API CuStatus cu_rand_weibull(CuRand *rng, const CuMatrix *x, double a);
CUMATRIX_API CuStatus cu_rand_power(CuRand *rng, const CuMatrix *x, double a);
CUMATRIX_API CuStatus cu_rand_triangular(CuRand *rng, const CuMatrix *x, double left, double mode,
                                         double right);
CUMATRIX_API CuStatus cu_rand_f(CuRand *rng, const CuMatrix *x, double dfnum, double dfden);
CUMATRIX_API CuStatus cu_rand_noncentral_chi_square(CuRand *rng, const CuMatrix *x, double df,
                                                    double nonc);
CUMATRIX_API CuStatus cu_rand_noncentral_f(CuRand *rng, const CuMatrix *x, double dfnum,
                                           double dfden, double nonc);

/* The second kind, which starts at 0. */
CUMATRIX_API CuStatus cu_rand_pareto(CuRand *rng, const CuMatrix *x, double a);

/* The inverse Gaussian. */
CUMATRIX_API CuStatus cu_rand_wald(CuRand *rng, const CuMatrix *x, double mean, double scale);

/* An angle from -pi to pi. */
CUMATRIX_API CuStatus cu_rand_von_mises(CuRand *rng, const CuMatrix *x, double mu, double kappa);

/* scale or -scale, with equal chances. */
CUMATRIX_API CuStatus cu_rand_rademacher(CuRand *rng, const CuMatrix *x, double scale);

/* Discrete distributions. They give the same numbers in every type that holds them. */

CUMATRIX_API CuStatus cu_rand_poisson(CuRand *rng, const CuMatrix *x, double lambda);
CUMATRIX_API CuStatus cu_rand_bernoulli(CuRand *rng, const CuMatrix *x, double p);
CUMATRIX_API CuStatus cu_rand_binomial(CuRand *rng, const CuMatrix *x, int64_t trials, double p);

/* The good items among nsample that are taken without replacement. */
CUMATRIX_API CuStatus cu_rand_hypergeometric(CuRand *rng, const CuMatrix *x, int64_t ngood,
                                             int64_t nbad, int64_t nsample);

/* These four stop at 2^63, or at an integer type's largest number. Geometric counts the trials up
   to and including the first success; negative binomial, the failures before success number n. */
CUMATRIX_API CuStatus cu_rand_geometric(CuRand *rng, const CuMatrix *x, double p);
CUMATRIX_API CuStatus cu_rand_negative_binomial(CuRand *rng, const CuMatrix *x, double n, double p);
CUMATRIX_API CuStatus cu_rand_logseries(CuRand *rng, const CuMatrix *x, double p);
CUMATRIX_API CuStatus cu_rand_zipf(CuRand *rng, const CuMatrix *x, double a);

/* lo <= x < hi. The type must hold every one of those integers. */
CUMATRIX_API CuStatus cu_rand_integers(CuRand *rng, const CuMatrix *x, int64_t lo, int64_t hi);

/* first <= x <= last, which reaches all of int64, or of uint64 in the bits of an int64 matrix. */
CUMATRIX_API CuStatus cu_rand_int64(CuRand *rng, const CuMatrix *x, int64_t first, int64_t last);
CUMATRIX_API CuStatus cu_rand_uint64(CuRand *rng, const CuMatrix *x, uint64_t first, uint64_t last);

/* Indices into `weights`, each drawn in proportion to its weight. */
CUMATRIX_API CuStatus cu_rand_choice(CuRand *rng, const CuMatrix *x, const CuVector *weights);

/* Prepares weights, from any device, for many calls. On failure the table is left empty. */
CUMATRIX_API CuStatus cu_alias_table_init(CuAliasTable *table, const CuVector *weights, int device);

/* Graphs that fill from the table keep it alive. Harmless on an empty table or NULL. */
CUMATRIX_API void cu_alias_table_free(CuAliasTable *table);

/* The values of cu_rand_choice, from a table on x's device. */
CUMATRIX_API CuStatus cu_rand_choice_from(CuRand *rng, const CuMatrix *x,
                                          const CuAliasTable *table);

/* Parameters that differ by element, each a matrix as CuArgument describes. */

CUMATRIX_API CuStatus cu_rand_uniform_each(CuRand *rng, const CuMatrix *x, const CuMatrix *lo,
                                           const CuMatrix *hi);
CUMATRIX_API CuStatus cu_rand_gaussian_each(CuRand *rng, const CuMatrix *x, const CuMatrix *mean,
                                            const CuMatrix *stddev);
CUMATRIX_API CuStatus cu_rand_truncated_gaussian_each(CuRand *rng, const CuMatrix *x,
                                                      const CuMatrix *mean, const CuMatrix *stddev,
                                                      const CuMatrix *lo, const CuMatrix *hi);
CUMATRIX_API CuStatus cu_rand_lognormal_each(CuRand *rng, const CuMatrix *x,
                                             const CuMatrix *log_mean, const CuMatrix *log_stddev);
CUMATRIX_API CuStatus cu_rand_exponential_each(CuRand *rng, const CuMatrix *x,
                                               const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_gamma_each(CuRand *rng, const CuMatrix *x, const CuMatrix *shape,
                                         const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_log_gamma_each(CuRand *rng, const CuMatrix *x, const CuMatrix *shape,
                                             const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_chi_square_each(CuRand *rng, const CuMatrix *x, const CuMatrix *df);
CUMATRIX_API CuStatus cu_rand_beta_each(CuRand *rng, const CuMatrix *x, const CuMatrix *a,
                                        const CuMatrix *b);
CUMATRIX_API CuStatus cu_rand_student_t_each(CuRand *rng, const CuMatrix *x, const CuMatrix *df);
CUMATRIX_API CuStatus cu_rand_rayleigh_each(CuRand *rng, const CuMatrix *x, const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_laplace_each(CuRand *rng, const CuMatrix *x, const CuMatrix *loc,
                                           const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_gumbel_each(CuRand *rng, const CuMatrix *x, const CuMatrix *loc,
                                          const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_logistic_each(CuRand *rng, const CuMatrix *x, const CuMatrix *loc,
                                            const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_cauchy_each(CuRand *rng, const CuMatrix *x, const CuMatrix *loc,
                                          const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_weibull_each(CuRand *rng, const CuMatrix *x, const CuMatrix *a);
CUMATRIX_API CuStatus cu_rand_pareto_each(CuRand *rng, const CuMatrix *x, const CuMatrix *a);
CUMATRIX_API CuStatus cu_rand_power_each(CuRand *rng, const CuMatrix *x, const CuMatrix *a);
CUMATRIX_API CuStatus cu_rand_triangular_each(CuRand *rng, const CuMatrix *x, const CuMatrix *left,
                                              const CuMatrix *mode, const CuMatrix *right);
CUMATRIX_API CuStatus cu_rand_wald_each(CuRand *rng, const CuMatrix *x, const CuMatrix *mean,
                                        const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_f_each(CuRand *rng, const CuMatrix *x, const CuMatrix *dfnum,
                                     const CuMatrix *dfden);
CUMATRIX_API CuStatus cu_rand_von_mises_each(CuRand *rng, const CuMatrix *x, const CuMatrix *mu,
                                             const CuMatrix *kappa);
CUMATRIX_API CuStatus cu_rand_noncentral_chi_square_each(CuRand *rng, const CuMatrix *x,
                                                         const CuMatrix *df, const CuMatrix *nonc);
CUMATRIX_API CuStatus cu_rand_noncentral_f_each(CuRand *rng, const CuMatrix *x,
                                                const CuMatrix *dfnum, const CuMatrix *dfden,
                                                const CuMatrix *nonc);
CUMATRIX_API CuStatus cu_rand_rademacher_each(CuRand *rng, const CuMatrix *x,
                                              const CuMatrix *scale);
CUMATRIX_API CuStatus cu_rand_integers_each(CuRand *rng, const CuMatrix *x, const CuMatrix *lo,
                                            const CuMatrix *hi);
CUMATRIX_API CuStatus cu_rand_poisson_each(CuRand *rng, const CuMatrix *x, const CuMatrix *lambda);
CUMATRIX_API CuStatus cu_rand_bernoulli_each(CuRand *rng, const CuMatrix *x, const CuMatrix *p);
CUMATRIX_API CuStatus cu_rand_binomial_each(CuRand *rng, const CuMatrix *x, const CuMatrix *trials,
                                            const CuMatrix *p);
CUMATRIX_API CuStatus cu_rand_hypergeometric_each(CuRand *rng, const CuMatrix *x,
                                                  const CuMatrix *ngood, const CuMatrix *nbad,
                                                  const CuMatrix *nsample);
CUMATRIX_API CuStatus cu_rand_geometric_each(CuRand *rng, const CuMatrix *x, const CuMatrix *p);
CUMATRIX_API CuStatus cu_rand_negative_binomial_each(CuRand *rng, const CuMatrix *x,
                                                     const CuMatrix *n, const CuMatrix *p);
CUMATRIX_API CuStatus cu_rand_logseries_each(CuRand *rng, const CuMatrix *x, const CuMatrix *p);
CUMATRIX_API CuStatus cu_rand_zipf_each(CuRand *rng, const CuMatrix *x, const CuMatrix *a);

/* Kaldi's name for cu_rand_bernoulli_each. */
CUMATRIX_API CuStatus cu_rand_binarize_probs(CuRand *rng, const CuMatrix *x, const CuMatrix *probs);

/* x += stddev * a standard Gaussian */
CUMATRIX_API CuStatus cu_rand_add_gauss_noise(CuRand *rng, const CuMatrix *x, double stddev);

/* Sets each element to 0 with probability p, and divides the others by 1 - p. A copy of the
   generator, taken before the call, applies the same mask again. */
CUMATRIX_API CuStatus cu_rand_dropout(CuRand *rng, const CuMatrix *x, double p);

/* Copies floats to float16 or bfloat16 on their device, rounding each up or down at random so that
   its expected value is kept. src broadcasts as a parameter does. */
CUMATRIX_API CuStatus cu_rand_round(CuRand *rng, const CuMatrix *x, const CuMatrix *src);

#ifndef CUMATRIX_NO_GENERICS
/* These apply CUMATRIX_ANY to x, and to so many matrices after it. */
#define CUMATRIX_FILL(f, rng, x, ...) f(rng, CUMATRIX_ANY(x), __VA_ARGS__)
#define CUMATRIX_FILL_1(f, rng, x, a) f(rng, CUMATRIX_ANY(x), CUMATRIX_ANY(a))
#define CUMATRIX_FILL_2(f, rng, x, a, b) f(rng, CUMATRIX_ANY(x), CUMATRIX_ANY(a), CUMATRIX_ANY(b))
#define CUMATRIX_FILL_3(f, rng, x, a, b, c)                                                        \
  f(rng, CUMATRIX_ANY(x), CUMATRIX_ANY(a), CUMATRIX_ANY(b), CUMATRIX_ANY(c))
#define CUMATRIX_FILL_4(f, rng, x, a, b, c, d)                                                     \
  f(rng, CUMATRIX_ANY(x), CUMATRIX_ANY(a), CUMATRIX_ANY(b), CUMATRIX_ANY(c), CUMATRIX_ANY(d))

#define cu_rand_bits(rng, x) cu_rand_bits(rng, CUMATRIX_ANY(x))
#define cu_rand_fill(...) CUMATRIX_FILL(cu_rand_fill, __VA_ARGS__)
#define cu_rand_choice(...) CUMATRIX_FILL(cu_rand_choice, __VA_ARGS__)
#define cu_rand_choice_from(...) CUMATRIX_FILL(cu_rand_choice_from, __VA_ARGS__)
#define cu_rand_add_gauss_noise(...) CUMATRIX_FILL(cu_rand_add_gauss_noise, __VA_ARGS__)
#define cu_rand_dropout(...) CUMATRIX_FILL(cu_rand_dropout, __VA_ARGS__)
#define cu_rand_round(...) CUMATRIX_FILL_1(cu_rand_round, __VA_ARGS__)
#define cu_rand_int64(...) CUMATRIX_FILL(cu_rand_int64, __VA_ARGS__)
#define cu_rand_uint64(...) CUMATRIX_FILL(cu_rand_uint64, __VA_ARGS__)
#define cu_rand_binarize_probs(...) CUMATRIX_FILL_1(cu_rand_binarize_probs, __VA_ARGS__)
#define cu_rand_uniform(...) CUMATRIX_FILL(cu_rand_uniform, __VA_ARGS__)
#define cu_rand_uniform_each(...) CUMATRIX_FILL_2(cu_rand_uniform_each, __VA_ARGS__)
#define cu_rand_gaussian(...) CUMATRIX_FILL(cu_rand_gaussian, __VA_ARGS__)
#define cu_rand_gaussian_each(...) CUMATRIX_FILL_2(cu_rand_gaussian_each, __VA_ARGS__)
#define cu_rand_truncated_gaussian(...) CUMATRIX_FILL(cu_rand_truncated_gaussian, __VA_ARGS__)
#define cu_rand_truncated_gaussian_each(...)                                                       \
  CUMATRIX_FILL_4(cu_rand_truncated_gaussian_each, __VA_ARGS__)
#define cu_rand_lognormal(...) CUMATRIX_FILL(cu_rand_lognormal, __VA_ARGS__)
#define cu_rand_lognormal_each(...) CUMATRIX_FILL_2(cu_rand_lognormal_each, __VA_ARGS__)
#define cu_rand_exponential(...) CUMATRIX_FILL(cu_rand_exponential, __VA_ARGS__)
#define cu_rand_exponential_each(...) CUMATRIX_FILL_1(cu_rand_exponential_each, __VA_ARGS__)
#define cu_rand_gamma(...) CUMATRIX_FILL(cu_rand_gamma, __VA_ARGS__)
#define cu_rand_gamma_each(...) CUMATRIX_FILL_2(cu_rand_gamma_each, __VA_ARGS__)
#define cu_rand_log_gamma(...) CUMATRIX_FILL(cu_rand_log_gamma, __VA_ARGS__)
#define cu_rand_log_gamma_each(...) CUMATRIX_FILL_2(cu_rand_log_gamma_each, __VA_ARGS__)
#define cu_rand_chi_square(...) CUMATRIX_FILL(cu_rand_chi_square, __VA_ARGS__)
#define cu_rand_chi_square_each(...) CUMATRIX_FILL_1(cu_rand_chi_square_each, __VA_ARGS__)
#define cu_rand_beta(...) CUMATRIX_FILL(cu_rand_beta, __VA_ARGS__)
#define cu_rand_beta_each(...) CUMATRIX_FILL_2(cu_rand_beta_each, __VA_ARGS__)
#define cu_rand_student_t(...) CUMATRIX_FILL(cu_rand_student_t, __VA_ARGS__)
#define cu_rand_student_t_each(...) CUMATRIX_FILL_1(cu_rand_student_t_each, __VA_ARGS__)
#define cu_rand_rayleigh(...) CUMATRIX_FILL(cu_rand_rayleigh, __VA_ARGS__)
#define cu_rand_rayleigh_each(...) CUMATRIX_FILL_1(cu_rand_rayleigh_each, __VA_ARGS__)
#define cu_rand_laplace(...) CUMATRIX_FILL(cu_rand_laplace, __VA_ARGS__)
#define cu_rand_laplace_each(...) CUMATRIX_FILL_2(cu_rand_laplace_each, __VA_ARGS__)
#define cu_rand_gumbel(...) CUMATRIX_FILL(cu_rand_gumbel, __VA_ARGS__)
#define cu_rand_gumbel_each(...) CUMATRIX_FILL_2(cu_rand_gumbel_each, __VA_ARGS__)
#define cu_rand_logistic(...) CUMATRIX_FILL(cu_rand_logistic, __VA_ARGS__)
#define cu_rand_logistic_each(...) CUMATRIX_FILL_2(cu_rand_logistic_each, __VA_ARGS__)
#define cu_rand_cauchy(...) CUMATRIX_FILL(cu_rand_cauchy, __VA_ARGS__)
#define cu_rand_cauchy_each(...) CUMATRIX_FILL_2(cu_rand_cauchy_each, __VA_ARGS__)
#define cu_rand_weibull(...) CUMATRIX_FILL(cu_rand_weibull, __VA_ARGS__)
#define cu_rand_weibull_each(...) CUMATRIX_FILL_1(cu_rand_weibull_each, __VA_ARGS__)
#define cu_rand_pareto(...) CUMATRIX_FILL(cu_rand_pareto, __VA_ARGS__)
#define cu_rand_pareto_each(...) CUMATRIX_FILL_1(cu_rand_pareto_each, __VA_ARGS__)
#define cu_rand_power(...) CUMATRIX_FILL(cu_rand_power, __VA_ARGS__)
#define cu_rand_power_each(...) CUMATRIX_FILL_1(cu_rand_power_each, __VA_ARGS__)
#define cu_rand_triangular(...) CUMATRIX_FILL(cu_rand_triangular, __VA_ARGS__)
#define cu_rand_triangular_each(...) CUMATRIX_FILL_3(cu_rand_triangular_each, __VA_ARGS__)
#define cu_rand_wald(...) CUMATRIX_FILL(cu_rand_wald, __VA_ARGS__)
#define cu_rand_wald_each(...) CUMATRIX_FILL_2(cu_rand_wald_each, __VA_ARGS__)
#define cu_rand_f(...) CUMATRIX_FILL(cu_rand_f, __VA_ARGS__)
#define cu_rand_f_each(...) CUMATRIX_FILL_2(cu_rand_f_each, __VA_ARGS__)
#define cu_rand_von_mises(...) CUMATRIX_FILL(cu_rand_von_mises, __VA_ARGS__)
#define cu_rand_von_mises_each(...) CUMATRIX_FILL_2(cu_rand_von_mises_each, __VA_ARGS__)
#define cu_rand_noncentral_chi_square(...) CUMATRIX_FILL(cu_rand_noncentral_chi_square, __VA_ARGS__)
#define cu_rand_noncentral_chi_square_each(...)                                                    \
  CUMATRIX_FILL_2(cu_rand_noncentral_chi_square_each, __VA_ARGS__)
#define cu_rand_noncentral_f(...) CUMATRIX_FILL(cu_rand_noncentral_f, __VA_ARGS__)
#define cu_rand_noncentral_f_each(...) CUMATRIX_FILL_3(cu_rand_noncentral_f_each, __VA_ARGS__)
#define cu_rand_rademacher(...) CUMATRIX_FILL(cu_rand_rademacher, __VA_ARGS__)
#define cu_rand_rademacher_each(...) CUMATRIX_FILL_1(cu_rand_rademacher_each, __VA_ARGS__)
#define cu_rand_poisson(...) CUMATRIX_FILL(cu_rand_poisson, __VA_ARGS__)
#define cu_rand_poisson_each(...) CUMATRIX_FILL_1(cu_rand_poisson_each, __VA_ARGS__)
#define cu_rand_bernoulli(...) CUMATRIX_FILL(cu_rand_bernoulli, __VA_ARGS__)
#define cu_rand_bernoulli_each(...) CUMATRIX_FILL_1(cu_rand_bernoulli_each, __VA_ARGS__)
#define cu_rand_binomial(...) CUMATRIX_FILL(cu_rand_binomial, __VA_ARGS__)
#define cu_rand_binomial_each(...) CUMATRIX_FILL_2(cu_rand_binomial_each, __VA_ARGS__)
#define cu_rand_hypergeometric(...) CUMATRIX_FILL(cu_rand_hypergeometric, __VA_ARGS__)
#define cu_rand_hypergeometric_each(...) CUMATRIX_FILL_3(cu_rand_hypergeometric_each, __VA_ARGS__)
#define cu_rand_geometric(...) CUMATRIX_FILL(cu_rand_geometric, __VA_ARGS__)
#define cu_rand_geometric_each(...) CUMATRIX_FILL_1(cu_rand_geometric_each, __VA_ARGS__)
#define cu_rand_negative_binomial(...) CUMATRIX_FILL(cu_rand_negative_binomial, __VA_ARGS__)
#define cu_rand_negative_binomial_each(...)                                                        \
  CUMATRIX_FILL_2(cu_rand_negative_binomial_each, __VA_ARGS__)
#define cu_rand_logseries(...) CUMATRIX_FILL(cu_rand_logseries, __VA_ARGS__)
#define cu_rand_logseries_each(...) CUMATRIX_FILL_1(cu_rand_logseries_each, __VA_ARGS__)
#define cu_rand_zipf(...) CUMATRIX_FILL(cu_rand_zipf, __VA_ARGS__)
#define cu_rand_zipf_each(...) CUMATRIX_FILL_1(cu_rand_zipf_each, __VA_ARGS__)
#define cu_rand_integers(...) CUMATRIX_FILL(cu_rand_integers, __VA_ARGS__)
#define cu_rand_integers_each(...) CUMATRIX_FILL_2(cu_rand_integers_each, __VA_ARGS__)
#endif

#endif
