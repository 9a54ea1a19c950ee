"""Hands a generator to a user's kernel, which draws from it through <cumatrix/draw.h>."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cumatrix._arguments import unsigned
from cumatrix._arrays.streams import is_capturing
from cumatrix._arrays.view import HOST
from cumatrix._bit_generator import BitGenerator
from cumatrix._methods.drawing import Drawing


def get_include() -> str:
    """The folder of the C headers, for a compiler's -I option."""
    return str(Path(__file__).parents[1] / "include")


class Kernels(Drawing):
    _bits: BitGenerator

    @contextmanager
    def for_kernel(self, elements: int) -> Iterator[NDArray[Any]]:
        """Gives a CuRand to pass by value, as CuPy takes a struct. Launch inside the block.

        The kernel may draw at offsets below `elements`, and the generator advances that far.
        """
        count = unsigned("elements", elements, 64)
        if self._state.device == HOST and is_capturing():
            raise RuntimeError(
                "the stream is being captured into a graph, and each replay would repeat the same "
                "random numbers; capturable=True makes a generator that can be captured"
            )
        with self._bits._writing():
            struct = self._state.reserve(count)
        yield np.frombuffer(struct, [("bytes", np.uint64, len(struct) // 8)])
        if self._state.device != HOST:  # the kernel has to read the state before it moves
            with self._bits._writing():
                self._state.skip(count)
