/* The work on whole rows that Dirichlet and categorical draws share.

   A row is cut into segments. A segment's peak is its largest value, and its mass is the sum of
   its weights relative to that peak. The peaks and masses of a row's segments form a shorter row,
   one level up, and so on until a row is one segment.

   A segment is summed pairwise: element i gains element i + n/2, and n is halved, until one is
   left. Padding with zeros changes nothing, and every back end can keep that order cheaply. */
#ifndef CUMATRIX_CURAND_ROWS_SEGMENTS_H
#define CUMATRIX_CURAND_ROWS_SEGMENTS_H

#include "base/backend.h"
#include "base/integers.h"
#include <cumatrix/matrix.h>

enum { SEGMENT = 256 };

/* What a value says of its weight. */
typedef enum Encoding {
  LOG_WEIGHTS,
  ENCODED_GAMMAS /* as distributions/common/dirichlet.h writes them */
} Encoding;

typedef struct Level {
  void *values;
  void *masses; /* NULL at the lowest level, where each is 1 */
  int64_t cols, stride;
} Level;

typedef enum SegmentTask {
  SUMMARISE, /* write each segment's peak and mass to `above` */
  NORMALISE, /* turn values into shares of their row, whose peak and mass are in `above` */
  CHOOSE     /* turn each row's choice of a segment into a choice of a column within it */
} SegmentTask;

/* A categorical draw on its way down the levels. */
typedef struct RowDraws {
  double *uniform; /* what is left of each row's uniform variate */
  int32_t *index;  /* unset above the top level; -1 for a bad row */
  CuMatrix out;    /* a column, which takes the lowest level's choices */
} RowDraws;

typedef struct SegmentJob {
  SegmentTask task;
  Encoding encoding;
  int64_t rows;
  Level level, above;
  RowDraws choices;
} SegmentJob;

SHARED_FN int64_t segments_in_row(const Level *level) {
  return divide_up(level->cols, SEGMENT);
}

/* The segments that a job visits in each row. */
SHARED_FN int64_t segments_visited(const SegmentJob *job) {
  return job->task == CHOOSE ? 1 : segments_in_row(&job->level);
}

typedef struct SegmentKernels {
  CuStatus (*run)(const SegmentJob *job);
  int widest_in_one_pass; /* NORMALISE needs no `above` for rows up to this wide */
} SegmentKernels;

DECLARE_UNIT_TABLES(SegmentKernels, segment_kernels)

#endif
