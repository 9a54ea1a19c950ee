/* Ways to call one of the fills of cu-rand-speed-test. samplers.py mirrors the struct. */
#include "speed-tests/bench/calls.h"
#include "speed-tests/distributions.h"

typedef struct Fill {
  Distribution distribution;
  CuMatrix x;
  Inputs inputs;
  CuRand rng;
} Fill;

void fill_once(void *context) {
  Fill *fill = context;
  must(fill->distribution.fill(&fill->rng, &fill->x, &fill->distribution, &fill->inputs));
}

void seed_and_fill(void *context) {
  Fill *fill = context;
  fill->rng = cu_rand_seed(fill->rng.seed + 1);
  fill_once(fill);
}

void change_parameters_and_fill(void *context) {
  Fill *fill = context;
  fill->distribution.a *= 1 + 1e-9;
  fill->distribution.b *= 1 + 1e-9;
  fill_once(fill);
}
