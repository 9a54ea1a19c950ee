"""The draws that _core.State passes up: most new arrays on GPUs; any that copy or wait."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cumatrix import _core, _dlpack, _owners
from cumatrix._matrix import Matrix, device_of_input, expanded_copy, matrix_of, view_of_input
from cumatrix._transfer import check_gpu_layout, copy, on_default_stream, packed_copy
from cumatrix._view import (
    DEFAULT_STREAM,
    HOST,
    Shape,
    View,
    broadcast_shapes,
    device_index,
    device_name,
    new_view,
    shape_of,
    view_of_ndarray,
)

FLOAT64, INT32, INT64 = np.dtype(np.float64), np.dtype(np.int32), np.dtype(np.int64)


class Drawing(_core.State):
    __slots__ = ()

    def _draw_with_numbers(
        self, sampler: str, size: Any, dtype: Any, out: Any, device: Any, *parameters: Any
    ) -> Any:
        """The parameters are numbers, or blocks that all elements share."""
        if out is not None:
            self._fill_view(sampler, _view_of_out(out, size, dtype, device), parameters)
            _owners.record_write(out)
            return out
        shape = () if size is None else shape_of(size)
        result, target = self._new_result(sampler, shape, dtype, self._choose_device(device))
        self._fill(sampler, target.flat_block(), *parameters)
        return result.item() if size is None and target.device == HOST else result

    def _draw_with_arrays(
        self, sampler: str, size: Any, dtype: Any, out: Any, device: Any, *parameters: Any
    ) -> Any:
        arrays = [view_of_input(parameter) for parameter in parameters]
        if all(not array.shape and array.device == HOST for array in arrays):
            numbers = [float(array.ndarray()) for array in arrays]
            return self._draw(sampler, size, dtype, out, device, *numbers)

        shape = broadcast_shapes(*(array.shape for array in arrays))
        if out is None:
            wanted = shape if size is None else shape_of(size)
            result, target = self._new_result(
                sampler, wanted, dtype, self._choose_device(device, arrays)
            )
        else:
            result, target = out, _view_of_out(out, size, dtype, device)
        if broadcast_shapes(shape, target.shape) != target.shape:
            raise ValueError(f"parameters of shape {shape} do not broadcast to {target.shape}")
        if target.size == 0:
            return result

        if _core.sampler_traits(sampler)[1]:
            self._fill_view_from_arrays(sampler, target, arrays)
        else:
            self._fill_view_in_pieces(sampler, target, arrays)
        _owners.record_write(out)
        return result

    def _draw_by_row(
        self, sampler: str, shape: Shape, cols: int, dtype: Any, device: Any, *arrays: View
    ) -> Any:
        """Draws in rows of `cols`, from parameters whose own rows lie along their last axis."""
        index = self._choose_device(device, arrays)
        result, target = self._new_result(sampler, shape, dtype, index)
        with on_default_stream(*arrays):
            packed = [
                a if a.is_packed() and a.device == index else expanded_copy(a, a.shape, index)
                for a in arrays
            ]
            blocks = [array.row_block(array.shape[-1]) for array in packed]
            self._fill(sampler, target.row_block(cols), *blocks)
        return result

    @staticmethod
    def _new_result(sampler: str, shape: Shape, dtype: Any, device: int) -> tuple[Any, View]:
        if dtype is None:
            whole = INT64 if device == HOST else INT32
            dtype = whole if _core.sampler_traits(sampler)[0] else FLOAT64
        if device == HOST:
            array = np.empty(shape, dtype)
            return array, view_of_ndarray(array)
        view = new_view(shape, np.dtype(dtype), device)
        return matrix_of(view), view

    def _choose_device(self, device: Any, arrays: Sequence[Any] = ()) -> int:
        """The one named, or else the first GPU that holds one of the arrays, or else our own."""
        if device is not None:
            return device_index(str(device))
        for array in arrays:
            if (index := device_of_input(array)) != HOST:
                return index
        return self._device

    def _fill_view(self, sampler: str, target: View, numbers: Sequence[float]) -> None:
        if self._fill_in_place(sampler, target, *numbers):
            return
        with on_default_stream(target):
            if not self._fill_in_place(sampler, _waited_for(target), *numbers):
                self._fill_through_copy(sampler, target, target.device, numbers)

    def _fill_view_from_arrays(self, sampler: str, target: View, arrays: Sequence[View]) -> None:
        if self._fill_in_place(sampler, target, *arrays):
            return
        arrays = [array.without_broadcasts() for array in arrays]
        if not all(_reaches(array, target) for array in arrays):
            _check_those_on_host(sampler, target.dtype, arrays)
        with on_default_stream(target, *arrays):
            arrays = [a if _reaches(a, target) else packed_copy(a, target.device) for a in arrays]
            if self._fill_in_place(sampler, *map(_waited_for, (target, *arrays))):
                return
            rows = [a if a.size == 1 else expanded_copy(a, target.shape, a.device) for a in arrays]
            self._fill_through_copy(sampler, target, target.device, [r.flat_block() for r in rows])

    def _fill_view_in_pieces(self, sampler: str, target: View, arrays: Sequence[View]) -> None:
        """For samplers that take only numbers. The host gives the bits that a GPU would."""
        if target.dtype == INT64 and target.device != HOST:
            raise TypeError("on a GPU the dtype must be float32, float64 or int32")
        with on_default_stream(target, *arrays):
            rows = [
                expanded_copy(a, a.shape if a.size == 1 else target.shape, HOST) for a in arrays
            ]
            self._fill_through_copy(sampler, target, HOST, [row.flat_block() for row in rows])

    def _fill_through_copy(
        self, sampler: str, target: View, device: int, parameters: Sequence[Any]
    ) -> None:
        packed = new_view(target.shape, target.dtype, device)
        self._fill(sampler, packed.flat_block(), *parameters)
        copy(target, packed)


def _waited_for(view: View) -> View:
    return view._replace(stream=DEFAULT_STREAM)


def _check_those_on_host(sampler: str, dtype: np.dtype[Any], arrays: Sequence[View]) -> None:
    """Once they are on a GPU, they will not be looked at."""
    shape = broadcast_shapes(*(array.shape for array in arrays if array.device == HOST))
    rows = [expanded_copy(a, shape, HOST) if a.device == HOST and a.size > 1 else a for a in arrays]
    nothing = (0, 0, 0, 0, dtype, HOST)
    _core.State(0, 0, HOST)._fill(sampler, nothing, *(row.flat_block() for row in rows))


def _reaches(array: View, target: View) -> bool:
    return array.device == target.device or (array.device == HOST and array.size == 1)


def _writable_view(out: Any) -> View:
    _owners.check_write(out)
    view = view_of_ndarray(out) if isinstance(out, np.ndarray) else _dlpack.borrow(out)
    if not _owners.allows_writes(out, view):
        raise ValueError(
            f"out is read-only, or its type, {type(out).__name__}, does not say that it may be "
            "written; draw a new array instead"
        )
    return view._replace(writable=True)


def _view_of_out(out: Any, size: Any, dtype: Any, device: Any) -> View:
    if isinstance(out, Matrix):
        view = out._view
    elif isinstance(out, np.ndarray) or hasattr(out, "__dlpack__"):
        view = _writable_view(out)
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
    return view
