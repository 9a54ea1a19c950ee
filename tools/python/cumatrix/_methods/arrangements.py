"""Choices and permutations of a population."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cumatrix import _core
from cumatrix._arguments import check_elements, unsigned
from cumatrix._arrays.streams import in_order_with
from cumatrix._arrays.view import HOST, Shape, Size, device_name, shape_of
from cumatrix._matrix import (
    Matrix,
    device_of_input,
    host_array,
    host_values,
    view_of_input,
)
from cumatrix._methods import shuffling
from cumatrix._methods.drawing import view_of
from cumatrix._methods.integers import INTEGERS, Integers
from cumatrix._methods.shuffling import length_along


def _has_no_axes(x: Any) -> bool:
    return isinstance(x, (int, np.integer)) or (not isinstance(x, list) and np.ndim(x) == 0)


def _population(a: Any, replace: bool) -> int:
    try:
        return unsigned("a", a, 63 if replace else 53)
    except TypeError:
        raise ValueError(f"a is {a!r}; it must be an integer or a sequence") from None


def _check_weights(p: NDArray[Any]) -> None:
    check_elements("p", p, np.isfinite(p) & (p >= 0), "it must be finite and not negative")


def _entries(values: NDArray[Any], indices: Any, axis: int) -> Any:
    """As numpy.take, but an array of indices gives an array even if it has no axes."""
    if isinstance(indices, np.ndarray) and indices.ndim == 0 and values.ndim == 1:
        return values.take(indices[None]).reshape(())
    return values.take(indices, axis)


def _check_destination(out: Any, x: NDArray[Any]) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is a {type(out).__name__}; it must be a NumPy array")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if out.shape != x.shape:
        raise ValueError(f"out has shape {out.shape}, and x {x.shape}; they need the same shape")
    if not np.can_cast(x.dtype, out.dtype):
        raise TypeError(f"Cannot cast x from {x.dtype} to out's {out.dtype} without loss")


def _placed(values: Any, device: int) -> Any:
    """Takes a result from the host to its device, where integers are int32."""
    if device == HOST:
        return values
    values = np.asarray(values)
    if values.dtype.kind in "iu":
        narrow = values.astype(np.int32)
        if (narrow != values).any():
            raise ValueError('on a GPU integers are int32, which cannot hold these; use "cpu"')
        values = narrow
    return Matrix(values, device_name(device))


class Arrangements(Integers):
    def choice(
        self,
        a: Any,
        size: Size | None = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
        *,
        device: Any = None,
        part: Any = None,
    ) -> Any:
        """Entries of the array a, or numbers below the integer a. p need not sum to 1."""
        values = None if _has_no_axes(a) else np.asarray(host_array(a))
        count = _population(a, replace) if values is None else length_along(values, axis)
        if values is None:
            index = self._choose_device(device, (a, p))
        else:
            index = self._device_of_entries(values, device, a, p)
        indices_at = index if values is None else HOST
        weights: Any = None
        if p is not None:
            stays = not replace and device_of_input(p) != HOST
            weights = view_of_input(p) if stays else np.ascontiguousarray(host_values(p))
            if weights.shape != (count,):
                raise ValueError(f"p has shape {weights.shape}, but a has {count} entries")
        shape = () if size is None else shape_of(size)
        if count == 0 and math.prod(shape) > 0:
            raise ValueError("a has no entries to choose from")
        if not replace:
            if part is not None:
                raise ValueError("a choice without replacement has no parts; index its result")
            indices = self._distinct_indices(count, shape, weights, indices_at)
            if size is None and indices_at == HOST:
                indices = indices.item()
        elif weights is None or count == 0:
            indices = self._state.draw(INTEGERS, indices_at, size, None, None, None, part, 0, count)
        else:
            indices = self._weighted_indices(weights, size, device_name(indices_at), part)
        return indices if values is None else _placed(_entries(values, indices, axis), index)

    def _weighted_indices(self, p: NDArray[Any], size: Any, device: str, part: Any) -> Any:
        sampler = _core.Sampler("choice", p)
        try:
            return self._draw(sampler, size, None, None, device, part=part)
        except ValueError:
            _check_weights(p)  # which says it in Python's names
            raise

    def _device_of_entries(self, values: NDArray[Any], device: Any, *arrays: Any) -> int:
        """Where entries taken from `values` go. The generator's own device does not count."""
        are_numbers = values.dtype.kind in "iuf"
        if device is None and (not are_numbers or all(device_of_input(a) == HOST for a in arrays)):
            return HOST
        index = self._choose_device(device, arrays)
        if index != HOST and not are_numbers:
            raise ValueError(f"a GPU cannot hold {values.dtype}; draw indices there instead")
        return index

    def _distinct_indices(self, count: int, shape: Shape, p: Any, device: int) -> Any:
        if p is None or count == 0:
            result = self._new_result(shape, None, device, ())
            if device == self._state.device == HOST:
                self._state.fill("sample", result.reshape(-1, 1), count)
                return result
            with in_order_with(target := view_of(result), generator=self._state.device):
                self._state.fill("sample", target.as_rows(1), count)
            return result
        try:
            return self._draw_by_row("weighted_sample", shape, 0, None, device_name(device), p)
        except ValueError:
            _check_weights(host_values(p))  # which says it in Python's names
            raise

    def _order(self, count: int, device: int = HOST) -> Any:
        if count < 0:
            raise ValueError(f"x is {count}; it cannot be negative")
        if device == self._state.device == HOST:
            order = np.empty(count, np.int64)
            self._state.fill("permutation", order)
            return order
        return self._draw_by_row("permutation", (count,), 0, None, device_name(device))

    def permutation(self, x: Any, axis: int = 0, *, device: Any = None) -> Any:
        """The numbers below the integer x, or a copy of the array x, in a random order."""
        if _has_no_axes(x):
            if not hasattr(x, "__index__"):
                length_along(np.asarray(x), axis)  # which raises as NumPy does
            arrays = () if isinstance(x, int) else (x,)
            return self._order(operator.index(x), self._choose_device(device, arrays))
        values = host_array(x)
        index = self._device_of_entries(values, device, x)
        return _placed(values.take(self._order(length_along(values, axis)), axis), index)

    def permuted(self, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
        """A copy of x in which each line along the axis, or else the whole, is shuffled by itself.

        `out` is a NumPy array, and may be x.
        """
        device = device_of_input(x)
        if device != HOST and out is None:
            view = view_of_input(x)
            if view.size and view.shape and axis in (-1, len(view.shape) - 1):
                cols = view.shape[-1]
                return self._draw_by_row("permuted", view.shape, cols, view.dtype, None, view)
        values = np.asarray(host_array(x))
        if out is not None:
            _check_destination(out, values)
        if axis is None:
            result = self._permuted_lines(values.reshape(-1)).reshape(values.shape)
        else:
            length_along(values, axis)
            result = np.moveaxis(self._permuted_lines(np.moveaxis(values, axis, -1)), -1, axis)
        if out is None:
            return _placed(result, device)
        np.copyto(out, result)
        return out

    def _permuted_lines(self, lines: NDArray[Any]) -> NDArray[Any]:
        """The library moves any 4 or 8 bytes as a float's. For others it shuffles their indices."""
        if lines.size == 0:
            return lines.copy()
        if lines.itemsize not in (4, 8) or lines.dtype.hasobject:
            indices = np.broadcast_to(np.arange(lines.shape[-1]), lines.shape)
            return np.take_along_axis(lines, self._permuted_lines(indices), -1)
        bits = np.require(lines, requirements=["C", "A"]).view(f"f{lines.itemsize}")
        shuffled: NDArray[Any] = self._draw_by_row(
            "permuted",
            bits.shape,
            bits.shape[-1],
            bits.dtype,
            "cpu",
            bits.reshape(-1, bits.shape[-1]),
        )
        return shuffled.view(lines.dtype)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts an array of any framework, or a list, in a random order."""
        if not (axis == 0 and self._state.shuffle(x)):
            shuffling.shuffle(x, axis, self._order)
