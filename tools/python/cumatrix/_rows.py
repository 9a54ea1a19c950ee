"""The distributions that take a row of parameters for each variate."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cumatrix._arguments import check_option
from cumatrix._covariance import factor_covariance
from cumatrix._drawing import Drawing
from cumatrix._matrix import Matrix, host_values, view_of_input
from cumatrix._view import HOST, Size, device_name, shape_of, view_of_ndarray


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
        mean, cov = host_values(mean), host_values(cov)
        if mean.ndim != 1 or mean.size == 0 or cov.shape != 2 * mean.shape:
            raise ValueError(f"mean has shape {mean.shape}, and cov {cov.shape}; they must match")
        if not (np.isfinite(mean).all() and np.isfinite(cov).all()):
            raise ValueError("mean and cov must be finite")
        factor = factor_covariance(cov, check_valid, tol)
        arrays = [view_of_ndarray(np.asarray(a, dtype or float)) for a in (mean, factor)]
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

    def categorical(
        self, logits: Any, dtype: DTypeLike | None = None, *, device: Any = None
    ) -> Any:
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
