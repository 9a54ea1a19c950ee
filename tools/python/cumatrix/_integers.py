"""Uniform integers, truth values and raw bits."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cumatrix._arguments import unsigned
from cumatrix._core import Sampler
from cumatrix._drawing import Drawing
from cumatrix._matrix import LARGEST_INTEGER, check_exact_integers, device_of_input, host_values
from cumatrix._view import HOST, Size, device_name, dtype_of

INTEGERS = Sampler("integers", "low", "high")
_BERNOULLI, _BITS = Sampler("bernoulli"), Sampler("bits")
_INTEGER_TYPES = (int, np.integer)


@cache
def _integer_range(dtype: np.dtype[Any]) -> tuple[int, int]:
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def _exact_bound(name: str, bound: Any) -> Any:
    """A bound of `integers` as the library takes it, unless that would round it."""
    if device_of_input(bound) != HOST:
        return bound
    converted = host_values(bound)
    check_exact_integers(name, bound, converted)
    return converted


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
        """1 with probability p, or else 0. A new array on the host may also be bool."""
        if dtype is not None and dtype_of(dtype).kind == "b":
            self._check_new_on_host(np.dtype(bool), out, device, p)
            return np.asarray(self.bernoulli(p, size, np.int32, device="cpu", part=part), bool)[()]
        return self._draw(_BERNOULLI, size, dtype, out, device, p, part=part)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        *,
        out: Any = None,
        device: Any = None,
        part: Any = None,
    ) -> Any:
        """low <= x < high, or <= high with endpoint. With no high, from 0 to low."""
        if high is None:
            low, high = 0, low
        bound: Any
        if isinstance(low, _INTEGER_TYPES) and isinstance(high, _INTEGER_TYPES):
            bound = int(high) + bool(endpoint)
            if int(low) <= -LARGEST_INTEGER or bound > LARGEST_INTEGER:
                raise ValueError(f"the range is {low} to {high}; it must lie within 2**53 of 0")
        else:
            low, bound = _exact_bound("low", low), _exact_bound("high", high)
            if endpoint:
                highs = host_values(bound)
                if highs.max(initial=0) >= LARGEST_INTEGER:
                    raise ValueError("with endpoint, high must be below 2**53")
                bound = np.add(highs, 1, dtype=np.float64)
                if out is None and device is None:
                    device = device_name(self._choose_device(None, (low, high)))
        kind: Any = None if dtype is None else dtype_of(dtype)
        if kind is None or kind.kind not in "biu" or kind in (np.int32, np.int64):
            return self._draw(INTEGERS, size, dtype, out, device, low, bound, part=part)

        least = low if isinstance(low, _INTEGER_TYPES) else host_values(low).min(initial=0)
        most = (
            bound if isinstance(bound, _INTEGER_TYPES) else host_values(bound).max(initial=0)
        ) - 1
        lowest, highest = _integer_range(kind)
        if least < lowest or most > highest:
            raise ValueError(f"{kind} cannot hold every integer from {least} to {most}")
        self._check_new_on_host(kind, out, device, low, high)
        return np.asarray(
            self._draw(INTEGERS, size, None, None, "cpu", low, bound, part=part), kind
        )[()]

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
