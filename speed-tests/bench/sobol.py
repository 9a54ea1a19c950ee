"""Scrambled Sobol points from Python, on the host. programs/sobol.cu has the GPU's."""

from collections.abc import Iterator
from typing import Any

import machine
from native import Layout
from task import PYTHON, SCIPY, SOBOL, Row, Task
from timing import Implementation, python_loop


class SobolJob:
    def __init__(self, task: Task) -> None:
        self.points, self.dimensions = task.layout.rows, task.layout.cols

    def timed(self, name: str, module: Any) -> list[Implementation]:
        if not module:
            return []
        sobol = module.Sobol(self.dimensions, seed=1)

        def is_stratified() -> bool:
            strata = sobol.reset().random(self.points)[:, -1] * self.points // 1
            return sorted(strata) == list(range(self.points))

        return [Implementation(name, python_loop(lambda: sobol.random(self.points)), is_stratified)]

    def ours(self) -> list[Implementation]:
        return self.timed("cumatrix", machine.optional_module("cumatrix", "the Python package"))

    def scipy(self) -> list[Implementation]:
        return self.timed(SCIPY, machine.optional_module("scipy.stats.qmc", SCIPY))


def rows() -> Iterator[Row]:
    small = [(1, 8), (256, 5), (1, 21201)]
    for shape in [*small, (1 << 20, 1), (1 << 17, 3), (1 << 14, 10), (1024, 252), (16, 21201)]:
        yield Row(Task(SOBOL, "double", Layout(*shape), manner=PYTHON), (SCIPY,))
