"""The Generator, and its state."""

import secrets
import threading
from typing import Any

import numpy as np

from cumatrix._arguments import unsigned
from cumatrix._arrangements import Arrangements
from cumatrix._distributions import Distributions
from cumatrix._rows import Rows
from cumatrix._view import device_index, device_name

_spawn_lock = threading.Lock()


class Generator(Distributions, Rows, Arrangements):
    """A stream of random numbers that is the same on every device, and the same as in C.

    Parameters are numbers, or arrays that broadcast. The distributions also take:

    size    the result's shape; by default that of the parameters, so numbers give a number
    dtype   float64 or float32; if discrete, also int64 (the default) or int32 (that on a GPU)
    out     a NumPy, PyTorch or CuPy array, or a Matrix, to fill in place and return
    device  "cpu" for a NumPy array; "cuda" or such as "cuda:1" for a Matrix
    """

    def __init__(self, seed: int | None = None, stream: int = 0, *, device: Any = "cpu") -> None:
        """Each seed and stream is an independent sequence. With no seed, the system gives one."""
        seed = secrets.randbits(64) if seed is None else unsigned("seed", seed, 64)
        super().__init__(seed, unsigned("stream", stream, 32), device_index(str(device)))
        self._spawned = 0

    @property
    def device(self) -> str:
        """Where results go, unless a call or its arrays say otherwise."""
        return device_name(self._device)

    @property
    def state(self) -> str:
        """The string of cu_rand_save, with the count of children if any have been spawned."""
        text = self._save()
        if not self._spawned:
            return text
        return f"cumatrix2{text.removeprefix('cumatrix1')}-{self._spawned:016x}"

    @state.setter
    def state(self, text: str) -> None:
        self._load(text)
        version, *_, last = text.strip().split("-")
        self._spawned = int(last, 16) if version == "cumatrix2" else 0

    def skip(self, elements: int) -> None:
        """Advances as a draw of that many elements would."""
        self._skip(unsigned("elements", elements, 64))

    def spawn(self, n_children: int) -> list["Generator"]:
        """New independent generators. This one's own numbers stay as they were."""
        count = unsigned("n_children", n_children, 32)
        with _spawn_lock:
            first = self._spawned
            self._spawned += count
        children = []
        for child in range(first, first + count):
            sequence = np.random.SeedSequence(self.seed, spawn_key=(self.stream, child))
            low, high, stream = map(int, sequence.generate_state(3))
            children.append(type(self)(high << 32 | low, stream, device=self.device))
        return children

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (0,), (self._save(), self._device, self._spawned)

    def __setstate__(self, saved: tuple[str, int, int]) -> None:
        state, device, self._spawned = saved
        super().__init__(0, 0, device)
        self._load(state)

    def __repr__(self) -> str:
        return (
            f"<cumatrix.Generator seed={self.seed} stream={self.stream} "
            f"position={self.position} device={self.device!r}>"
        )
