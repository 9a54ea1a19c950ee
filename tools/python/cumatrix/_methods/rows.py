"""The distributions that take a row of parameters for each variate."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cumatrix._arguments import check_elements, check_option
from cumatrix._arrays import frameworks
from cumatrix._arrays.streams import in_order_with
from cumatrix._arrays.transfer import converted_copy
from cumatrix._arrays.view import (
    HOST,
    Shape,
    Size,
    View,
    device_name,
    dtype_of,
    shape_of,
    view_of_ndarray,
)
from cumatrix._matrix import Matrix, device_of_input, host_values, view_of_input
from cumatrix._methods.covariance import factor_covariance
from cumatrix._methods.distributions import EXPONENTIAL
from cumatrix._methods.drawing import Drawing, check_options, rows_of, rows_on, view_of, view_of_out

_MOST_LOGITS_TO_REPEAT = 1 << 22  # on the host, where that is quicker than many calls


def _check_alphas(alpha: NDArray[Any], dtype: np.dtype[Any]) -> None:
    with np.errstate(over="ignore"):
        held: NDArray[Any] = alpha.astype(dtype if dtype == np.float64 else np.float32, copy=False)
    valid = np.isfinite(held) & ((held > 0) | (alpha == 0))
    check_elements("alpha", alpha, valid, f"it must be 0, or positive and finite as {held.dtype}")
    if not held.any(axis=-1).all():
        raise ValueError("alpha has a row that is all 0")


def _checked_logits(logits: Any) -> View:
    rows = view_of_input(logits)
    if not rows.shape or rows.shape[-1] == 0:
        raise ValueError(f"logits has shape {rows.shape}; it needs a last axis with entries")
    if rows.device != HOST:
        return rows
    values = rows.ndarray()
    if not np.isfinite(values.max(axis=-1)).all():
        check_elements("logits", values, values < np.inf, "it must not be NaN or +inf")
        raise ValueError("logits has a row with no finite entry")
    return view_of_ndarray(values.astype(np.float64)) if values.dtype.kind in "biu" else rows


def _logits_on(logits: View, device: int) -> View:
    """float16 becomes float64, as view_of_input makes it on the host."""
    rows = rows_on(logits, device)
    return converted_copy(rows, np.float64) if rows.dtype == np.float16 else rows


def _axes_outside_one_call(rows: View) -> int:
    """The library takes a row for each element, or one for all. The first axes may be neither."""
    outer = 0
    while not (inner := rows.at((0,) * outer)).strided_rows() and any(inner.strides[:-1]):
        outer += 1
    return outer


def _counts(name: str, given: Any) -> NDArray[Any]:
    counts = host_values(given)
    valid = (counts >= 0) & (counts <= 1e15) & (counts == np.floor(counts))
    check_elements(name, counts, valid, "it must be an integer from 0 to 1e15")
    return counts


def _completed(pvals: Any) -> NDArray[Any]:
    """As in NumPy, the last probability of each row is whatever the others leave."""
    given = host_values(pvals)
    if given.ndim == 0 or given.shape[-1] == 0:
        raise ValueError(f"pvals has shape {given.shape}; it needs a last axis with entries")
    check_elements("pvals", given, (given >= 0) & (given <= 1), "it must be from 0 to 1")
    completed = given.astype(np.float64, order="C")
    rest = 1 - completed[..., :-1].sum(axis=-1)
    if np.any(rest < -1e-12):
        raise ValueError(
            "sum(pvals[:-1]) is above 1, once the pvals array is cast to 64-bit floating point"
        )
    completed[..., -1] = np.maximum(rest, 0)
    return completed


class Rows(Drawing):
    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Size | None = None,
        check_valid: str = "raise",
        tol: float = 0.0,
        *,
        method: str = "cholesky",
        dtype: DTypeLike | None = None,
        device: Any = None,
    ) -> Any:
        """Variates along the last axis. Their last bits may differ between devices.

        Any of NumPy's methods is taken, and gives the same values.
        """
        check_option("check_valid", check_valid, "raise", "warn", "ignore")
        check_option("method", method, "cholesky", "eigh", "svd")
        device = device_name(self._choose_device(device, (mean, cov)))
        dtype = np.float64 if dtype is None else dtype_of(dtype)
        if dtype not in (np.float32, np.float64):
            raise TypeError(f"dtype is {dtype}; it must be float32 or float64")
        mean, cov = host_values(mean), host_values(cov)
        if mean.ndim != 1 or mean.size == 0 or cov.shape != 2 * mean.shape:
            raise ValueError(f"mean has shape {mean.shape}, and cov {cov.shape}; they must match")
        if not (np.isfinite(mean).all() and np.isfinite(cov).all()):
            raise ValueError("mean and cov must be finite")
        factor = factor_covariance(cov, check_valid, tol)
        arrays = [np.ascontiguousarray(a, dtype) for a in (mean, factor)]
        shape = (*shape_of(() if size is None else size), mean.size)
        return self._draw_by_row("correlated_gaussian", shape, mean.size, dtype, device, *arrays)

    def dirichlet(
        self,
        alpha: Any,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        device: Any = None,
    ) -> Any:
        """Variates along the last axis. alpha may also hold a row for each variate."""
        on_host = device_of_input(alpha) == HOST
        rows: Any = host_values(alpha) if on_host else view_of_input(alpha)
        if not rows.shape or rows.shape[-1] == 0:
            raise ValueError(f"alpha has shape {rows.shape}; it needs a last axis with entries")
        shape = rows.shape if size is None else (*shape_of(size), rows.shape[-1])
        if len(rows.shape) == 1:
            rows = np.ascontiguousarray(rows) if on_host else rows
            if on_host and not (rows[0] or rows.any()):
                return self._zeros(shape, dtype, device)
            return self._draw_by_row("dirichlet", shape, shape[-1], dtype, device, rows)
        if np.broadcast_shapes(rows.shape, shape) != shape:
            raise ValueError(f"alpha of shape {rows.shape} does not broadcast to {shape}")
        if on_host:
            _check_alphas(rows, dtype_of(dtype))
        rows = view_of(rows).broadcast_to(shape)
        return self._draw_by_row("dirichlet_each", shape, shape[-1], dtype, device, rows)

    def _zeros(self, shape: Shape, dtype: Any, device: Any) -> Any:
        """NumPy's Dirichlet variates if every alpha is 0. They use positions as others do."""
        return self._draw(EXPONENTIAL, shape, dtype, None, device, 0.0)

    def categorical(
        self,
        logits: Any,
        dtype: DTypeLike | None = None,
        *,
        size: Size | None = None,
        out: Any = None,
        device: Any = None,
    ) -> Any:
        """Indices into the last axis, drawn in proportion to exp(logits).

        The other axes broadcast to size. An out must be packed.
        """
        rows, report = _checked_logits(logits), frameworks.begin_write(out)
        if out is None:
            shape = rows.shape[:-1] if size is None else shape_of(size)
            result = self._new_result(shape, dtype, self._choose_device(device, [rows]), [rows])
            self._fill_categorical(view_of(result), rows)
            return result if size is not None or isinstance(result, Matrix) else result[()]
        target = view_of_out(out)
        check_options(target, dtype, device)
        if size is not None and shape_of(size) != target.shape:
            raise ValueError(f"size is {size}, but out has shape {target.shape}")
        if not target.is_packed():
            raise ValueError("out must be packed, in row order")
        self._fill_categorical(target, rows)
        if report:
            report(out)
        return out

    def _fill_categorical(self, target: View, logits: View) -> None:
        shape = (*target.shape, logits.shape[-1])
        if logits.shape != shape and np.broadcast_shapes(logits.shape, shape) != shape:
            raise ValueError(f"logits of shape {logits.shape} do not broadcast to {shape}")
        if target.size == 0:
            return
        with in_order_with(target, logits, generator=self._state.device):
            if logits.shape == shape and 0 not in logits.strides:
                rows = _logits_on(logits, target.device)
                self._state.fill("categorical", target.as_rows(1), rows_of(rows))
                return
            distinct = (*logits.without_broadcasts().shape[:-1], shape[-1])
            rows = _logits_on(logits._replace(shape=distinct), target.device)
            rows = rows.broadcast_to(shape)
            outer = _axes_outside_one_call(rows)
            if outer and rows.device == HOST and rows.size <= _MOST_LOGITS_TO_REPEAT:
                rows, outer = rows_on(rows, HOST), 0
            for index in itertools.product(*map(range, shape[:outer])):
                matrix = rows_of(rows.at(index).without_broadcasts())
                self._state.fill("categorical", target.at(index).as_rows(1), matrix)

    def multinomial(
        self,
        n: Any,
        pvals: Any,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        device: Any = None,
    ) -> Any:
        """The counts of each outcome in n trials, along the last axis.

        n broadcasts with the rows of pvals, whose last entries stand for what the others leave.
        """
        index = self._choose_device(device, (n, pvals))
        return self._split_counts(
            "multinomial", _counts("n", n), _completed(pvals), size, dtype, index
        )

    def multivariate_hypergeometric(
        self,
        colors: Any,
        nsample: Any,
        size: Size | None = None,
        method: str = "marginals",
        *,
        dtype: DTypeLike | None = None,
        device: Any = None,
    ) -> Any:
        """The items of each color in a sample without replacement, along the last axis.

        nsample broadcasts with the rows of colors. Either of NumPy's methods gives the same values.
        """
        check_option("method", method, "marginals", "count")
        index = self._choose_device(device, (colors, nsample))
        colors, nsample = _counts("colors", colors), _counts("nsample", nsample)
        if colors.ndim == 0:
            raise ValueError("colors is a number; it must be a sequence")
        totals = colors.sum(axis=-1, dtype=np.float64)
        if np.any(totals >= 1e9) or np.any(nsample > totals):
            raise ValueError("sum(colors) must be at least nsample, and below 1e9")
        return self._split_counts(
            "multivariate_hypergeometric", nsample, colors, size, dtype, index
        )

    def _split_counts(
        self,
        sampler: str,
        counts: NDArray[Any],
        weights: NDArray[Any],
        size: Any,
        dtype: Any,
        device: int,
    ) -> Any:
        cols, common = weights.shape[-1], np.broadcast_shapes(counts.shape, weights.shape[:-1])
        rows = common if size is None else shape_of(size)
        if np.broadcast_shapes(common, rows) != rows:
            raise ValueError(f"parameters of shape {common} do not broadcast to {rows}")
        kind = np.dtype(dtype or (np.int64 if device == HOST else np.int32))
        most = {"int32": 2**31 - 1, "float32": 2**24}.get(kind.name, np.inf)
        if float(counts.max(initial=0)) > most:
            raise ValueError(f"{kind} holds counts only up to {most}; use float64")
        if cols == 0 or 0 in rows:
            return self._new_result((*rows, cols), kind, device, ())
        if counts.size > 1:
            counts = np.broadcast_to(counts, rows)
        if weights.size > cols:
            weights = np.broadcast_to(weights, (*rows, cols))
        arrays = map(np.ascontiguousarray, (counts.reshape(-1, 1), weights.reshape(-1, cols)))
        return self._draw_by_row(sampler, (*rows, cols), cols, kind, device_name(device), *arrays)
