"""The base of the Generator's methods, and what the extension module leaves to Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cumatrix import _core
from cumatrix._arguments import in_pythons_names
from cumatrix._arrays import dlpack, frameworks
from cumatrix._arrays.streams import current_stream, in_order_with, stream_for_result, using
from cumatrix._arrays.transfer import converted_copy, moved_copy
from cumatrix._arrays.view import (
    DEFAULT_STREAM,
    HOST,
    MatrixFields,
    Shape,
    View,
    device_index,
    device_name,
    dtype_name,
    dtype_of,
    new_view,
    view_of_ndarray,
)
from cumatrix._matrix import (
    Matrix,
    device_of_input,
    expanded_copy,
    host_values,
    matrix_of,
    view_of_input,
)

# The extension module calls these by name.
__all__ = [
    "check_options",
    "counts_with_gpu",
    "current_stream",
    "device_index",
    "dtype_of",
    "host_values",
    "in_pythons_names",
    "moved",
    "new_array",
    "view_of_input",
    "view_of_out",
    "without_nans",
]


def view_of_out(out: Any, name: str) -> View:
    if isinstance(out, Matrix):
        return out._view
    kind = type(out).__name__
    if not (isinstance(out, np.ndarray) or hasattr(out, "__dlpack__")):
        raise TypeError(f"{name} is a {kind}; it must be an array that supports DLPack")
    view = view_of_ndarray(out, name) if isinstance(out, np.ndarray) else dlpack.borrow(out)
    if not frameworks.allows_writes(out, view):
        raise ValueError(
            f"{name} is read-only, or its type, {kind}, does not say that it may be written"
        )
    return view


def check_options(out: tuple[Any, ...], dtype: Any, device: Any) -> None:
    """`out` has the fields of a View."""
    view = View._make(out)
    if dtype is not None and dtype_of(dtype) != view.dtype:
        raise TypeError(
            f"dtype is {dtype_name(dtype_of(dtype))}, but out is {dtype_name(view.dtype)}"
        )
    if device is not None and device_index(str(device)) != view.device:
        raise ValueError(f"device is {device}, but out is on {device_name(view.device)}")


def moved(parameter: tuple[Any, ...], device: int) -> View:
    return moved_copy(View._make(parameter), device)


def without_nans(parameter: tuple[Any, ...]) -> View:
    view = View._make(parameter)
    values = converted_copy(view.without_broadcasts(), np.float64).ndarray()
    return view_of_ndarray(np.where(np.isnan(values), 1, values)).broadcast_to(view.shape)


def new_array(shape: Shape, dtype: np.dtype[Any], device: int, on_current_stream: bool) -> Any:
    dtype = dtype_of(dtype)
    if not on_current_stream:
        return matrix_of(new_view(shape, dtype, device))
    stream, owner = stream_for_result(device)
    with using(stream):
        view = new_view(shape, dtype, device)
    view.owner.stream_owner = owner
    return matrix_of(view)


def rows_on(view: View, device: int) -> View:
    """The view or a copy of it, whose strided_rows a fill on that device can read."""
    is_ready = view.device == device and view.strided_rows()
    return view if is_ready else expanded_copy(view, view.shape, device)


def rows_of(view: View) -> MatrixFields:
    return view.strided_rows() or view.as_rows(view.shape[-1])


def view_of(array: Any) -> View:
    """Of a View, a Matrix or a NumPy array."""
    if isinstance(array, np.ndarray):
        return view_of_ndarray(array)
    return array if isinstance(array, View) else array._view


def new_result(
    state: _core.State, shape: Shape, dtype: Any, device: int, inputs: Sequence[Any]
) -> Any:
    """It holds indices if the dtype is None. On a GPU, it shares its inputs' stream."""
    if device != HOST:
        follows = state.device != HOST or any(view_of(a).stream > DEFAULT_STREAM for a in inputs)
        return new_array(shape, dtype_of(np.int32 if dtype is None else dtype), device, follows)
    if dtype is None or dtype is float:
        return np.empty(shape, dtype or np.int64)
    dtype = dtype_of(dtype)
    is_ours = dtype is _core.bfloat16
    return new_array(shape, dtype, HOST, False) if is_ours else np.empty(shape, dtype)


def fill_rows(state: _core.State, sampler: str, result: Any, cols: int, *inputs: Any) -> Any:
    """Fills a packed array in rows of `cols`, and returns it.

    The inputs are Views or packed NumPy arrays, whose rows lie along their last axis.
    """
    if type(result) is np.ndarray and state.device == HOST and View not in map(type, inputs):
        state.fill(sampler, result, *inputs)
        return result
    target, *views = map(view_of, (result, *inputs))
    with in_order_with(target, *views, generator=state.device):
        ready = [rows_on(view, target.device) for view in views]
        state.fill(sampler, target.as_rows(cols), *map(rows_of, ready))
    return result


def counts_with_gpu(
    state: _core.State,
    sampler: str,
    shape: Shape,
    dtype: np.dtype[Any],
    device: int,
    trials: NDArray[Any],
    weights: NDArray[Any],
) -> Any:
    """The end of State.draw_counts, where the result or the state is on a GPU."""
    result, cols = new_result(state, shape, dtype, device, ()), shape[-1]
    if 0 in shape:
        return result
    return fill_rows(state, sampler, result, cols, trials.reshape(-1, 1), weights.reshape(-1, cols))


class Drawing:
    _state: _core.State
    _device: int  # of new arrays

    def _choose_device(self, device: Any, *arrays: Any) -> int:
        """The one named, or else the first GPU that holds one of the arrays, or else our own."""
        if device is not None:
            return device_index(str(device))
        for array in arrays:
            if (index := device_of_input(array)) != HOST:
                return index
        return self._device

    def _draw_rows(self, sampler: str, shape: Shape, dtype: Any, device: int, *inputs: Any) -> Any:
        """A new array of real variates along its last axis. The inputs are as for fill_rows."""
        result = new_result(self._state, shape, float if dtype is None else dtype, device, inputs)
        return fill_rows(self._state, sampler, result, shape[-1], *inputs)
