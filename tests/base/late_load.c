/* A program that uses OpenMP, and loads the library only later, as Python does. */
#include "tests/base/child.h"
#include <cumatrix/cumatrix.h>
#include <dlfcn.h>
#include <omp.h>

enum { THREADS = 3, COUNT = 1 << 21 };

static float values[COUNT];
static void *library;

#define LOADED(function) ((__typeof__(function) *)dlsym(library, #function))

static bool loads_and_fills(void) {
  library = dlopen(CUMATRIX_LIBRARY, RTLD_NOW);
  if (!library)
    return false;
  CuMatrix x = LOADED(cu_matrix_wrap)(values, 1, COUNT, COUNT, CUMATRIX_FLOAT, CUMATRIX_HOST);
  CuRand rng = LOADED(cu_rand_seed)(1);
  return LOADED(cu_rand_uniform)(&rng, &x, 1, 2) == CUMATRIX_OK && values[COUNT - 1] >= 1;
}

int main(void) {
  int team = 0;
  omp_set_num_threads(THREADS);
#pragma omp parallel reduction(+ : team)
  team++;
  if (team != THREADS || !holds_in_child(loads_and_fills))
    return puts("a forked child did not finish"), 1;
  if (!loads_and_fills() || LOADED(cu_cpu_threads)() != THREADS)
    return puts("the parent lost its threads"), 1;
  return 0;
}
