"""Borrows other frameworks' arrays, and lends ours, through DLPack."""

import operator
import sys
from typing import Any

from cumatrix import _core
from cumatrix._arrays import frameworks
from cumatrix._arrays.view import ANY_STREAM, DEFAULT_STREAM, HOST, View

# DLPack's numbers for kinds of memory, and for streams.
CPU, CUDA, CUDA_PINNED, CUDA_MANAGED = 1, 2, 3, 13
NO_ORDERING, LEGACY_STREAM = -1, 1


def _export(array: Any, ordering: int | None) -> Any:
    try:
        return array.__dlpack__(stream=ordering, max_version=(1, 0))
    except TypeError:  # a framework from before DLPack 1.0
        return array.__dlpack__(stream=ordering)


def _export_from_gpu(array: Any, device: int) -> tuple[Any, int]:
    """The capsule, and the stream on which the owner queues its work.

    DLPack orders a borrower after the owner, but not back. Sharing a stream does both.
    """
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor):
        with torch.cuda.device(device):  # it exports only from its current GPU
            return _export(array, NO_ORDERING), int(torch.cuda.current_stream().cuda_stream)
    if cupy and isinstance(array, cupy.ndarray):
        with array.device:
            return _export(array, NO_ORDERING), int(cupy.cuda.get_current_stream().ptr)
    return _export(array, LEGACY_STREAM), ANY_STREAM


def _borrow_by_capsule(array: Any) -> View:
    if hasattr(array, "is_neg") and array.is_neg():  # PyTorch would export the wrong signs
        raise BufferError("the tensor is a negated view; use tensor.resolve_neg()")
    kind, device = array.__dlpack_device__()
    if kind in (CPU, CUDA_PINNED):
        capsule, device, stream = _export(array, None), HOST, DEFAULT_STREAM
    elif kind in (CUDA, CUDA_MANAGED):
        capsule, stream = _export_from_gpu(array, device)
    else:
        raise ValueError(f"the array is on DLPack device {kind}, which is neither CPU nor CUDA")
    fields = _core.describe(capsule)
    if fields is None:
        raise TypeError(f"__dlpack__ gave a {type(capsule).__name__}, not a capsule")
    return View._make(fields)._replace(device=device, stream=stream)


def borrow(array: Any) -> View:
    array = frameworks.without_gradient(array)
    fields = _core.describe(array)
    view = View._make(fields) if fields else _borrow_by_capsule(array)
    if view.dtype is None:
        raise TypeError(f"arrays of {getattr(array, 'dtype', 'that type')} are not supported")
    return view


def device_of(view: View) -> tuple[int, int]:
    return (CPU, 0) if view.device == HOST else (CUDA, view.device)


def lend(view: View, stream: int | None, max_version: tuple[int, int] | None, copied: bool) -> Any:
    """A capsule for a view from new_view, which is ready for use on `stream`."""
    if view.device == HOST and stream not in (None, NO_ORDERING):
        raise ValueError(f"stream is {stream}; for the host it must be None")
    if stream is not None and operator.index(stream) < NO_ORDERING:
        raise ValueError(f"stream is {stream}; it must be None, or an integer from -1 up")
    wanted = DEFAULT_STREAM if stream is None or stream == LEGACY_STREAM else stream
    if view.device != HOST and wanted != view.owner.stream:
        # From now on the borrower may have work pending that we cannot see.
        view.owner.lent = True
        if stream != NO_ORDERING:
            _core.wait_for(view.device, wanted)
    versioned = max_version is not None and max_version[0] >= 1
    return _core.make_capsule(view, versioned, copied)
