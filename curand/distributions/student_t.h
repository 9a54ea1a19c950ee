/* Density proportional to (1 + x^2 / df)^(-(df + 1) / 2).

   Bailey, "Polar generation of random variates with the t-distribution", 1994: one coordinate of a
   point with a uniform direction and radius sqrt(df (exp(2E / df) - 1)), E exponential.
   Two words a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_STUDENT_T_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_STUDENT_T_H

#include "curand/distributions/common/define.h"

#define STUDENT_T_PARAMETERS(X) X(double, df, NO_DEFAULT, CUMATRIX_POSITIVE_OR_INFINITE)

DISTRIBUTION(student_t, CONTINUOUS, STUDENT_T_PARAMETERS, no_further_rules, {{10}, 0, 1.118033989})

typedef struct StudentT {
  Real root_df, inverse_df;
} StudentT;

LANE_FN StudentT student_t_setup(const Real *parameter) {
  Real df = minimum(*parameter, splat(1e20)); /* as good as Gaussian; E / df must not underflow */
  StudentT student = {square_root(df), 1 / df};
  return student;
}

LANE_FN Real sample_student_t(const StudentT *student, Attempt *attempt, int slot) {
  /* exp(2y) - 1 = m (m + 2) with m = exp(y) - 1. Both overflow before the value does. */
  Real y = exponential_from(attempt->word[2 * slot]) * student->inverse_df, m = exp_minus_one(y);
  Real factor = student->root_df * direction_from(attempt->word[2 * slot + 1]).along[0];
  Mask huge = less(splat(FRACTION_UNITS * 8), m);
  Real x = pick(huge, scaled_exp(factor, y), square_root(m * (m + 2)) * factor);
  return clamp(x, splat(-SCALAR_MAX), splat(SCALAR_MAX));
}
FOR_BOTH_WITH_SETUP(student_t, StudentT, student_t_setup, sample_student_t, .tag = 7,
                    TWO_WORDS_A_VALUE)

#endif
