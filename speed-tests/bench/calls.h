/* The calls that the benchmark times from C. The driver passes each to time_calls, with a struct
   that it mirrors. */
#ifndef CUMATRIX_SPEED_TESTS_BENCH_CALLS_H
#define CUMATRIX_SPEED_TESTS_BENCH_CALLS_H

#include "speed-tests/operations.h"

/* Reads `from`, writes `to`, or copies, as the other is or is not NULL. `from` holds zeros. */
typedef struct Traffic {
  void *to, *from;
  size_t bytes;
} Traffic;

Work fill_once, seed_and_fill, change_parameters_and_fill;
Work move_host_bytes, fill_by_mkl;
Work move_gpu_bytes, launch_nothing, fill_by_curand, multiply_by_cublas;

/* NULL if that kind of generator lacks that ordering. */
void *open_curand(int kind, int ordering);

/* Exits unless a peer's status is 0. */
void check_peer(const char *peer, int status);

#endif
