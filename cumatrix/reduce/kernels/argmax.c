/* One pass finds the largest key and the first group of vectors that holds it. */
#include "cumatrix/reduce/kernels/argmax.h"
#include "cumatrix/reduce/kernels/extremes.h"
#include "cumatrix/reduce/kernels/horizontal.h"

enum { GROUP_VECTORS = 4, GROUP = GROUP_VECTORS * LANES };

typedef struct Search {
  Real best, group; /* the group's first index, which a float holds exactly */
  Mask all_numbers; /* also false if opposite infinities meet, which only costs time */
} Search;

/* A vector that would pass the end is moved back, which only repeats elements. */
LANE_FN int64_t vector_start(int64_t at, int64_t count) {
  return smaller(at, count - LANES);
}

LANE_FN void search_group(Search *search, const Scalar *x, int64_t at, int64_t count,
                          const Settings *settings, Real group, bool is_last) {
  Real keys[GROUP_VECTORS];
  UNROLL
  for (int v = 0; v < GROUP_VECTORS; v++, at += LANES)
    keys[v] = extreme_key(load(x + (is_last ? vector_start(at, count) : at)), settings);
  search->all_numbers &=
      is_number(add_by_fma(add_by_fma(keys[0], keys[1]), add_by_fma(keys[2], keys[3])));
  Real top = maximum(maximum(keys[0], keys[1]), maximum(keys[2], keys[3]));
  search->group = pick(less(search->best, top), group, search->group);
  search->best = maximum(search->best, top);
}

LANE_FN Search search_row(const Scalar *x, int64_t count, const Settings *settings) {
  Search search = {splat(-INFINITY), splat(0), all_lanes()};
  Real group = splat(0);
  int64_t at = 0;
  for (; at + GROUP <= count; at += GROUP) {
    search_group(&search, x, at, count, settings, group, false);
    group += splat(GROUP);
  }
  if (at < count)
    search_group(&search, x, at, count, settings, group, true);
  return search;
}

LANE_FN int64_t index_in_group(const Scalar *x, int64_t at, int64_t count, const Settings *settings,
                               Real best) {
  int64_t start = vector_start(at, count);
  uint64_t hits = 0; /* a branch on each vector could not be predicted */
  UNROLL
  for (int v = 0; v < GROUP_VECTORS; v++, at += LANES) {
    int64_t from = vector_start(at, count);
    hits |= (uint64_t)mask_bits(equal(extreme_key(load(x + from), settings), best))
            << (from - start);
  }
  return start + __builtin_ctzll(hits);
}

static int64_t argmax_one_by_one(const Scalar *x, int64_t count, const Settings *settings) {
  int64_t best = 0;
  for (int64_t i = 1; i < count && !isnan(x[best]); i++)
    if (mask_bits(beats(extreme_key(splat(x[i]), settings), extreme_key(splat(x[best]), settings))))
      best = i;
  return best;
}

/* Each stage runs over all the rows before the next starts, so their latencies overlap. */
void ARGMAX(LANE_BITS)(const void *data, int64_t pitch, int rows, int64_t count,
                       const Settings *settings, double *values, double *indices) {
  const Settings own = *settings;
  Search found[ARGMAX_MOST_ROWS];
  Real best[ARGMAX_MOST_ROWS];
  int64_t group[ARGMAX_MOST_ROWS];
  int searched = count < LANES ? 0 : rows;
  for (int r = 0; r < searched; r++) {
    found[r] = search_row((const Scalar *)data + r * pitch, count, &own);
    best[r] = combine_lanes(LARGEST, found[r].best);
  }
  for (int r = 0; r < searched; r++) {
    Real groups =
        pick(equal(found[r].best, best[r]), -found[r].group, splat(-ARGMAX_MOST_ELEMENTS));
    group[r] = (int64_t)-first_lane(combine_lanes(LARGEST, groups));
  }
  for (int r = 0; r < rows; r++) {
    const Scalar *x = (const Scalar *)data + r * pitch;
    int64_t index = r < searched && !mask_bits(inverse(found[r].all_numbers))
                        ? index_in_group(x, group[r], count, &own, best[r])
                        : argmax_one_by_one(x, count, settings);
    values[r] = x[index];
    indices[r] = (double)index;
  }
}
