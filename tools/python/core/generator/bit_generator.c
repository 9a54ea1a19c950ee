/* The functions through which NumPy's own samplers, and Cython or Numba code, take our bits. The
   caller holds its BitGenerator's lock, but perhaps not the GIL. */
#include "generator/state.h"
#include <numpy/random/bitgen.h>

/* NumPy's interface has no way to report a failure. */
static void compute_words(CuRand *rng, uint32_t *words, int count) {
  CuMatrix row = cu_matrix_wrap(words, 1, count, count, CUMATRIX_INT32, CUMATRIX_HOST);
  if (cu_rand_bits(rng, &row) != CUMATRIX_OK)
    Py_FatalError(cu_last_error());
}

static uint32_t next_uint32(void *state) {
  State *self = state;
  Words *words = &self->words;
  CuRand ahead = self->rng;
  ahead.position = reserve_positions(self, 1);
  const uint64_t position = ahead.position;
  if (position - words->first_position >= words->count) {
    compute_words(&ahead, words->values, WORDS_AHEAD);
    words->first_position = position;
    words->count = WORDS_AHEAD;
  }
  return words->values[position - words->first_position];
}

static uint64_t next_uint64(void *state) {
  uint64_t low = next_uint32(state);
  return (uint64_t)next_uint32(state) << 32 | low;
}

static double next_double(void *state) {
  return (double)(next_uint64(state) >> 11) * 0x1p-53;
}

PyObject *state_serve(State *self, PyObject *capsule) {
  bitgen_t *functions = PyCapsule_GetPointer(capsule, "BitGenerator");
  if (functions)
    *functions = (bitgen_t){self, next_uint64, next_uint32, next_double, next_uint64};
  return none_if(functions);
}
