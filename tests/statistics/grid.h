/* How a law's grid of parameters is written. */
#ifndef CUMATRIX_TESTS_STATISTICS_GRID_H
#define CUMATRIX_TESTS_STATISTICS_GRID_H

#include "base/integers.h"
#include "tests/statistics/laws.h"

// clang-format off
#define AT(...) {{__VA_ARGS__}, 0}
#define EXCEPT(types, ...) {{__VA_ARGS__}, types}
#define GRID(array) .grid = (array), .points = COUNT_OF(array)
// clang-format on

#endif
