"""The rows of the benchmark."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import draws
import machine
import methods
import programs
import sobol
from native import Layout
from operations import operations
from samplers import all_cases, layout_for
from task import (
    ALONE_IN_GRAPH,
    BROADCAST_SCALE,
    CHANNELS_LAST,
    COLUMN_SHARD,
    CUBLAS,
    CURAND,
    FRESH,
    KALDI,
    LAUNCH,
    MANY_IN_GRAPH,
    MEMORY,
    MKL,
    MKL_PHILOX,
    NUMPY,
    PYTHON,
    TORCH,
    TRANSPOSED,
    WAITING,
    Row,
    Task,
)
from timing import LONG, MEDIUM, Budget

Sections = dict[str, tuple[Iterator[Row], Budget]]

DTYPES = ("float", "double")
MAIN_FILLS = ("uniform", "gaussian", "gamma(2)", "poisson(5.5)")
PUBLISHED_FILLS = [
    *product(MAIN_FILLS[:3], DTYPES),
    *product(("lognormal(0,0.5)", "poisson(5.5)", "poisson(1234.5)"), ["float"]),
]
IN_CACHE = Layout(1, 1 << 18)
PYTHON_GAMMA = Task("gamma(2)", "float", Layout(1, 65536), parameters=(2, 2), manner=WAITING)


def gpu() -> Iterator[Row]:
    def row(work: str, layout: Layout, *beside: str, dtype: str = "float") -> Row:
        return Row(Task(work, dtype, layout, on_gpu=True), (TORCH, *beside))

    for work, dtype in PUBLISHED_FILLS:
        yield row(work, Layout(1, 1 << 28), CURAND, KALDI, MEMORY, dtype=dtype)
    yield row("gaussian", Layout(1 << 18, 1001, gap=23), CURAND, KALDI, MEMORY)
    yield row("gaussian", IN_CACHE, CURAND, KALDI, LAUNCH)
    yield row("gaussian", Layout(249, 1001, gap=23), CURAND, KALDI, LAUNCH)
    yield row("add-noise", Layout(1, 1 << 26), MEMORY)
    for work in ("uniform", "gaussian", "add-noise", "dropout(0.2)"):
        yield row(work, Layout(1, 1 << 28), MEMORY, dtype="bfloat16")
    yield row("sum", Layout(1 << 14, 1 << 14), MEMORY)
    yield row("moments", Layout(1 << 14, 1 << 14), MEMORY)
    yield row("sum", Layout(1, 65536))
    gemm = Task("add_mat_mat", "float", Layout(200, 50000), on_gpu=True, depth=100)
    yield Row(gemm, (CUBLAS, TORCH))
    for work in ("pairwise_l1", "pairwise_sqeuclidean"):
        yield Row(replace(gemm, work=work), baseline=("GEMM", gemm))
    yield Row(replace(PYTHON_GAMMA, on_gpu=True))
    yield from graphs_and_parts()


def graphs_and_parts() -> Iterator[Row]:
    def gaussian(rows: int, cols: int, manner: str) -> Task:
        return Task("gaussian", "float", Layout(rows, cols), on_gpu=True, manner=manner)

    yield Row(gaussian(1, 1 << 18, MANY_IN_GRAPH))
    yield Row(gaussian(1, 2048, MANY_IN_GRAPH))
    yield Row(gaussian(1, 2048, ALONE_IN_GRAPH))
    yield Row(gaussian(64 * 32 * 32, 64, CHANNELS_LAST))
    yield Row(gaussian(4096, 4096, TRANSPOSED))
    yield Row(gaussian(32 * 512, 768, BROADCAST_SCALE))
    yield Row(gaussian(4096, 512, COLUMN_SHARD), (), ("plain fill", gaussian(4096, 512, PYTHON)))


def cpu() -> Iterator[Row]:
    for work, dtype in [*PUBLISHED_FILLS[:6], ("gamma(0.3)", "float"), *PUBLISHED_FILLS[6:]]:
        yield Row(Task(work, dtype, IN_CACHE), (MKL, MKL_PHILOX, NUMPY, TORCH))
    yield Row(Task("gaussian", "bfloat16", IN_CACHE), (TORCH,))
    yield Row(Task("integers(0,1000)", "uint8", IN_CACHE, parameters=(0, 200)))
    for work in ("sum", "moments"):
        yield Row(Task(work, "float", IN_CACHE), (NUMPY, TORCH, MEMORY))
    for dtype in DTYPES:
        yield Row(replace(PYTHON_GAMMA, dtype=dtype))
    for work in MAIN_FILLS:
        yield Row(Task(work, "float", Layout(1, 16), manner=FRESH), ())


def beside_philox(task: Task, *peers: str) -> Row:
    return Row(replace(task, xoshiro=True), peers, ("Philox", task))


def xoshiro() -> Iterator[Row]:
    for work, dtype in PUBLISHED_FILLS:
        yield beside_philox(Task(work, dtype, IN_CACHE), MKL)


def avx2() -> Iterator[Row]:
    for work, dtype in PUBLISHED_FILLS if machine.best_isa().startswith("avx") else ():
        yield beside_philox(Task(work, dtype, IN_CACHE, isa="avx2"), MKL)


def gpu_xoshiro() -> Iterator[Row]:
    halves = product(("uniform", "gaussian", "dropout(0.2)"), ["bfloat16"])
    for work, dtype in [*PUBLISHED_FILLS[2:7], *halves]:
        yield beside_philox(Task(work, dtype, Layout(1, 1 << 28), on_gpu=True), TORCH)


def threads() -> Iterator[Row]:
    fills = product(MAIN_FILLS, [Layout(1, 1 << power) for power in (12, 14, 16, 18, 22)])
    works = ("add_mat", "exp", "sum", "add_row_sum_mat", "softmax_per_row")
    for work, layout in [*fills, *product(works, [Layout(256, 256), Layout(2048, 2048)])]:
        task = Task(work, "float", layout)
        if machine.all_threads() > 1:
            yield Row(replace(task, threads=machine.all_threads()), baseline=("one thread", task))


def every_sampler(on_gpu: bool, elements: int) -> Iterator[Row]:
    for work, dtype in product(all_cases(), DTYPES):
        yield Row(Task(work, dtype, layout_for(work, elements), on_gpu), (NUMPY, TORCH, MEMORY))


def every_operation(on_gpu: bool, layouts: list[Layout], order: int = 0) -> Iterator[Row]:
    """`order` is the size of the products and distances; 0 leaves them out."""
    for work, dtype, layout in product(operations(), DTYPES, layouts):
        if not operations()[work].terms:
            yield Row(Task(work, dtype, layout, on_gpu), (NUMPY, TORCH, MEMORY))
        elif order:
            yield Row(Task(work, dtype, Layout(order, order), on_gpu, depth=order))


def all_sections() -> Sections:
    return {rows.__name__: (rows(), LONG) for rows in (gpu, cpu, xoshiro, avx2, threads)} | {
        "gpu-xoshiro": (gpu_xoshiro(), LONG),
        "programs": (programs.rows(), LONG),
        "sobol": (sobol.rows(), LONG),
        "gpu-draws": (draws.in_kernels(), LONG),
        "cpu-draws": (draws.in_loops(), LONG),
        "python-calls": (methods.published(), LONG),
        "gpu-samplers": (every_sampler(True, 1 << 25), MEDIUM),
        "cpu-samplers": (every_sampler(False, 1 << 15), MEDIUM),
        "gpu-operations": (every_operation(True, [Layout(8192, 8192)], 1024), MEDIUM),
        "gpu-narrow": (every_operation(True, [Layout(4, 4_000_000), Layout(4_000_000, 4)]), MEDIUM),
        "cpu-operations": (every_operation(False, [Layout(256, 256)], 192), MEDIUM),
    }
