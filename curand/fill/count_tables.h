/* Alias tables for Poisson and (negative) binomial counts. Each thread caches its latest few. */
#ifndef CUMATRIX_CURAND_FILL_COUNT_TABLES_H
#define CUMATRIX_CURAND_FILL_COUNT_TABLES_H

#include "curand/fill/alias_table.h"

typedef struct CountTable {
  CountDistribution counts;
  uint64_t last_use;      /* 0 while it holds no table */
  int64_t first, columns; /* `first` is the value of column 0 */
  void *data;
} CountTable;

/* Call backend_enter first. The table stays valid until this thread's next such call. */
INTERNAL CuStatus find_count_table(const CountDistribution *counts, int device, CountTable *table);

/* During a capture, where a cached table would be overwritten. This one belongs to the graph. */
INTERNAL CuStatus make_count_table_for_graph(const CountDistribution *counts, int device,
                                             CountTable *table);

#endif
