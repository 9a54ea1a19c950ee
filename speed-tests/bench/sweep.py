"""Unusual shapes, parameters and ways of calling, to find where cumatrix is slow."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from random import Random

import machine
import methods
import report
from fills import METHODS, FillJob, family
from native import Layout, select_device
from operations import operations
from samplers import distributions
from sections import DTYPES, MAIN_FILLS, Sections
from task import CHANGING, MEMORY, NUMPY, PYTHON, TORCH, Row, Task
from timing import LONG, MEDIUM, SHORT

PLAIN = "plain"
WORST_SHOWN = 30
PARAMETERS = (1e-37, 1e-3, 0.1, 0.999, 1, 9.9, 30, 5e3, 1e5)


def between(random: Random, low: int, high: int) -> int:
    return round(math.exp(random.uniform(math.log(low), math.log(high))))


def square(elements: int) -> Layout:
    return Layout(math.isqrt(elements), math.isqrt(elements))


def plain_tasks(works: Iterable[str]) -> Iterator[Task]:
    """Packed, aligned and square: in the CPU's cache, and large enough to hide a GPU's launch."""
    for on_gpu, work, dtype in product((False, True), works, DTYPES):
        yield Task(work, dtype, square(1 << 24 if on_gpu else 1 << 16), on_gpu)


def with_peers(task: Task, plain: Task | None = None) -> Row:
    """On the CPU, PyTorch's samplers are too slow to wait for."""
    is_cpu_fill = not task.on_gpu and task.work in distributions()
    return Row(task, (NUMPY,) if is_cpu_fill else (NUMPY, TORCH), (PLAIN, plain) if plain else None)


def shapes(random: Random, works: Iterable[str]) -> Iterator[Row]:
    for plain in plain_tasks(works):
        for elements in (1, between(random, 4, 100), between(random, 100, 10000)):
            yield with_peers(replace(plain, layout=square(elements)))
        n = plain.layout.elements
        layouts = [Layout(n // width, width, gap) for width, gap in product((1, 3), (0, 5))]
        layouts += [Layout(3, n // 3), replace(square(n), offset=1)]
        for width in (between(random, 4, 40), between(random, 40, 2000) | 1):
            layouts.append(Layout(n // width, width, gap=random.randint(1, 9)))
        for layout in layouts:
            yield with_peers(replace(plain, layout=layout), plain)
        if plain.work in distributions():
            yield with_peers(replace(plain, position=random.getrandbits(40) | 1), plain)


def algebra(random: Random) -> Iterator[Row]:
    for task in plain_tasks(name for name, row in operations().items() if row.terms):
        most = 1000 if task.on_gpu else 150
        small, large = between(random, 2, 30), between(random, most // 2, most)
        sizes = [(1, 1, 1), (small, small, small), (large, large, large)]
        if not operations()[task.work].needs_square:
            many = 50 * large
            sizes += [(many, 3, small), (1, many, small), (small, small, many), (large, large, 3)]
        for rows, cols, depth in sizes:
            yield Row(replace(task, layout=Layout(rows, cols, random.randint(0, 1)), depth=depth))


def beyond_cache(random: Random, works: Iterable[str]) -> Iterator[Row]:
    for plain in plain_tasks(works):
        if not plain.on_gpu:  # the GPU's plain size is already beyond its cache
            task = replace(plain, layout=square(between(random, 10_000_000, 14_000_000)))
            yield Row(task, (MEMORY,), (PLAIN, plain))


def parameters() -> Iterator[Row]:
    """Each distribution's first parameter takes those of the values that are valid for it."""
    for plain, value in product(plain_tasks(distributions()), PARAMETERS):
        task = replace(plain, parameters=(value,))
        select_device("no")
        if FillJob(replace(task, layout=Layout(1, 16))).has_valid_parameters():
            yield with_peers(task, plain)


def from_python(random: Random) -> Iterator[Row]:
    for plain in plain_tasks(work for work in distributions() if family(work) in METHODS):
        for elements in (1, between(random, 10, 3000), plain.layout.elements):
            yield with_peers(replace(plain, layout=Layout(1, elements), manner=PYTHON))


def loops(random: Random) -> Iterator[Row]:
    for plain in plain_tasks([*MAIN_FILLS[2:], "poisson(1234.5)", "binomial(100,0.3)"]):
        for elements in (1, between(random, 4, 100), between(random, 100, 10000)):
            fixed = replace(plain, layout=Layout(1, elements))
            yield with_peers(replace(fixed, manner=CHANGING), fixed)
    # Idle threads of OpenMP and of the BLAS spin, and may take each other's cores.
    for order in (64, between(random, 100, 400), between(random, 400, 1000)):
        task = Task("fill_multiply_sum", "float", Layout(order, order), depth=order)
        yield Row(replace(task, threads=machine.all_threads()), (), (PLAIN, task))


def all_sections(seed: int) -> Sections:
    memory_bound = [name for name, row in operations().items() if not row.terms]
    return {
        "sampler-shapes": (shapes(Random(seed), distributions()), SHORT),
        "operation-shapes": (shapes(Random(seed), memory_bound), SHORT),
        "algebra-shapes": (algebra(Random(seed)), SHORT),
        "parameters": (parameters(), SHORT),
        "beyond-cache": (beyond_cache(Random(seed), [*distributions(), *memory_bound]), SHORT),
        "python": (from_python(Random(seed)), SHORT),
        "methods": (methods.swept(), MEDIUM),
        "loops": (loops(Random(seed)), LONG),
    }


def ratio_to_plain(result: report.Result) -> float:
    """Beyond the cache, the memory limit stands for the plain case. 0 if there is neither."""
    bounds = [one["seconds"] for one in result["others"] if one["name"] in (PLAIN, MEMORY)]
    return float(max(bounds, default=0) / result["ours"]["seconds"])


def print_lowest(
    title: str, results: list[report.Result], ratio: Callable[[report.Result], float]
) -> None:
    lowest: dict[tuple[str, str], report.Result] = {}
    for result in sorted(filter(ratio, results), key=ratio):
        lowest.setdefault((result["device"], result["work"].split()[0]), result)
    if lowest:
        print(f"\nThe lowest ratios to {title}, one for each kind of work:")
    for result in list(lowest.values())[:WORST_SHOWN]:
        print(f"{ratio(result):5.2f} {report.line(result)}")


def print_worst(results: list[report.Result]) -> None:
    print_lowest("the best peer", results, report.ratio)
    print_lowest("the plain case", results, ratio_to_plain)
