"""Each method means what NumPy's does, and gives the values that C gives."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import Generator, Matrix

LIKE_NUMPY = {
    "random": {},
    "uniform": {"low": -2.0, "high": 5.0},
    "standard_normal": {},
    "normal": {"loc": 3.0, "scale": 0.5},
    "lognormal": {"mean": 1.0, "sigma": 0.5},
    "standard_exponential": {},
    "exponential": {"scale": 4.0},
    "standard_gamma": {"shape": 0.7},
    "gamma": {"shape": 2.0, "scale": 3.0},
    "chisquare": {"df": 3.0},
    "beta": {"a": 2.0, "b": 5.0},
    "standard_t": {"df": 3.0},
    "rayleigh": {"scale": 2.0},
    "laplace": {"loc": 1.0, "scale": 2.0},
    "gumbel": {"loc": 1.0, "scale": 2.0},
    "logistic": {"loc": 1.0, "scale": 2.0},
    "standard_cauchy": {},
    "weibull": {"a": 1.5},
    "pareto": {"a": 3.0},
    "power": {"a": 0.7},
    "triangular": {"left": -1.0, "mode": 0.5, "right": 4.0},
    "wald": {"mean": 2.0, "scale": 3.0},
    "f": {"dfnum": 1.5, "dfden": 7.0},
    "vonmises": {"mu": 2.5, "kappa": 2.0},
    "noncentral_chisquare": {"df": 0.7, "nonc": 3.0},
    "noncentral_f": {"dfnum": 3.0, "dfden": 9.0, "nonc": 2.0},
    "poisson": {"lam": 6.5},
    "binomial": {"n": 20, "p": 0.3},
    "geometric": {"p": 0.2},
    "negative_binomial": {"n": 4.5, "p": 0.3},
    "hypergeometric": {"ngood": 30, "nbad": 20, "nsample": 25},
    "logseries": {"p": 0.45},
    "zipf": {"a": 2.5},
    "integers": {"low": -3, "high": 9},
}
WITH_PARAMETERS = [name for name, parameters in LIKE_NUMPY.items() if parameters]


def assert_same_distribution(a, b):
    """Kolmogorov and Smirnov's two-sample test, at a level of 1e-5."""
    a, b = np.sort(np.ravel(a)), np.sort(np.ravel(b))
    points = np.concatenate([a, b])
    gap = (
        np.searchsorted(a, points, "right") / a.size - np.searchsorted(b, points, "right") / b.size
    )
    assert np.abs(gap).max() < 2.5 * np.sqrt(1 / a.size + 1 / b.size)


@pytest.mark.parametrize("name", LIKE_NUMPY)
def test_names_order_and_types_are_numpys(name):
    parameters = LIKE_NUMPY[name]
    theirs = getattr(np.random.default_rng(1), name)(**parameters, size=(200, 100))
    ours = getattr(Generator(1), name)(**parameters, size=(200, 100))
    assert (type(ours), ours.shape, ours.dtype) == (np.ndarray, theirs.shape, theirs.dtype)
    assert_same_distribution(ours, theirs)
    assert_array_equal(getattr(Generator(1), name)(*parameters.values(), (200, 100)), ours)
    number = getattr(Generator(1), name)(**parameters)
    assert number == ours[0, 0]
    assert type(number) is type(ours.item(0))


@pytest.mark.parametrize("name", WITH_PARAMETERS)
def test_array_parameters_apply_to_their_own_elements(name, device):
    parameters = dict(LIKE_NUMPY[name])
    first = next(iter(parameters))
    parameters[first] = [parameters[first], 2 * parameters[first]]
    theirs = getattr(np.random.default_rng(1), name)(**parameters, size=(5000, 2))
    ours = np.asarray(getattr(Generator(1), name)(**parameters, size=(5000, 2), device=device))
    assert_same_distribution(ours[:, 0], theirs[:, 0])
    assert_same_distribution(ours[:, 1], theirs[:, 1])


@pytest.mark.parametrize("name", LIKE_NUMPY)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_gpu_gives_the_hosts_bits(name, dtype, gpu):
    arguments = {**LIKE_NUMPY[name], "size": (3, 5, 77), "dtype": dtype}
    on_gpu = getattr(Generator(5, device=gpu), name)(**arguments)
    assert isinstance(on_gpu, Matrix)
    assert_array_equal(on_gpu.numpy(), getattr(Generator(5), name)(**arguments), strict=True)


def test_the_command_gives_the_same_values(tmp_path):
    command = Path(os.environ["CUMATRIX_BIN"], "cumatrix")
    options = ["--shape", "2", "--scale", "2", "--rows", "3", "--cols", "4", "--seed", "1"]
    subprocess.run([command, "rand", "gamma", *options, "-o", tmp_path / "x.npy"], check=True)
    ours = Generator(1).gamma(2.0, 2.0, size=(3, 4), dtype="float32")
    assert_array_equal(ours, np.load(tmp_path / "x.npy"), strict=True)


def test_bits_and_bytes_are_philoxs_published_words():
    assert Generator(0).bits(2).view(np.uint32).tolist() == [0x6627E8D5, 0xE169C58D]
    assert Generator(0).bytes(5) == bytes.fromhex("d5e827668d")
    assert Generator(0).bytes(0) == b""


def test_the_distributions_that_numpy_lacks():
    ours, theirs = Generator(1), np.random.default_rng(1)
    normal = theirs.normal(1, 2, 50000)
    inside = normal[(normal > 0) & (normal < 4)]
    assert_same_distribution(ours.truncated_normal(1, 2, low=0, high=4, size=20000), inside)
    assert_same_distribution(ours.log_gamma(2, 3, 20000), np.log(theirs.gamma(2, 3, 20000)))
    assert_same_distribution(ours.bernoulli(0.2, 20000), theirs.binomial(1, 0.2, 20000))
    assert_same_distribution(ours.cauchy(1, 2, 20000), 1 + 2 * theirs.standard_cauchy(20000))
    assert_same_distribution(ours.rademacher(20000), theirs.choice([-1, 1], 20000))
    assert_array_equal(Generator(1).rademacher(99, "float32"), Generator(1).rademacher(99))
    assert ours.bernoulli([0, 1, 0]).tolist() == [0, 1, 0]
    assert_array_equal(ours.bernoulli([0, 1], dtype=bool), np.array([False, True]), strict=True)


@pytest.mark.parametrize(
    "shape", [(), (1,), (5,), (4, 1), (4, 5), (3, 1, 1), (1, 4, 1), (3, 1, 5), (3, 4, 5)]
)
@pytest.mark.parametrize("order", ["C", "F"])
def test_parameters_broadcast_as_in_numpy(shape, order, device):
    loc = 100 * np.arange(np.prod(shape, dtype=int)).reshape(shape).copy(order)
    noise = Generator(1).standard_normal((3, 4, 5))
    for parameter in loc, loc.tolist(), Matrix(loc, device):
        values = Generator(1).normal(parameter, [2.0], (3, 4, 5), device=device)
        assert_allclose(values, loc + 2 * noise, atol=1e-11)
    spread = np.asarray(Generator(1).uniform(loc, loc + 1, (3, 4, 5), device=device))
    assert_array_equal(np.floor(spread), np.broadcast_to(loc, (3, 4, 5)))


@pytest.mark.parametrize("name", WITH_PARAMETERS)
def test_the_form_of_an_array_leaves_the_values_alone(name):
    *others, last = LIKE_NUMPY[name].values()
    array = np.full((2, 3), last, float)
    expected = getattr(Generator(1), name)(*others, array)
    for form in array.tolist(), array.copy("F"), np.broadcast_to(last, (2, 3)):
        assert_array_equal(getattr(Generator(1), name)(*others, form), expected, strict=True)


def test_the_shape_comes_from_the_parameters_unless_size_is_given():
    rng = Generator(1)
    assert rng.gamma([[1], [2]], [1, 2, 3]).shape == (2, 3)
    assert rng.poisson(np.zeros((0, 3))).shape == (0, 3)
    assert rng.normal(size=()).shape == ()
    assert rng.normal(size=[np.int8(2), 0]).shape == (2, 0)
    assert isinstance(rng.normal(np.array(1.0), np.float32(2)), float)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda g: g.gamma(-1.0, size=3), ValueError, "shape is -1"),
        (lambda g: g.gamma([1, -1]), ValueError, "shape is -1"),
        (lambda g: g.gamma(2, np.array([1.0, -1])), ValueError, "scale is -1"),
        (lambda g: g.normal(np.zeros(2), np.ones(3)), ValueError, "broadcast"),
        (lambda g: g.normal([0, np.nan]), ValueError, "loc is -?nan"),
        (lambda g: g.poisson([1, np.inf]), ValueError, "lam is inf"),
        (lambda g: g.uniform([0, 5], [1, 2]), ValueError, "at index 1, low is 5, high is 2"),
        (lambda g: g.uniform([0, 5, 8], [1, 4.999, 9]), ValueError, "low is 5, high is 4.999"),
        (lambda g: g.uniform([[0], [3]], [9, 2, 9]), ValueError, "low is 3, high is 2"),
        (lambda g: g.uniform([0, 1, 8], [1, 1 + 1e-9, 9], dtype="f"), ValueError, "too close"),
        (lambda g: g.uniform([0, -np.inf], 1), ValueError, "low is -inf"),
        (lambda g: g.lognormal(0, [1, -1]), ValueError, "sigma is -1"),
        (lambda g: g.exponential([1, -1e-300]), ValueError, "scale is -1e-300"),
        (lambda g: g.log_gamma([1, np.nan]), ValueError, "shape is -?nan"),
        (lambda g: g.chisquare([1, -2]), ValueError, "df is -2"),
        (lambda g: g.standard_t([1, 0]), ValueError, "df is 0"),
        (lambda g: g.gamma([0.5, 2, 3], [3e37, 1, 4e37], dtype="f"), ValueError, "overflow"),
        (lambda g: g.standard_exponential(method="polar"), ValueError, "method is 'polar'"),
        (lambda g: g.integers(5, dtype="int8", device="cuda"), TypeError, "on the host"),
        (lambda g: g.normal([1, 2], size=3), ValueError, "broadcast"),
        (lambda g: g.normal([[1, 2]], size=2), ValueError, "can broadcast to"),
        (lambda g: g.normal("1"), TypeError, "real numbers"),
        (lambda g: g.normal(1j), TypeError, "complex"),
        (lambda g: g.normal(None), TypeError, "real numbers"),
        (lambda g: g.normal(size=-1), ValueError, "negative"),
        (lambda g: g.normal(size=(-2, -2), device="cuda"), ValueError, "negative"),
        (lambda g: g.normal(size=1.5), TypeError, "integer"),
        (lambda g: g.normal(size=(1,) * 100), ValueError, "dimension"),
        (lambda g: g.normal(size=2, dtype="complex64"), TypeError, "dtype is complex64"),
        (lambda g: g.normal(size=2, dtype=int), TypeError, "floating-point"),
        (lambda g: g.normal(size=2, dtype=">f8"), TypeError, "dtype is >f8"),
        (lambda g: g.normal(size=2, device="tpu"), ValueError, 'device is "tpu"'),
        (lambda g: g.normal(size=2, device="cuda:99"), RuntimeError, "GPU|CUDA|driver"),
        (lambda g: g.binomial(2.5, 0.5), ValueError, "must be an integer"),
        (lambda g: g.binomial([2, np.nan], 0.5), ValueError, "n is nan"),
        (lambda g: g.integers(0, np.float32([3, 2.5])), ValueError, "high is 2.5"),
        (lambda g: g.integers([3, 2**60], dtype="f8"), ValueError, f"to {2**53}"),
        (lambda g: g.integers([3, 257], dtype=np.uint8), ValueError, "for uint8: it is 257"),
        (lambda g: g.binomial(np.inf, 0.5), ValueError, "n is inf"),
        (lambda g: g.integers(0.5, 3), ValueError, "must be an integer"),
        (lambda g: g.integers(3, 3), ValueError, "low >= high"),
        (lambda g: g.integers([0, 4, 8], [1, 4, 9]), ValueError, "low is 4, high is 4"),
        (lambda g: g.integers([1, 2**32], dtype=np.int32), ValueError, "bounds for int32"),
        (lambda g: g.integers(2**63 + 1), ValueError, "bounds for int64"),
        (lambda g: g.integers(257, dtype=np.uint8), ValueError, "for uint8: it is 257"),
    ],
)
def test_a_bad_call_raises_and_leaves_the_generator(call, error, words):
    rng = Generator(1)
    with pytest.raises(error, match=words):
        call(rng)
    assert rng.position == 0


def test_host_parameters_are_checked_for_a_gpu_too(gpu):
    with pytest.raises(ValueError, match="shape is -1"):
        Generator(1).gamma([1, -1], device=gpu)
    with pytest.raises(ValueError, match="low is 5, high is 4"):
        Generator(1).uniform([0, 5, 8], [1, 4, 9], device=gpu)
    with pytest.raises(ValueError, match="scale is -1"):
        Generator(1).gamma(Matrix([1, 2], gpu), -1)
    with pytest.raises(ValueError, match="high is inf"):
        Generator(1).uniform(Matrix([1, 2], gpu), np.inf)
    assert np.isnan(Generator(1).gamma(Matrix([1, -1], gpu))).tolist() == [False, True]
    assert np.isnan(Generator(1).uniform(Matrix([-9, 2], gpu), -3)).tolist() == [False, True]


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64"])
def test_bounds_of_integers_may_be_on_either_device(device, dtype):
    low, high = np.array([-9.0, -7]), np.array([-6.0, -3])
    expected = Generator(1).integers(low, high, dtype=dtype)
    near_low, near_high = Matrix(low, device), Matrix(high, device)
    for bounds in (low, high), (near_low, high), (low, near_high), (near_low, near_high):
        assert_array_equal(Generator(1).integers(*bounds, dtype=dtype, device=device), expected)
    closed = Generator(1).integers(low, Matrix(high - 1, device), dtype=dtype, endpoint=True)
    assert isinstance(closed, Matrix) == (device != "cpu")
    assert_array_equal(closed, expected)


def test_parameters_are_judged_in_their_own_pairs(device):
    assert np.isfinite(Generator(1).gamma([1e200, 1], [1, 1e200], device=device)).all()


def test_floats_keep_to_bounds_that_are_doubles(device):
    low = 2.0**24 + np.arange(1, 400, 2)
    x = np.asarray(Generator(1).uniform(low, low + 3, (50, 200), "float32", device=device))
    assert_array_equal(x, np.broadcast_to(low + 1, x.shape))


def test_numpys_options_are_taken():
    out = np.empty(3)
    Generator(1).standard_exponential(3, np.float64, "zig", out)
    assert_array_equal(out, Generator(1).standard_exponential(3))
    plain = Generator(1).multivariate_normal([0, 0], np.eye(2))
    assert_array_equal(Generator(1).multivariate_normal([0, 0], np.eye(2), method="svd"), plain)
    indefinite = [[1, 1.1], [1.1, 1]]
    with pytest.warns(RuntimeWarning, match="not positive"):
        warned = Generator(1).multivariate_normal([0, 0], indefinite, 2, "warn")
    assert_array_equal(Generator(1).multivariate_normal([0, 0], indefinite, 2, tol=0.2), warned)


def test_integers_cover_their_range_in_any_integer_type():
    rng = Generator(1)
    assert set(rng.integers(3, size=100)) == {0, 1, 2}
    assert set(rng.integers(1, 3, 100, endpoint=True)) == {1, 2, 3}
    assert set(rng.integers(2, size=100, dtype=bool)) == {False, True}
    small = rng.integers(256, size=5000, dtype=np.uint8)
    assert (small.dtype, small.min(), small.max()) == (np.uint8, 0, 255)
    assert rng.integers(2**53, size=100).max() > 2**52
    assert rng.integers([1, 127], [1, 127], endpoint=True, dtype=np.int8).tolist() == [1, 127]


def test_an_endpoint_that_a_double_would_drop_is_kept():
    for high in 2**53, [2**53]:
        assert set(Generator(1).integers(2**53 - 1, high, 50, endpoint=True)) == {2**53 - 1, 2**53}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_parameter_at_its_edge_gives_the_limit(device, dtype):
    rng = Generator(1, device=device)

    def values(result):
        return np.asarray(result if device == "cpu" else result.numpy())

    gammas = values(rng.gamma([0, 1], dtype=dtype))
    assert gammas[0] == 0 < gammas[1]
    assert not values(rng.gamma(1, 0, 3, dtype)).any()
    assert not values(rng.exponential(0, 3, dtype)).any()
    assert_array_equal(values(rng.uniform(25, 25, 3, dtype)), 25)
    assert_array_equal(
        values(rng.uniform([25, 0.7], [25, 0.7], None, dtype)), np.array([25, 0.7], dtype)
    )
    for alpha in [0, 1, 2], [[0, 1, 2], [0, 0, 1e-3]]:
        shares = values(rng.dirichlet(alpha, dtype=dtype))
        assert not shares[..., 0].any() and np.allclose(shares.sum(-1), 1)
    assert rng.integers(0, 0, size=0).shape == rng.choice(0, size=0).shape == (0,)


def test_truncated_arrays_equal_one_call_for_each_element(device):
    loc, low = np.linspace(-3, 9, 35).reshape(5, 7), np.linspace(-1, 2, 7)
    one, pairs = Generator(4), np.broadcast(loc, low)
    expected = [one.truncated_normal(a, 0.7, b, 2.3, dtype="float32") for a, b in pairs]
    drawn = Generator(4, device=device).truncated_normal(loc, 0.7, low, 2.3, dtype="float32")
    assert_array_equal((drawn if device == "cpu" else drawn.numpy()).ravel(), expected)


def test_dropout_and_noise_work_in_place(view):
    x, rng = view(np.full((4, 6, 10), 3.0)), Generator(1)
    assert rng.add_noise(x, 2) is x
    assert_allclose(x, 3 + 2 * Generator(1).standard_normal(x.shape), atol=1e-14)
    x[...] = 3
    assert set(np.ravel(rng.dropout(x, 0.25))) <= {0, 4}
    assert rng.position == 2 * x.size


def test_dropout_drops_its_share_and_checks_its_arguments():
    rng = Generator(1)
    assert_allclose((rng.dropout(np.ones(40000), 0.25) == 0).mean(), 0.25, atol=0.01)
    for arguments, error in [
        ((np.ones(2), 1.5), ValueError),
        ((np.ones(2), [0.5, 0.5]), TypeError),
        ((np.ones(2, int),), TypeError),
        ((None,), TypeError),
    ]:
        with pytest.raises(error):
            rng.dropout(*arguments)


def test_numbers_drawn_one_by_one_equal_a_fill(distribution):
    method, values = distribution
    rng = Generator(1)
    assert [method(rng, *values) for _ in range(700)] == method(Generator(1), *values, 700).tolist()
