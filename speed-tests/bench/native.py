"""The library and the C calls, through ctypes, and matrices that every peer can view."""

import ctypes as c
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

HOST = -1
TYPES: dict[str, np.dtype[Any]] = {
    "float": np.dtype("f4"),
    "double": np.dtype("f8"),
    "int32": np.dtype("i4"),
    "float16": np.dtype("f2"),
    "bfloat16": np.dtype("i2"),  # NumPy has none, so it sees the bits
    "int64": np.dtype("i8"),
    "uint8": np.dtype("u1"),
}
SAMPLE_ELEMENTS = 16384


def fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


class CuMatrix(c.Structure):
    _fields_ = fields(data=c.c_void_p, rows=c.c_int64, cols=c.c_int64, stride=c.c_int64)
    _fields_ += fields(type=c.c_int, device=c.c_int, owner=c.c_bool, invalid=c.c_char_p)


class CuVector(c.Structure):
    _fields_ = fields(data=c.c_void_p, dim=c.c_int64, stride=c.c_int64, type=c.c_int)
    _fields_ += fields(device=c.c_int, owner=c.c_bool, invalid=c.c_char_p)

    def as_matrix(self) -> CuMatrix:
        return CuMatrix(self.data, self.dim, 1, self.stride, self.type, self.device)


class CuRand(c.Structure):
    _fields_ = fields(
        seed=c.c_uint64,
        position=c.c_uint64,
        stream=c.c_uint32,
        engine=c.c_void_p,
        gpu_state=c.c_void_p,
        gpu=c.c_int,
        xoshiro=c.c_uint32,
    )


class CuDeviceInfo(c.Structure):
    _fields_ = fields(name=c.c_char * 256, byte_counts=c.c_int64 * 3)


def module_path(name: str) -> str:
    return str(Path(os.environ["CUMATRIX_BENCH_MODULES"], f"bench_{name}.so"))


@cache
def library() -> c.CDLL:
    """The calls of calls.h, and through them libcumatrix."""
    calls = c.CDLL(module_path("calls"))
    for name in ("cu_last_error", "cu_version", "cu_cpu_isa", "cu_device_why_host"):
        getattr(calls, name).restype = c.c_char_p
    calls.time_calls.restype = c.c_double
    calls.cu_matrix_range.restype = CuMatrix
    return calls


def call(name: str, *arguments: Any) -> None:
    if getattr(library(), name)(*arguments):
        raise RuntimeError(library().cu_last_error().decode())


def c_loop(work: Any, context: c.Structure | c.c_char | None) -> Callable[[int], float]:
    """Gives the seconds that so many calls of a C function take."""
    address = None if context is None else c.byref(context)
    return lambda calls: float(library().time_calls(work, address, c.c_int64(calls)))


def select_device(mode: str | None) -> int:
    device = c.c_int()
    call("cu_device_select", mode and mode.encode())
    call("cu_device_selected", c.byref(device))
    return device.value


def device_name(device: int) -> str:
    info = CuDeviceInfo()
    call("cu_device_info", device, c.byref(info))
    return str(info.name.decode())


@dataclass(frozen=True)
class Layout:
    rows: int
    cols: int
    gap: int = 0  # elements between rows
    offset: int = 0  # elements from an aligned address

    @property
    def elements(self) -> int:
        return self.rows * self.cols

    def as_shape(self, depth: int = 0) -> Any:
        """The Shape of speed-tests/operations.h."""
        return (c.c_int64 * 5)(self.rows, self.cols, depth, self.gap, self.offset)

    def __str__(self) -> str:
        shape = f"{self.cols}" if self.rows == 1 else f"{self.rows}x{self.cols}"
        return shape + " view" * bool(self.gap) + " misaligned" * bool(self.offset)


class Matrix:
    """Zeros on the selected device."""

    def __init__(self, layout: Layout, dtype: str) -> None:
        self.view, self.storage = CuMatrix(), CuMatrix()
        shape, code = layout.as_shape(), list(TYPES).index(dtype)
        call("new_view", c.byref(self.view), c.byref(self.storage), shape, code)

    def __del__(self) -> None:
        library().cu_matrix_free(c.byref(self.storage))


def set_all(view: CuMatrix, value: float) -> None:
    call("cu_set", c.byref(view), c.c_double(value))


class Exported:
    """A view as NumPy or PyTorch can take it, with no copy."""

    def __init__(self, view: CuMatrix) -> None:
        dtype = list(TYPES.values())[view.type]
        interface = {
            "version": 3,
            "data": (view.data, False),
            "shape": (view.rows, view.cols),
            "strides": (view.stride * dtype.itemsize, dtype.itemsize),
            "typestr": dtype.str,
        }
        where = "" if view.device == HOST else "cuda_"
        setattr(self, f"__{where}array_interface__", interface)


def corner_of_array(array: Any, rows: int, cols: int) -> Array:
    """The last rows and columns, which a short fill would miss, of an array or a tensor."""
    part = array.reshape(rows, cols)[-max(1, SAMPLE_ELEMENTS // cols) :, -SAMPLE_ELEMENTS:]
    return np.array(part.cpu().double().numpy() if hasattr(part, "cpu") else part, float)


def corner_of_view(view: CuMatrix) -> Array:
    """The same part of our own view, on any device."""
    rows = min(view.rows, max(1, SAMPLE_ELEMENTS // view.cols))
    cols = min(view.cols, SAMPLE_ELEMENTS)
    bounds = map(c.c_int64, (view.rows - rows, rows, view.cols - cols, cols))
    source, part = library().cu_matrix_range(c.byref(view), *bounds), np.empty((rows, cols))
    on_host = CuMatrix(part.ctypes.data, rows, cols, cols, list(TYPES).index("double"), HOST)
    call("cu_copy", c.byref(on_host), c.byref(source))
    return part
