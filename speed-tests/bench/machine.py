"""What this machine has: its devices, and the peers that can be found."""

import ctypes as c
import importlib
import os
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from native import HOST, CuMatrix, Exported, call, device_name, library, module_path, select_device
from threadpoolctl import threadpool_limits

found: dict[str, str] = {"NumPy": np.__version__}  # versions, by name
lacking: dict[str, str] = {}  # reasons, by name


@cache
def optional_module(name: str, title: str) -> Any:
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        lacking[title] = str(error)
        return None
    found[title] = importlib.import_module(name.split(".")[0]).__version__
    return module


def torch_for(device: int) -> Any:
    torch = optional_module("torch", "PyTorch")
    if torch and device != HOST and not torch.cuda.is_available():
        lacking["PyTorch on the GPU"] = "torch.cuda.is_available() is false"
        return None
    return torch


def as_array(view: CuMatrix) -> Any:
    return np.asarray(Exported(view))


def as_tensor(view: CuMatrix) -> Any:
    torch = torch_for(view.device)
    if view.device == HOST:
        tensor = torch.from_numpy(as_array(view))
    else:
        tensor = torch.as_tensor(Exported(view), device=f"cuda:{view.device}")
    return tensor.view(torch.bfloat16) if tensor.dtype == torch.int16 else tensor


@cache
def gpu() -> int | None:
    device = select_device(None)
    if device == HOST:
        lacking["a GPU"] = library().cu_device_why_host().decode()
        return None
    found["GPU"] = device_name(device)
    return device


@cache
def gpu_calls() -> c.CDLL | None:
    try:
        calls = c.CDLL(module_path("gpu_calls"))
    except OSError as error:
        lacking["cuRAND and cuBLAS"] = str(error)
        return None
    version = c.c_int()
    calls.curandGetVersion(c.byref(version))
    found["cuRAND"] = f"{version.value // 1000}.{version.value % 1000 // 100}"
    calls.open_curand.restype = c.c_void_p
    return calls


@cache
def mkl_path() -> Path | None:
    root = os.environ.get("MKLROOT")
    paths = sorted(Path(root).glob("lib/**/libmkl_rt.so*")) if root else []
    if not paths:
        lacking["MKL"] = f"no libmkl_rt.so in {root}/lib" if root else "MKLROOT is not set"
    return paths[0] if paths else None


@cache
def all_threads() -> int:
    return int(library().cu_cpu_threads())


@cache
def best_isa() -> str:
    call("cu_cpu_select_isa", None)
    return str(library().cu_cpu_isa().decode())


@lru_cache(maxsize=1)
def limit_peer_threads(threads: int, peers: tuple[str, ...]) -> None:
    """Sets OpenMP and every BLAS. That is slow, so it is done again only if an argument changes."""
    threadpool_limits(threads)
    if "PyTorch" in peers:
        torch_for(HOST).set_num_threads(threads)


def describe() -> dict[str, Any]:
    return {
        "cpu": device_name(HOST),
        "isa": best_isa(),
        "threads": all_threads(),
        "cumatrix": library().cu_version().decode(),
        "found": found,
        "lacking": lacking,
    }
