"""Sobol points, with the names of scipy.stats.qmc.Sobol."""

import operator
import warnings
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cumatrix import _core
from cumatrix._arguments import unsigned
from cumatrix._arrays.view import device_index, device_name
from cumatrix._bit_generator import _seed_and_stream

_UNIFORM = _core.Sampler("sobol_uniform")
_GAUSSIAN = _core.Sampler("sobol_gaussian")
_INDEX_BITS = 32
_BALANCE = "The balance properties of Sobol' points require n to be a power of 2"


class Sobol:
    """Sobol points in d dimensions, the same on every device, and the same as in C.

    Each seed and stream gives an independent Owen scramble. The seed, which SciPy also calls rng,
    is any that Generator takes. `bits` limits the points to 2**bits; there are at most 2**32.
    Draws have one point a row, and take dtype, out and device as the Generator's do.
    """

    MAXDIM: ClassVar[int] = 21201

    def __init__(
        self,
        d: int,
        *,
        scramble: bool = True,
        bits: int | None = None,
        seed: Any = None,
        rng: Any = None,
        stream: int = 0,
        optimization: None = None,
        device: Any = "cpu",
    ) -> None:
        if not isinstance(d, (int, np.integer)) or not 0 <= d <= self.MAXDIM:
            raise ValueError(f"d is {d!r}; it must be an integer from 0 to {self.MAXDIM}")
        self.bits = _INDEX_BITS if bits is None else operator.index(bits)
        if not 0 <= self.bits <= 64:
            raise ValueError(f"bits is {bits}; it must be from 0 to 64")
        if seed is not None and rng is not None:
            raise TypeError("seed and rng are two names for one argument; give only one")
        if optimization is not None:
            raise ValueError(f"optimization is {optimization!r}; only None is supported")
        self._device = device_index(str(device))
        stream = unsigned("stream", stream, 32)
        self._seed, own_stream = _seed_and_stream(seed if rng is None else rng)
        self._stream = own_stream ^ stream
        self.d, self.scramble = int(d), bool(scramble)
        self.maxn = 1 << min(self.bits, _INDEX_BITS)
        self.num_generated = 0
        self._state = _core.State(self._seed, self._stream)

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def stream(self) -> int:
        return self._stream

    @property
    def device(self) -> str:
        """Where results go, unless a call says otherwise."""
        return device_name(self._device)

    def _refusal(self, n: int) -> ValueError:
        if n < 0:
            return ValueError(f"n is {n}; it cannot be negative")
        return ValueError(
            f"At most 2**{self.maxn.bit_length() - 1}={self.maxn} distinct points can be "
            f"generated; {self.num_generated} have been, and n is {n}"
        )

    def _draw(self, sampler: _core.Sampler, n: Any, dtype: Any, out: Any, device: Any) -> Any:
        if type(n) is not int:
            n = next(iter(getattr(out, "shape", ())), 1) if n is None else operator.index(n)
        if not self.num_generated and n & (n - 1) and 0 < n <= self.maxn:
            warnings.warn(f"{_BALANCE}.", stacklevel=3)
        # No call comes between the read and the write, so threads get different points.
        first = self.num_generated
        if not 0 <= first <= (end := first + n) <= self.maxn:
            raise self._refusal(n)
        self.num_generated = end
        try:
            return self._state.draw(
                sampler, self._device, (n, self.d), dtype, out, device, None, first, self.scramble
            )
        except BaseException:
            if self.num_generated == end:
                self.num_generated = first
            raise

    def random(
        self,
        n: int | None = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        device: Any = None,
        workers: int = 1,
    ) -> Any:
        """The next n points; by default one, or as many as out holds. `workers` has no effect."""
        return self._draw(_UNIFORM, n, dtype, out, device)

    def random_base2(
        self, m: int, dtype: DTypeLike | None = None, out: Any = None, device: Any = None
    ) -> Any:
        """The next 2**m points, if that makes the total a power of 2."""
        n = 1 << unsigned("m", m, 8)
        if (total := self.num_generated + n).bit_count() != 1:
            raise ValueError(f"{_BALANCE}, but the total would be {total}; random takes any n")
        return self._draw(_UNIFORM, n, dtype, out, device)

    def standard_normal(
        self,
        n: int | None = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        device: Any = None,
    ) -> Any:
        """The Gaussian quantiles of the points that `random` would give."""
        return self._draw(_GAUSSIAN, n, dtype, out, device)

    def integers(
        self,
        l_bounds: ArrayLike,
        *,
        u_bounds: ArrayLike | None = None,
        n: int = 1,
        endpoint: bool = False,
        workers: int = 1,
    ) -> NDArray[np.int64]:
        """From l_bounds to below u_bounds, or from 0 to below l_bounds, in a NumPy array."""
        given = (0, l_bounds) if u_bounds is None else (l_bounds, u_bounds)
        bounds = [np.broadcast_to(bound, self.d) for bound in given]
        if any(b.dtype.kind not in "iu" or (abs(b.astype(float)) > 2**52).any() for b in bounds):
            raise ValueError("l_bounds and u_bounds must be integers from -2**52 to 2**52")
        low, high = (bound.astype(np.int64) for bound in bounds)
        counts = high - low + bool(endpoint)
        if (counts <= 0).any():
            raise ValueError("Bounds are not consistent: l_bounds must be below u_bounds")
        points = self._draw(_UNIFORM, n, None, None, "cpu")
        result: NDArray[np.int64] = low + (points * counts).astype(np.int64)
        return result

    def reset(self) -> "Sobol":
        """Goes back to the first point, with the same scramble."""
        self.num_generated = 0
        return self

    def fast_forward(self, n: int) -> "Sobol":
        """Skips n points, at no cost."""
        n = operator.index(n)
        if not 0 <= n <= self.maxn - self.num_generated:
            raise self._refusal(n)
        self.num_generated += n
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_state"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._state = _core.State(self._seed, self._stream)

    def __repr__(self) -> str:
        scramble = f"seed={self.seed} stream={self.stream}" if self.scramble else "unscrambled"
        return (
            f"<cumatrix.Sobol d={self.d} {scramble} num_generated={self.num_generated} "
            f"device={self.device!r}>"
        )
