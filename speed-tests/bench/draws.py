"""Single draws, in a loop on the host beside GSL, and in a kernel beside cuRAND's device API."""

import ctypes as c
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import machine
from fills import FillJob
from native import CuRand, Layout, Matrix, c_loop, corner_of_view, fields, library, module_path
from task import DRAWN, GSL, PHILOX, PHILOX_VECTOR, TORCH, XORWOW, Row, Task
from timing import Implementation

# The mean of each loop of draw_loops.c, and the std-dev of one of its values about its own mean.
LOOPS = {
    "uniform": (0.5, 0.29),
    "gaussian": (0, 1),
    "changing gaussian": (511.5, 1),
    "changing gamma": (5.996, 2.5),
    "changing binomial": (183.45, 11.4),
    "choice": (666, 236),
    "queue": (0.9, 0.82),
}
CHECKED_DRAWS = 16384
KERNEL_PREFIXES = {"cumatrix": "ours", PHILOX: "philox", PHILOX_VECTOR: "philox_vector"}
KERNEL_PREFIXES[XORWOW] = "xorwow"
HESTON = Layout(100_000, 500)  # paths and steps, as in tools/examples/heston.h


class DrawLoop(c.Structure):
    _fields_ = fields(count=c.c_int64, sum=c.c_double)


class DrawKernel(c.Structure):
    _fields_ = fields(out=c.c_void_p, threads=c.c_int, values=c.c_int, rng=CuRand)


@cache
def gsl_calls() -> c.CDLL | None:
    try:
        calls = c.CDLL(module_path("gsl_calls"))
    except OSError as error:
        machine.lacking[GSL] = str(error)
        return None
    machine.found[GSL] = (c.c_char_p.in_dll(calls, "version_of_gsl").value or b"").decode()
    return calls


class DrawJob:
    def __init__(self, task: Task) -> None:
        self.task = task

    def ours(self) -> list[Implementation]:
        return self.kernel("cumatrix") if self.task.on_gpu else self.loop("cumatrix", library())

    def gsl(self) -> list[Implementation]:
        calls = gsl_calls()
        return self.loop(GSL, calls) if calls else []

    def torch(self) -> list[Implementation]:
        """PyTorch cannot draw in a kernel, so it fills as many elements."""
        self.fill = FillJob(replace(self.task, manner=""))
        return self.fill.torch()

    def loop(self, name: str, calls: c.CDLL) -> list[Implementation]:
        state = DrawLoop()
        once = c_loop(getattr(calls, "draw_" + self.task.work.replace(" ", "_")), state)
        mean, stddev = LOOPS[self.task.work]

        def run(draws: int) -> float:
            state.count = draws
            return once(1)

        def check() -> bool:
            run(CHECKED_DRAWS)
            return bool(abs(state.sum / CHECKED_DRAWS - mean) < 6 * stddev / CHECKED_DRAWS**0.5)

        return [Implementation(name, run, check)]

    def kernel(self, name: str) -> list[Implementation]:
        family, layout = self.task.work.split("(")[0], self.task.layout
        symbol = f"{KERNEL_PREFIXES[name]}_{family}_{self.task.dtype}"
        if not (function := getattr(machine.gpu_calls(), symbol, None)):
            return []
        out = Matrix(Layout(1, layout.rows), self.task.dtype)
        run = c_loop(function, DrawKernel(out.view.data, layout.rows, layout.cols, CuRand(1)))
        mean, variance = {
            "gaussian": (0, layout.cols),
            "gamma": (2 * layout.cols, 2 * layout.cols),
            "heston": (6.8061, 55),
        }[family]

        def check() -> bool:
            run(1)
            got = corner_of_view(out.view)
            is_near = abs(got.mean() - mean) < 6 * math.sqrt(variance / got.size)
            return bool(is_near and abs(got.var() / variance - 1) < 0.15)

        return [Implementation(name, run, check)]


def in_kernels() -> Iterator[Row]:
    peers, long = (PHILOX, PHILOX_VECTOR, XORWOW), Layout(1 << 20, 1024)
    for work, dtype, layout, beside in [
        ("gaussian", "float", long, peers),
        ("gaussian", "double", long, peers),
        ("gaussian", "float", Layout(1 << 26, 4), peers),
        ("gamma(2)", "float", Layout(1 << 20, 256), (TORCH,)),
        ("heston", "float", HESTON, peers),
    ]:
        yield Row(Task(work, dtype, layout, on_gpu=True, manner=DRAWN), beside)


def in_loops() -> Iterator[Row]:
    for work in LOOPS:
        yield Row(Task(work, "double", Layout(1, 1), manner=DRAWN), (GSL,))
