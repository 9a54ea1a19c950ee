/* Runs cmocka cases on every back end, and moves values in and out of matrices. */
#ifndef CUMATRIX_TESTS_SUPPORT_HARNESS_H
#define CUMATRIX_TESTS_SUPPORT_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/integers.h"
#include <cumatrix/cumatrix.h>

/* Runs each case once for each instruction set that the processor has, and once on the GPU, where
   it is skipped if there is none. New matrices go to that back end, with debug strides.
   $TEST_BACKENDS, such as "avx2,gpu", narrows the run. So do the patterns $TEST_FILTER and
   $TEST_SKIP, such as "gamma*". */
#define RUN_ON_BACKENDS(cases) run_on_backends(cases, COUNT_OF(cases))
int run_on_backends(const struct CMUnitTest *cases, int count);

/* The same, on Philox and then on xoshiro. $TEST_ENGINES, such as "xoshiro", narrows the run. */
#define RUN_ON_ENGINES(cases) run_on_engines(cases, COUNT_OF(cases))
int run_on_engines(const struct CMUnitTest *cases, int count);

/* A generator on the engine of the case in progress. */
CuRand test_generator(uint64_t seed, uint32_t stream);

/* The device of the case in progress. */
int test_device(void);

/* Skips the case in progress unless it is on the GPU. */
void skip_unless_gpu(void);

/* Skips a long case on all but the GPU and the processor's best instruction set. */
void skip_on_slow_backends(void);
bool on_slow_backend(void);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is being declared
#define EACH_REAL_TYPE(type) for (CuType type = CUMATRIX_FLOAT; (type) <= CUMATRIX_DOUBLE; (type)++)
#define EACH_TYPE(type) for (CuType type = CUMATRIX_FLOAT; (type) <= CUMATRIX_INT32; (type)++)
// NOLINTEND(bugprone-macro-parentheses)

/* The distance from 1 to the next number of that type. */
double epsilon_of(CuType type);

#define assert_ok(call) check_ok(call, __FILE__, __LINE__)
void check_ok(CuStatus status, const char *file, int line);

/* The call must return `expected`, with a message that holds `words`. */
#define assert_fails(call, expected, words) check_fails(call, expected, words, __FILE__, __LINE__)
#define assert_refused(call, words) assert_fails(call, CUMATRIX_BAD_ARGUMENT, words)
void check_fails(CuStatus status, CuStatus expected, const char *words, const char *file, int line);

/* Equal infinities match, and so do two NaNs. */
#define assert_near(actual, expected, tolerance)                                                   \
  check_near(actual, expected, tolerance, __FILE__, __LINE__)
void check_near(long double actual, long double expected, long double tolerance, const char *file,
                int line);

/* These live until the case ends. */
void *scratch(int64_t count, size_t size);
CuMatrix new_matrix(int64_t rows, int64_t cols, CuType type);
CuMatrix matrix_of(int64_t rows, int64_t cols, CuType type, const double *values);
CuVector new_vector(int64_t dim, CuType type);
CuVector vector_of(int64_t dim, CuType type, const double *values);

/* The elements, row by row; they too live until the case ends. */
double *values_of(const CuMatrix *m);

/* Frees all of the above early, as a loop over many shapes needs. */
void release_scratch(void);

/* Sets the elements, row by row. */
void write_values(const CuMatrix *m, const double *values);

/* A view at a random offset inside a larger matrix, all of which starts as a guard value. */
typedef struct Guarded {
  CuMatrix view, whole;
  int64_t row, col;
} Guarded;

Guarded guarded_view(int64_t rows, int64_t cols, CuType type);
void assert_guards_intact(const Guarded *guarded);

/* The tests' own generator, independent of the library's. Each case starts from the same seed. */
uint64_t random_word(void);
int64_t random_below(int64_t bound);
double random_between(double lo, double hi);
CuType random_real_type(void);

#endif
