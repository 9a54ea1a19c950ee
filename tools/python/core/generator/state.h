/* _core.State: a generator, which threads may share. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_GENERATOR_STATE_H
#define CUMATRIX_TOOLS_PYTHON_CORE_GENERATOR_STATE_H

#include "core.h"

enum { WORDS_AHEAD = 256 };

/* Raw words that have been computed for NumPy's samplers, which take one at a time. */
typedef struct Words {
  uint64_t first_position, count;
  uint32_t values[WORDS_AHEAD];
} Words;

typedef struct State {
  PyObject base;
  CuRand rng;
  Words words;
  intptr_t stream;        /* of the latest work on a GPU's state, which is freed after that work */
  PyObject *stream_owner; /* keeps that stream alive, or is NULL */
} State;

/* Moves an ordinary generator on, and gives the position that it had. NumPy's samplers run without
   the GIL, so this is atomic. */
static inline uint64_t reserve_positions(State *self, uint64_t count) {
  return __atomic_fetch_add(&self->rng.position, count, __ATOMIC_RELAXED);
}

/* A call of the library that needs no GIL. */
typedef struct Job {
  CuStatus (*run)(CuRand *rng, const void *context);
  const void *context;
  uint64_t positions;    /* that it takes */
  int device;            /* of its result */
  const char *renamings; /* for succeeded_as */
} Job;

/* Sets an exception if it fails. */
bool run_job(State *self, const Job *job);

PyObject *state_draw(State *self, PyObject *const *arguments, Py_ssize_t count);
PyObject *state_draw_counts(State *self, PyObject *const *arguments, Py_ssize_t count);
PyObject *state_permuted(State *self, PyObject *const *arguments, Py_ssize_t count);
PyObject *state_shuffle(State *self, PyObject *const *arguments, Py_ssize_t count);

/* Makes the bitgen_t in a NumPy BitGenerator's capsule draw from this state. */
PyObject *state_serve(State *self, PyObject *capsule);

#endif
