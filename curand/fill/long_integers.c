#include "curand/fill/long_integers.h"

DECLARE_CHOOSERS(integers)
DECLARE_CHOOSERS(long_integers)
DECLARE_CHOOSERS(long_integers_each)

static CuMatrix int64_as_double(const CuMatrix *m) {
  CuMatrix relabelled = *m;
  relabelled.type = m->type == CUMATRIX_INT64 ? CUMATRIX_DOUBLE : m->type;
  return relabelled;
}

/* Modulo 2^64. */
static uint64_t bits_of_bound(CuArgument bound) {
  double wrapped = bound.number < 0x1p63 ? bound.number : bound.number - 0x1p64;
  return (uint64_t)(bound.integer ? bound.integer : (int64_t)wrapped);
}

static CuStatus fill_from_numbers(CuRand *rng, const CuMatrix *x, Placement *placement,
                                  uint64_t first, uint64_t last) {
  const uint64_t span = last - first, above_least = first - (uint64_t)INT32_MIN;
  const bool is_narrow =
      span < UINT32_MAX && above_least <= UINT32_MAX && above_least + span <= UINT32_MAX;
  if (is_narrow || x->type != CUMATRIX_INT64) {
    const double bounds[] = {(double)(int64_t)first, (double)(int64_t)last + 1};
    return run_placed_fill(rng, x, placement, &(Request){CHOOSERS(integers), .parameter = bounds});
  }
  const CuMatrix out = int64_as_double(x);
  const double bounds[] = {as_bits(first), as_bits(last)};
  return run_placed_fill(rng, &out, placement,
                         &(Request){CHOOSERS(long_integers), .parameter = bounds});
}

CuStatus fill_long_integers(CuRand *rng, const CuMatrix *x, Placement *placement,
                            const Inspection *inspection, const CuArgument *bounds) {
  const bool excludes_hi = !(inspection->integer_flags & CUMATRIX_INCLUSIVE);
  if (!bounds[0].matrix && !bounds[1].matrix)
    return fill_from_numbers(rng, x, placement, bits_of_bound(bounds[0]),
                             bits_of_bound(bounds[1]) - excludes_hi);
  CuMatrix out = int64_as_double(x), matrices[2];
  CuArgument operands[2] = {bounds[0], bounds[1]};
  for (int i = 0; i < 2; i++) {
    if (bounds[i].matrix) {
      matrices[i] = int64_as_double(bounds[i].matrix);
      operands[i].matrix = &matrices[i];
    } else if (bounds[i].integer) {
      operands[i].number = as_bits((uint64_t)bounds[i].integer);
    }
  }
  double format[INTEGER_FORMAT_FIELDS];
  integer_format_of(inspection, format);
  return run_placed_fill(
      rng, &out, placement,
      &(Request){CHOOSERS(long_integers_each), format, operands, 2, .table = NULL});
}
