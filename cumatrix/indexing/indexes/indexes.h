/* What all calls that take indexes share: their checks, and what becomes of a bad index. */
#ifndef CUMATRIX_INDEXING_INDEXES_INDEXES_H
#define CUMATRIX_INDEXING_INDEXES_INDEXES_H

#include "cumatrix/operand.h"

/* Each good index is -1, or from 0 to limit - 1. */
typedef struct IndexList {
  const int32_t *data;
  int64_t step, limit;
} IndexList;

/* `count` pairs: a row and a column, or a range's start and end. With no data, the first list
   counts up from 0, and the second is all 0. */
typedef struct Indexes {
  IndexList first, second;
  int64_t count;
  bool are_ranges;
} Indexes;

typedef struct IndexPair {
  int64_t first, second;
} IndexPair;

SHARED_FN IndexPair pair_at(const Indexes *x, int64_t i) {
  return (IndexPair){x->first.data ? x->first.data[i * x->first.step] : i,
                     x->second.data ? x->second.data[i * x->second.step] : 0};
}

SHARED_FN bool is_within(int64_t index, int64_t limit) {
  return (uint64_t)index < (uint64_t)limit;
}

SHARED_FN bool is_bad_index(int64_t index, int64_t limit) {
  return index < -1 || index >= limit;
}

SHARED_FN bool is_bad_pair(const Indexes *x, IndexPair pair) {
  return is_bad_index(pair.first, x->first.limit) || is_bad_index(pair.second, x->second.limit) ||
         (x->are_ranges && pair.first == -1 && pair.second > -1);
}

SHARED_FN bool names_element(const Indexes *x, IndexPair pair) {
  return is_within(pair.first, x->first.limit) && is_within(pair.second, x->second.limit);
}

/* On a GPU, flags that an earlier kernel sets if the call must write nothing; see check.cuh. There
   are none on the host, or in a call that does not wait. */
typedef struct IndexCheck {
  int32_t *flags;
  int flag_count;
  int64_t *bad_count; /* if not NULL, the task adds the bad indexes to it */
} IndexCheck;

/* A call's own work, on dst's device. It may meet bad indexes, and must stay inside its operands.
 */
typedef CuStatus IndexedTask(const void *context, const Indexes *indexes, IndexCheck check);

/* A list as the caller passed it, and the number of rows or columns that it chooses from. */
typedef struct IndexArgument {
  const CuMatrix *list;
  const char *name;
  int64_t choices;
  const char *unit;
} IndexArgument;

static inline IndexArgument side_of(const CuMatrix *m, bool rows, const CuMatrix *list,
                                    const char *name) {
  return (IndexArgument){list, name, rows ? m->rows : m->cols, rows ? "rows" : "columns"};
}

typedef enum OnBadIndex { REFUSE, GIVE_NAN, SKIP_AND_COUNT } OnBadIndex;

typedef struct IndexedCall {
  const CuMatrix *dst;
  const char *indexed;         /* the name of the matrix that the indexes point into */
  IndexArgument first, second; /* the second is left zero if there is only one */
  int64_t count;               /* that each list must have */
  bool are_ranges, may_overwrite_indexes;
  OnBadIndex on_bad;
  const CuVector *bad_count;
} IndexedCall;

/* Checks the lists, brings them to dst's device as int32, and runs the task. */
INTERNAL CuStatus run_indexed(const IndexedCall *call, IndexedTask *task, const void *context);

/* One type, which must be real if the call `sums`; one device; no overlap. */
INTERNAL CuStatus check_dst_and_src(const CuMatrix *dst, const CuMatrix *src, bool sums);

/* If rows are indexed, they must have as many columns, and the other way round. */
INTERNAL CuStatus check_other_side(const CuMatrix *dst, const CuMatrix *src, bool rows_are_indexed);

/* One row or column, or empty. */
INTERNAL CuStatus check_line(const CuMatrix *m, const char *name);

/* Such a line of integers. */
INTERNAL CuStatus check_index_list(const CuMatrix *list, const char *name);

/* Runs the task after a check, and waits for the check alone. */
INTERNAL CuStatus run_checked_on_gpu(const Indexes *indexes, IndexedTask *task, const void *context,
                                     bool *refused);
INTERNAL CuStatus count_bad_on_gpu(const Indexes *indexes, int64_t *bad_count);

#if HAVE_CUDA
#define HOST_OR_GPU(device, on_host, on_gpu) ((device) == CUMATRIX_HOST ? (on_host) : (on_gpu))
#else
#define HOST_OR_GPU(device, on_host, on_gpu) (on_host)
#endif

#endif
