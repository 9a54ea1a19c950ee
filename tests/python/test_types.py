"""float16, bfloat16, int64, uint8 and bool, against NumPy and, if installed, other frameworks."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cumatrix
from cumatrix import Generator, Matrix

INTEGER_DTYPES = ["bool", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


def limits(dtype):
    return (0, 1) if dtype == "bool" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def test_float16_is_float32_as_numpy_rounds_it(device):
    scale = np.linspace(1e-6, 1000, 999).astype(np.float16)
    halves = Generator(1).normal(0, Matrix(scale, device), (7, 999), np.float16)
    floats = Generator(1).normal(0, scale, (7, 999), np.float32)
    assert halves.dtype == np.float16
    assert_array_equal(np.asarray(halves), floats.astype(np.float16))
    assert Generator(1).normal(dtype="float16") == np.float16(Generator(1).normal(dtype="float32"))


def test_bfloat16_is_a_matrix_on_either_device(device):
    m = Generator(2).standard_normal(5000, "bfloat16", device=device)
    floats = Generator(2).standard_normal(5000, np.float32).astype(float)
    unit = 2.0 ** (np.frexp(floats)[1] - 8)
    assert isinstance(m, Matrix) and m.dtype == cumatrix.bfloat16 and "=bfloat16" in repr(m)
    assert_array_equal(m.numpy(), np.rint(floats / unit) * unit)
    assert m.sum() == pytest.approx(m.numpy().sum(dtype=float), abs=1e-9)
    copy = pickle.loads(pickle.dumps(m))
    assert copy.dtype == m.dtype and (copy == m).all()
    rows = Generator(2).dirichlet([1, 2], 4, cumatrix.bfloat16, device=device)
    assert rows.numpy().sum(1) == pytest.approx(1, abs=2**-7)


def test_pytorchs_halves(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch lacks CUDA")
    for dtype in torch.float16, torch.bfloat16:
        x, floats = (torch.zeros(50, 70, dtype=t, device=device).T for t in (dtype, torch.float32))
        Generator(3).normal(1, 2, out=x)
        Generator(3).normal(1, 2, out=floats)
        assert torch.equal(x, floats.to(dtype))
        floats = x.float()
        Generator(3).exponential(x.abs(), out=x)
        assert torch.equal(x, Generator(3).exponential(floats.abs(), out=floats).to(dtype))
        assert torch.equal(torch.from_dlpack(Matrix(x, device)), x)
        widened = x.double() if dtype == torch.float16 else x.float()
        assert_array_equal(*(np.asarray(Generator(3).categorical(a)) for a in (x, widened)))
    mask = Generator(3).bernoulli(0.3, out=torch.zeros(99, dtype=torch.bool, device=device))
    assert_array_equal(mask.cpu(), Generator(3).bernoulli(0.3, 99))


def test_ml_dtypes_and_jax():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = Generator(4).gamma(2, 1, 999, bfloat16)
    assert x.dtype == bfloat16
    assert_array_equal(x, Generator(4).gamma(2, 1, 999, np.float32).astype(bfloat16))
    assert_array_equal(Matrix(x, "cpu").numpy(), x.astype(np.float32))
    wanted = Generator(4).poisson(x.astype(float))
    assert_array_equal(Generator(4).poisson(x), wanted)
    jnp = pytest.importorskip("jax.numpy")
    assert_array_equal(Generator(4).poisson(jnp.asarray(x)), wanted)
    assert jnp.from_dlpack(Matrix(x, "cpu")).dtype == bfloat16


@pytest.mark.parametrize("dtype", ["f2", "i8", "u8", "u1", "bool"])
def test_a_matrix_keeps_the_type(dtype, device):
    values = np.array([[0, 1, 1], [1, 0, 1]], dtype).T
    values[0, 0] = 0.1 if dtype == "f2" else limits(dtype)[1]
    m = Matrix(values, device)
    assert m.dtype == dtype and m.sum() == values.sum(dtype=float)
    assert_array_equal(pickle.loads(pickle.dumps(m)).numpy(), values, strict=True)
    assert_array_equal(np.from_dlpack(Matrix(m, "cpu")), values)


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_integers_cover_each_type_however_the_bounds_are_given(dtype):
    low, high = limits(dtype)
    x = Generator(5).integers(low, high, 4000, dtype, endpoint=True)
    assert x.dtype == dtype
    assert abs((x > (low + high) // 2).mean() - 0.5) < 0.04 and abs((x & 1).mean() - 0.5) < 0.04
    assert_array_equal(Generator(5).integers(low, high + 1, 4000, dtype), x)
    assert_array_equal(Generator(5).integers([low], [high + 1] * 4000, dtype=dtype), x)
    ends = np.array([high], dtype)
    assert_array_equal(Generator(5).integers(low, ends, 4000, dtype, endpoint=True), x)
    one = Generator(5).integers(low, high + 1, dtype=dtype)
    assert one == x[0] and one.dtype == dtype
    for bounds in (low - 1, high), (low, high + 2), ([low], [high + 2]), (high, high), ([1], [low]):
        with pytest.raises(ValueError):
            Generator(5).integers(*bounds, dtype=dtype)


@pytest.mark.parametrize("dtype", ["i8", "u8", "u1", "bool"])
def test_integers_with_bounds_on_the_device(dtype, device):
    high = limits(dtype)[1]
    highs = np.array([high, high - 1] * 50, dtype)
    lows = np.array([high - 1] * 100, dtype)
    x = Generator(6).integers(
        Matrix(lows, device), Matrix(highs, device), dtype=dtype, endpoint=True
    )
    assert x.dtype == dtype and isinstance(x, Matrix) == (device != "cpu")
    assert set(np.asarray(x)[::2].tolist()) == {high - 1, high}
    assert set(np.asarray(x)[1::2].tolist()) == {high - 1}


def test_bool_and_uint64_are_not_for_other_draws():
    for dtype in bool, np.uint64:
        with pytest.raises(TypeError, match="only for integers"):
            Generator(7).poisson(3, 5, dtype)
        with pytest.raises(TypeError, match="only for integers"):
            Generator(7).categorical([[0.0, 1, 2]], dtype)
    with pytest.raises(ValueError, match="for bool: it is 3"):
        Generator(7).integers(0, 3, out=np.zeros(4, bool))


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
@pytest.mark.parametrize("form", [int, lambda x: np.array(x)[()], lambda x: [x], lambda x: [[x]]])
def test_every_form_of_a_types_own_bounds_gives_the_same_integers(dtype, form):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    for low, last in (least, most), (most - 9, most), (most, most), (least, least + 9):
        expected = Generator(1).integers(low, last + 1, (2, 9), dtype)
        assert expected.dtype == dtype
        assert low <= int(expected.min()) <= int(expected.max()) <= last
        assert_array_equal(
            Generator(1).integers(form(low), form(last), (2, 9), dtype, True), expected
        )
        assert Generator(1).integers(low, last, None, dtype, True) == expected[0, 0]


@pytest.mark.parametrize("dtype", ["q", ">i8", ">u8"])
def test_bounds_stay_exact_in_any_64_bit_type(dtype):
    low = np.array([2**62 + 1], dtype)
    assert Generator(1).integers(low, 2**62 + 2).tolist() == [2**62 + 1]
