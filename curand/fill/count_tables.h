/* Alias tables for Poisson and (negative) binomial counts. Each thread caches its latest few. */
#ifndef CUMATRIX_CURAND_FILL_COUNT_TABLES_H
#define CUMATRIX_CURAND_FILL_COUNT_TABLES_H

#include "curand/fill/alias_table.h"
#include "curand/fill/driver.h"

typedef struct CountTable {
  CountDistribution counts;
  uint64_t last_use;      /* 0 while it is for no distribution */
  int64_t first, columns; /* `first` is the value of column 0 */
  int short_fills;        /* for which only some columns were built */
  bool is_built;          /* in whole */
  void *data;
} CountTable;

/* Call backend_enter first. The table stays valid until this thread's next such call.
   `only_reader` is NULL, or a plain fill on the host; a short one may get just its own columns. */
INTERNAL CuStatus find_count_table(const CountDistribution *counts, int device,
                                   const Fill *only_reader, CountTable *table);

/* During a capture, where a cached table would be overwritten. This one belongs to the graph. */
INTERNAL CuStatus make_count_table_for_graph(const CountDistribution *counts, int device,
                                             CountTable *table);

#endif
