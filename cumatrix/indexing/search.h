/* Binary search, for the host and for a GPU. */
#ifndef CUMATRIX_INDEXING_SEARCH_H
#define CUMATRIX_INDEXING_SEARCH_H

#include "cumatrix/operand.h"

/* `indexes` and `values` have one shape, which is not empty, and `sorted` has a row for each of
   theirs. */
typedef struct Search {
  Operand indexes, sorted, values;
  bool passes_equals;
} Search;

/* An element, exactly: an int64 as it is, and any other as a double. */
typedef struct SearchKey {
  double real;
  int64_t integer;
} SearchKey;

INLINE_FN SearchKey search_key(const void *data, int64_t offset, CuType type) {
  SearchKey key = {load_element(data, offset, type),
                   type == CUMATRIX_INT64 ? ((const int64_t *)data)[offset] : 0};
  return key;
}

/* A NaN is above every number. */
INLINE_FN bool sorts_before(SearchKey a, SearchKey b, CuType type) {
  return type == CUMATRIX_INT64 ? a.integer < b.integer : !(a.real >= b.real) & !isnan(a.real);
}

#ifdef __CUDACC__
enum { SEARCH_BATCH = 2 };
#else
enum { SEARCH_BATCH = 16 };
#endif

/* Looks up `count` values, at most SEARCH_BATCH, whose indexes are first, first + spacing, and so
   on. It skips those from `end` on. They halve their ranges in step and with no branch, so that
   their loads overlap. */
INLINE_FN void search_batch(const Search *s, CuType type, int count, int64_t first, int64_t spacing,
                            int64_t end) {
  const int64_t cols = s->values.cols;
  SearchKey value[SEARCH_BATCH];
  void *index[SEARCH_BATCH];
  int64_t row_start[SEARCH_BATCH], found[SEARCH_BATCH];
  for (int i = 0; i < count; i++) {
    const int64_t at = smaller(first + i * spacing, end - 1);
    const int64_t row = at < cols ? 0 : at / cols, col = at - row * cols;
    value[i] = search_key(address_at(s->values, row, col), 0, type);
    index[i] = address_at(s->indexes, row, col);
    row_start[i] = row * s->sorted.row_step;
    found[i] = 0;
  }
  for (int64_t places = s->sorted.cols + 1; places > 1; places -= places / 2) {
    for (int i = 0; i < count; i++) {
      const int64_t middle = row_start[i] + (found[i] + places / 2 - 1) * s->sorted.col_step;
      const SearchKey probe = search_key(s->sorted.data, middle, type);
      const bool passes = s->passes_equals ? !sorts_before(value[i], probe, type)
                                           : sorts_before(probe, value[i], type);
      found[i] += places / 2 & -(int64_t)passes;
    }
  }
  for (int i = 0; i < count; i++)
    if (first + i * spacing < end)
      copy_integer(index[i], s->indexes.type, &found[i], CUMATRIX_INT64);
}

/* Follows gpu_enter. */
INTERNAL CuStatus search_on_gpu(const Search *search);

#endif
