"""Uniform integers, truth values and raw bits."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cumatrix._arguments import unsigned
from cumatrix._arrays.transfer import LIBRARY_DTYPES
from cumatrix._arrays.view import HOST, Size, device_name, dtype_of, shape_of
from cumatrix._core import Sampler
from cumatrix._matrix import Matrix, device_of_input, host_values
from cumatrix._methods.drawing import Drawing

_INCLUSIVE, _UNSIGNED = 1, 2  # the flags of cu_distribution_integers
_BY_FLAGS = [Sampler("integers", "low", "high", flags) for flags in range(4)]
INTEGERS = _BY_FLAGS[0]
_BERNOULLI, _BITS = Sampler("bernoulli"), Sampler("bits")
_INT64 = np.dtype(np.int64)


@cache
def _integer_range(dtype: np.dtype[Any]) -> tuple[int, int]:
    """For a real type it is int64's, within which the library finds what the type holds."""
    limits = np.iinfo(dtype if dtype.kind in "iu" else _INT64)
    return (0, 1) if dtype.kind == "b" else (limits.min, limits.max)


@lru_cache(maxsize=64, typed=True)
def _usual_case(dtype: Any) -> tuple[int, int, Any]:
    """The range that needs no conversions, which may be empty, and _scalar_type."""
    kind = dtype_of(_INT64 if dtype is None else dtype)
    is_direct = kind.kind in "biu" and kind in LIBRARY_DTYPES and kind != np.uint64
    return (*(_integer_range(kind) if is_direct else (0, -1)), _scalar_type(dtype))


def _scalar_type(dtype: Any) -> Any:
    """NumPy's, or None where a result of one number is Python's own."""
    return None if dtype is None or dtype is int or dtype is bool else dtype_of(dtype).type


def _is_whole(x: Any) -> bool:
    return isinstance(x, (int, np.integer)) or (isinstance(x, float) and x.is_integer())


def _exact(bound: Any) -> Any:
    """A Python int, or a NumPy array in which no integer has been rounded."""
    if isinstance(bound, (int, np.integer, np.bool_)):
        return int(bound)
    is_foreign = hasattr(bound, "__dlpack__") and not isinstance(bound, np.ndarray)
    values = Matrix(bound, "cpu").numpy() if is_foreign else np.asarray(bound)
    if values.dtype.kind == "f" and not hasattr(bound, "dtype"):
        values = np.asarray(bound, object)
    if values.dtype == object and all(map(_is_whole, values.flat)):
        values = np.array([int(x) for x in values.flat], object).reshape(values.shape)
    elif values.dtype.kind not in "iu":
        return host_values(bound)
    return values if values.ndim else values.item()


def _extremes(bound: Any) -> tuple[Any, Any]:
    if isinstance(bound, int):
        return bound, bound
    least, most = bound.min(), bound.max()
    return (float(least), float(most)) if bound.dtype.kind == "f" else (int(least), int(most))


def _as_int64(bound: Any) -> Any:
    """Integers modulo 2**64, which is how the library takes a uint64."""
    if isinstance(bound, int):
        return bound - 2**64 if bound >= 2**63 else bound
    if bound.dtype == object:
        bound = (bound % 2**64).astype(np.uint64)
    return bound if bound.dtype.kind == "f" else bound.astype(np.int64, copy=False)


def _empty_range(low: Any, high: Any, endpoint: bool) -> ValueError:
    """It names the first such range, and ends with NumPy's words."""
    lows, highs = (
        a.ravel() for a in np.broadcast_arrays(*(np.array(b, object) for b in (low, high)))
    )
    i = int(np.argmax(lows > highs if endpoint else lows >= highs))
    if lows.any():
        rule = "low > high" if endpoint else "low >= high"
    else:
        rule = "high < 0" if endpoint else "high <= 0"
    where = f"at index {i}, " if lows.size > 1 else ""
    return ValueError(f"{where}low is {lows[i]}, high is {highs[i]}; the range is empty as {rule}")


def _checked_bounds(
    low: Any, high: Any, endpoint: bool, dtype: np.dtype[Any]
) -> tuple[Any, Any, bool]:
    """Bounds as the library takes them, and their endpoint. Those still on a GPU are not read."""
    lowest, highest = _integer_range(dtype)
    known_low, known_high = (
        isinstance(b, int) or (isinstance(b, np.ndarray) and b.size > 0) for b in (low, high)
    )
    least_low, most_low = _extremes(low) if known_low else (lowest, lowest)
    least_high, most_high = _extremes(high) if known_high else (highest, highest)
    gap = 0 if endpoint else 1
    if known_low and known_high and (least_low + gap > least_high or most_low + gap > most_high):
        raise _empty_range(low, high, endpoint)
    for value in least_low, most_low:
        if value < lowest or value > highest:
            raise ValueError(f"low is out of bounds: {dtype} cannot hold {value}")
    for value in least_high, most_high:
        if value < lowest + gap or value > highest + gap:
            raise ValueError(f"high is out of bounds: {dtype} cannot hold {value}")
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
        result = self._draw(_BERNOULLI, size, dtype, out, device, p, part=part)
        return np.bool_(result) if isinstance(result, bool) else result

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Size | None = None,
        dtype: Any = None,
        endpoint: bool = False,
        *,
        out: Any = None,
        device: Any = None,
        part: Any = None,
    ) -> Any:
        """low <= x < high, or <= high with endpoint. With no high, from 0 to low."""
        if high is None:
            low, high = 0, low
        if out is None and type(low) is type(high) is int:  # the usual call, with little to check
            lowest, highest, scalar = _usual_case(dtype)
            if lowest <= low < high <= highest + (not endpoint):
                sampler = _BY_FLAGS[_INCLUSIVE] if endpoint else INTEGERS
                x = self._state.draw(
                    sampler, self._device, size, dtype, None, device, part, low, high
                )
                return scalar(x) if scalar and isinstance(x, int) else x
        if dtype is float:
            raise TypeError("dtype is float; name an integer type, or numpy.float64")
        kind = dtype_of(getattr(out, "dtype", _INT64) if dtype is None else dtype)
        if not kind.isnative:
            raise ValueError(f"dtype is {kind}, whose byte order is not this machine's")
        converts = kind.kind in "iu" and kind not in LIBRARY_DTYPES
        if converts:
            self._check_new_on_host(kind, out, device, low, high)
        if kind.kind == "b" and device is out is None:  # the bounds are about to come to the host
            device = device_name(self._choose_device(None, (low, high)))
        reads_all = converts or kind.kind == "b"
        low, high = (
            _exact(b) if reads_all or device_of_input(b) == HOST else b for b in (low, high)
        )
        if (
            0 in (np.shape(out) if size is None else shape_of(size))
            and np.ndim(low) == np.ndim(high) == 0
        ):
            low, high = 0, 1
        low, high, endpoint = _checked_bounds(low, high, bool(endpoint), kind)
        sampler = _BY_FLAGS[_INCLUSIVE * endpoint + _UNSIGNED * (kind == np.uint64)]
        if converts:
            wider = np.int64 if kind == np.uint32 else np.int32
            result = self._draw(sampler, size, wider, None, "cpu", low, high, part=part)
            return kind.type(result) if isinstance(result, int) else result.astype(kind)
        result = self._draw(sampler, size, dtype, out, device, low, high, part=part)
        scalar = _scalar_type(dtype)
        return scalar(result) if scalar and isinstance(result, int) else result

    def bits(
        self, size: Size | None = None, out: Any = None, *, device: Any = None, part: Any = None
    ) -> Any:
        """The raw 32-bit words of Philox, as int32."""
        return self._draw(_BITS, size, np.int32, out, device, part=part)

    def bytes(self, length: int) -> bytes:
        words = self.bits((unsigned("length", length, 62) + 3) // 4, device="cpu")
        return bytes(words.astype("<i4", copy=False).view(np.uint8)[:length])

    def _check_new_on_host(self, dtype: np.dtype[Any], out: Any, device: Any, *arrays: Any) -> None:
        if out is not None or self._choose_device(device, arrays) != HOST:
            raise TypeError(f"{dtype} is only for new arrays on the host")
