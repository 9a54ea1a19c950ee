/* Heston's model of a price whose variance is itself random, for the host and for kernels. */
#ifndef EXAMPLES_HESTON_H
#define EXAMPLES_HESTON_H

#include <cumatrix/draw.h>
#include <math.h>

#ifdef __CUDACC__
#define ANYWHERE static inline __host__ __device__
#else
#define ANYWHERE static inline
#endif

enum { PATHS = 100000, STEPS = 500 }; /* in one year */

/* A call at the money, and its price from Heston's formula (1993). */
#define SPOT 100.0F
#define RATE 0.0319F
#define EXACT_PRICE 6.8061

typedef struct Market {
  float log_return, variance;
} Market;

ANYWHERE Market market_today(void) {
  Market today = {0, 0.010201F};
  return today;
}

/* Euler's step, from two standard Gaussians. A variance that falls below 0 counts as 0. */
ANYWHERE void move_market(Market *market, float shock, float other_shock) {
  const float reversion = 6.21F, usual_variance = 0.019F, variance_volatility = 0.61F;
  const float correlation = -0.7F, dt = 1.0F / STEPS;
  float variance = fmaxf(market->variance, 0), spread = sqrtf(variance * dt);
  float price_shock = correlation * shock + sqrtf(1 - correlation * correlation) * other_shock;
  market->log_return += (RATE - variance / 2) * dt + spread * price_shock;
  market->variance +=
      reversion * dt * (usual_variance - variance) + variance_volatility * spread * shock;
}

ANYWHERE float discounted_payoff(Market market) {
  return expf(-RATE) * fmaxf(SPOT * expf(market.log_return) - SPOT, 0);
}

/* Path p takes row p of a PATHS x 2 STEPS matrix of Gaussians, which is never stored. */
ANYWHERE float simulate_path(const CuRand *rng, int64_t path) {
  CuDraw d = cu_draw_at(rng, path * 2 * STEPS);
  Market market = market_today();
  for (int step = 0; step < STEPS; step++) {
    float shock = cu_draw_gaussianf(&d, 0, 1);
    move_market(&market, shock, cu_draw_gaussianf(&d, 0, 1));
  }
  return discounted_payoff(market);
}

#endif
