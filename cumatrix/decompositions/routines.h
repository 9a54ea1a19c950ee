/* What LAPACK, cuSOLVER and our own kernels supply for decompositions. All three work on columns,
   so every matrix here is stored transposed: a row of the CuMatrix is a column. None is empty. */
#ifndef CUMATRIX_DECOMPOSITIONS_ROUTINES_H
#define CUMATRIX_DECOMPOSITIONS_ROUTINES_H

#include "base/backend.h"
#include "cumatrix/blas/routines.h"
#include <string.h>

/* A matrix cut into `count` tiles of rows, each of which has a QR factorisation of its own. If
   there are several, none is wider than it is tall. */
typedef struct Tiles {
  CuMatrix a;
  int64_t count;
  int64_t k;        /* reflectors in a tile: the lesser side of a */
  CuMatrix scratch; /* made by `factor`, which keeps the reflectors here or in a */
} Tiles;

SHARED_FN int64_t tile_start(const Tiles *tiles, int64_t tile) {
  return tiles->a.cols * tile / tiles->count;
}

/* Householder QR. `stack` and `top` have k rows for each tile. */
typedef struct Householder {
  int64_t (*most_tile_rows)(int64_t cols);
  /* Puts each tile's R in `stack`. */
  CuStatus (*factor)(Tiles *tiles, const CuMatrix *stack);
  /* Sets each tile of q to the tile's thin Q times its rows of `top`. For a single tile,
     `top` is diagonal. */
  CuStatus (*expand)(const Tiles *tiles, const CuMatrix *q, const CuMatrix *top);
} Householder;

enum { MOST_HOST_KERNEL_COLS = 64, MOST_GPU_KERNEL_COLS = 128 }; /* that our own kernels take */

DECLARE_UNIT_TABLES(Householder, householder)
INTERNAL const Householder lapack_householder, cusolver_householder;

/* The next three serve both of the host's Householders. */

typedef struct TileJob {
  const Tiles *tiles;
  const CuMatrix *stack, *q; /* or, for `expand`, top and q */
} TileJob;

static inline int64_t most_host_tile_rows(int64_t cols) {
  enum {
    CACHED_ROWS = 1024, /* so that a tile stays in the cache, and its sums are short */
    LEAST_ASPECT = 16   /* so that the stack adds little work */
  };
  return larger(CACHED_ROWS, LEAST_ASPECT * cols);
}

/* Copies the first `count` of `length` elements, and zeroes the rest. */
static inline void copy_padded(void *to, const void *from, int64_t count, int64_t length,
                               CuType type) {
  int64_t size = element_bytes(type);
  memcpy(to, from, (size_t)(count * size));
  memset((char *)to + count * size, 0, (size_t)((length - count) * size));
}

/* These destroy the finite, square matrix a, and give LAPACK's `info`. `values` is packed. */
typedef struct Spectral {
  /* In ascending order. If `with_vectors`, they replace a. */
  CuStatus (*eigen)(const CuMatrix *a, const CuMatrix *values, bool with_vectors, int *info);
  /* a = u diag(values) vt, in descending order. u and vt are both empty if they are not wanted. */
  CuStatus (*svd)(const CuMatrix *a, const CuMatrix *values, const CuMatrix *u, const CuMatrix *vt,
                  int *info);
} Spectral;

INTERNAL const Spectral lapack_spectral, cusolver_spectral;

#endif
