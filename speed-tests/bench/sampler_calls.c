/* Ways to call one of the fills of cu-rand-speed-test. */
#include "speed-tests/bench/calls.h"
#include "speed-tests/fill_cases.h"

void fill_once(void *context) {
  FillJob *job = context;
  must(job->what.fill(job));
}

void seed_and_fill(void *context) {
  FillJob *job = context;
  job->rng = cu_rand_seed(job->rng.seed + 1);
  fill_once(job);
}

/* It perturbs the last parameter, which need not be an integer. */
void change_parameters_and_fill(void *context) {
  FillJob *job = context;
  job->what.example.parameters[job->what.parameter_count - 1] *= 1 + 1e-9;
  fill_once(job);
}
