"""Asks an array's framework whether it may be written, and tells it afterwards.

A write through a pointer goes past the framework's own checks and bookkeeping.
"""

import sys
from typing import Any

from cumatrix._view import HOST, View


def _torch_of(array: Any) -> Any:
    """The module, if the array is a PyTorch tensor."""
    torch = sys.modules.get("torch")
    return torch if torch and isinstance(array, torch.Tensor) else None


def is_immutable(array: Any) -> bool:
    """JAX lends its arrays with no read-only flag, though nothing may change them."""
    jax = sys.modules.get("jax")
    return jax is not None and isinstance(array, jax.Array)


def allows_writes(array: Any, view: View) -> bool:
    """A capsule from before DLPack 1.0 cannot say, so then the array's interface must."""
    if is_immutable(array):
        return False
    if view.writable or _torch_of(array):
        return True
    name = "__array_interface__" if view.device == HOST else "__cuda_array_interface__"
    data = getattr(array, name, {}).get("data")
    return isinstance(data, tuple) and not data[1] and (data[0] == view.address or view.size == 0)


def _is_tracing(torch: Any) -> bool:
    if torch._C._is_tracing():
        return True
    if not torch._C._len_torch_dispatch_stack():  # the quick answer for eager code
        return False
    make_fx = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return make_fx is not None and make_fx.get_innermost_proxy_mode() is not None


def check_write(array: Any) -> None:
    """Raises if the framework's present mode forbids a write, or would lose it."""
    if torch := _torch_of(array):
        if _is_tracing(torch):
            raise RuntimeError(
                "PyTorch is tracing, and its trace would leave this fill out; "
                "fill the tensor beforehand and pass it as an input"
            )
        if array.is_inference() and not torch.is_inference_mode_enabled():
            raise ValueError("out is an inference tensor, so read-only outside inference mode")


def record_write(array: Any) -> None:
    """Autograd then refuses to compute a gradient from values that have been overwritten."""
    if (torch := _torch_of(array)) and not array.is_inference():
        torch.autograd.graph.increment_version(array)
