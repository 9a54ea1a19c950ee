"""The base of the Generator's methods, and what _core.State.draw leaves to Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cumatrix import _core
from cumatrix._arrays import dlpack, frameworks
from cumatrix._arrays.streams import current_stream, in_order_with, stream_for_result, using
from cumatrix._arrays.transfer import moved_copy
from cumatrix._arrays.view import (
    DEFAULT_STREAM,
    HOST,
    MatrixFields,
    Shape,
    View,
    device_index,
    device_name,
    dtype_of,
    new_view,
    view_of_ndarray,
)
from cumatrix._matrix import Matrix, device_of_input, expanded_copy, matrix_of, view_of_input

# The extension module calls these by name.
__all__ = [
    "check_options",
    "current_stream",
    "device_index",
    "dtype_of",
    "moved",
    "new_array",
    "view_of_input",
    "view_of_out",
    "without_nans",
]


def view_of_out(out: Any) -> View:
    if isinstance(out, Matrix):
        return out._view
    if not (isinstance(out, np.ndarray) or hasattr(out, "__dlpack__")):
        raise TypeError(f"out is a {type(out).__name__}; it must be an array that supports DLPack")
    view = view_of_ndarray(out) if isinstance(out, np.ndarray) else dlpack.borrow(out)
    if not frameworks.allows_writes(out, view):
        raise ValueError(
            f"out is read-only, or its type, {type(out).__name__}, does not say that it may be "
            "written; draw a new array instead"
        )
    return view


def check_options(out: tuple[Any, ...], dtype: Any, device: Any) -> None:
    """`out` has the fields of a View."""
    view = View._make(out)
    if dtype is not None and dtype_of(dtype) != view.dtype:
        raise TypeError(f"dtype is {dtype_of(dtype)}, but out is {view.dtype}")
    if device is not None and device_index(str(device)) != view.device:
        raise ValueError(f"device is {device}, but out is on {device_name(view.device)}")


def moved(parameter: tuple[Any, ...], device: int) -> View:
    return moved_copy(View._make(parameter), device)


def without_nans(parameter: tuple[Any, ...]) -> View:
    values = View._make(parameter).ndarray()
    return view_of_ndarray(np.where(np.isnan(values), 1, values))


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


class Drawing:
    _state: _core.State
    _device: int  # of new arrays

    def _draw(
        self,
        sampler: _core.Sampler,
        size: Any,
        dtype: Any,
        out: Any,
        device: Any,
        *parameters: Any,
        part: Any = None,
    ) -> Any:
        return self._state.draw(sampler, self._device, size, dtype, out, device, part, *parameters)

    def _choose_device(self, device: Any, arrays: Sequence[Any] = ()) -> int:
        """The one named, or else the first GPU that holds one of the arrays, or else our own."""
        if device is not None:
            return device_index(str(device))
        for array in arrays:
            if (index := device_of_input(array)) != HOST:
                return index
        return self._device

    def _new_result(self, shape: Shape, dtype: Any, device: int, arrays: Sequence[Any]) -> Any:
        """It holds indices if the dtype is None. On a GPU, it shares its inputs' stream."""
        if device == HOST:
            dtype = dtype_of(np.int64 if dtype is None else dtype)
            is_ours = dtype is _core.bfloat16
            return new_array(shape, dtype, HOST, False) if is_ours else np.empty(shape, dtype)
        follows = self._state.device != HOST or any(
            view_of(a).stream > DEFAULT_STREAM for a in arrays
        )
        return new_array(shape, dtype_of(np.int32 if dtype is None else dtype), device, follows)

    def _draw_by_row(
        self, sampler: str, shape: Shape, cols: int, dtype: Any, device: Any, *arrays: Any
    ) -> Any:
        """Draws in rows of `cols`, from parameters whose own rows lie along their last axis.

        Those are Views or packed NumPy arrays. A `cols` of 0 asks for one column of indices.
        """
        index, home = self._choose_device(device, arrays), self._state.device
        result = self._new_result(shape, float if dtype is None and cols else dtype, index, arrays)
        if home == HOST and isinstance(result, np.ndarray) and View not in map(type, arrays):
            self._state.fill(sampler, result.reshape(-1, cols or 1), *arrays)
            return result
        target, *views = map(view_of, (result, *arrays))
        with in_order_with(target, *views, generator=home):
            ready = [rows_on(view, index) for view in views]
            self._state.fill(sampler, target.as_rows(cols or 1), *map(rows_of, ready))
        return result
