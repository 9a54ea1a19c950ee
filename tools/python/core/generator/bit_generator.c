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

static uint32_t word_at(State *self, uint64_t position) {
  Words *words = &self->words;
  if (position - words->first_position >= words->count) {
    CuRand ahead = self->rng;
    ahead.position = words->first_position = position;
    compute_words(&ahead, words->values, WORDS_AHEAD);
    words->count = WORDS_AHEAD;
  }
  return words->values[position - words->first_position];
}

static uint32_t next_uint32(void *state) {
  return word_at(state, reserve_positions(state, 1));
}

static uint64_t next_uint64(void *state) {
  const uint64_t position = reserve_positions(state, 2), low = word_at(state, position);
  return (uint64_t)word_at(state, position + 1) << 32 | low;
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
