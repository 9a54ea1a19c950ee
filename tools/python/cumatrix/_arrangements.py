"""Choices and permutations of a population."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cumatrix import _core, _shuffling
from cumatrix._arguments import check_elements, unsigned
from cumatrix._distributions import EXPONENTIAL
from cumatrix._integers import INTEGERS, Integers
from cumatrix._matrix import (
    Matrix,
    device_of_input,
    host_array,
    host_values,
)
from cumatrix._shuffling import length_along
from cumatrix._view import HOST, Size, device_name, shape_of


def _has_no_axes(x: Any) -> bool:
    return isinstance(x, (int, np.integer)) or (not isinstance(x, list) and np.ndim(x) == 0)


def _population(a: Any) -> int:
    try:
        return unsigned("a", a, 53)
    except TypeError:
        raise ValueError(f"a is {a!r}; it must be an integer or a sequence") from None


def _check_weights(p: NDArray[Any]) -> None:
    check_elements("p", p, np.isfinite(p) & (p >= 0), "it must be finite and not negative")


def _entries(values: NDArray[Any], indices: Any, axis: int) -> Any:
    """As numpy.take, but an array of indices gives an array even if it has no axes."""
    if isinstance(indices, np.ndarray) and indices.ndim == 0 and values.ndim == 1:
        return values.take(indices[None]).reshape(())
    return values.take(indices, axis)


def _ordered_as_quotients(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """Keys that sort as a / b but cannot overflow. Logarithms would differ between processors."""
    b_fraction, b_exponent = np.frexp(b)
    with np.errstate(divide="ignore"):
        fraction, exponent = np.frexp(a / np.abs(b_fraction))
    return np.asarray(fraction + (exponent - b_exponent))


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
        count = _population(a) if values is None else length_along(values, axis)
        if values is None:
            index = self._choose_device(device, (a, p))
        else:
            index = self._device_of_entries(values, device, a, p)
        indices_at = index if values is None else HOST
        where = device_name(indices_at)
        weights = None if p is None else np.ascontiguousarray(host_values(p))
        if weights is not None and weights.shape != (count,):
            raise ValueError(f"p has shape {weights.shape}, but a has {count} entries")
        shape = () if size is None else shape_of(size)
        if count == 0 and math.prod(shape) > 0:
            raise ValueError("a has no entries to choose from")
        if not replace:
            if part is not None:
                raise ValueError("a choice without replacement has no parts; index its result")
            chosen = self._distinct_indices(count, math.prod(shape), weights).reshape(shape)
            indices = _placed(chosen.item() if size is None else chosen, indices_at)
        elif weights is None or count == 0:
            indices = self._draw(INTEGERS, size, None, None, where, 0, count, part=part)
        else:
            indices = self._weighted_indices(weights, size, where, part)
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

    def _distinct_indices(
        self, count: int, wanted: int, weights: NDArray[Any] | None
    ) -> NDArray[Any]:
        available = count if weights is None else np.count_nonzero(weights)
        if wanted > available:
            raise ValueError(f"cannot take {wanted} of {available} without replacement")
        if weights is not None:
            _check_weights(weights)
            # The smallest exponential variates with these rates (Efraimidis and Spirakis, 2006).
            times = _ordered_as_quotients(
                self._draw(EXPONENTIAL, count, None, None, "cpu", 1.0), weights
            )
            first = np.argpartition(times, wanted - 1)[:wanted]
            return first[np.lexsort((first, times[first]))]
        if wanted > count // 4:
            return self._order(count)[:wanted].copy()
        chosen: NDArray[Any] = self._draw(INTEGERS, wanted, None, None, "cpu", 0, count)
        while (kept := _core.drop_repeats(chosen)) < wanted:
            self._draw(INTEGERS, None, None, chosen[kept:], None, 0, count)
        return chosen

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

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts an array of any framework, or a list, in a random order."""
        if not (axis == 0 and self._state.shuffle(x)):
            _shuffling.shuffle(x, axis, self._order)
