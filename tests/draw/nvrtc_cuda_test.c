/* NVRTC compiles <cumatrix/draw.h>, whatever names and options the user has. It needs no GPU. */
#include "tests/support/harness.h"
#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

/* The user's macros and globals take names that the samplers use, and that C's headers define. */
static const char source[] =
    "#define Real 1 +\n#define scale 2 +\n#define LANES 3 +\n#define pick(x) x +\n"
    "#define max 5 +\n"
    "typedef char Word, Attempt, uint64_t, Float;\n"
    "__device__ int splat(float) { return 0; }\n"
    "#include <cumatrix/draw.h>\n"
    "static_assert(Real scale LANES pick(4) 0 == 10, \"the user's macros are kept\");\n"
    "#if defined SQRT_2 || defined LANE_FN || defined UINT32_MAX\n#error\n#endif\n"
    "__global__ void kernel(CuRand rng, const double *p, float *x, double *y) {\n"
    "  CuDraw d = cu_draw_at(&rng, threadIdx.x);\n"
    "  *x = cu_draw_gammaf(&d, p[0], p[1]);\n"
    "  *y = cu_draw_truncated_gaussian(&d, p[0], p[1], p[2], p[3]);\n"
    "}\n";

/* The caller frees it. */
static char *compile_to_ptx(const char *option) {
  const char *options[] = {option, INCLUDE_OPTIONS};
  nvrtcProgram program;
  size_t size;
  assert_int_equal(nvrtcCreateProgram(&program, source, "user.cu", 0, NULL, NULL), NVRTC_SUCCESS);
  const nvrtcResult result = nvrtcCompileProgram(program, COUNT_OF(options), options);
  nvrtcGetProgramLogSize(program, &size);
  char *text = malloc(size);
  nvrtcGetProgramLog(program, text);
  if (result != NVRTC_SUCCESS || *text)
    fail_msg("%s", text);
  nvrtcGetPTXSize(program, &size);
  text = realloc(text, size);
  nvrtcGetPTX(program, text);
  nvrtcDestroyProgram(&program);
  return text;
}

/* An instruction that names no rounding may be fused, and one with .ftz flushes subnormals. */
static void no_option_alters_the_arithmetic(void **state) {
  (void)state;
  const char *const altered[] = {"add.f",      "sub.f",         "mul.f",       "add.rn.ftz",
                                 "mul.rn.ftz", "fma.rn.ftz",    "div.approx",  "div.full",
                                 "div.rn.ftz", "\tsqrt.approx", "ftz.f32 \t%p"};
  char *ptx = compile_to_ptx("--use_fast_math");
  assert_non_null(strstr(ptx, "fma.rn.f32"));
  for (int i = 0; i < COUNT_OF(altered); i++)
    if (strstr(ptx, altered[i]))
      fail_msg("the PTX has %s", altered[i]);
  free(ptx);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(no_option_alters_the_arithmetic)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
