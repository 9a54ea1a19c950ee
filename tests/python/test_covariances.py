"""multivariate_normal with covariances of any rank and scales."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import Generator, Matrix


def rbf(a, b=None):
    return np.exp(-(np.subtract.outer(a, a if b is None else b) ** 2) / 0.02)


def draw(cov, size=None, **options):
    return Generator(1).multivariate_normal(np.zeros(len(cov)), cov, size, **options)


def sampled_covariance(cov, **options):
    """Exact but for rounding, as the draws are a linear map of known Gaussians."""
    n = len(cov)
    z = Generator(1).standard_normal((2 * n, n))
    transposed_factor = np.linalg.lstsq(z, draw(cov, 2 * n, **options), rcond=None)[0]
    return transposed_factor.T @ transposed_factor


@pytest.mark.parametrize(("jitter", "atol"), [(1.0, 1e-13), (1e-6, 1e-7), (1e-10, 1e-4)])
def test_a_definite_covariance_goes_through_its_cholesky_factor(jitter, atol):
    cov = rbf(np.linspace(0, 1, 200)) + jitter * np.eye(200)
    expected = Generator(1).standard_normal((3, 200)) @ np.linalg.cholesky(cov).T
    assert_allclose(draw(cov, 3), expected, rtol=0, atol=atol)


@pytest.mark.parametrize("points", [30, 34, 40, 200, 301])
def test_last_bits_of_a_singular_covariance_hardly_move_the_samples(points):
    cov, random = rbf(np.linspace(0, 1, points)), np.random.default_rng(1)
    assert_allclose(sampled_covariance(cov), cov, rtol=0, atol=1e-11)
    for _ in range(10):
        moved = np.nextafter(cov, cov + random.integers(-1, 2, cov.shape))
        assert_allclose(draw(moved), draw(cov), rtol=0, atol=1e-4)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_each_std_dev_is_right_beside_far_larger_ones(dtype):
    rows = np.random.default_rng(1).normal(size=(6, 3)) * np.c_[[1e4, 1e-4, 0, 1e-4, 1e-12, 1e8]]
    cov = (rows @ rows.T).astype(dtype)
    assert_allclose(sampled_covariance(cov), cov, rtol=1e-5 if dtype == "float32" else 1e-12)


@pytest.mark.parametrize("jitter", [0, 1e-10, 1e-6])
@pytest.mark.parametrize("observed", [3, 6, 11])
def test_the_rounding_errors_of_a_conditional_covariance_pass(jitter, observed):
    grid, seen = np.linspace(0, 1, 101), np.linspace(0, 1, observed)
    weights = np.linalg.solve(rbf(seen) + jitter * np.eye(observed), rbf(seen, grid))
    posterior = rbf(grid) - rbf(grid, seen) @ weights
    assert_allclose(sampled_covariance(posterior), posterior, rtol=0, atol=1e-7)


@pytest.mark.parametrize(("dtype", "noise"), [("float32", 1e-3), ("float32", 1e-4), ("f8", 1e-10)])
@pytest.mark.parametrize("observed", [10, 30])
def test_a_posterior_that_reaches_past_its_data_passes(dtype, noise, observed):
    grid, seen = np.linspace(0, 0.6, 200, dtype=dtype), np.linspace(0, 0.3, observed, dtype=dtype)
    weights = np.linalg.solve(rbf(seen) + noise * np.eye(observed, dtype=dtype), rbf(seen, grid))
    posterior = rbf(grid) - rbf(grid, seen) @ weights
    atol = np.sqrt(np.finfo(dtype).eps)
    assert_allclose(sampled_covariance(posterior), posterior, rtol=0, atol=atol)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_many_impossible_correlations_are_refused_whatever_the_scales(dtype):
    random = np.random.default_rng(1)
    for n in [10, 30, 100] * 10:
        below, scales = np.tril(random.uniform(-1, 1, (n, n)), -1), 10 ** random.uniform(-8, 8, n)
        with pytest.raises(ValueError, match="not positive semidefinite"):
            draw(((np.eye(n) + below + below.T) * np.outer(scales, scales)).astype(dtype))


@pytest.mark.parametrize("large", [1, 1e10, 1e200])
def test_an_impossible_covariance_is_refused_whatever_the_scales(large):
    with pytest.raises(ValueError, match="not positive semidefinite"):
        draw([[large, 0, 0], [0, 1, 5], [0, 5, 1]])
    with pytest.raises(ValueError, match="not symmetric"):
        draw([[large, 0, 0], [0, 1, 0.5], [0, 0, 1]])


def test_an_invalid_covariance_that_is_let_through_keeps_its_variances():
    cov = np.array([[1, 0.9, 0.9], [0.9, 1, -0.1], [0.9, -0.1, 1]])
    sampled = sampled_covariance(cov, check_valid="ignore")
    assert_allclose(sampled.diagonal(), 1)
    assert_allclose(sampled, cov, atol=0.3)
    assert_array_equal(draw(cov, tol=0.4), draw(cov, check_valid="ignore"))
    with pytest.raises(ValueError, match="not positive"):
        draw(cov, tol=0.3)


@pytest.mark.parametrize("which", [0, 1])
def test_a_parameter_on_a_gpu_puts_the_samples_there(gpu, which):
    parameters = [np.zeros(50), rbf(np.linspace(0, 1, 50))]
    expected = Generator(1).multivariate_normal(*parameters, 3)
    parameters[which] = Matrix(parameters[which], gpu)
    samples = Generator(1).multivariate_normal(*parameters, 3)
    assert samples.device == "cuda:0"
    assert_allclose(samples.numpy(), expected, rtol=0, atol=1e-13)
    assert_array_equal(Generator(1).multivariate_normal(*parameters, 3, device="cpu"), expected)
