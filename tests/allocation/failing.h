/* A copy of the library whose allocations can be refused and counted: host, GPU and pinned memory,
   pools, events, and the handles of cuBLAS, cuSOLVER and cuRAND. tests.cmake links it. */
#ifndef CUMATRIX_TESTS_ALLOCATION_FAILING_H
#define CUMATRIX_TESTS_ALLOCATION_FAILING_H

#include <limits.h>
#include <stdbool.h>

enum { ALL_THE_REST = INT_MAX };

/* Grants the calling thread's next `granted` allocations, and then refuses `refused` of them. */
void refuse_allocations(int granted, int refused);

/* Grants all from now on, and says whether any was refused. */
bool stop_refusing(void);

/* Of all threads. It first frees what the process keeps for reuse, so the next call must ask. */
int live_allocations(void);

/* The rest serves the diverted calls. */

bool allocation_is_refused(void);
void note_allocated(const void *thing);
void note_freed(const void *thing);
void free_idle_pinned_buffers(void);

/* Opens the function that gets the library's calls of `name`. REAL(name) is the original. */
#define DIVERT(Result, name)                                                                       \
  __typeof__(name) __real_##name, __wrap_##name;                                                   \
  Result __wrap_##name
#define REAL(name) __real_##name

#endif
