"""Gaussian fills from Python, on the GPU, of parts and of tensors with other strides."""

from collections.abc import Callable
from typing import Any

import machine
import numpy as np
import task
from fills import FillJob
from timing import Implementation, python_loop

# Each views the task's matrix.
VIEWS: dict[str, Callable[[Any], Any]] = {
    task.CHANNELS_LAST: lambda x: x.view(-1, 32, 32, x.shape[1]).permute(0, 3, 1, 2),
    task.TRANSPOSED: lambda x: x.T,
    task.BROADCAST_SCALE: lambda x: x.view(32, -1, x.shape[1]),
    task.COLUMN_SHARD: lambda x: x,
}


class PartJob(FillJob):
    def timed(self, name: str, draw_into: Callable[[Any, Any], Any]) -> list[Implementation]:
        if not machine.torch_for(self.x.device):
            return []
        x = VIEWS[self.task.manner](machine.as_tensor(self.x))
        scale = x.new_ones(32, 1, self.x.cols) if self.task.manner == task.BROADCAST_SCALE else 1.0
        return [self.checked(name, python_loop(lambda: draw_into(x, scale)), self.x)]

    def ours(self) -> list[Implementation]:
        if not (package := machine.optional_module("cumatrix", "the Python package")):
            return []
        rng, rows, cols = package.Generator(1), self.x.rows, self.x.cols
        shard = {"size": (rows, rows), "part": np.s_[:, cols : 2 * cols]}
        where = shard if self.task.manner == task.COLUMN_SHARD else {}
        return self.timed("cumatrix", lambda x, scale: rng.normal(0.0, scale, out=x, **where))

    def torch(self) -> list[Implementation]:
        if self.task.manner == task.BROADCAST_SCALE:
            return self.timed(task.TORCH, lambda x, scale: x.normal_().mul_(scale))
        return self.timed(task.TORCH, lambda x, _: x.normal_())
