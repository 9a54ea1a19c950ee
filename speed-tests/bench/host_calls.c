/* The host's memory limits, and MKL. */
#include "speed-tests/bench/calls.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_peer(const char *peer, int status) {
  if (status == 0)
    return;
  fprintf(stderr, "%s failed with status %d\n", peer, status);
  exit(EXIT_FAILURE);
}

void move_host_bytes(void *context) {
  const Traffic *traffic = context;
  if (!traffic->from)
    memset(traffic->to, 1, traffic->bytes);
  else if (traffic->to)
    memcpy(traffic->to, traffic->from, traffic->bytes);
  else if (memchr(traffic->from, 1, traffic->bytes))
    abort(); /* it would have stopped early */
}

/* One of MKL's v?Rng* functions. An int32 fill takes one double parameter. */
typedef struct MklFill {
  void (*function)(void);
  void *stream;
  CuMatrix x;
  int method, parameter_count;
  double parameters[4];
} MklFill;

/* MKL is found at run time, so its header may not be here. */
#define CALL_AS(...) ((int (*)(int, void *, int, void *, __VA_ARGS__))fill->function)
#define CALL_REAL(Real)                                                                            \
  (fill->parameter_count == 2   ? CALL_AS(Real, Real)(WHERE, p[0], p[1])                           \
   : fill->parameter_count == 3 ? CALL_AS(Real, Real, Real)(WHERE, p[0], p[1], p[2])               \
                                : CALL_AS(Real, Real, Real, Real)(WHERE, p[0], p[1], p[2], p[3]))
#define WHERE fill->method, fill->stream, (int)(fill->x.rows * fill->x.cols), fill->x.data

void fill_by_mkl(void *context) {
  const MklFill *fill = context;
  const double *p = fill->parameters;
  int status = fill->x.type == CUMATRIX_FLOAT    ? CALL_REAL(float)
               : fill->x.type == CUMATRIX_DOUBLE ? CALL_REAL(double)
                                                 : CALL_AS(double)(WHERE, p[0]);
  check_peer("MKL", status);
}
