/* Captures work on the selected GPU into a CUDA graph. */
#ifndef CUMATRIX_SPEED_TESTS_GRAPH_H
#define CUMATRIX_SPEED_TESTS_GRAPH_H

#include "speed-tests/timing.h"

/* A graph of so many calls, one after another. */
void *capture_graph(Work *work, void *context, int calls);
Work replay_graph, free_graph;

#endif
