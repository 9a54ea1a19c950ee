"""Uniform integers, truth values and raw bits."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from cumatrix import _core
from cumatrix._arguments import first_index, unsigned, without_repeats
from cumatrix._arrays.transfer import LIBRARY_DTYPES
from cumatrix._arrays.view import HOST, Size, device_name, dtype_name, dtype_of, shape_of
from cumatrix._core import Sampler
from cumatrix._matrix import Matrix, device_of_input, host_values
from cumatrix._methods.drawing import Drawing
from cumatrix._methods.elementwise import keywords_from

_INCLUSIVE, _UNSIGNED = 1, 2  # the flags of cu_distribution_integers
_BY_FLAGS = [Sampler("integers", "low", "high", flags) for flags in range(4)]
INTEGERS = _BY_FLAGS[0]
_BERNOULLI, BITS = Sampler("bernoulli"), Sampler("bits")
_INTEGER_TYPES = (int, np.integer, np.bool_)


class _Kind(NamedTuple):
    """What integers needs to know of a dtype."""

    dtype: np.dtype[Any]
    lowest: int
    highest: int
    flags: int
    is_converted: bool  # from a wider type, as the library lacks it
    is_checked: bool  # the library knows its range, and names a bound that is outside it
    scalar: Any  # NumPy's type for one number, or None where that is Python's own


def _range_of(dtype: np.dtype[Any]) -> tuple[int, int]:
    """That of a real type is where it holds every integer."""
    if dtype.kind == "b":
        return 0, 1
    if dtype.kind == "f" or dtype == _core.bfloat16:
        reach = 2 ** (np.finfo(dtype).nmant + 1 if dtype.kind == "f" else 8)
        return -reach, reach - 1
    limits = np.iinfo(dtype if dtype.kind in "iu" else np.int64)
    return limits.min, limits.max


@lru_cache(maxsize=64, typed=True)
def _kind_of(given: Any) -> _Kind:
    if given is float:
        raise TypeError("dtype is float; name an integer type, or numpy.float64")
    dtype = dtype_of(np.int64 if given is None else given)
    if not dtype.isnative:
        raise ValueError(f"dtype is {dtype}, whose byte order is not this machine's")
    return _Kind(
        dtype,
        *_range_of(dtype),
        flags=_UNSIGNED if dtype == np.uint64 else 0,
        is_converted=dtype.kind in "iu" and dtype not in LIBRARY_DTYPES,
        is_checked=dtype in (np.int64, np.int32, np.uint8),
        scalar=None if given is None or given is int or given is bool else dtype.type,
    )


def _is_whole(x: Any) -> bool:
    return isinstance(x, (int, np.integer)) or (isinstance(x, float) and x.is_integer())


def _exact(bound: Any, name: str) -> Any:
    """A Python int, or a NumPy array in which no integer has been rounded."""
    if isinstance(bound, _INTEGER_TYPES):
        return int(bound)
    if type(bound) is np.ndarray and bound.ndim and bound.dtype.kind in "iu":
        return bound
    is_foreign = hasattr(bound, "__dlpack__") and not isinstance(bound, np.ndarray)
    values = Matrix(bound, "cpu").numpy() if is_foreign else np.asarray(bound)
    if values.dtype.kind == "f" and not hasattr(bound, "dtype"):
        values = np.asarray(bound, object if values.size else np.int64)
    if values.dtype == object and all(map(_is_whole, values.flat)):
        values = np.array([int(x) for x in values.flat], object).reshape(values.shape)
    elif values.dtype.kind not in "iu":
        return host_values(bound, name)
    return values if values.ndim else values.item()


def _read_bounds(low: Any, high: Any, kind: _Kind, size: Any, out: Any) -> tuple[Any, Any]:
    """Those on a GPU stay there, unless the library does not know the range of the result."""
    reads_all = kind.is_converted or kind.dtype.kind == "b"
    low = _exact(low, "low") if reads_all or device_of_input(low) == HOST else low
    high = _exact(high, "high") if reads_all or device_of_input(high) == HOST else high
    shape = getattr(out, "shape", ()) if size is None else shape_of(size)
    return (0, 1) if 0 in shape and np.ndim(low) == np.ndim(high) == 0 else (low, high)


def _extremes(bound: Any) -> tuple[Any, Any]:
    if isinstance(bound, int):
        return bound, bound
    distinct = without_repeats(bound)
    least, most = distinct.min(), distinct.max()
    return (float(least), float(most)) if bound.dtype.kind == "f" else (int(least), int(most))


def _as_int64(bound: Any) -> Any:
    """Integers modulo 2**64, which is how the library takes a uint64."""
    if isinstance(bound, int):
        return bound - 2**64 if bound >= 2**63 else bound
    if bound.dtype == object:
        bound = (bound % 2**64).astype(np.uint64)
    is_uint64 = bound.dtype.kind == "u" and bound.itemsize == 8
    return bound.view(bound.dtype.str.replace("u", "i")) if is_uint64 else bound


def _is_signed(bound: Any) -> bool:
    """Whether the library can take it as it is, whatever its values."""
    if isinstance(bound, np.ndarray):
        return bool(bound.dtype.kind == "i")
    return isinstance(bound, int) and -(2**63) <= bound < 2**63


def _empty_range(low: Any, high: Any, endpoint: bool) -> ValueError:
    """It names the first such range, and ends with NumPy's words."""
    shape = np.broadcast_shapes(np.shape(low), np.shape(high))
    bounds = (without_repeats(b) if np.ndim(b) else b for b in (low, high))
    lows, highs = np.broadcast_arrays(*(np.array(b, object) for b in bounds))
    is_empty = np.asarray(lows > highs if endpoint else lows >= highs, bool)
    if lows.any():
        rule = "low > high" if endpoint else "low >= high"
    else:
        rule = "high < 0" if endpoint else "high <= 0"
    where = f"at index {first_index(is_empty, shape)}, " if shape else ""
    bounds_text = f"low is {lows[is_empty][0]}, high is {highs[is_empty][0]}"
    return ValueError(f"{where}{bounds_text}; the range is empty as {rule}")


def _checked_bounds(low: Any, high: Any, endpoint: bool, kind: _Kind) -> tuple[Any, Any, bool]:
    """Bounds as the library takes them, and their endpoint. Those still on a GPU are not read."""
    lowest, highest = kind.lowest, kind.highest
    known_low, known_high = (
        isinstance(b, int) or (isinstance(b, np.ndarray) and b.size > 0) for b in (low, high)
    )
    least_low, most_low = _extremes(low) if known_low else (lowest, lowest)
    least_high, most_high = _extremes(high) if known_high else (highest, highest)
    gap = 0 if endpoint else 1
    if known_low and known_high and (least_low + gap > least_high or most_low + gap > most_high):
        raise _empty_range(low, high, endpoint) from None
    for name, values, shift in (
        ("low", (least_low, most_low), 0),
        ("high", (least_high, most_high), gap),
    ):
        for value in values:
            if value < lowest + shift or value > highest + shift:
                raise ValueError(
                    f"{name} is out of bounds for {dtype_name(kind.dtype)}: it is {value}, "
                    f"and must be from {lowest + shift} to {highest + shift}"
                ) from None
    if most_high == highest + 1 >= 2**63 and isinstance(most_high, int):  # it has no 64 bits
        high, endpoint = high - 1, True
    return (
        (_as_int64(low) if known_low else low),
        (_as_int64(high) if known_high else high),
        endpoint,
    )


class Integers(Drawing):
    def bernoulli(
        self,
        p: Any = 0.5,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        *,
        device: Any = None,
        part: Any = None,
    ) -> Any:
        """1 with probability p, or else 0. The dtype may also be bool."""
        result = self._state.draw(_BERNOULLI, self._device, size, dtype, out, device, part, p)
        return np.bool_(result) if isinstance(result, bool) else result

    @keywords_from("out")
    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Size | None = None,
        dtype: Any = None,
        endpoint: bool = False,
        out: Any = None,
        device: Any = None,
        part: Any = None,
    ) -> Any:
        """low <= x < high, or <= high with endpoint. With no high, from 0 to low."""
        if high is None:
            low, high = 0, low
        kind = _kind_of(dtype if out is None or dtype is not None else getattr(out, "dtype", None))
        _, lowest, highest, flags, is_converted, _, scalar = kind
        if is_converted and (out is not None or self._choose_device(device, low, high) != HOST):
            raise TypeError(f"{kind.dtype} is only for new arrays on the host")
        are_numbers = isinstance(low, _INTEGER_TYPES) and isinstance(high, _INTEGER_TYPES)
        if are_numbers:
            low, high = int(low), int(high)
        is_unchecked = False
        if are_numbers and lowest <= low <= high - (not endpoint) <= highest:
            if high >= 2**63:
                low, high, endpoint = _as_int64(low), _as_int64(high - (not endpoint)), True
        else:
            if kind.dtype.kind == "b" and device is out is None:  # the bounds will come to the host
                device = device_name(self._choose_device(None, low, high))
            low, high = _read_bounds(low, high, kind, size, out)
            is_unchecked = kind.is_checked and _is_signed(low) and _is_signed(high)
            if not is_unchecked:
                low, high, endpoint = _checked_bounds(low, high, bool(endpoint), kind)
        if is_converted:
            is_wide = highest >= 2**31 and not (isinstance(high, int) and high < 2**31)
            dtype = np.int64 if is_wide else np.int32
        sampler = _BY_FLAGS[flags + _INCLUSIVE if endpoint else flags]
        try:
            x = self._state.draw(sampler, self._device, size, dtype, out, device, part, low, high)
        except ValueError:
            if is_unchecked:
                _checked_bounds(low, high, bool(endpoint), kind)  # which says it in NumPy's words
            raise
        if isinstance(x, int):
            return scalar(x) if scalar else x
        if is_converted:
            return x.view(kind.dtype) if x.itemsize == kind.dtype.itemsize else x.astype(kind.dtype)
        return x

    def bits(
        self, size: Size | None = None, out: Any = None, *, device: Any = None, part: Any = None
    ) -> Any:
        """The engine's raw 32-bit words, as int32."""
        return self._state.draw(BITS, self._device, size, np.int32, out, device, part)

    def bytes(self, length: int) -> bytes:
        words = self.bits((unsigned("length", length, 62) + 3) // 4, device="cpu")
        return bytes(words.astype("<i4", copy=False).view(np.uint8)[:length])
