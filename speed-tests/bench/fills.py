"""A random fill by cumatrix, and by NumPy and PyTorch."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import machine
import native
import numpy as np
import task
from native import Array, CuMatrix, Matrix, library
from samplers import Fill
from timing import Implementation, python_loop

STANDARD_ERRORS, LARGEST_KURTOSIS = 6, 30
FEWEST_TO_CHECK = 4096

# A draw gets p.rng, the output p.x and its p.shape, and the parameters p.all, of which p.a and p.b
# are the first two. p.flat holds NumPy's keywords for a fill in place.
Draw = Callable[[SimpleNamespace], Any]


def affine(x: Any, shift: Any, scale: Any) -> Any:
    """NumPy's standard samplers, scaled in place, beat its general ones and keep the type."""
    if not np.isscalar(scale) or scale != 1:
        x *= scale
    if not np.isscalar(shift) or shift != 0:
        x += shift
    return x


def numpy_gaussian(p: SimpleNamespace) -> Any:
    return affine(p.rng.standard_normal(**p.flat), p.a, p.b)


def numpy_dirichlet_each(p: SimpleNamespace) -> Any:
    x = p.rng.standard_gamma(p.a, **p.flat)
    return np.divide(x, x.sum(1, keepdims=True), out=x)


def numpy_categorical(p: SimpleNamespace) -> Any:
    totals = np.exp(p.a - p.a.max(1, keepdims=True)).cumsum(1)
    return (totals < p.rng.random(p.shape) * totals[:, -1:]).sum(1)


NUMPY: dict[str, Draw] = {
    "uniform": lambda p: affine(p.rng.random(**p.flat), p.a, p.b - p.a),
    "gaussian": numpy_gaussian,
    "gamma": lambda p: affine(p.rng.standard_gamma(p.a, **p.flat), 0, p.b),
    "lognormal": lambda p: np.exp(numpy_gaussian(p), out=p.flat["out"]),
    "exponential": lambda p: affine(p.rng.standard_exponential(**p.flat), 0, p.a),
    "bernoulli": lambda p: p.rng.random(**p.flat) < p.a,
    "cauchy": lambda p: affine(p.rng.standard_cauchy(p.shape), p.a, p.b),
    "rademacher": lambda p: affine(
        p.rng.integers(0, 2, p.shape, bool).astype(p.x.dtype), -p.a, 2 * p.a
    ),
    "integers": lambda p: p.rng.integers(
        p.a, p.b, p.shape, np.uint8 if p.x.dtype == np.uint8 else np.int32
    ),
    "choice": lambda p: p.rng.choice(len(p.a), p.shape, p=p.a),
    "add-noise": lambda p: np.add(
        p.x, affine(p.rng.standard_normal(p.shape, p.x.dtype), 0, p.b), out=p.x
    ),
    "dirichlet": lambda p: p.rng.dirichlet([p.a] * p.shape[1], p.shape[0]),
    "dirichlet-each": numpy_dirichlet_each,
    "categorical": numpy_categorical,
    "permutation": lambda p: p.rng.permutation(p.x.size),
    "permuted": lambda p: p.rng.permuted(p.a, axis=1, out=p.x),
    "multinomial": lambda p: p.rng.multinomial(int(p.b), [p.a] * p.shape[1], p.shape[0]),
    "multivariate-hypergeometric": lambda p: p.rng.multivariate_hypergeometric(
        [int(p.a)] * p.shape[1], int(p.b), p.shape[0]
    ),
    "sample": lambda p: p.rng.choice(int(p.a), p.shape, replace=False),
    "weighted-sample": lambda p: p.rng.choice(len(p.a), p.shape, replace=False, p=p.a),
    "dropout": lambda p: affine(p.x, 0, (p.rng.random(p.shape, p.x.dtype) >= p.b) / (1 - p.b)),
}

SCIPY: dict[str, Draw] = {
    "log-gamma": lambda p: p.stats.loggamma.rvs(p.a, size=p.shape, random_state=p.rng),
    "truncated-gaussian": lambda p: p.stats.truncnorm.rvs(
        *p.all[2:], size=p.shape, random_state=p.rng
    ),
}

# p.ta and p.tb are the parameters as tensors of x's shape, where they have one value an element.
TORCH: dict[str, Draw] = {
    "uniform": lambda p: p.x.uniform_(p.a, p.b),
    "uniform-each": lambda p: p.torch.lerp(p.ta, p.tb, p.x.uniform_(), out=p.x),
    "gaussian": lambda p: p.x.normal_(p.a, p.b),
    "gaussian-each": lambda p: p.torch.normal(p.ta, p.tb, out=p.x),
    "gamma": lambda p: affine(p.torch._standard_gamma(p.ta), 0, p.b),
    "lognormal": lambda p: p.x.log_normal_(p.a, p.b),
    "lognormal-each": lambda p: p.torch.normal(p.ta, p.tb, out=p.x).exp_(),
    "exponential": lambda p: p.x.exponential_(1 / p.a),
    "exponential-each": lambda p: p.x.exponential_().mul_(p.ta),
    "chi-square": lambda p: p.distributions.Chi2(p.ta, validate_args=False).sample(),
    "beta": lambda p: p.distributions.Beta(p.ta, p.tb, validate_args=False).sample(),
    "student-t": lambda p: p.distributions.StudentT(p.ta, validate_args=False).sample(),
    "laplace": lambda p: p.distributions.Laplace(p.ta, p.tb, validate_args=False).sample(),
    "gumbel": lambda p: p.distributions.Gumbel(p.ta, p.tb, validate_args=False).sample(),
    "cauchy": lambda p: p.x.cauchy_(p.a, p.b),
    "cauchy-each": lambda p: p.torch.addcmul(p.ta, p.x.cauchy_(), p.tb, out=p.x),
    "weibull": lambda p: p.distributions.Weibull(1, p.ta, validate_args=False).sample(),
    "pareto": lambda p: p.x.exponential_().div_(p.a).expm1_(),
    "f": lambda p: p.distributions.FisherSnedecor(p.ta, p.tb, validate_args=False).sample(),
    "von-mises": lambda p: p.distributions.VonMises(p.ta, p.tb, validate_args=False).sample(),
    "rademacher": lambda p: affine(p.x.bernoulli_(), -p.a, 2 * p.a),
    "truncated-gaussian(0,1,-2,2)": lambda p: p.torch.nn.init.trunc_normal_(p.x, *p.all),
    "poisson": lambda p: p.torch.poisson(p.ta),
    "binomial": lambda p: p.torch.binomial(p.ta, p.tb),
    "bernoulli": lambda p: p.x.bernoulli_(p.a),
    "bernoulli-each": lambda p: p.x.bernoulli_(p.ta),
    "integers": lambda p: p.x.random_(int(p.a), int(p.b)),
    "integers-each": lambda p: p.torch.lerp(p.ta, p.tb, p.x.uniform_(), out=p.x).floor_(),
    "choice": lambda p: p.torch.multinomial(p.a[:, 0], p.x.numel(), replacement=True),
    "add-noise": lambda p: p.x.add_(p.torch.randn_like(p.x), alpha=p.b),
    "dirichlet": lambda p: p.torch._sample_dirichlet(p.ta),
    "categorical": lambda p: p.torch.multinomial(p.a.softmax(1), 1),
    "geometric": lambda p: p.x.geometric_(p.a),
    "geometric-each": lambda p: p.distributions.Geometric(p.ta, validate_args=False).sample() + 1,
    "negative-binomial": lambda p: p.distributions.NegativeBinomial(
        p.ta, 1 - p.tb, validate_args=False
    ).sample(),
    "weighted-sample": lambda p: p.torch.multinomial(p.a[:, 0], p.x.numel()),
    "permutation": lambda p: p.torch.randperm(p.x.numel(), device=p.x.device),
    "dropout": lambda p: p.torch.nn.functional.dropout(p.x, p.b),
}

# The methods of NumPy's Generator, and so of ours, that take the parameters as they stand.
SAME_NAMES = ("uniform", "gamma", "lognormal", "exponential", "beta", "poisson", "binomial")
METHODS = {name: name for name in (*SAME_NAMES, "integers")}
METHODS |= {"gaussian": "normal", "chi-square": "chisquare", "student-t": "standard_t"}
METHODS |= {name: name for name in ("rayleigh", "laplace", "gumbel", "logistic", "cauchy", "f")}
METHODS |= {name: name for name in ("weibull", "pareto", "power", "triangular", "wald")}
METHODS |= {"von-mises": "vonmises", "noncentral-f": "noncentral_f"}
METHODS |= {name: name for name in ("geometric", "hypergeometric", "logseries", "zipf")}
METHODS |= {"negative-binomial": "negative_binomial"}
METHODS |= {"noncentral-chi-square": "noncentral_chisquare"}


def family(work: str) -> str:
    return work.split("(")[0].removesuffix("-each")


def look_up(table: dict[str, Draw], work: str) -> Draw | None:
    return table.get(work) or table.get(work.split("(")[0]) or table.get(family(work))


def convert_integers(work: str, p: SimpleNamespace, convert: Callable[[Any], Any]) -> None:
    """Counts and integer bounds come as real numbers, which NumPy's methods refuse."""
    for name in {"binomial": "a", "integers": "ab", "hypergeometric": "ab"}.get(family(work), ""):
        setattr(p, name, convert(getattr(p, name)))
    if family(work) == "hypergeometric":
        p.all[2] = convert(p.all[2])


def method_call(work: str, p: SimpleNamespace, **where: Any) -> Callable[[], Any]:
    method = getattr(p.rng, METHODS[family(work)])
    arguments = (p.a, p.b, *p.all[2:])[: len(p.all)]
    return lambda: method(*arguments, **where)


class FillJob:
    def __init__(self, asked: task.Task) -> None:
        self.task = asked
        self.matrix = Matrix(asked.layout, asked.dtype)
        self.x = self.matrix.view
        rng = native.CuRand(1, asked.position, xoshiro=asked.xoshiro)
        self.fill = Fill(asked.work, self.x, asked.parameters, rng)
        self.bytes_written = asked.layout.elements * native.TYPES[asked.dtype].itemsize
        self.bytes_read = self.fill.reads_per_element * self.bytes_written

    def has_valid_parameters(self) -> bool:
        return not self.fill.is_refused() and not np.isnan(native.corner_of_view(self.x)).any()

    def has_right_moments(self, sample: Array) -> bool:
        """A small sample, or one whose moments are not in the table, need only be free of NaN."""
        if sample.size < FEWEST_TO_CHECK or self.task.parameters:
            return not np.isnan(sample).any()
        mean, stddev = self.fill.case.mean, self.fill.case.stddev
        if math.isinf(stddev):  # there are no moments, and `mean` is the median
            excess = np.sign(sample - mean).mean()
            return bool(abs(excess) <= STANDARD_ERRORS / math.sqrt(sample.size))
        kurtosis = min(np.mean(((sample - mean) / stddev) ** 4), LARGEST_KURTOSIS)
        tolerance = STANDARD_ERRORS * stddev / math.sqrt(sample.size)
        return bool(
            abs(sample.mean() - mean) <= tolerance
            and abs(sample.std() - stddev) <= tolerance * math.sqrt(kurtosis) / 2
        )

    def checked(
        self, name: str, run: Callable[[int], float], x: CuMatrix, variant: str = ""
    ) -> Implementation:
        """`run` fills x."""

        def check() -> bool:
            self.fill.reset()
            run(1)
            return self.has_right_moments(native.corner_of_view(x))

        return Implementation(name, run, check, variant)

    def from_c(self, name: str, work: Any, context: Any, variant: str = "") -> Implementation:
        return self.checked(name, native.c_loop(work, context), context.x, variant)

    def from_python(self, name: str, draw: Any, p: SimpleNamespace) -> list[Implementation]:
        def draw_into_view() -> Any:
            if (result := draw()) is not p.x:
                p.x[...] = result.reshape(p.shape)
            return p.x

        def check() -> bool:
            self.fill.reset()
            return self.has_right_moments(native.corner_of_array(work(), *p.shape))

        work = draw_into_view if self.task.layout.gap else draw
        return [Implementation(name, python_loop(work, self.task.manner == task.WAITING), check)]

    def arguments(self, view_as: Callable[[CuMatrix], Any], **more: Any) -> SimpleNamespace:
        values = [view_as(v) if isinstance(v, CuMatrix) else v for v in self.fill.parameters]
        a, b, *_ = *values, 0, 0
        return SimpleNamespace(
            x=view_as(self.x), shape=(self.x.rows, self.x.cols), all=values, a=a, b=b, **more
        )

    def ours(self) -> list[Implementation]:
        if self.task.manner not in (task.PYTHON, task.WAITING):
            calls = {task.FRESH: "seed_and_fill", task.CHANGING: "change_parameters_and_fill"}
            work = getattr(library(), calls.get(self.task.manner, "fill_once"))
            return [self.from_c("cumatrix", work, self.fill)]
        package = machine.optional_module("cumatrix", "the Python package")
        if not package or (self.task.on_gpu and not machine.torch_for(self.x.device)):
            return []
        view_as = machine.as_tensor if self.task.on_gpu else machine.as_array
        p = self.arguments(view_as, rng=package.Generator(1))
        convert_integers(self.task.work, p, lambda v: int(v) if isinstance(v, float) else v)
        return self.from_python("cumatrix", method_call(self.task.work, p, out=p.x), p)

    def numpy(self) -> list[Implementation]:
        work = self.task.work
        p = self.arguments(machine.as_array, rng=np.random.Generator(np.random.SFC64(1)))
        p.flat = {"size": p.shape, "dtype": p.x.dtype, "out": None if self.task.layout.gap else p.x}
        convert_integers(work, p, lambda v: v.astype(np.int64) if np.ndim(v) else int(v))
        if family(work) in ("choice", "weighted-sample"):
            p.a = p.a[:, 0].astype(float) / p.a.sum()
        if look_up(SCIPY, work):
            p.stats = machine.optional_module("scipy.stats", "SciPy")
        if draw := look_up(SCIPY if getattr(p, "stats", None) else NUMPY, work):
            return self.from_python(task.NUMPY, lambda: draw(p), p)
        if family(work) in METHODS:
            return self.from_python(task.NUMPY, method_call(work, p, size=p.shape), p)
        return []

    def torch(self) -> list[Implementation]:
        torch, draw = machine.torch_for(self.x.device), look_up(TORCH, self.task.work)
        if not torch or not draw:
            return []
        torch.manual_seed(1)
        p = self.arguments(machine.as_tensor, torch=torch, distributions=torch.distributions)
        if family(self.task.work) not in ("choice", "weighted-sample", "categorical"):
            p.ta, p.tb = (torch.as_tensor(v).to(p.x).expand(p.shape) for v in (p.a, p.b))
        return self.from_python(task.TORCH, lambda: draw(p), p)
