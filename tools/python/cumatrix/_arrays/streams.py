"""Keeps the library's GPU work in order with that of other frameworks."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from cumatrix import _core
from cumatrix._arrays.view import ANY_STREAM, DEFAULT_STREAM, HOST, View

_PER_THREAD_STREAM = 2  # the same number is another stream in each thread


def current_stream(device: int) -> tuple[int, Any]:
    """PyTorch's current stream, or else CuPy's, and the object that keeps it alive."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and torch.cuda.is_initialized():
        stream = torch.cuda.current_stream(device)
        if stream.cuda_stream != DEFAULT_STREAM:
            return int(stream.cuda_stream), stream
    if cupy:
        with cupy.cuda.Device(device):
            stream = cupy.cuda.get_current_stream()
        return int(stream.ptr), stream
    return DEFAULT_STREAM, None


def is_capturing() -> bool:
    """Whether PyTorch's or CuPy's current stream is being captured into a graph."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
        return True
    return bool(cupy and _core.gpu_count() and cupy.cuda.get_current_stream().is_capturing())


def stream_for_result(device: int) -> tuple[int, Any]:
    """As current_stream, for a Matrix that any thread may use later."""
    stream, owner = current_stream(device)
    return (DEFAULT_STREAM, None) if stream == _PER_THREAD_STREAM else (stream, owner)


@contextmanager
def using(stream: int) -> Iterator[None]:
    """The library queues the work inside on that stream."""
    previous = _core.use_stream(stream)
    try:
        yield
    finally:
        _core.use_stream(previous)


@contextmanager
def _between_waits(queues: set[tuple[int, int]]) -> Iterator[None]:
    elsewhere = [queue for queue in queues if queue[1] != DEFAULT_STREAM]
    for queue in elsewhere:
        _core.wait_for(*queue)
    try:
        yield
    finally:
        for queue in elsewhere:
            _core.wait_for(*queue)


def between_waits(view: View) -> AbstractContextManager[None]:
    """As in_order_with, for work that must be on the default stream."""
    return _between_waits({(view.device, view.stream)})


def in_order_with(*views: View, generator: int = HOST) -> AbstractContextManager[None]:
    """Puts the work inside after, and before, that of the views' owners, as launch.c does.

    That takes no wait if they share a stream. `generator` is the device of a generator's state.
    """
    queues = {(view.device, view.stream) for view in views if view.device != HOST}
    if generator != HOST:
        queues.add((generator, current_stream(generator)[0]))
    if not any(stream for _, stream in queues):
        return nullcontext()
    (_, stream), *others = queues
    return _between_waits(queues) if others or stream == ANY_STREAM else using(stream)
