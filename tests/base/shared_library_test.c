/* The loader, built into this program, with the C maths library in place of NVIDIA's. */
#include "base/shared_library.h"
#include "tests/support/harness.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

static char message[1024];

void set_message(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
}

#define MATHS_FUNCTIONS(X) X(cbrt) X(hypot)
NVIDIA_LIBRARY(m, "the maths library", 6, MATHS_FUNCTIONS)
NVIDIA_LIBRARY(absent, "cuABSENT", 1, MATHS_FUNCTIONS)
NVIDIA_LIBRARY(c, "the C library", 6, MATHS_FUNCTIONS)

static void table_calls_the_library(void **state) {
  (void)state;
  assert_int_equal(load_m(), CUMATRIX_OK);
  assert_int_equal(load_m(), CUMATRIX_OK);
  assert_near(m_api.cbrt(27), 3, 1e-15);
  assert_near(m_api.hypot(3, 4), 5, 1e-15);
}

static void what_is_missing_is_named(void **state) {
  (void)state;
  assert_int_equal(load_absent(), CUMATRIX_UNSUPPORTED);
  assert_non_null(strstr(message, "needs cuABSENT; install libabsent.so.1"));
  assert_int_equal(load_c(), CUMATRIX_UNSUPPORTED);
  assert_non_null(strstr(message, "libc.so.6 has no cbrt"));
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(table_calls_the_library),
                                     cmocka_unit_test(what_is_missing_is_named)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
