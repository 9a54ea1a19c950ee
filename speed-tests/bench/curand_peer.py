"""cuRAND's host API on the GPU."""

import ctypes as c
from functools import cache

import machine
import native
from fills import FillJob, family
from native import CuMatrix, Layout, Matrix, fields
from timing import Implementation

KINDS = {"XORWOW": 101, "MRG32k3a": 121, "MTGP32": 141, "MT19937": 142, "Philox": 161}
# The "best" ordering is the default one, and "seeded" changes only the set-up.
ORDERINGS = {"default": 101, "legacy": 103, "dynamic": 104}
VARIANTS = [(kind, ordering) for kind in KINDS for ordering in ORDERINGS]
DISTRIBUTIONS = ["uniform", "gaussian", "lognormal", "poisson"]


class CurandFill(c.Structure):
    _fields_ = fields(generator=c.c_void_p, temporary=c.c_void_p, x=CuMatrix, distribution=c.c_int)
    _fields_ += fields(a=c.c_double, b=c.c_double)


@cache
def generator(calls: c.CDLL, kind: str, ordering: str) -> int | None:
    handle: int | None = calls.open_curand(KINDS[kind], ORDERINGS[ordering])
    return handle


def variants(job: FillJob, name: str, settings: list[tuple[str, str]]) -> list[Implementation]:
    distribution, layout = family(job.task.work), job.task.layout
    calls = machine.gpu_calls()
    if not calls or distribution not in DISTRIBUTIONS:
        return []
    x = CuMatrix.from_buffer_copy(job.x)
    if distribution == "poisson":
        x.type = list(native.TYPES).index("int32")
    flat = not layout.gap and layout.elements % 2 == 0
    temporary = None if flat else Matrix(Layout(1, layout.elements + 1), job.task.dtype)
    result = []
    for setting in settings:
        if handle := generator(calls, *setting):
            scratch, code = temporary and temporary.view.data, DISTRIBUTIONS.index(distribution)
            fill = CurandFill(handle, scratch, x, code, *job.fill.parameters[:2])
            fill.owner = temporary
            result.append(job.from_c(name, calls.fill_by_curand, fill, ", ".join(setting)))
    return result
