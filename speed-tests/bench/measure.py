"""Times one row: cumatrix, and whatever the row puts beside it."""

import ctypes as c
from collections.abc import Callable
from operator import methodcaller
from typing import Any

import curand_peer
import machine
import mkl_peer
from draws import KERNEL_PREFIXES, DrawJob
from fills import FillJob
from graphs import FILLS_IN_GRAPH, GraphJob
from methods import MethodJob
from native import Layout, Matrix, c_loop, call, fields, library, select_device, set_all
from operations import OperationJob, operations
from parts import VIEWS, PartJob
from programs import ProgramJob
from sobol import SobolJob
from task import (
    CUBLAS,
    CURAND,
    DRAWN,
    GSL,
    KALDI,
    LAUNCH,
    MEMORY,
    METHOD,
    MKL,
    MKL_PHILOX,
    NUMPY,
    OTHER_VERSIONS,
    PROGRAM,
    SCIPY,
    SOBOL,
    TORCH,
    Row,
    Task,
)
from timing import Budget, Implementation, time_together

OTHERS: dict[str, Callable[[Any], list[Implementation]]] = {
    NUMPY: lambda job: [] if job.task.on_gpu else job.numpy(),
    TORCH: lambda job: job.torch(),
    MKL: lambda job: mkl_peer.variants(job, MKL, list(mkl_peer.KINDS)),
    MKL_PHILOX: lambda job: mkl_peer.variants(job, MKL_PHILOX, ["Philox"]),
    CURAND: lambda job: curand_peer.variants(job, CURAND, curand_peer.VARIANTS),
    KALDI: lambda job: curand_peer.variants(job, KALDI, [("XORWOW", "default")]),
    CUBLAS: lambda job: job.cublas(),
    MEMORY: lambda job: memory_limit(job.task.on_gpu, job.bytes_read, job.bytes_written),
    LAUNCH: lambda job: empty_launch(),
    SCIPY: lambda job: job.scipy(),
    GSL: lambda job: job.gsl(),
    OTHER_VERSIONS: lambda job: job.others(),
    **{name: methodcaller("kernel", name) for name in KERNEL_PREFIXES},
}


class Traffic(c.Structure):
    _fields_ = fields(to=c.c_void_p, source=c.c_void_p, bytes=c.c_size_t)


def memory_limit(on_gpu: bool, read: int, written: int) -> list[Implementation]:
    """A memset, a plain read, or a copy that moves as many bytes in all."""
    if not (calls := machine.gpu_calls() if on_gpu else library()):
        return []
    size = (read + written) // 2 if read and written else read + written
    buffers = [Matrix(Layout(1, size // 4 + 1), "float") if n else None for n in (written, read)]
    for buffer in filter(None, buffers):
        set_all(buffer.view, 0)  # until written, pages of zeros may all be one page
    traffic = Traffic(*(buffer and buffer.view.data for buffer in buffers), size)
    traffic.buffers = buffers
    work = calls.move_gpu_bytes if on_gpu else calls.move_host_bytes
    return [Implementation(MEMORY, c_loop(work, traffic))]


def empty_launch() -> list[Implementation]:
    calls = machine.gpu_calls()
    return [Implementation(LAUNCH, c_loop(calls.launch_nothing, None))] if calls else []


def make_job(task: Task) -> DrawJob | FillJob | MethodJob | OperationJob | ProgramJob | SobolJob:
    if task.work == SOBOL:
        return SobolJob(task)
    if task.manner == PROGRAM:
        return ProgramJob(task)
    if task.manner == METHOD:
        return MethodJob(task)
    if task.manner == DRAWN:
        return DrawJob(task)
    if task.manner in FILLS_IN_GRAPH:
        return GraphJob(task)
    if task.manner in VIEWS:
        return PartJob(task)
    return OperationJob(task) if task.work in operations() else FillJob(task)


def configured(ours: Implementation, task: Task, name: str) -> Implementation:
    """A row's baseline may need other settings than its task, so each batch makes its own."""

    def after_settings(action: Any, *arguments: int) -> Any:
        call("cu_cpu_set_threads", task.threads)
        call("cu_cpu_select_isa", (task.isa or machine.best_isa()).encode())
        return action(*arguments)

    return Implementation(
        name, lambda calls: after_settings(ours.run, calls), lambda: after_settings(ours.check)
    )


def measure_row(row: Row, budget: Budget) -> dict[str, Any] | None:
    """The row's entry in the JSON; None if cumatrix cannot run it here."""
    task = row.task
    select_device(str(machine.gpu()) if task.on_gpu else "no")
    job = make_job(task)
    timed = [configured(one, task, "cumatrix") for one in job.ours()]
    if not timed:
        return None
    if row.baseline:
        name, other = row.baseline
        baseline = make_job(other)
        timed.append(configured(baseline.ours()[0], other, name))
    timed += [one for name in row.beside for one in OTHERS[name](job)]
    machine.limit_peer_threads(task.threads, tuple(machine.found))
    ours, *others = time_together(timed, budget)
    if row.baseline:
        others[0]["seconds"] *= task.layout.elements / other.layout.elements
    return {
        "device": "gpu" if task.on_gpu else "cpu",
        "work": str(task),
        "elements": task.layout.elements,
        "ours": ours,
        "others": others,
    }
