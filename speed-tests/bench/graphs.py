"""Fills that are replayed in a CUDA graph."""

import ctypes as c
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import machine
import task
from fills import FillJob
from native import call, library
from timing import Implementation

FILLS_IN_GRAPH = {task.ALONE_IN_GRAPH: 1, task.MANY_IN_GRAPH: 100}


class Graph(c.c_void_p):
    def __del__(self) -> None:
        library().free_graph(self)


class GraphJob(FillJob):
    """Times are for one of the graph's fills."""

    def for_each_fill(self, replay: Implementation) -> Implementation:
        fills = FILLS_IN_GRAPH[self.task.manner]
        return replace(replay, run=lambda calls: replay.run(calls) / fills)

    def ours(self) -> list[Implementation]:
        calls, rng = library(), c.byref(self.fill.rng)
        call("cu_rand_init_on", rng, rng, self.x.device)
        calls.capture_graph.restype = Graph
        fills = FILLS_IN_GRAPH[self.task.manner]
        graph = calls.capture_graph(calls.fill_once, c.byref(self.fill), fills)
        calls.cu_rand_free(rng)  # the graph keeps its state

        def run(replays: int) -> float:
            return float(calls.time_calls(calls.replay_graph, graph, c.c_int64(replays)))

        return [self.for_each_fill(self.checked("cumatrix", run, self.x))]

    def from_python(
        self, name: str, draw: Callable[[], Any], p: SimpleNamespace
    ) -> list[Implementation]:
        cuda = machine.torch_for(self.x.device).cuda
        graph = cuda.CUDAGraph()
        with cuda.graph(graph):
            for _ in range(FILLS_IN_GRAPH[self.task.manner]):
                result = draw()

        def replay() -> Any:
            graph.replay()
            return result

        return [self.for_each_fill(one) for one in super().from_python(name, replay, p)]
