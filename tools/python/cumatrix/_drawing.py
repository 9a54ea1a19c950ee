"""What _core.State._draw leaves to Python: uncommon arrays, copies and waits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cumatrix import _core, _dlpack, _owners
from cumatrix._matrix import Matrix, device_of_input, expanded_copy, matrix_of, view_of_input
from cumatrix._transfer import check_gpu_layout, copy, on_default_stream, packed_copy
from cumatrix._view import (
    DEFAULT_STREAM,
    HOST,
    Block,
    Shape,
    View,
    broadcast_shapes,
    device_index,
    device_name,
    new_view,
    shape_of,
    view_of_ndarray,
)


def _view_of_out(out: Any, size: Any, dtype: Any, device: Any) -> View:
    if isinstance(out, Matrix):
        view = out._view
    elif isinstance(out, np.ndarray) or hasattr(out, "__dlpack__"):
        view = view_of_ndarray(out) if isinstance(out, np.ndarray) else _dlpack.borrow(out)
        if not _owners.allows_writes(out, view):
            raise ValueError(
                f"out is read-only, or its type, {type(out).__name__}, does not say that it may be "
                "written; draw a new array instead"
            )
        if not view.is_packed():
            if view.device != HOST:
                check_gpu_layout(view)
            if view.may_repeat_elements():
                raise ValueError("out's elements overlap in memory")
    else:
        raise TypeError(f"out is a {type(out).__name__}; it must be an array that supports DLPack")
    if size is not None and shape_of(size) != view.shape:
        raise ValueError(f"size is {size}, but out has shape {view.shape}")
    if dtype is not None and np.dtype(dtype) != view.dtype:
        raise TypeError(f"dtype is {np.dtype(dtype)}, but out is {view.dtype}")
    if device is not None and device_index(str(device)) != view.device:
        raise ValueError(f"device is {device}, but out is on {device_name(view.device)}")
    return view if view.writable else view._replace(writable=True)


def _readable_on(parameter: float | View, device: int) -> float | View:
    """The parameter where a fill on the device can read it, once its stream has been waited for."""
    if not isinstance(parameter, View):
        return parameter
    view = parameter.without_broadcasts()
    if view.device == device or (view.device == HOST and view.size == 1):
        return view._replace(stream=DEFAULT_STREAM)
    return packed_copy(view, device)


def _expanded(parameter: float | View, shape: Shape) -> float | View:
    if not isinstance(parameter, View) or parameter.size == 1:
        return parameter
    return expanded_copy(parameter, shape, parameter.device)


def _blocks(parameters: Sequence[float | View]) -> list[float | Block]:
    """The caller keeps the views, and so their memory, alive."""
    return [p.flat_block() if isinstance(p, View) else p for p in parameters]


def _check_on_host(sampler: str, target: View, parameters: Sequence[float | View]) -> None:
    """Validates the host's parameters before they go to a GPU, where nothing checks them."""
    on_host = [p for p in parameters if isinstance(p, View) and p.device == HOST]
    shape = broadcast_shapes(*(p.shape for p in on_host))
    rows = [_expanded(p, shape) if any(p is q for q in on_host) else p for p in parameters]
    _core.check(sampler, target.flat_block(), *_blocks(rows))


class Drawing(_core.State):
    __slots__ = ()

    _view_of_input = staticmethod(view_of_input)
    _view_of_out = staticmethod(_view_of_out)

    @staticmethod
    def _new_array(shape: Shape, dtype: Any, device: int) -> Any:
        if device == HOST:
            return np.empty(shape, dtype)
        return matrix_of(new_view(shape_of(shape), np.dtype(dtype), device))

    def _choose_device(self, device: Any, arrays: Sequence[Any] = ()) -> int:
        """The one named, or else the first GPU that holds one of the arrays, or else our own."""
        if device is not None:
            return device_index(str(device))
        for array in arrays:
            if (index := device_of_input(array)) != HOST:
                return index
        return self._device

    def _fill_through_copies(self, sampler: str, operands: tuple[Any, ...]) -> None:
        """The operands are the target and the parameters: the fields of Views, or numbers."""
        target, *parameters = (View._make(x) if isinstance(x, tuple) else x for x in operands)
        arrays = [p for p in parameters if isinstance(p, View)]
        shape = broadcast_shapes(*(array.shape for array in arrays))
        if broadcast_shapes(shape, target.shape) != target.shape:
            raise ValueError(f"parameters of shape {shape} do not broadcast to {target.shape}")
        if arrays and target.size == 0:
            return
        if target.device != HOST and any(array.device == HOST for array in arrays):
            _check_on_host(sampler, target, parameters)
        with on_default_stream(target, *arrays):
            readable = [_readable_on(p, target.device) for p in parameters]
            if not self._fill_in_place(sampler, target._replace(stream=DEFAULT_STREAM), *readable):
                packed = new_view(target.shape, target.dtype, target.device)
                rows = [_expanded(p, target.shape) for p in readable]
                self._fill(sampler, packed.flat_block(), *_blocks(rows))
                copy(target, packed)

    def _draw_by_row(
        self, sampler: str, shape: Shape, cols: int, dtype: Any, device: Any, *arrays: View
    ) -> Any:
        """Draws in rows of `cols`, from parameters whose own rows lie along their last axis.

        A `cols` of 0 asks for one index for each element of the result.
        """
        index = self._choose_device(device, arrays)
        if dtype is None:
            dtype = np.float64 if cols else np.int64 if index == HOST else np.int32
        result = self._new_array(shape, dtype, index)
        target = view_of_ndarray(result) if index == HOST else result._view
        with on_default_stream(*arrays):
            stays = sampler == "choice"  # it takes weights from any device
            packed = [
                a
                if stays or (a.is_packed() and a.device == index)
                else expanded_copy(a, a.shape, index)
                for a in arrays
            ]
            blocks = [array.row_block(array.shape[-1]) for array in packed]
            self._fill(sampler, target.row_block(cols or 1), *blocks)
        return result
