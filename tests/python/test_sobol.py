"""cumatrix.Sobol, beside SciPy's and the command's."""

import copy
import io
import os
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import Generator, Matrix, Sobol


def on_host(points):
    return points.numpy() if isinstance(points, Matrix) else points


@pytest.fixture
def qmc():
    return pytest.importorskip("scipy.stats.qmc")


def test_the_first_points_are_sobols(device):
    points = Sobol(2, scramble=False, device=device).random_base2(3)
    assert_array_equal(8 * on_host(points).T, [[0, 4, 6, 2, 3, 7, 5, 1], [0, 4, 2, 6, 3, 7, 1, 5]])


@pytest.mark.parametrize("d", [0, 1, 5, 21201])
def test_unscrambled_points_equal_scipys(qmc, d, device):
    ours, theirs = Sobol(d, scramble=False, device=device), qmc.Sobol(d, scramble=False)
    for step in [
        lambda s: s.random_base2(4),
        lambda s: s.random(),
        lambda s: s.fast_forward(1000).random(37),
        lambda s: s.random(0),
        lambda s: s.reset().random(np.int64(2)),
        lambda s: s.integers(-3, u_bounds=np.arange(d) + 9, n=50, endpoint=True) if d else 0,
        lambda s: s.integers(1000, n=5) if d else 0,
    ]:
        assert_array_equal(on_host(step(ours)), step(theirs), strict=True)
        assert ours.num_generated == theirs.num_generated


def test_every_direction_number_equals_scipys(qmc):
    ours, theirs = Sobol(21201, scramble=False), qmc.Sobol(21201, scramble=False, bits=32)
    for bit in range(32):  # that point's Gray code is the one bit
        point = ours.reset().fast_forward(2 ** (bit + 1) - 1).random()
        assert_array_equal(point[0] * 2**32, theirs._sv[:, bit])


def test_draws_join_up_and_reset_keeps_the_scramble(device):
    whole = Sobol(9, seed=1).random(64)
    sobol = Sobol(7, rng=1, device=device)
    parts = [sobol.random(8), sobol.random_base2(3), sobol.fast_forward(5).random(43)]
    assert_array_equal(np.vstack(list(map(on_host, parts))), whole[np.r_[:16, 21:64], :7])
    assert_array_equal(on_host(sobol.reset().random(64)), whole[:, :7])


def test_seeds_streams_and_generators_give_other_scrambles():
    rng = Generator(1)
    options = [{"seed": 1}, {"seed": 2}, {"seed": 1, "stream": 1}, {}, {}, *[{"rng": rng}] * 2]
    options += [{"rng": np.random.default_rng(1)}, {"seed": np.random.RandomState(1)}]
    assert len({Sobol(1, **one).random().item() for one in options}) == len(options)
    fresh = Sobol(3)
    assert_array_equal(Sobol(3, seed=fresh.seed).random(4), fresh.random(4))


def test_gaussians_are_the_points_quantiles(device):
    expected = np.vectorize(NormalDist().inv_cdf)(Sobol(5, seed=3).random(256))
    for dtype, tolerance in ("float64", 1e-10), ("float32", 2e-5), ("float16", 2e-3):
        points = on_host(Sobol(5, seed=3).standard_normal(256, dtype=dtype, device=device))
        assert points.dtype == dtype
        assert_allclose(points, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    "view", [lambda x: x[:8, :5], lambda x: x[:5, :8].T, lambda x: x[16:0:-2, 9::-2]]
)
def test_out_takes_any_layout(view):
    whole, expected = np.zeros((2, 20, 20), np.float32)
    view(expected)[...] = Sobol(5, seed=1).random(8, dtype=np.float32)
    out = view(whole)
    assert Sobol(5, seed=1).random(out=out) is out
    assert_array_equal(whole, expected)


def test_out_takes_a_tensor(device):
    out = pytest.importorskip("torch").empty(5, 64, device=device).T
    Sobol(5, seed=1).standard_normal(out=out)
    assert_array_equal(out.cpu(), Sobol(5, seed=1).standard_normal(64, dtype="float32"))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_a_copy_goes_on_by_itself(clone):
    sobol = Sobol(3, stream=4, bits=20).fast_forward(5)
    other = clone(sobol)
    assert repr(other) == repr(sobol)
    assert other.maxn == 2**20
    assert_array_equal(other.random(9), sobol.random(9))


def test_threads_get_different_points():
    sobol = Sobol(8, seed=1)
    with ThreadPoolExecutor(4) as pool:
        points = np.vstack(list(pool.map(sobol.random, [2048] * 32)))
    assert_array_equal(np.sort(points, 0), np.sort(sobol.reset().random(2**16), 0))


def test_only_a_first_draw_warns_of_lost_balance():
    sobol = Sobol(2)
    with pytest.warns(UserWarning, match="power of 2") as caught:
        sobol.random(3), sobol.random(3)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda s: s.random(-1), ValueError, "negative"),
        (lambda s: s.random(1.5), TypeError, "integer"),
        (lambda s: s.random(2**32), ValueError, r"At most 2\*\*32"),
        (lambda s: s.random_base2(3), ValueError, "total would be 12"),
        (lambda s: s.random_base2(-1), ValueError, "m is -1"),
        (lambda s: s.fast_forward(2**32), ValueError, "At most"),
        (lambda s: s.fast_forward(-1), ValueError, "negative"),
        (lambda s: s.random(2, dtype=int), TypeError, "floating-point"),
        (lambda s: s.random(out=np.empty((2, 4))), ValueError, "shape"),
        (lambda s: s.random(out=np.broadcast_to(0.0, (2, 3))), ValueError, "read-only"),
        (lambda s: s.integers(0.5), ValueError, "integers"),
        (lambda s: s.integers(3, u_bounds=3), ValueError, "below"),
        (lambda _: Sobol(21202), ValueError, "21201"),
        (lambda _: Sobol(2.0), ValueError, "integer"),
        (lambda _: Sobol(2, bits=65), ValueError, "bits"),
        (lambda _: Sobol(2, bits=3).random(16), ValueError, r"At most 2\*\*3=8"),
        (lambda _: Sobol(2, seed=1, rng=1), TypeError, "only one"),
        (lambda _: Sobol(2, optimization="lloyd"), ValueError, "only None"),
        (lambda _: Sobol(2, scramble=False).standard_normal(), ValueError, "origin"),
    ],
)
def test_a_refusal_takes_no_points(call, error, words):
    sobol = Sobol(3, seed=1).fast_forward(4)
    with pytest.raises(error, match=words):
        call(sobol)
    assert sobol.num_generated == 4


def command(line):
    program = Path(os.environ["CUMATRIX_BIN"]) / "cumatrix"
    return subprocess.run([program, "rand", *line.split()], capture_output=True, check=False)


def test_the_command_gives_the_same_points_in_blocks():
    size = "--rows 70001 --cols 9 --skip 3 --format npy"
    points = np.load(io.BytesIO(command(f"sobol {size} --scramble no").stdout))
    assert_array_equal(points, Sobol(9, scramble=False).fast_forward(3).random(70001))
    line = f"sobol-gaussian {size} --seed 5 --stream 2 --type double"
    expected = Sobol(9, seed=5, stream=2).fast_forward(3).standard_normal(70001)
    assert_array_equal(np.load(io.BytesIO(command(line).stdout)), expected)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sobol --rows 1e6 --skip 4294000000", "would pass the last"),
        ("sobol --cols 1e12", "at most 21201"),
        ("sobol-gaussian --scramble no", "origin"),
        ("sobol --scramble perhaps", "yes or no"),
        ("sobol --type int32", "float or double"),
        ("uniform --scramble no", "no parameter --scramble"),
    ],
)
def test_the_command_refuses_before_it_writes(line, words):
    result = command(line)
    assert result.returncode
    assert not result.stdout
    assert words in result.stderr.decode()
