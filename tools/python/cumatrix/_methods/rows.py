"""The distributions that take a row of parameters for each variate."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cumatrix._arguments import (
    check_broadcast,
    check_elements,
    check_option,
    check_rows,
    without_repeats,
)
from cumatrix._arrays import frameworks
from cumatrix._arrays.streams import in_order_with
from cumatrix._arrays.transfer import converted_copy
from cumatrix._arrays.view import HOST, Size, View, dtype_name, dtype_of, shape_of
from cumatrix._matrix import Matrix, device_of_input, host_values, view_of_input
from cumatrix._methods.covariance import factor_covariance
from cumatrix._methods.distributions import EXPONENTIAL
from cumatrix._methods.drawing import (
    Drawing,
    check_options,
    new_result,
    rows_of,
    rows_on,
    view_of,
    view_of_out,
)
from cumatrix._methods.elementwise import keywords_from

_MOST_LOGITS_TO_REPEAT = 1 << 22  # on the host, where that is quicker than many calls


def _check_alphas(alpha: NDArray[Any], dtype: np.dtype[Any]) -> None:
    held_as = np.dtype(np.float64 if dtype == np.float64 else np.float32)

    def is_valid(values: NDArray[Any]) -> Any:
        with np.errstate(over="ignore"):
            held = values.astype(held_as, copy=False)
        return np.isfinite(held) & ((held > 0) | (values == 0))

    check_elements("alpha", alpha, is_valid, f"it must be 0, or positive and finite as {held_as}")
    check_rows("alpha", alpha, without_repeats(alpha).any(axis=-1), "that is all 0")


def _checked_logits(logits: Any) -> View:
    rows = view_of_input(logits, "logits")
    if not rows.shape or rows.shape[-1] == 0:
        raise ValueError(f"logits has shape {rows.shape}; it needs a last axis with entries")
    if rows.device != HOST:
        return rows
    values = rows.ndarray()
    if not (has_peak := np.isfinite(without_repeats(values).max(axis=-1))).all():
        check_elements("logits", values, lambda x: x < np.inf, "it must not be NaN or +inf")
        check_rows("logits", values, has_peak, "with no finite entry")
    return rows


def _logits_on(logits: View, device: int) -> View:
    """float16 becomes float64, as view_of_input makes it on the host. So do integers."""
    rows = rows_on(logits, device)
    widens = rows.dtype == np.float16 or rows.dtype.kind in "biu"
    return converted_copy(rows, np.float64) if widens else rows


def _axes_outside_one_call(rows: View) -> int:
    """The library takes a row for each element, or one for all. The first axes may be neither."""
    outer = 0
    while not (inner := rows.at((0,) * outer)).strided_rows() and any(inner.strides[:-1]):
        outer += 1
    return outer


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
        dtype: Any = None,
        device: Any = None,
    ) -> Any:
        """Variates along the last axis. Their last bits may differ between devices.

        Any of NumPy's methods is taken, and gives the same values.
        """
        check_option("check_valid", check_valid, "raise", "warn", "ignore")
        check_option("method", method, "cholesky", "eigh", "svd")
        index = self._choose_device(device, mean, cov)
        if dtype is not None and (dtype := dtype_of(dtype)) not in (np.float32, np.float64):
            raise TypeError(f"dtype is {dtype_name(dtype)}; it must be float32 or float64")
        mean, cov = host_values(mean, "mean"), host_values(cov, "cov")
        if mean.ndim != 1 or mean.size == 0 or cov.shape != 2 * mean.shape:
            raise ValueError(f"mean has shape {mean.shape}, and cov {cov.shape}; they must match")
        if not all(map(math.isfinite, mean.tolist())):
            check_elements("mean", mean, np.isfinite, "it must be finite")
        factor = factor_covariance(cov, check_valid, tol)
        mean = np.ascontiguousarray(mean, np.float64 if dtype is None else dtype)
        shape = mean.shape if size is None else (*shape_of(size), mean.size)
        factor = factor.astype(mean.dtype, copy=False)
        return self._draw_rows("correlated_gaussian", shape, dtype, index, mean, factor)

    def dirichlet(
        self,
        alpha: Any,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        device: Any = None,
    ) -> Any:
        """Variates along the last axis. alpha may also hold a row for each variate."""
        index, on_host = self._choose_device(device, alpha), device_of_input(alpha) == HOST
        rows: Any = host_values(alpha, "alpha") if on_host else view_of_input(alpha, "alpha")
        own = rows.shape
        if not own or own[-1] == 0:
            raise ValueError(f"alpha has shape {own}; it needs a last axis with entries")
        shape = own if size is None else (*shape_of(size), own[-1])
        if len(own) == 1:
            if on_host and not (rows[0] or rows.any()):  # NumPy gives zeros; they take positions
                return self._state.draw(EXPONENTIAL, index, shape, dtype, None, None, None, 0.0)
            rows = np.ascontiguousarray(rows) if on_host else rows
            return self._draw_rows("dirichlet", shape, dtype, index, rows)
        check_broadcast("alpha", own, shape)
        if on_host:
            _check_alphas(rows, dtype_of(dtype))
        rows = view_of(rows).broadcast_to(shape)
        return self._draw_rows("dirichlet_each", shape, dtype, index, rows)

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
            result = new_result(
                self._state, shape, dtype, self._choose_device(device, rows), [rows]
            )
            self._fill_categorical(view_of(result), rows)
            return result if size is not None or isinstance(result, Matrix) else result[()]
        target = view_of_out(out, "out")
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
        if logits.shape != shape:
            check_broadcast("logits", logits.shape, shape)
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

    @keywords_from("device")
    def multinomial(
        self,
        n: Any,
        pvals: Any,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        device: Any = None,
    ) -> Any:
        """The counts of each outcome in n trials, along the last axis.

        n broadcasts with the rows of pvals, whose last entries stand for what the others leave.
        """
        index = self._choose_device(device, n, pvals)
        return self._state.draw_counts("multinomial", index, size, dtype, n, pvals)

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
        index = self._choose_device(device, colors, nsample)
        return self._state.draw_counts(
            "multivariate_hypergeometric", index, size, dtype, nsample, colors
        )
