/* Every sampler, behind one signature, with the law that it should follow. */
#ifndef CUMATRIX_TESTS_STATISTICS_SUBJECTS_H
#define CUMATRIX_TESTS_STATISTICS_SUBJECTS_H

#include "tests/statistics/laws.h"
#include "tests/support/harness.h"

typedef struct Subject {
  char name[48];
  const Law *law;
  unsigned excluded; /* the types that it cannot fill */
  int cost;          /* it is given this many times fewer draws */
  CuStatus (*fill)(CuRand *rng, const CuMatrix *x,
                   const double *p); /* unless it has a descriptor */
  const CuDistribution *distribution;
  bool by_element;
} Subject;

/* Both forms of each distribution that the library lists, and its other fills. */
enum { MOST_SUBJECTS = 128 };
extern Subject subjects[MOST_SUBJECTS];
extern int subject_count;

/* x is contiguous. */
CuStatus fill_subject(const Subject *subject, CuRand *rng, const CuMatrix *x, const double *p);

const Subject *subject_named(const char *name);
bool takes_type(const Subject *subject, const GridPoint *point, CuType type);

/* Runs `test` on every back end, once for each subject, which it finds in *state. */
int run_on_subjects(CMUnitTestFunction test);

/* The draws for one sampler and type: `usual`, unless $TEST_HOST_DRAWS or $TEST_GPU_DRAWS asks for
   a long run. Slower instruction sets get few, or skip a long run; digests tie them to the rest. */
double draws_wanted(double usual);

/* A fixed generator for each `trial`. $TEST_SEED gives other ones. */
CuRand generator_for(int trial);

/* A contiguous matrix to fill again and again, with a size that suits the device and `draws`. */
CuMatrix new_batch(CuType type, double draws);

const char *name_of_type(CuType type);

#endif
