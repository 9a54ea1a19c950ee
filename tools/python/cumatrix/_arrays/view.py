"""Arrays of any dimension on any device."""

import math
import operator
import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cumatrix import _core

HOST = -1
DEFAULT_STREAM = 0
ANY_STREAM = -1

Shape = tuple[int, ...]
Size = int | Sequence[int]
# The arguments of cu_matrix_wrap: address, rows, cols, stride, dtype and device.
MatrixFields = tuple[int, int, int, int, np.dtype[Any], int]


class View(NamedTuple):
    address: int
    shape: Shape
    strides: Shape  # in elements
    dtype: np.dtype[Any]
    device: int
    stream: int  # where the owner queues its work
    writable: bool
    owner: Any  # keeps the elements alive

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def as_row(self) -> MatrixFields:
        """All of a packed view, as one row."""
        size = math.prod(self.shape)
        return self.address, 1, size, size, self.dtype, self.device

    def as_rows(self, cols: int) -> MatrixFields:
        """All of a packed view, in rows of that length."""
        return self.address, self.size // cols, cols, cols, self.dtype, self.device

    def strided_rows(self) -> MatrixFields | None:
        """The rows along the last axis, if each is packed and they are evenly spaced."""
        *axes, (cols, step) = zip(self.shape, self.strides, strict=True)
        rows, stride = 1, cols
        for length, own in reversed(axes):
            if length != 1 and rows == 1:
                stride = own
            elif length != 1 and own != rows * stride:
                return None
            rows *= length
        fits = (step == 1 or cols == 1) and stride >= cols
        return (self.address, rows, cols, stride, self.dtype, self.device) if fits else None

    def at(self, index: Sequence[int]) -> "View":
        """What is left once the first axes are indexed."""
        offset = self.dtype.itemsize * sum(map(operator.mul, index, self.strides))
        rest = len(index)
        return self._replace(
            address=self.address + offset, shape=self.shape[rest:], strides=self.strides[rest:]
        )

    def is_packed(self) -> bool:
        packed = packed_strides(self.shape)
        if self.strides == packed or self.size == 0:
            return True
        return all(
            n == 1 or a == b for n, a, b in zip(self.shape, self.strides, packed, strict=True)
        )

    def reversed_axes(self) -> list[int]:
        axes = range(len(self.shape)) if self.size else ()
        return [axis for axis in axes if self.strides[axis] < 0 and self.shape[axis] > 1]

    def flipped(self, axes: Sequence[int]) -> "View":
        offset = sum(self.strides[axis] * (self.shape[axis] - 1) for axis in axes)
        strides = tuple(-s if axis in axes else s for axis, s in enumerate(self.strides))
        return self._replace(address=self.address + offset * self.dtype.itemsize, strides=strides)

    def broadcast_to(self, shape: Shape) -> "View":
        steps = [s if n > 1 else 0 for n, s in zip(self.shape, self.strides, strict=True)]
        return self._replace(shape=shape, strides=(0,) * (len(shape) - len(steps)) + tuple(steps))

    def without_broadcasts(self) -> "View":
        if 0 not in self.strides:
            return self
        axes = zip(self.shape, self.strides, strict=True)
        return self._replace(shape=tuple(n if step else min(n, 1) for n, step in axes))

    def ndarray(self) -> NDArray[Any]:
        """The same elements, which must be on the host."""
        return _core.as_ndarray(self)


@lru_cache(maxsize=256)
def packed_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def new_view(shape: Shape, dtype: np.dtype[Any], device: int) -> View:
    """Its stream is the one in use."""
    strides = packed_strides(shape)
    memory = _core.Memory(min(math.prod(shape), sys.maxsize), dtype, device)
    return View(memory.address, shape, strides, dtype, device, memory.stream, True, memory)


def view_of_ndarray(array: NDArray[Any], name: str = "the array") -> View:
    fields = _core.describe(array)
    if fields is None:
        raise ValueError(f"the elements of {name} are not aligned to their type, {array.dtype}")
    return View._make(fields)


def dtype_of(dtype: Any) -> np.dtype[Any]:
    """As numpy.dtype, but it takes PyTorch's too, and gives our own for any bfloat16."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    if isinstance(dtype, str) and dtype == "bfloat16":
        return _core.bfloat16
    found: np.dtype[Any] = np.dtype(dtype)
    return _core.bfloat16 if found.type.__name__ == "bfloat16" else found


def dtype_name(dtype: np.dtype[Any]) -> str:
    return "bfloat16" if dtype == _core.bfloat16 else str(dtype)


def shape_of(size: Any) -> Shape:
    if type(size) is int and size >= 0:
        return (size,)
    try:
        shape = tuple(map(operator.index, size if np.iterable(size) else [size]))
    except TypeError:
        raise TypeError(f"size is {size!r}; it must be an integer or a sequence of them") from None
    if shape and min(shape) < 0:
        raise ValueError(f"size is {size}; it cannot be negative")
    return shape


@lru_cache(maxsize=256)
def device_index(name: str) -> int:
    if name == "cpu":
        return HOST
    if match := re.fullmatch(r"cuda(?::([0-9]{1,8}))?", name):
        return int(match[1] or 0)
    raise ValueError(f'device is "{name}"; it must be "cpu", "cuda" or such as "cuda:1"')


def device_name(index: int) -> str:
    return "cpu" if index == HOST else f"cuda:{index}"
