"""Choices and permutations of a population."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cumatrix import _core
from cumatrix._arguments import check_elements, unsigned
from cumatrix._arrays.streams import in_order_with
from cumatrix._arrays.view import HOST, Size, device_name, dtype_of, shape_of
from cumatrix._matrix import (
    Matrix,
    device_of_input,
    holds_our_bfloat16,
    host_array,
    host_elements,
    host_values,
    view_of_input,
)
from cumatrix._methods import shuffling
from cumatrix._methods.drawing import Drawing, fill_rows, new_result, view_of
from cumatrix._methods.elementwise import keywords_from
from cumatrix._methods.integers import INTEGERS
from cumatrix._methods.shuffling import length_along


def _has_no_axes(x: Any) -> bool:
    if isinstance(x, np.ndarray):
        return x.ndim == 0
    return isinstance(x, int) or (not isinstance(x, (list, tuple, range)) and np.ndim(x) == 0)


def _population(a: Any, replace: bool) -> int:
    if type(a) is int and 0 <= a < 2**53:
        return a
    try:
        return unsigned("a", a, 63 if replace else 53)
    except TypeError:
        raise ValueError(f"a is {a!r}; it must be an integer or a sequence") from None


def _check_weights(p: NDArray[Any]) -> None:
    """Says in Python's names what the library has refused."""
    rule = "it must be finite and not negative"
    check_elements("p", p, lambda x: np.isfinite(x) & (x >= 0), rule)
    if not p.any():
        raise ValueError("p is all 0") from None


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
    if x.dtype != out.dtype and not np.can_cast(x.dtype, out.dtype):
        raise TypeError(f"Cannot cast x from {x.dtype} to out's {out.dtype} without loss")


def _placed(entries: Any, device: int, source: Any) -> Any:
    """Takes entries of `source` from the host to their device."""
    if device == HOST:
        if not holds_our_bfloat16(entries):
            return entries
        matrix = Matrix(entries, "cpu")
        return matrix if isinstance(entries, np.ndarray) else matrix.item()
    entries = np.asarray(entries)
    if entries.dtype.kind in "iu" and device_of_input(source) == HOST:
        narrow = entries.astype(np.int32)
        if (narrow != entries).any():
            raise ValueError('on a GPU integers are int32, which cannot hold these; use "cpu"')
        entries = narrow
    return Matrix(entries, device_name(device))


class Arrangements(Drawing):
    @keywords_from("device")
    def choice(
        self,
        a: Any,
        size: Size | None = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
        device: Any = None,
        part: Any = None,
    ) -> Any:
        """Entries of the array a, or numbers below the integer a. p need not sum to 1."""
        if type(a) is int or _has_no_axes(a):
            index = self._choose_device(device, a, p)
            return self._choose_indices(_population(a, replace), size, replace, p, index, part)
        values = np.asarray(host_elements(a))
        count, index = length_along(values, axis), self._device_of_entries(values, device, a, p)
        indices = self._choose_indices(count, size, replace, p, HOST, part)
        return _placed(_entries(values, indices, axis), index, a)

    def _choose_indices(
        self, count: int, size: Any, replace: bool, p: Any, device: int, part: Any
    ) -> Any:
        if p is not None:
            stays = not replace and device_of_input(p) != HOST
            weights: Any = (
                view_of_input(p, "p") if stays else np.ascontiguousarray(host_values(p, "p"))
            )
            if weights.shape != (count,):
                raise ValueError(f"p has shape {weights.shape}, but a has {count} entries")
        if count == 0 and (size is None or 0 not in shape_of(size)):
            raise ValueError("a has no entries to choose from")
        if not replace and part is not None:
            raise ValueError("a choice without replacement has no parts; index its result")
        if p is None or count == 0:
            if replace:
                return self._state.draw(INTEGERS, device, size, None, None, None, part, 0, count)
            return self._distinct_indices(count, size, None, device)
        try:
            if replace:
                sampler = _core.Sampler("choice", weights)
                return self._state.draw(sampler, device, size, None, None, None, part)
            return self._distinct_indices(count, size, weights, device)
        except ValueError:
            _check_weights(host_values(p, "p"))
            raise

    def _distinct_indices(self, count: int, size: Any, weights: Any, device: int) -> Any:
        state, shape = self._state, () if size is None else shape_of(size)
        result = new_result(state, shape, None, device, () if weights is None else [weights])
        if weights is not None:
            fill_rows(state, "weighted_sample", result, 1, weights)
        elif device == state.device == HOST:
            state.fill("sample", result, count)
        else:
            with in_order_with(target := view_of(result), generator=state.device):
                state.fill("sample", target.as_rows(1), count)
        return result.item() if size is None and device == HOST else result

    def _device_of_entries(self, values: NDArray[Any], device: Any, x: Any, p: Any = None) -> int:
        """Where entries of x, which has those values, go. The generator's own does not count."""
        if device is None and device_of_input(x) == device_of_input(p) == HOST:
            return HOST
        are_numbers = values.dtype.kind in "biuf" or dtype_of(values.dtype) == _core.bfloat16
        index = self._choose_device(device, x, p) if are_numbers or device is not None else HOST
        if index != HOST and not are_numbers:
            raise ValueError(f"a GPU cannot hold {values.dtype}; draw indices there instead")
        return index

    def _order(self, count: int, device: int = HOST) -> Any:
        if device == self._state.device == HOST:
            order = np.empty(count, np.int64)
            self._state.fill("permutation", order)
            return order
        order = new_result(self._state, (count,), None, device, ())
        return fill_rows(self._state, "permutation", order, 1)

    @keywords_from("device")
    def permutation(self, x: Any, axis: int = 0, device: Any = None) -> Any:
        """The numbers below the integer x, or a copy of the array x, in a random order."""
        if type(x) is int or _has_no_axes(x):
            if not hasattr(x, "__index__"):
                length_along(np.asarray(x), axis)  # which raises as NumPy does
            if (count := operator.index(x)) < 0:
                raise ValueError(f"x is {count}; it cannot be negative")
            return self._order(count, self._choose_device(device, x))
        values = host_elements(x)
        index = self._device_of_entries(values, device, x)
        return _placed(values.take(self._order(length_along(values, axis)), axis), index, x)

    def permuted(self, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
        """A copy of x in which each line along the axis, or else the whole, is shuffled by itself.

        `out` is a NumPy array, and may be x.
        """
        if out is not None:
            values = x if type(x) is np.ndarray else np.asarray(host_array(x))
            _check_destination(out, values)
            out[...] = self._permuted_copy(values, axis)
            return out
        if type(x) in (np.ndarray, list):
            return self._permuted_copy(np.asarray(x), axis)
        if (device := device_of_input(x)) != HOST:
            view = view_of_input(x, "x")
            if view.size and view.shape and axis in (-1, len(view.shape) - 1):
                return self._draw_rows("permuted", view.shape, view.dtype, device, view)
        return _placed(self._permuted_copy(np.asarray(host_elements(x)), axis), device, x)

    def _permuted_copy(self, x: NDArray[Any], axis: int | None) -> Any:
        if (generator := self._state.device) == HOST:
            result = self._state.permuted(x, axis)
        else:
            with in_order_with(generator=generator):
                result = self._state.permuted(x, axis)
        if result is not None:
            return result
        if axis is not None:
            length_along(x, axis)  # which raises as NumPy does
        return _entries(x.ravel(), self._permuted_copy(np.arange(x.size).reshape(x.shape), axis), 0)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts an array of any framework, or a list, in a random order."""
        if not self._state.shuffle(x, axis):
            shuffling.shuffle(x, axis, self._order)
