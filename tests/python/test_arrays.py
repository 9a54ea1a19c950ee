"""Filling in place, and Matrix."""

import gc
import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import Generator, Matrix


class Foreign:
    """An array that offers nothing but DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldForeign(Foreign):
    """Its capsule has no flags, so only the array interface says that it may be written."""

    @property
    def __array_interface__(self):
        return self.array.__array_interface__

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


if np.lib.NumpyVersion(np.__version__) < "2.1.0":  # it makes only the old capsules
    Foreign.__array_interface__ = OldForeign.__array_interface__


@pytest.mark.parametrize("wrap", [lambda array: array, Foreign, OldForeign])
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_out_gets_the_values_in_row_order_and_nothing_else_changes(view, wrap, dtype):
    whole, expected = np.full((2, 4, 6, 10), -1, dtype)
    view(expected)[...] = Generator(1).poisson(9.0, view(expected).shape)
    rng, out = Generator(1), wrap(view(whole))
    assert rng.poisson(9.0, out=out) is out
    assert_array_equal(whole, expected)
    assert rng.position == view(whole).size


def test_negative_strides_are_filled_on_the_host():
    out = np.zeros((3, 4))
    Generator(1).random(out=out[::-1, ::-1])
    assert_array_equal(out[::-1, ::-1], Generator(1).random((3, 4)))


def test_out_may_be_its_own_parameter(view):
    out = view(np.arange(240.0).reshape(4, 6, 10))
    expected = out + Generator(1).standard_normal(out.shape)
    assert_allclose(Generator(1).normal(out, 1.0, out=out), expected)


def scattered(random, shape, dtype):
    """An array of that shape whose axes are in any order, with any gaps and directions."""
    order = random.permutation(len(shape)) if random.random() < 0.3 else np.arange(len(shape))
    whole = random.integers(1, 9, [2 * shape[axis] + 1 for axis in order]).astype(dtype)
    cuts = []
    for axis in order:
        n = shape[axis]
        cuts.append(random.choice([slice(n), slice(1, 2 * n, 2), slice(n, 0, -1)]))
    part = whole[(*cuts, ...)]
    return (part.copy() if random.random() < 0.5 else part).transpose(np.argsort(order))


@pytest.mark.parametrize("method", [Generator.gamma, Generator.truncated_normal])
def test_no_layout_of_out_and_parameters_changes_the_values(method):
    random = np.random.default_rng(1)
    for _ in range(500):
        shape = tuple(random.integers(1, 4, random.integers(1, 5)))
        parameters = []
        for kept in random.integers(1, len(shape) + 1), random.integers(len(shape) + 1):
            own = [n if random.random() < 0.7 else 1 for n in shape[len(shape) - kept :]]
            parameters.append(scattered(random, own, random.choice(["f4", "f8", "i4", "i8"])))
        flat = [np.broadcast_to(p, shape).astype(float).ravel() for p in parameters]
        expected = method(Generator(1), *flat).reshape(shape)
        out = scattered(random, shape, float)
        assert_array_equal(method(Generator(1), *parameters, out=out), expected)
        assert_array_equal(method(Generator(1), *parameters, size=shape), expected)


def test_a_failed_fill_leaves_out_alone():
    out = np.zeros(3, np.int64)
    with pytest.raises(ValueError, match="at index 2, low is 9, high is 7"):
        Generator(1).integers([5, 5, 9], 7, out=out)
    with pytest.raises(ValueError, match="scale is -1"):
        Generator(1).truncated_normal(9, np.array([1.0, 1, -1]), out=out.view(float))
    assert not out.any()


@pytest.mark.parametrize(
    ("out", "arguments", "error", "words"),
    [
        (np.frombuffer(bytes(16)), {}, ValueError, "read-only"),
        (Foreign(np.frombuffer(bytes(16))), {}, (ValueError, BufferError), "read-?only"),
        (np.lib.stride_tricks.as_strided(np.zeros(4), (2, 3), (8, 8)), {}, ValueError, "overlap"),
        (np.zeros(17, np.uint8)[1:].view(np.float64), {}, ValueError, "aligned"),
        (np.zeros(2, np.int16), {}, TypeError, "int16"),
        (np.zeros(2, ">f8"), {}, TypeError, ">f8"),
        (np.zeros(4, object)[::2], {}, TypeError, "object"),
        (Foreign(np.zeros(2, complex)), {}, TypeError, "not supported"),
        ([0.0], {}, TypeError, "out is a list"),
        (np.zeros(2), {"size": 3}, ValueError, r"size is \(3,\)"),
        (np.zeros(2), {"dtype": "float32"}, TypeError, "dtype is float32"),
        (np.zeros(2), {"device": "cuda"}, ValueError, "out is on cpu"),
    ],
)
def test_an_out_that_cannot_be_filled_raises(out, arguments, error, words):
    rng = Generator(1)
    with pytest.raises(error, match=words):
        rng.random(out=out, **arguments)
    assert rng.position == 0


@pytest.mark.parametrize("where", ["cpu", "cuda"])
def test_a_size_of_too_many_dimensions_raises(where):
    with pytest.raises(ValueError, match="too many"):
        Generator(1).normal(size=(1,) * 500_000, device=where)


def test_calls_keep_no_reference():
    gc.collect()  # or earlier tests' garbage could release its references meanwhile
    rng, out = Generator(1), np.zeros((4, 4))
    before = sys.getrefcount(out), sys.getrefcount(out.dtype), sys.getrefcount(rng)
    for _ in range(100):
        rng.random(out=out)
        rng.normal(out, size=(4, 4), dtype=out.dtype, out=Foreign(out))
        rng.normal(out, [1, 2, 3, 4], out=out)
        rng.normal(out.T)
        rng.random(2, out.dtype)
        rng.random(None, out.dtype)
    gc.collect()
    assert (sys.getrefcount(out), sys.getrefcount(out.dtype), sys.getrefcount(rng)) == before


def test_a_matrix_is_filled_reduced_and_copied(device):
    matrix = Generator(1).normal(5, 2, out=Matrix.empty((3, 4, 5), "float32", device))
    values = Generator(1).normal(5, 2, (3, 4, 5), "float32")
    assert (matrix.shape, matrix.ndim, matrix.size, matrix.dtype) == ((3, 4, 5), 3, 60, "float32")
    assert matrix.device.startswith(device)
    assert_array_equal(matrix.numpy(), values, strict=True)
    assert_array_equal(pickle.loads(pickle.dumps(matrix)), values)
    wide = values.astype(float)
    assert_allclose(matrix.sum(), wide.sum(), rtol=1e-14)
    assert_allclose(matrix.moments(), (60, wide.mean(), wide.std(), wide.min(), wide.max()))


def test_a_matrix_copies_any_layout(view, device):
    values = view(np.arange(240).reshape(4, 6, 10))
    assert_array_equal(Matrix(values, device), values)


def test_a_matrix_too_large_for_memory_raises(device):
    with pytest.raises(MemoryError, match="no room"):
        Matrix.empty(2**50, device=device)
    with pytest.raises(MemoryError, match="larger than any memory"):
        Matrix.empty((2**40, 2**40), device=device)


@pytest.mark.parametrize("wrap", [Foreign, OldForeign])
def test_a_borrower_shares_the_elements_and_keeps_them_alive(wrap):
    matrix = Matrix(np.zeros((300, 500)), "cpu")
    borrowed = np.from_dlpack(wrap(matrix))
    Generator(1).random(out=matrix)
    del matrix
    gc.collect()
    assert_array_equal(borrowed, Generator(1).random((300, 500)))


def test_each_loan_ends():
    matrix = Matrix([1.0], "cpu")
    view = matrix._view
    before = sys.getrefcount(view)
    matrix.__dlpack__()
    matrix.__dlpack__(max_version=(1, 0))
    np.from_dlpack(matrix)
    assert sys.getrefcount(view) == before


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy cannot ask")
def test_dlpack_copies_only_when_asked(device):
    matrix = Matrix([1.0, 2.0], device)
    copied = np.from_dlpack(matrix, device="cpu", copy=True)
    Generator(1).random(out=matrix)
    assert copied.tolist() == [1, 2]
    with pytest.raises(BufferError):
        matrix.__dlpack__(dl_device=(2, 5), copy=False)


def test_a_matrix_of_one_element_acts_as_its_number(device):
    zero, three = Matrix(0.0, device), Matrix(np.int32(3), device)
    assert (bool(zero), bool(three), float(three), int(zero), three.item()) == (
        False,
        True,
        3,
        0,
        3,
    )
    assert [zero == 0, zero != 0, zero < three, three <= 2, three > 2] == [1, 0, 1, 0, 1]
    assert "abcd"[three] == "d"
    with pytest.raises(TypeError, match="index"):
        "abcd"[zero]
    assert not Generator(1, device=device).bernoulli(0.0)
    assert Generator(1, device=device).random() == Generator(1).random()


def test_a_larger_matrix_compares_by_element_and_has_no_truth_value(device):
    matrix = Matrix([1.0, 2.0], device)
    assert_array_equal(matrix == [1, 3], [True, False])
    assert_array_equal(matrix >= Matrix([2.0, 2.0], device), [False, True])
    assert matrix in {matrix}
    for convert in bool, float, int:
        with pytest.raises(ValueError, match="2 elements"):
            convert(matrix)


@pytest.mark.parametrize(
    "form",
    [
        lambda n: [n],
        lambda n: [0.0, n],
        np.array,
        lambda n: np.array([[n]]),
        lambda n: Foreign(np.array([n])),
    ],
)
def test_an_integer_that_a_double_would_round_is_kept_or_refused(form):
    rng, edge = Generator(1), 2**53
    assert int(np.ravel(rng.integers(form(edge + 1), edge + 2))[-1]) == edge + 1
    if isinstance(form(0), list):
        with pytest.raises(ValueError, match=r"within 2\*\*53"):
            Matrix(form(edge + 1), "cpu")
    else:
        assert Matrix(form(edge + 1), "cpu").item() == edge + 1
    assert set(rng.integers([edge - 2], [edge], 50)) == {edge - 2, edge - 1}


def test_a_stream_that_dlpack_does_not_define_is_refused(device):
    with pytest.raises(ValueError, match="stream is -2"):
        Matrix([1.0], device).__dlpack__(stream=-2)
