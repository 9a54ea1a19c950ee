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

void call_begin(Call *call, const char *name) {
  call->name = name;
}

void call_end(Call *call) {
  (void)call;
}

#define MATHS_FUNCTIONS(X) X(cbrt) X(hypot)
NVIDIA_LIBRARY(m, "the maths library", 6, 6, MATHS_FUNCTIONS)
NVIDIA_LIBRARY(absent, "cuABSENT", 2, 1, MATHS_FUNCTIONS)
NVIDIA_LIBRARY(c, "the C library", 6, 6, MATHS_FUNCTIONS)
NVIDIA_LIBRARY(resolv, "a library that the system has too", 2, 2, MATHS_FUNCTIONS)
NVIDIA_LIBRARY(older, "a library of CUDA 12", 13, 12, MATHS_FUNCTIONS)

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
  assert_non_null(strstr(message, "needs cuABSENT; install libabsent.so.2"));
  assert_int_equal(load_c(), CUMATRIX_UNSUPPORTED);
  assert_non_null(strstr(message, "libc.so.6 has no cbrt"));
}

/* In that folder, libresolv.so.2, libolder.so.12 and libc.so.6 are all the maths library. */
static void added_folders_come_after_what_is_loaded_and_before_the_system(void **state) {
  (void)state;
  assert_int_equal(load_resolv(), CUMATRIX_UNSUPPORTED);
  assert_int_equal(load_older(), CUMATRIX_UNSUPPORTED);
  assert_int_equal(cu_device_add_library_folder(""), CUMATRIX_BAD_ARGUMENT);
  assert_int_equal(cu_device_add_library_folder("/no such folder"), CUMATRIX_OK);
  assert_int_equal(cu_device_add_library_folder(MOCK_FOLDER), CUMATRIX_OK);
  assert_int_equal(load_resolv(), CUMATRIX_OK);
  assert_int_equal(load_older(), CUMATRIX_OK);
  assert_near(older_api.cbrt(27), 3, 1e-15);
  assert_int_equal(load_c(), CUMATRIX_UNSUPPORTED);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(table_calls_the_library), cmocka_unit_test(what_is_missing_is_named),
      cmocka_unit_test(added_folders_come_after_what_is_loaded_and_before_the_system)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
