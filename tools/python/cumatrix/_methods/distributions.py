"""The distributions that are drawn element by element, under NumPy's names."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cumatrix._arguments import check_option
from cumatrix._arrays.view import Size
from cumatrix._core import Sampler
from cumatrix._methods.drawing import Drawing
from cumatrix._methods.elementwise import elementwise, keywords_from

EXPONENTIAL = Sampler("exponential")
_DROPOUT, _NOISE = Sampler("dropout", "p"), Sampler("add_gauss_noise", "stddev")


def _given(x: Any) -> Any:
    if x is None:
        raise TypeError("x is None; it must be an array")
    return x


class Distributions(Drawing):
    def dropout(self, x: Any, p: float = 0.5, *, size: Size | None = None, part: Any = None) -> Any:
        """In place: zeroes each element with probability p, and divides the others by 1 - p."""
        return self._state.draw(_DROPOUT, self._device, size, None, _given(x), None, part, p)

    def add_noise(
        self, x: Any, stddev: float = 1.0, *, size: Size | None = None, part: Any = None
    ) -> Any:
        """In place: adds a normal variate to each element."""
        return self._state.draw(_NOISE, self._device, size, None, _given(x), None, part, stddev)

    @elementwise("uniform", 0.0, 1.0)
    def random(self) -> Any:
        """Uniform, with 0 < x < 1."""

    @elementwise("uniform")
    def uniform(self, low: Any = 0.0, high: Any = 1.0) -> Any:
        """low <= x < high, even after rounding."""

    @elementwise("gaussian", 0.0, 1.0)
    def standard_normal(self) -> Any:
        """Normal, with mean 0 and std-dev 1."""

    @elementwise("gaussian")
    def normal(self, loc: Any = 0.0, scale: Any = 1.0) -> Any:
        """Normal, with mean loc and std-dev scale."""

    @elementwise("truncated_gaussian")
    def truncated_normal(
        self, loc: Any = 0.0, scale: Any = 1.0, low: Any = -np.inf, high: Any = np.inf
    ) -> Any:
        """Normal, given that it lies from low to high. Those are values, not multiples of scale."""

    @elementwise("lognormal")
    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0) -> Any:
        """mean and sigma are those of the logarithm."""

    @elementwise("exponential")
    def exponential(self, scale: Any = 1.0) -> Any:
        """Exponential, with mean scale."""

    @keywords_from("device")
    def standard_exponential(
        self,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        method: str = "inv",
        out: Any = None,
        device: Any = None,
        part: Any = None,
    ) -> Any:
        """Either of NumPy's methods is taken, and gives the same values."""
        if method != "inv":
            check_option("method", method, "inv", "zig")
        return self._state.draw(EXPONENTIAL, self._device, size, dtype, out, device, part, 1.0)

    @elementwise("gamma", 1.0)
    def standard_gamma(self, shape: Any) -> Any:
        """Gamma, with scale 1."""

    @elementwise("gamma")
    def gamma(self, shape: Any, scale: Any = 1.0) -> Any:
        """Gamma, with mean shape * scale."""

    @elementwise("log_gamma")
    def log_gamma(self, shape: Any, scale: Any = 1.0) -> Any:
        """The logarithm of a gamma variate, for shapes so small that the variate underflows."""

    @elementwise("chi_square")
    def chisquare(self, df: Any) -> Any:
        """Chi-square, with df degrees of freedom."""

    @elementwise("beta")
    def beta(self, a: Any, b: Any) -> Any:
        """Beta, with mean a / (a + b)."""

    @elementwise("student_t")
    def standard_t(self, df: Any) -> Any:
        """Student's t, with df degrees of freedom."""

    @elementwise("rayleigh")
    def rayleigh(self, scale: Any = 1.0) -> Any:
        """Rayleigh, with mode scale."""

    @elementwise("laplace")
    def laplace(self, loc: Any = 0.0, scale: Any = 1.0) -> Any:
        """Laplace, or the double exponential, with mean loc."""

    @elementwise("gumbel")
    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0) -> Any:
        """Gumbel, for maxima, with mode loc."""

    @elementwise("logistic")
    def logistic(self, loc: Any = 0.0, scale: Any = 1.0) -> Any:
        """Logistic, with mean loc."""

    @elementwise("cauchy", 0.0, 1.0)
    def standard_cauchy(self) -> Any:
        """Cauchy, with median 0 and scale 1."""

    @elementwise("cauchy")
    def cauchy(self, loc: Any = 0.0, scale: Any = 1.0) -> Any:
        """Cauchy, with quartiles at loc - scale and loc + scale."""

    @elementwise("weibull")
    def weibull(self, a: Any) -> Any:
        """Weibull, with shape a and scale 1."""

    @elementwise("pareto")
    def pareto(self, a: Any) -> Any:
        """The second kind, or Lomax's, which starts at 0."""

    @elementwise("power")
    def power(self, a: Any) -> Any:
        """Density a * x**(a - 1), from 0 to 1."""

    @elementwise("triangular")
    def triangular(self, left: Any, mode: Any, right: Any) -> Any:
        """A density that rises from left to mode, and falls to right."""

    @elementwise("wald")
    def wald(self, mean: Any, scale: Any) -> Any:
        """The inverse Gaussian."""

    @elementwise("f")
    def f(self, dfnum: Any, dfden: Any) -> Any:
        """Fisher's F, with those degrees of freedom above and below the line."""

    @elementwise("von_mises", nan_in="kappa")
    def vonmises(self, mu: Any, kappa: Any) -> Any:
        """An angle from -pi to pi."""

    @elementwise("noncentral_chi_square", nan_in="nonc")
    def noncentral_chisquare(self, df: Any, nonc: Any) -> Any:
        """Noncentral chi-square, with mean df + nonc."""

    @elementwise("noncentral_f", nan_in="nonc")
    def noncentral_f(self, dfnum: Any, dfden: Any, nonc: Any) -> Any:
        """F, with a noncentral chi-square above the line."""

    @elementwise("rademacher", 1.0)
    def rademacher(self) -> Any:
        """1.0 or -1.0, with equal chances."""

    @elementwise("poisson")
    def poisson(self, lam: Any = 1.0) -> Any:
        """Poisson, with mean lam."""

    @elementwise("binomial")
    def binomial(self, n: Any, p: Any) -> Any:
        """The successes in n trials of probability p."""

    @elementwise("hypergeometric")
    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any) -> Any:
        """The good items among nsample that are taken without replacement."""

    @elementwise("geometric")
    def geometric(self, p: Any) -> Any:
        """The trials of probability p up to and including the first success."""

    @elementwise("negative_binomial")
    def negative_binomial(self, n: Any, p: Any) -> Any:
        """The failures before success number n, in trials of probability p."""

    @elementwise("logseries")
    def logseries(self, p: Any) -> Any:
        """k from 1 up, in proportion to p**k / k."""

    @elementwise("zipf")
    def zipf(self, a: Any) -> Any:
        """k from 1 to 2**63, in proportion to k**-a."""
