"""MKL's samplers. It chooses its code paths once, so each way of loading it has a process."""

import ctypes as c
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import product
from multiprocessing import get_context
from unittest.mock import patch

import machine
import native
from fills import FillJob, family
from native import Array, CuMatrix, Layout, Matrix, fields
from timing import Implementation

KINDS = {"ARS5": 15 << 20, "SFMT": 13 << 20, "MT19937": 8 << 20, "Philox": 16 << 20}

# Each function's methods, in the order of their codes. Poisson's other method is not exact.
FUNCTIONS = {
    "uniform": ("Uniform", ["standard"]),
    "gaussian": ("Gaussian", ["Box-Muller", "Box-Muller 2", "inversion"]),
    "lognormal": ("Lognormal", ["Box-Muller 2", "inversion"]),
    "gamma": ("Gamma", ["GNORM"]),
    "poisson": ("Poisson", ["PTPE"]),
}


class MklFill(c.Structure):
    _fields_ = fields(function=c.c_void_p, stream=c.c_void_p, x=CuMatrix, method=c.c_int)
    _fields_ += fields(parameter_count=c.c_int, parameters=c.c_double * 4)


@dataclass(frozen=True)
class Request:
    function: str
    dtype: str
    elements: int
    kind: int
    method: int
    parameters: tuple[float, ...]


# These run in the workers.


@cache
def mkl() -> c.CDLL:
    return c.CDLL(str(machine.mkl_path()))


def override_took_effect() -> bool:
    run(Request("vsRngUniform", "float", 16, KINDS["Philox"], 0, (0, 1)), 1)
    override = c.CDLL(native.module_path("mkl_override"))
    return c.c_int.in_dll(override, "mkl_override_calls").value > 0


def version() -> str:
    text = c.create_string_buffer(200)
    mkl().MKL_Get_Version_String(text, len(text))
    return text.value.decode().partition("Version ")[2].split("-")[0]


@cache
def stream(kind: int) -> c.c_void_p:
    state = c.c_void_p()
    if status := mkl().vslNewStream(c.byref(state), kind, 1):
        raise RuntimeError(f"vslNewStream failed with status {status}")
    return state


output = cache(Matrix)


def run(request: Request, calls: int) -> float:
    function = c.cast(getattr(mkl(), request.function), c.c_void_p)
    x = output(Layout(1, request.elements), request.dtype).view
    fill = MklFill(function, stream(request.kind), x, request.method, len(request.parameters))
    fill.parameters[: len(request.parameters)] = request.parameters
    return native.c_loop(native.library().fill_by_mkl, fill)(calls)


def run_on(core: int, request: Request, calls: int) -> float:
    os.sched_setaffinity(0, {core})
    return run(request, calls)


def sample(request: Request) -> Array:
    x = output(Layout(1, request.elements), request.dtype).view
    native.set_all(x, 0)
    run(request, 1)
    return native.corner_of_view(x)


# These run in the driver.


@cache
def worker(override: bool, isa: str = "") -> ProcessPoolExecutor:
    """NumPy may load MKL as the worker imports it, so the settings precede the process."""
    settings = {name: value for name, value in os.environ.items() if not name.startswith("MKL_")}
    settings |= {"MKL_THREADING_LAYER": "SEQUENTIAL", "MKL_INTERFACE_LAYER": "LP64"}
    if isa:
        settings["MKL_ENABLE_INSTRUCTIONS"] = isa.upper()
    if override:
        settings["LD_PRELOAD"] = (
            f"{native.module_path('mkl_override')} {os.getenv('LD_PRELOAD', '')}"
        )
    pool = ProcessPoolExecutor(1, get_context("spawn"), native.select_device, ("no",))
    with patch.dict(os.environ, settings, clear=True):
        machine.found["MKL"] = pool.submit(version).result()
    if override and not pool.submit(override_took_effect).result():
        raise RuntimeError("MKL's fastest code cannot be selected, so its speed would be too low")
    return pool


def run_on_this_core(pool: ProcessPoolExecutor, request: Request, calls: int) -> float:
    """Cores differ in speed, if only through their neighbours. The driver must wake here too."""
    core, allowed = c.CDLL(None).sched_getcpu(), os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        return pool.submit(run_on, core, request, calls).result()
    finally:
        os.sched_setaffinity(0, allowed)


def variants(job: FillJob, name: str, kinds: list[str]) -> list[Implementation]:
    if not machine.mkl_path():
        return []
    distribution, (a, b, *_) = family(job.task.work), [*job.fill.parameters, 0]
    dtype = "int32" if distribution == "poisson" else job.task.dtype
    stem, methods = FUNCTIONS[distribution]
    function = "v" + {"float": "s", "double": "d", "int32": "i"}[dtype] + "Rng" + stem
    values = {"gamma": (a, 0, b), "lognormal": (a, b, 0, 1), "poisson": (a,)}.get(
        distribution, (a, b)
    )

    def variant(kind: str, method: int, override: bool) -> Implementation:
        pool = worker(override, job.task.isa)
        request = Request(function, dtype, job.task.layout.elements, KINDS[kind], method, values)
        return Implementation(
            name,
            lambda calls: run_on_this_core(pool, request, calls),
            lambda: job.has_right_moments(pool.submit(sample, request).result()),
            f"{kind}, {methods[method]}" + ", override" * override,
        )

    return [variant(*one) for one in product(kinds, range(len(methods)), (False, True))]
