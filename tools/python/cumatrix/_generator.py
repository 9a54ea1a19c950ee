"""NumPy's names for the library's samplers."""

import math
import operator
import secrets
import threading
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cumatrix import _core, _shuffling
from cumatrix._covariance import factor_covariance
from cumatrix._drawing import Drawing
from cumatrix._matrix import (
    LARGEST_INTEGER,
    Matrix,
    check_exact_integers,
    device_of_input,
    host_array,
    host_values,
    view_of_input,
)
from cumatrix._shuffling import length_along
from cumatrix._view import HOST, Size, device_index, device_name, shape_of, view_of_ndarray

_INTEGERS = (int, np.integer)
_spawn_lock = threading.Lock()


def _unsigned(name: str, value: Any, bits: int) -> int:
    number = operator.index(value)
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} is {number}; it must be from 0 to 2**{bits} - 1")
    return number


def _has_no_axes(x: Any) -> bool:
    return isinstance(x, _INTEGERS) or (not isinstance(x, list) and np.ndim(x) == 0)


@cache
def _integer_range(dtype: np.dtype[Any]) -> tuple[int, int]:
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def _check_option(name: str, value: str, *options: str) -> None:
    if value not in options:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(options)}")


def _ordered_as_quotients(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """Keys that sort as a / b but cannot overflow. Logarithms would differ between processors."""
    b_fraction, b_exponent = np.frexp(b)
    with np.errstate(divide="ignore"):
        fraction, exponent = np.frexp(a / np.abs(b_fraction))
    return np.asarray(fraction + (exponent - b_exponent))


def _exact_bound(name: str, bound: Any) -> Any:
    """A bound of `integers` as the library takes it, unless that would round it."""
    if device_of_input(bound) != HOST:
        return bound
    converted = host_values(bound)
    check_exact_integers(name, bound, converted)
    return converted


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


class Generator(Drawing):
    """A stream of random numbers that is the same on every device, and the same as in C.

    Parameters are numbers, or arrays that broadcast. The distributions also take:

    size    the result's shape; by default that of the parameters, so numbers give a number
    dtype   float64 or float32; if discrete, also int64 (the default) or int32 (that on a GPU)
    out     a NumPy, PyTorch or CuPy array, or a Matrix, to fill in place and return
    device  "cpu" for a NumPy array; "cuda" or such as "cuda:1" for a Matrix
    """

    def __init__(self, seed: int | None = None, stream: int = 0, *, device: Any = "cpu") -> None:
        """Each seed and stream is an independent sequence. With no seed, the system gives one."""
        seed = secrets.randbits(64) if seed is None else _unsigned("seed", seed, 64)
        super().__init__(seed, _unsigned("stream", stream, 32), device_index(str(device)))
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
        self._skip(_unsigned("elements", elements, 64))

    def spawn(self, n_children: int) -> list["Generator"]:
        """New independent generators. This one's own numbers stay as they were."""
        count = _unsigned("n_children", n_children, 32)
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

    # fmt: off

    def random(self, size: Size | None = None, dtype: DTypeLike | None = None, out: Any = None,
               *, device: Any = None) -> Any:
        """Uniform, with 0 < x < 1."""
        return self._draw("uniform", size, dtype, out, device, 0.0, 1.0)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Size | None = None,
                dtype: DTypeLike | None = None, out: Any = None, *, device: Any = None) -> Any:
        """low <= x < high, even after rounding."""
        return self._draw("uniform", size, dtype, out, device, low, high)

    def standard_normal(self, size: Size | None = None, dtype: DTypeLike | None = None,
                        out: Any = None, *, device: Any = None) -> Any:
        return self._draw("gaussian", size, dtype, out, device, 0.0, 1.0)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Size | None = None,
               dtype: DTypeLike | None = None, out: Any = None, *, device: Any = None) -> Any:
        return self._draw("gaussian", size, dtype, out, device, loc, scale)

    def truncated_normal(self, loc: Any = 0.0, scale: Any = 1.0, low: Any = -np.inf,
                         high: Any = np.inf, size: Size | None = None,
                         dtype: DTypeLike | None = None, out: Any = None,
                         *, device: Any = None) -> Any:
        """Normal, given that it lies from low to high. Those are values, not multiples of scale."""
        return self._draw("truncated_gaussian", size, dtype, out, device, loc, scale, low, high)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Size | None = None,
                  dtype: DTypeLike | None = None, out: Any = None, *, device: Any = None) -> Any:
        """mean and sigma are those of the logarithm."""
        return self._draw("lognormal", size, dtype, out, device, mean, sigma)

    def standard_exponential(self, size: Size | None = None, dtype: DTypeLike | None = None,
                             method: str = "inv", out: Any = None, *, device: Any = None) -> Any:
        """Either of NumPy's methods is taken, and gives the same values."""
        _check_option("method", method, "inv", "zig")
        return self._draw("exponential", size, dtype, out, device, 1.0)

    def exponential(self, scale: Any = 1.0, size: Size | None = None,
                    dtype: DTypeLike | None = None, out: Any = None, *, device: Any = None) -> Any:
        return self._draw("exponential", size, dtype, out, device, scale)

    def standard_gamma(self, shape: Any, size: Size | None = None, dtype: DTypeLike | None = None,
                       out: Any = None, *, device: Any = None) -> Any:
        return self._draw("gamma", size, dtype, out, device, shape, 1.0)

    def gamma(self, shape: Any, scale: Any = 1.0, size: Size | None = None,
              dtype: DTypeLike | None = None, out: Any = None, *, device: Any = None) -> Any:
        return self._draw("gamma", size, dtype, out, device, shape, scale)

    def log_gamma(self, shape: Any, scale: Any = 1.0, size: Size | None = None,
                  dtype: DTypeLike | None = None, out: Any = None, *, device: Any = None) -> Any:
        """The logarithm of a gamma variate, for shapes so small that the variate underflows."""
        return self._draw("log_gamma", size, dtype, out, device, shape, scale)

    def chisquare(self, df: Any, size: Size | None = None, dtype: DTypeLike | None = None,
                  out: Any = None, *, device: Any = None) -> Any:
        return self._draw("chi_square", size, dtype, out, device, df)

    def beta(self, a: Any, b: Any, size: Size | None = None, dtype: DTypeLike | None = None,
             out: Any = None, *, device: Any = None) -> Any:
        return self._draw("beta", size, dtype, out, device, a, b)

    def standard_t(self, df: Any, size: Size | None = None, dtype: DTypeLike | None = None,
                   out: Any = None, *, device: Any = None) -> Any:
        return self._draw("student_t", size, dtype, out, device, df)

    def rayleigh(self, scale: Any = 1.0, size: Size | None = None, dtype: DTypeLike | None = None,
                 out: Any = None, *, device: Any = None) -> Any:
        return self._draw("rayleigh", size, dtype, out, device, scale)

    def poisson(self, lam: Any = 1.0, size: Size | None = None, dtype: DTypeLike | None = None,
                out: Any = None, *, device: Any = None) -> Any:
        return self._draw("poisson", size, dtype, out, device, lam)

    def bernoulli(self, p: Any = 0.5, size: Size | None = None, dtype: DTypeLike | None = None,
                  out: Any = None, *, device: Any = None) -> Any:
        """1 with probability p, or else 0. A new array on the host may also be bool."""
        if dtype is not None and np.dtype(dtype) == bool:
            self._check_new_on_host(np.dtype(bool), out, device, p)
            return np.asarray(self.bernoulli(p, size, np.int32, device="cpu"), bool)[()]
        return self._draw("bernoulli", size, dtype, out, device, p)

    def binomial(self, n: Any, p: Any, size: Size | None = None, dtype: DTypeLike | None = None,
                 out: Any = None, *, device: Any = None) -> Any:
        return self._draw("binomial", size, dtype, out, device, n, p)

    def integers(self, low: Any, high: Any = None, size: Size | None = None,
                 dtype: DTypeLike | None = None, endpoint: bool = False,
                 *, out: Any = None, device: Any = None) -> Any:
        """low <= x < high, or <= high with endpoint. With no high, from 0 to low."""
        if high is None:
            low, high = 0, low
        bound: Any
        if isinstance(low, _INTEGERS) and isinstance(high, _INTEGERS):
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
        kind: Any = None if dtype is None else np.dtype(dtype)
        if kind is None or kind.kind not in "biu" or kind in (np.int32, np.int64):
            return self._draw("integers", size, dtype, out, device, low, bound)

        least = low if isinstance(low, _INTEGERS) else host_values(low).min(initial=0)
        most = (bound if isinstance(bound, _INTEGERS) else host_values(bound).max(initial=0)) - 1
        lowest, highest = _integer_range(kind)
        if least < lowest or most > highest:
            raise ValueError(f"{kind} cannot hold every integer from {least} to {most}")
        self._check_new_on_host(kind, out, device, low, high)
        return np.asarray(self._draw("integers", size, None, None, "cpu", low, bound), kind)[()]

    def bits(self, size: Size | None = None, out: Any = None, *, device: Any = None) -> Any:
        """The raw 32-bit words of Philox, as int32."""
        return self._draw("bits", size, np.int32, out, device)

    def bytes(self, length: int) -> bytes:
        words = self.bits((_unsigned("length", length, 62) + 3) // 4, device="cpu")
        return bytes(words.astype("<i4", copy=False).view(np.uint8)[:length])

    def multivariate_normal(self, mean: Any, cov: Any, size: Size | None = None,
                            check_valid: str = "raise", tol: float = 0.0,
                            *, method: str = "cholesky", dtype: DTypeLike | None = None,
                            device: Any = None) -> Any:
        """Variates along the last axis. Their last bits may differ between devices.

        Any of NumPy's methods is taken, and gives the same values.
        """
        _check_option("check_valid", check_valid, "raise", "warn", "ignore")
        _check_option("method", method, "cholesky", "eigh", "svd")
        device = device_name(self._choose_device(device, (mean, cov)))
        mean, cov = host_values(mean), host_values(cov)
        if mean.ndim != 1 or mean.size == 0 or cov.shape != 2 * mean.shape:
            raise ValueError(f"mean has shape {mean.shape}, and cov {cov.shape}; they must match")
        if not (np.isfinite(mean).all() and np.isfinite(cov).all()):
            raise ValueError("mean and cov must be finite")
        factor = factor_covariance(cov, check_valid, tol)
        arrays = [view_of_ndarray(np.asarray(a, dtype or float)) for a in (mean, factor)]
        shape = (*shape_of(() if size is None else size), mean.size)
        return self._draw_by_row("correlated_gaussian", shape, mean.size, dtype, device, *arrays)

    def dirichlet(self, alpha: Any, size: Size | None = None, dtype: DTypeLike | None = None,
                  *, device: Any = None) -> Any:
        """Variates along the last axis. alpha may also hold a row for each variate."""
        rows = view_of_input(alpha)
        if not rows.shape or rows.shape[-1] == 0:
            raise ValueError(f"alpha has shape {rows.shape}; it needs a last axis with entries")
        shape = rows.shape if size is None else (*shape_of(size), rows.shape[-1])
        if len(rows.shape) == 1:
            return self._draw_by_row("dirichlet", shape, shape[-1], dtype, device, rows)
        if np.broadcast_shapes(rows.shape, shape) != shape:
            raise ValueError(f"alpha of shape {rows.shape} does not broadcast to {shape}")
        if rows.device == HOST:
            with np.errstate(over="ignore"):
                held = rows.ndarray().astype(np.result_type(dtype, np.float32), copy=False)
            if not np.all(np.isfinite(held) & ((held > 0) | (rows.ndarray() == 0))):
                raise ValueError(f"alpha must be 0, or positive and finite as {held.dtype}")
            if not held.any(axis=-1).all():
                raise ValueError("alpha has a row that is all 0")
        rows = rows.broadcast_to(shape)
        return self._draw_by_row("dirichlet_each", shape, shape[-1], dtype, device, rows)

    def categorical(self, logits: Any, dtype: DTypeLike | None = None,
                    *, device: Any = None) -> Any:
        """An index into the last axis for each row, drawn in proportion to exp(logits)."""
        rows = view_of_input(logits)
        if not rows.shape or rows.shape[-1] == 0:
            raise ValueError(f"logits has shape {rows.shape}; it needs a last axis with entries")
        if rows.device == HOST and not np.all(np.isfinite(rows.ndarray().max(axis=-1))):
            raise ValueError("each row of logits needs a finite entry, and no NaN or +inf")
        if rows.device == HOST and rows.dtype == np.int32:
            rows = view_of_ndarray(rows.ndarray().astype(np.float64))
        result = self._draw_by_row("categorical", rows.shape[:-1], 0, dtype, device, rows)
        return result if isinstance(result, Matrix) else result[()]

    def choice(self, a: Any, size: Size | None = None, replace: bool = True, p: Any = None,
               axis: int = 0, shuffle: bool = True, *, device: Any = None) -> Any:
        """Entries of the array a, or numbers below the integer a. p need not sum to 1."""
        values = None if _has_no_axes(a) else np.asarray(host_array(a))
        count = _unsigned("a", a, 53) if values is None else length_along(values, axis)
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
            chosen = self._distinct_indices(count, math.prod(shape), weights)
            indices = _placed(chosen.reshape(shape)[()], indices_at)
        elif weights is None or count == 0:
            indices = self.integers(0, count, size=size, device=where)
        else:
            indices = self._draw_by_row("choice", shape, 0, None, where, view_of_ndarray(weights))
            if size is None and indices_at == HOST:
                indices = indices.item()
        return indices if values is None else _placed(values.take(indices, axis), index)

    # fmt: on

    def _check_new_on_host(self, dtype: np.dtype[Any], out: Any, device: Any, *arrays: Any) -> None:
        if out is not None or self._choose_device(device, arrays) != HOST:
            raise TypeError(f"{dtype} is only for new arrays on the host")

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
            if not np.all(np.isfinite(weights) & (weights >= 0)):
                raise ValueError("p must be finite and not negative")
            # The smallest exponential variates with these rates (Efraimidis and Spirakis, 2006).
            times = _ordered_as_quotients(self.standard_exponential(count, device="cpu"), weights)
            first = np.argpartition(times, wanted - 1)[:wanted]
            return first[np.lexsort((first, times[first]))]
        if wanted > count // 4:
            return self._order(count)[:wanted].copy()
        chosen: NDArray[Any] = self._draw("integers", wanted, None, None, "cpu", 0, count)
        while (kept := _core.drop_repeats(chosen)) < wanted:
            self._draw("integers", None, None, chosen[kept:], None, 0, count)
        return chosen

    def _order(self, count: int) -> NDArray[Any]:
        order: NDArray[Any] = self._draw("permutation", count, None, None, "cpu")
        return order

    def permutation(self, x: Any, axis: int = 0, *, device: Any = None) -> Any:
        """The numbers below the integer x, or a copy of the array x, in a random order."""
        if _has_no_axes(x):
            if device is None and device_of_input(x) != HOST:
                device = device_name(device_of_input(x))
            return self._draw("permutation", operator.index(x), None, None, device)
        values = host_array(x)
        index = self._device_of_entries(values, device, x)
        return _placed(values.take(self._order(length_along(values, axis)), axis), index)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts an array of any framework, or a list, in a random order."""
        _shuffling.shuffle(x, axis, self._order)
