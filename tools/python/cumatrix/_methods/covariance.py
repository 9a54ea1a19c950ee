"""The factor of a covariance, under NumPy's options for one that is not valid."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cumatrix import _core


def _factor(cov: NDArray[Any]) -> NDArray[Any]:
    factor = np.array(cov, order="C")
    _core.factor_covariance(factor)
    return factor


def _from_lower_triangle(cov: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.tril(cov) + np.tril(cov, -1).T)


def _is_valid_within(cov: NDArray[Any], tol: float) -> bool:
    if tol > 0 and np.abs(cov - cov.T).max() <= tol:
        with suppress(ValueError):
            shift = np.full(len(cov), min(tol, float(np.finfo(cov.dtype).max) / 2), cov.dtype)
            _factor(_from_lower_triangle(cov) + np.diag(shift))
            return True
    return False


def _factor_of_shrunk(cov: NDArray[Any]) -> NDArray[Any]:
    """Keeps the variances, and shrinks the correlations toward 0 until they are possible."""
    variances = cov.diagonal().clip(0)
    bound = np.outer(np.sqrt(variances), np.sqrt(variances))
    clipped = _from_lower_triangle(cov).clip(-bound, bound)
    for shrinkage in 0, *(4.0**-k for k in range(12, 0, -1)), 0.5, 0.75:
        shrunk = clipped * (1 - shrinkage)
        np.fill_diagonal(shrunk, variances)
        with suppress(ValueError):
            return _factor(shrunk)
    return np.diag(np.sqrt(variances))


def factor_covariance(cov: NDArray[Any], check_valid: str, tol: float) -> NDArray[Any]:
    """F with F F^T = cov, which is square."""
    if cov.dtype.kind != "f":
        cov = cov.astype(np.float64)
    try:
        return _factor(cov)
    except ValueError as error:
        if not np.isfinite(cov).all():
            raise
        if check_valid != "ignore" and not _is_valid_within(cov, tol):
            if check_valid == "raise":
                raise ValueError(f"{error}; if that is only rounding, raise tol") from None
            warnings.warn(str(error), RuntimeWarning, stacklevel=3)
    return _factor_of_shrunk(cov)
