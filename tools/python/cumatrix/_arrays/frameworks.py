"""Asks an array's framework whether it may be written, and tells it afterwards.

A write through a pointer goes past the framework's own checks and bookkeeping.
"""

import sys
from collections.abc import Callable
from typing import Any

from cumatrix._arrays.view import HOST, View


def _torch_of(array: Any) -> Any:
    """The module, if the array is a PyTorch tensor."""
    torch = sys.modules.get("torch")
    return torch if torch and isinstance(array, torch.Tensor) else None


def is_immutable(array: Any) -> bool:
    """JAX lends its arrays with no read-only flag, though nothing may change them."""
    jax = sys.modules.get("jax")
    return jax is not None and isinstance(array, jax.Array)


def is_bfloat16_tensor(array: Any) -> bool:
    """PyTorch will not give NumPy such a one."""
    torch = _torch_of(array)
    return bool(torch and array.dtype == torch.bfloat16)


def allows_writes(array: Any, view: View) -> bool:
    """A capsule from before DLPack 1.0 cannot say, so then the array's interface must."""
    if is_immutable(array):
        return False
    if view.writable or _torch_of(array):
        return True
    name = "__array_interface__" if view.device == HOST else "__cuda_array_interface__"
    data = getattr(array, name, {}).get("data")
    return isinstance(data, tuple) and not data[1] and (data[0] == view.address or view.size == 0)


def without_gradient(array: Any) -> Any:
    """PyTorch does not lend a tensor that requires a gradient, even when it records nothing."""
    torch = _torch_of(array)
    is_unrecorded = torch and getattr(array, "requires_grad", False) and not torch.is_grad_enabled()
    return array.detach() if is_unrecorded else array


def _is_in_make_fx() -> bool:
    make_fx = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return make_fx is not None and make_fx.get_innermost_proxy_mode() is not None


def begin_write(array: Any) -> Callable[[Any], None] | None:
    """Raises if the framework's present mode forbids a write, or would lose it.

    The function that it may return is to be called on the array once that is written. Autograd
    then refuses to compute a gradient from the values that are gone.
    """
    torch = _torch_of(array)
    if not torch:
        return None
    if torch._C._is_tracing() or (torch._C._len_torch_dispatch_stack() and _is_in_make_fx()):
        raise RuntimeError(
            "PyTorch is tracing, and its trace would leave this fill out; "
            "fill the tensor beforehand and pass it as an input"
        )
    if not array.is_inference():
        return torch.autograd.graph.increment_version  # type: ignore[no-any-return]
    if not torch.is_inference_mode_enabled():
        raise ValueError("an inference tensor is read-only outside inference mode")
    return None
