/* A call for each sampler and each side of each choice of algorithm, for tests of them all. */
#ifndef CUMATRIX_TESTS_SUPPORT_FILLS_H
#define CUMATRIX_TESTS_SUPPORT_FILLS_H

#include "tests/support/harness.h"

enum {
  IN_FLOAT = 1 << CUMATRIX_FLOAT,
  IN_DOUBLE = 1 << CUMATRIX_DOUBLE,
  IN_INT32 = 1 << CUMATRIX_INT32,
  IN_REALS = IN_FLOAT | IN_DOUBLE,
  IN_ALL = IN_REALS | IN_INT32
};

/* Any parameters that differ by element depend only on the elements' positions. */
typedef struct TestFill {
  const char *name;
  CuStatus (*call)(CuRand *rng, const CuMatrix *x, double a, double b);
  double a, b;
  const CuDistribution *distribution; /* in place of `call`, at its first example */
  unsigned types;
  bool by_element;
} TestFill;

/* A distribution that fills.c does not list is added, in both forms. */
extern TestFill test_fills[];
extern int test_fill_count;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are being declared
#define EACH_FILL_AND_TYPE(fill, type)                                                             \
  for (const TestFill *fill = test_fills; (fill) < test_fills + test_fill_count; (fill)++)         \
    EACH_TYPE (type)                                                                               \
      if ((fill)->types >> (type)&1)
// NOLINTEND(bugprone-macro-parentheses)

CuStatus call_test_fill(const TestFill *fill, CuRand *rng, const CuMatrix *x);

/* Fails the case unless the call succeeds. */
void run_test_fill(const TestFill *fill, CuRand *rng, const CuMatrix *x);

/* A hash of the elements' own bits, row by row. */
uint64_t digest_of(const CuMatrix *m);

#endif
