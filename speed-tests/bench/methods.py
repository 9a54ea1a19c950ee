"""Whole calls of the Python Generator's methods, each beside the same line on NumPy's."""

import re
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import machine
import numpy as np
from native import Layout
from task import METHOD, NUMPY, Row, Task
from timing import Implementation, python_loop

# fmt: off
SIZED = [
    "random(", "uniform(1, 2, ", "standard_normal(", "normal(1, 2, ", "lognormal(0, 0.5, ",
    "standard_exponential(", "exponential(2, ", "standard_gamma(2, ", "gamma(0.3, 2, ",
    "chisquare(3, ", "beta(2, 3, ", "standard_t(5, ", "rayleigh(2, ", "laplace(0, 1, ",
    "gumbel(0, 1, ", "logistic(0, 1, ", "standard_cauchy(", "weibull(1.5, ", "pareto(3, ",
    "power(2, ", "triangular(0, 1, 3, ", "wald(1, 2, ", "f(5, 9, ", "vonmises(0, 2, ",
    "noncentral_chisquare(3, 2, ", "noncentral_f(5, 9, 2, ", "integers(0, 100, ", "poisson(5.5, ",
    "poisson(1234.5, ", "binomial(100, 0.3, ", "geometric(0.2, ", "negative_binomial(5, 0.3, ",
    "hypergeometric(30, 20, 25, ", "logseries(0.6, ", "zipf(2.5, ", "dirichlet(alpha, ",
    "multivariate_normal(alpha, cov, ", "multinomial(20, pvals, ",
    "multivariate_hypergeometric(colors, 9, ", "choice(1000, ", "choice(alpha, ",
]
# fmt: on
OTHERS = [
    *(f"integers(0, 2, n, '{dtype}')" for dtype in ("bool", "uint8", "int16", "uint32", "uint64")),
    "random(n, 'float32')",
    "random(out=x)",
    "standard_normal(out=columns.T)",
    "normal(x, 2)",
    "normal(columns.T, alpha[:, None])",
    "gamma(x[::-1])",
    "poisson(columns[:, 1])",
    "binomial(counts, 0.3)",
    "integers(counts)",
    "multinomial(counts, pvals)",
    "choice(4, n, p=pvals)",
    "choice(n, p=p)",
    "choice(4 * n, n, replace=False)",
    "choice(n, (n + 9) // 10, replace=False, p=p)",
    "choice(columns, n)",
    "bytes(n)",
    "permutation(n)",
    "permutation(x)",
    "permutation(columns)",
    "permuted(x)",
    "permuted(columns, axis=0)",
    "permuted(columns, axis=1)",
    "permuted(columns, axis=1, out=columns)",
    "bit_generator.random_raw(n)",
    "poisson(500 + changing(), n)",
    "multinomial(n, p)",
    "shuffle(x)",
    "shuffle(items)",
    "shuffle(columns)",
    "shuffle(columns[:, 1])",
    "shuffle(columns, axis=1)",
]


# What a call may name, made from the task's size.
NAMES: dict[str, Callable[[int], Any]] = {
    "n": lambda n: n,
    "x": lambda n: np.linspace(1, 9, n),
    "p": lambda n: np.random.default_rng(1).dirichlet(np.ones(n)),
    "columns": lambda n: np.random.default_rng(1).uniform(1, 9, (n, 4)),
    "counts": lambda n: np.random.default_rng(1).integers(1, 50, n),
    "items": lambda n: list(range(n)),
    "alpha": lambda _: np.arange(1.0, 5),
    "pvals": lambda _: np.arange(1, 5) / 10,
    "colors": lambda _: np.arange(5, 9),
    "cov": lambda _: np.eye(4) + 1,
    "changing": lambda _: cycle(range(97)).__next__,
}


class MethodJob:
    def __init__(self, task: Task) -> None:
        self.task = task

    def call_on(self, rng: Any) -> Any:
        used = NAMES.keys() & re.findall(r"\w+", self.task.work)
        names = {name: NAMES[name](self.task.layout.elements) for name in used}
        return eval(f"lambda: rng.{self.task.work}", {"rng": rng, **names})

    def ours(self) -> list[Implementation]:
        """The package's tests judge the values. Here the result need only be of NumPy's kind."""
        if not (package := machine.optional_module("cumatrix", "the Python package")):
            return []
        ours = self.call_on(package.Generator(1))

        def check() -> bool:
            a, b = np.asarray(ours()), np.asarray(self.call_on(np.random.default_rng(1))())
            return (a.shape, a.dtype) == (b.shape, b.dtype)

        def run(calls: int) -> float:
            package.set_threads(self.task.threads)  # it has its own copy of the library
            return python_loop(ours)(calls)

        return [Implementation("cumatrix", run, check)]

    def numpy(self) -> list[Implementation]:
        rng = np.random.Generator(np.random.SFC64(1))
        return [Implementation(NUMPY, python_loop(self.call_on(rng)))]


def row(call: str, n: int = 1) -> Row:
    return Row(Task(call, "", Layout(1, n), manner=METHOD), (NUMPY,))


def published() -> Iterator[Row]:
    for call in "random()", "standard_normal()", "standard_exponential()":
        yield row(call)
    yield row("poisson(1e4 + changing())")
    yield row("binomial(100_000 + changing(), 0.3)")
    yield row("dirichlet(alpha)")
    yield row("multivariate_normal(alpha, cov)")
    yield row("multinomial(20, pvals)")
    yield row("shuffle(x)", 10)
    yield row("shuffle(items)", 100_000)
    yield row("integers(0, 256, n, 'uint8')", 10**6)
    yield row("integers(0, 2, n, 'bool')", 10**6)
    yield row("choice(4 * n, n, replace=False)", 10**6)
    yield row("choice(10**6, n, replace=False)", 100_000)
    yield row("choice(10**6, n, replace=False)", 250_000)


def swept() -> Iterator[Row]:
    yield from (row(start.removesuffix(", ") + ")") for start in SIZED)
    for call in [*(f"{start}n)" for start in SIZED), *OTHERS]:
        yield from (row(call, n) for n in (1, 10, 1000, 10**6))
