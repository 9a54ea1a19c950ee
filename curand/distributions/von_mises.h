/* Density proportional to exp(kappa cos(x - mu)) on [-pi, pi].

   By rejection (Devroye, "Non-uniform random variate generation", 1986, section IX.7). At an angle
   a from mu the density is exp(-2 kappa sin^2(a / 2)) of its peak. The hat is flat for kappa below
   pi / 8, and otherwise Gaussian, with a stddev of stretch / sqrt(kappa). Either accepts over 63%,
   and neither needs an inverse cosine, which would lose the digits of small angles.

   Words 0 and 1 give two angles, one each or as a Gaussian pair, and words 2 and 3 accept them. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_VON_MISES_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_VON_MISES_H

#include "curand/distributions/common/inversion.h"
#include "curand/distributions/common/zero_to_infinity.h"
#include "curand/distributions/lognormal.h"

#define VON_MISES_PARAMETERS(X)                                                                    \
  X(double, mu, NO_DEFAULT, CUMATRIX_FINITE) X(double, kappa, NO_DEFAULT, CUMATRIX_NOT_NAN)

LANE_FN void von_mises_rules(Check *check, const Real *parameter) {
  require_zero_to_infinity(check, parameter[1], "kappa cannot be negative");
}

DISTRIBUTION(von_mises, CONTINUOUS, VON_MISES_PARAMETERS, von_mises_rules,
             {{0, 4}, 0, 0.5461029074})

/* The Gaussian hat holds at angle a if stretch >= (a / 2) / sin(a / 2). That is convex in a^2, and
   pi / 2 at a = pi, so its chord bounds it as far as a Gaussian of that stretch can reach. */
LANE_FN Real von_mises_stretch(Real kappa) {
  Real reach_squared = splat(GAUSSIAN_REACH * GAUSSIAN_REACH / 4) / kappa; /* in units of pi */
  return mul_add(pick(less(reach_squared, splat(1)), reach_squared, splat(1)),
                 splat(TWO_PI / 4 - 1), splat(1));
}

/* Subtracts whole turns until the angle is within 4 of 0. A pass removes over 20 bits of it. */
LANE_FN Real without_whole_turns(Real angle) {
  const Scalar two_pi_rest = BY_PRECISION(-0x1.777a5cp-23, 0x1.1a62633145c07p-52);
  for (Mask far; mask_bits(far = less(splat(4), magnitude(angle)));) {
    Real turns = round_down(mul_add(angle, splat(1 / TWO_PI), splat(0.5)));
    Real rest = mul_add(turns, splat(-two_pi_rest), mul_add(turns, splat(-TWO_PI), angle));
    angle = pick(far, rest, angle);
  }
  return angle;
}

/* For an angle within 3 pi of 0. The float nearest to pi is above it, and is avoided. */
LANE_FN Real principal_angle(Real angle) {
  const Real pi = splat(BY_PRECISION(0x1.921fb4p+1, TWO_PI / 2));
  Real turned_back = angle - with_sign_of(bits_of(angle), splat(TWO_PI));
  return clamp(pick(less(splat(TWO_PI / 2), magnitude(angle)), turned_back, angle), -pi, pi);
}

typedef struct VonMisesProposal {
  Real angle, log_chance; /* of accepting it, if it is within pi of 0 */
} VonMisesProposal;

/* From a standard Gaussian, or from a uniform on [-1, 1]. kappa is finite. */
LANE_FN VonMisesProposal propose_von_mises(Real kappa, Real z, Real uniform) {
  Mask flat = less(kappa, splat(TWO_PI / 16));
  Real root = square_root(kappa), sine, cosine;
  Real angle = pick(flat, uniform * splat(TWO_PI / 2), z * (von_mises_stretch(kappa) / root));
  sincos_pi(angle * splat(0.5 / TWO_PI), &sine, &cosine);
  Real drop = root * sine * cosine, hat_drop = pick(flat, splat(0), z * z * splat(0.5));
  VonMisesProposal proposal = {angle, mul_add(drop * splat(-8), drop, hat_drop)};
  return proposal;
}

LANE_FN Real sample_von_mises(const Real *parameter, Attempt *attempt, int slot) {
  Real mu = without_whole_turns(parameter[0]), kappa = parameter[1];
  Real uniform = signed_unit_from(attempt->word[slot]);
  attempt->accepted = all_lanes();
  if (!mask_bits(less(splat(0), kappa))) /* the flat hat is then the density itself */
    return principal_angle(mu + uniform * splat(TWO_PI / 2));
  /* The flat hat needs word 0 itself, so the driver is not asked for the radius. */
  Real z = moderate_root(2 * radius_squared_from(attempt->word[0])) *
           direction_from(attempt->word[1]).along[slot];
  VonMisesProposal proposal =
      propose_von_mises(pick(is_finite(kappa), kappa, splat(SCALAR_MAX)), z, uniform);
  attempt->accepted =
      less_equal(magnitude(proposal.angle), splat(TWO_PI / 2)) &
      less_equal(unit_from(attempt->word[2 + slot]), moderate_exp(proposal.log_chance));
  return principal_angle(mu + pick(is_finite(kappa), proposal.angle, splat(0)));
}
FOR_NUMBERS_AND_MATRICES(von_mises, sample_von_mises, .tag = 28, .values = 2, .words = 4,
                         .retry = RETRY_NEXT_ATTEMPT, .cpu_unroll = 1)

#endif
