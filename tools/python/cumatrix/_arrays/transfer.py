"""Copies between views of any layout and device, on the stream that is in use."""

from operator import mul
from typing import Any

import numpy as np

from cumatrix import _core
from cumatrix._arrays.view import HOST, View, new_view, view_of_ndarray

BASIC_DTYPES = tuple(map(np.dtype, ("float32", "float64", "int32")))
LIBRARY_DTYPES = (
    *BASIC_DTYPES,
    *map(np.dtype, ("float16", "int64", "uint64", "uint8", "bool")),
    _core.bfloat16,
)


def packed_copy(view: View, device: int) -> View:
    dtype = view.dtype if view.dtype in LIBRARY_DTYPES else np.dtype(np.float64)
    result = new_view(view.shape, dtype, device)
    _copy(result, view)
    return result


def converted_copy(view: View, dtype: type) -> View:
    """A packed copy on the same device."""
    packed = view if view.is_packed() else packed_copy(view, view.device)
    result = new_view(view.shape, np.dtype(dtype), view.device)
    _copy(result, packed)
    return result


def moved_copy(view: View, device: int) -> View:
    """A copy of the same shape, which keeps the view's broadcast and reversed axes as they are."""
    axes = view.reversed_axes()
    copied = packed_copy(view.without_broadcasts().flipped(axes), device)
    return copied.flipped(axes).broadcast_to(view.shape)


def view_of_values(values: Any, name: str = "values") -> View:
    return view_of_ndarray(_core.library_values(values, name))


def _copy(dst: View, src: View) -> None:
    """The shapes are equal. Neither view may be broadcast on a GPU."""
    if _is_plain(dst) and _is_plain(src):
        _core.copy(dst.as_row(), src.as_row())
    elif dst.device == src.device == HOST:
        np.copyto(dst.ndarray(), src.ndarray(), casting="unsafe")
    elif dst.device == src.device:
        _copy_by_vectors(dst, src)
    else:
        _copy(dst, packed_copy(src, dst.device if _is_plain(src) else src.device))


def _is_plain(view: View) -> bool:
    return view.is_packed() and view.dtype in LIBRARY_DTYPES


def _copy_by_vectors(dst: View, src: View) -> None:
    if src.reversed_axes():
        raise ValueError("an array on a GPU cannot be copied with negative strides")
    if not dst.shape or dst.size == 0:
        _core.copy(dst.as_row(), src.as_row())
        return
    length = max(dst.shape)
    axis = dst.shape.index(length)
    for index in np.ndindex(*dst.shape[:axis], 1, *dst.shape[axis + 1 :]):
        columns = []
        for view in dst, src:
            address = view.address + view.dtype.itemsize * sum(map(mul, index, view.strides))
            columns.append((address, length, 1, view.strides[axis], view.dtype, view.device))
        _core.copy(*columns)
