"""Choice, permutation, and the draws that take a row of parameters."""

from collections import Counter, deque

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import Generator, Matrix


def shares(draws, count):
    return np.bincount(np.ravel(draws), minlength=count) / np.size(draws)


def test_choice_follows_its_weights(device):
    draws = np.asarray(Generator(1).choice(4, (100, 200), p=[1, 0, 3, 4], device=device))
    assert_allclose(shares(draws, 4), [1 / 8, 0, 3 / 8, 1 / 2], rtol=0.08)


def test_choice_takes_entries_along_an_axis():
    rng, table = Generator(1), np.arange(12).reshape(3, 4)
    assert set(rng.choice(["a", "b"], 50)) == {"a", "b"}
    assert rng.choice(["a", "b"], p=[0, 1]) == "b"
    assert rng.choice(table, (2, 5)).shape == (2, 5, 4)
    assert rng.choice(table, p=[0, 0, 1, 0], axis=1).tolist() == [2, 6, 10]
    assert rng.choice([], 0).shape == (0,)


@pytest.mark.parametrize("count", [5, 100, 10**12])
def test_choice_without_replacement_never_repeats(count, device):
    if count > 2**31:
        device = "cpu"
    rng, wanted = Generator(1), min(count, 25)
    for _ in range(20):
        chosen = set(np.asarray(rng.choice(count, wanted, replace=False, device=device)))
        assert len(chosen) == wanted
        assert min(chosen) >= 0
        assert max(chosen) < count


def test_choice_without_replacement_favours_no_place_or_entry():
    rng = Generator(1)
    draws = np.array([rng.choice(16, 4, replace=False) for _ in range(8000)])
    for place in draws.T:
        assert_allclose(shares(place, 16), 1 / 16, rtol=0.2)
    assert rng.choice(0, 0, False).shape == rng.choice(0, 0, False, []).shape == (0,)


def test_weighted_choice_without_replacement_draws_one_after_another():
    rng = Generator(1)
    pairs = Counter(tuple(rng.choice(4, 2, False, [1, 0, 1, 2])) for _ in range(3000))
    assert all(1 not in pair for pair in pairs)
    assert_allclose([pairs[0, 2], pairs[0, 3], pairs[3, 0]], [250, 500, 750], rtol=0.2)


def test_weighted_choice_without_replacement_depends_only_on_the_weights_ratios():
    weights = Generator(2).integers(1, 1000, 200000)
    orders = [
        Generator(1).choice(weights.size, weights.size, False, p)
        for p in (weights, weights.astype("float32"), weights * 5e-324, weights * 2.0**1000)
    ]
    for order in orders[1:]:
        assert_array_equal(order, orders[0])
    assert Generator(1).choice(3, 2, False, [1e300, -0.0, 5e-324]).tolist() == [0, 2]


def test_permutation_and_shuffle_agree(device):
    order = np.asarray(Generator(1).permutation(50, device=device))
    assert sorted(order) == list(range(50)) != order.tolist()
    table, items = np.arange(100).reshape(2, 50), list(range(50))
    assert_array_equal(Generator(1).permutation(table, axis=1), table[:, order])
    Generator(1).shuffle(table, axis=-1)
    Generator(1).shuffle(items)
    assert table[0].tolist() == items == order.tolist()


class Rows:
    """A container whose items, made by `wrap`, are views of its own memory."""

    def __init__(self, table, wrap=lambda row: row):
        self.table, self.wrap = table, wrap

    def __len__(self):
        return len(self.table)

    def __getitem__(self, i):
        return self.wrap(self.table[i])

    def __setitem__(self, i, row):
        self.table[i] = row


@pytest.mark.parametrize(
    "table", [np.arange(40).reshape(20, 2), np.array([(i, i) for i in range(20)], "i4,f8")]
)
def test_shuffle_keeps_rows_that_are_views(table):
    rows = Rows(table.copy())
    Generator(1).shuffle(rows)
    assert_array_equal(rows.table, Generator(1).permutation(table))


@pytest.mark.parametrize("container", [list, deque])
def test_shuffle_moves_a_lists_own_objects(container):
    arrays = [np.zeros(2) for _ in range(9)]
    shuffled = container(arrays)
    Generator(1).shuffle(shuffled)
    assert list(map(id, shuffled)) == [id(arrays[i]) for i in Generator(1).permutation(9)]


def test_shuffle_refuses_what_it_could_damage():
    rng, table = Generator(1), np.arange(9).reshape(3, 3)
    frame = Rows(table)
    frame.columns = range(3)
    masked = np.ma.array([1, 2], mask=[0, 1], hard_mask=True)
    for x in Rows(table, memoryview), frame, {0: 1, 1: 2}, masked:
        with pytest.raises(TypeError, match="permutation"):
            rng.shuffle(x)
    assert (rng.position, table.ravel().tolist()) == (0, list(range(9)))


def test_shuffle_refuses_a_data_frame_and_takes_a_series_by_position():
    pandas = pytest.importorskip("pandas")
    with pytest.raises(TypeError, match="DataFrame"):
        Generator(1).shuffle(pandas.DataFrame(np.eye(3)))
    series = pandas.Series(range(6), index=[5, 0, 0, 1, 1, 9])
    Generator(1).shuffle(series)
    assert_array_equal(series, Generator(1).permutation(6))


@pytest.mark.parametrize(
    "call",
    [
        lambda rng, x, **to: rng.choice(4, 9, p=x, **to),
        lambda rng, x, **to: rng.choice(4, p=x, **to),
        lambda rng, x, **to: rng.choice(4, 3, False, x, **to),
        lambda rng, x, **to: rng.choice([5, 6, 7, 8], 9, p=x, **to),
        lambda rng, x, **to: rng.choice(x, 9, **to),
        lambda rng, x, **to: rng.permutation(x, **to),
        lambda rng, x, **to: rng.integers(0, x, endpoint=True, **to),
    ],
)
def test_the_result_goes_to_the_device_of_an_array(call, device):
    values = np.array([1.0, 2.0, 3.0, 4.0])
    expected, matrix = call(Generator(1), values), Matrix(values, device)
    result = call(Generator(1), matrix)
    assert isinstance(result, Matrix) == (device != "cpu")
    assert_array_equal(np.asarray(result), expected)
    assert not isinstance(call(Generator(1), matrix, device="cpu"), Matrix)


def test_a_type_that_a_gpu_lacks_is_not_quietly_put_on_the_host(gpu):
    ones = Matrix([1.0, 1.0], gpu)
    with pytest.raises(TypeError, match="on the host"):
        Generator(1).integers(ones, dtype=np.int16)
    assert not Generator(1).integers(ones, dtype=np.int16, device="cpu").any()
    assert isinstance(Generator(1).bernoulli(ones, dtype=bool), Matrix)


def test_dirichlet_rows_have_their_means(device):
    draws = np.asarray(Generator(1).dirichlet([1, 2, 5], (50, 100), device=device))
    assert draws.shape == (50, 100, 3)
    assert_allclose(draws.sum(axis=-1), 1)
    assert_allclose(draws.mean(axis=(0, 1)), [1 / 8, 2 / 8, 5 / 8], atol=0.01)
    each = Generator(1).dirichlet([[1e6, 1], [1, 1e6]], (4, 2), device=device)
    assert_allclose(each, np.broadcast_to(np.eye(2), (4, 2, 2)), atol=1e-3)


def test_two_dirichlet_draws_with_a_row_each_equal_one(device):
    rng, ones = Generator(1, device=device), np.ones((2, 3))
    apart = [np.asarray(rng.dirichlet(ones[:1])) for _ in range(2)]
    assert_array_equal(np.vstack(apart), Generator(1).dirichlet(ones))


@pytest.mark.parametrize("cov", [[[4, 1], [1, 2]], [[4, 2], [2, 1]]], ids=["definite", "singular"])
@pytest.mark.parametrize("dtype", [None, "float32"])
def test_multivariate_normal_has_its_mean_and_covariance(cov, dtype, device):
    rng = Generator(1, device=device)
    draws = np.asarray(rng.multivariate_normal([1, -5], cov, 40000, dtype=dtype))
    assert rng.position == draws.size
    assert_allclose(draws.mean(axis=0), [1, -5], atol=0.05)
    assert_allclose(np.cov(draws.T), cov, atol=0.15)


def test_categorical_draws_once_a_row(device):
    logits = np.broadcast_to([0, -np.inf, np.log(3)], (100, 200, 3))
    draws = np.asarray(Generator(1).categorical(logits, device=device))
    assert draws.shape == (100, 200)
    assert_allclose(shares(draws, 3), [1 / 4, 0, 3 / 4], rtol=0.05)
    assert Generator(1).categorical([-np.inf, 0]) == 1
    assert Generator(1).categorical(np.int32([0, 999])) == 1


@pytest.mark.parametrize(
    ("x", "error"),
    [((1, 2), TypeError), (np.array(3), TypeError), (np.frombuffer(bytes(16)), ValueError)],
)
def test_what_cannot_be_changed_is_not_shuffled(x, error):
    rng = Generator(1)
    with pytest.raises(error, match=r"cannot be changed|no axes|read-only"):
        rng.shuffle(x)
    assert rng.position == 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda g: g.choice(3, p=[1, 2]), "p has shape"),
        (lambda g: g.choice(2, p=[1, -1]), "at index 1, p is -1"),
        (lambda g: g.choice(2, 1, False, [1, np.nan]), "finite"),
        (lambda g: g.choice(3, 4, replace=False), "cannot take 4 of 3"),
        (lambda g: g.choice(3, 2, False, [0, 0, 1]), "cannot take 2 of 1"),
        (lambda g: g.choice([], 2), "no entries"),
        (lambda g: g.choice([1, 2], axis=1), "axis 1 is out"),
        (lambda g: g.shuffle(np.eye(2), axis=-3), "axis -3 is out"),
        (lambda g: g.dirichlet([[1, 1], [0, 0]]), "alpha"),
        (lambda g: g.dirichlet([[1, 1], [1, -1]]), "alpha"),
        (lambda g: g.dirichlet([[1, 1], [1, 1e-50]], dtype="float32"), "as float32"),
        (lambda g: g.dirichlet([[1, 1], [1, 1e50]], dtype="float32"), "as float32"),
        (lambda g: g.dirichlet(1.0), "last axis"),
        (lambda g: g.multivariate_normal([0], np.eye(2)), "must match"),
        (lambda g: g.multivariate_normal([0, 0], [[1, 1], [0, 1]]), "not symmetric"),
        (lambda g: g.multivariate_normal([0, 0], [[1, 2], [2, 1]]), "not positive"),
        (lambda g: g.categorical([[0, 0], [0, np.nan]]), "NaN"),
    ],
)
def test_a_bad_call_raises_and_leaves_the_generator(call, words):
    rng = Generator(1)
    with pytest.raises(ValueError, match=words):
        call(rng)
    assert rng.position == 0


@pytest.mark.parametrize(
    ("batch", "size"), [((), (7, 3)), ((3,), (7, 3)), ((7, 1), (7, 3)), ((2, 1, 3), (2, 5, 3))]
)
@pytest.mark.parametrize("repeats", [0, 1 << 22])
def test_logits_broadcast_to_size(batch, size, repeats, device, monkeypatch):
    monkeypatch.setattr("cumatrix._methods.rows._MOST_LOGITS_TO_REPEAT", repeats)
    logits = Generator(2).normal(size=(*batch, 5))
    expected = Generator(1).categorical(np.broadcast_to(logits, (*size, 5)).copy())
    assert_array_equal(Generator(1).categorical(Matrix(logits, device), size=size), expected)
    out = Matrix.empty(size, "int32", device)
    assert_array_equal(Generator(1).categorical(logits, out=out), expected)
    assert Generator(1).categorical(logits, size=(0, *size)).shape == (0, *size)


def test_logits_may_have_any_layout(view):
    logits = np.atleast_1d(view(Generator(2).normal(size=(4, 6, 10))))
    for same in logits, np.broadcast_to(logits[..., :1], logits.shape):
        assert_array_equal(Generator(1).categorical(same), Generator(1).categorical(same.copy()))


@pytest.mark.parametrize(
    "table", [np.arange(9), np.eye(5), np.array(list("abcd")), np.arange(20000)]
)
def test_shuffle_moves_rows_as_permutation_does(table):
    shuffled = table.copy()
    Generator(1).shuffle(shuffled)
    assert_array_equal(shuffled, Generator(1).permutation(table))


def test_alphas_that_are_all_0_give_zeros_as_in_numpy(device):
    rng = Generator(1, device=device)
    assert_array_equal(rng.dirichlet([0, 0], 3), np.zeros((3, 2)))
    assert rng.position == 6


def test_a_choice_with_replacement_covers_int64():
    count = 2**62 + 1
    assert_array_equal(Generator(1).choice(count, 99), Generator(1).integers(count, size=99))


ARRANGEMENTS = [
    lambda rng, x: rng.choice(x, 5),
    lambda rng, x: rng.choice(x, 2, replace=False, axis=1),
    lambda rng, x: rng.permutation(x),
    lambda rng, x: rng.permuted(x),
    lambda rng, x: rng.permuted(x, axis=0),
    lambda rng, x: rng.permuted(x, axis=1),
]


@pytest.mark.parametrize("call", ARRANGEMENTS)
@pytest.mark.parametrize("as_tensor", [False, True])
def test_entries_of_bfloat16_keep_their_type(call, as_tensor, device):
    x = Generator(2).normal(size=(3, 4), dtype="bfloat16", device=device)
    expected = call(Generator(1), x.numpy())
    result = call(Generator(1), pytest.importorskip("torch").from_dlpack(x) if as_tensor else x)
    assert (result.dtype, result.device) == (x.dtype, x.device)
    assert_array_equal(result.numpy(), expected)


def test_bfloat16_gives_one_entry_as_a_float_and_fills_a_wider_out():
    x = Generator(2).normal(size=9, dtype="bfloat16")
    entry = Generator(1).choice(x)
    assert (type(entry), entry) == (float, Generator(1).choice(x.numpy()))
    assert_array_equal(Generator(1).permuted(x, out=np.empty(9)), Generator(1).permuted(x.numpy()))


@pytest.mark.parametrize("call", ARRANGEMENTS)
@pytest.mark.parametrize("dtype", ["f2", "i8", "u8", "u1", bool])
def test_entries_of_an_array_keep_its_type_on_its_device(call, dtype, device):
    x = (np.arange(12).reshape(3, 4) % 5).astype(dtype)
    result = np.asarray(call(Generator(1), Matrix(x, device)))
    assert_array_equal(result, call(Generator(1), x))
    assert result.dtype == dtype


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16", "S3", object])
@pytest.mark.parametrize("order", "CF")
def test_shuffle_takes_any_layout_and_axis(view, dtype, order):
    whole = np.arange(240).astype(dtype).reshape((4, 6, 10), order=order)
    for axis in range(-view(whole).ndim, view(whole).ndim):
        expected, rng = whole.copy(), Generator(axis + 3)
        view(expected)[...] = Generator(axis + 3).permutation(view(whole), axis)
        rng.shuffle(view(whole), axis)
        assert_array_equal(whole, expected)
        assert rng.position == view(whole).shape[axis]


@pytest.mark.parametrize("shape", [(3001, 3), (7, 9001)])
def test_shuffle_moves_columns_that_pass_the_cache(shape):
    x = Generator(2).random(shape)[::-1]
    expected = Generator(2).permutation(x, 1)
    Generator(2).shuffle(x, 1)
    assert_array_equal(x, expected)


@pytest.mark.parametrize("dtype", ["u1", "i2", ">f4", "f8", "c8", "c16", "S3", "u2,u2", object])
def test_permuted_shuffles_each_line_in_turn_in_any_layout(view, dtype):
    x = view(np.arange(240).astype(dtype).reshape(4, 6, 10))
    for axis in None, *range(-x.ndim, x.ndim):
        expected, rng = x.copy(), Generator(1)
        lines = expected.reshape(-1) if axis is None else np.moveaxis(expected, axis, -1)
        for index in np.ndindex(lines.shape[:-1]):
            lines[index] = rng.permutation(lines[index])
        assert_array_equal(Generator(1).permuted(x, axis=axis), expected, strict=True)
    assert Generator(1).permuted(x.copy(), axis=0 if x.ndim else None).flags.c_contiguous
    with pytest.raises(IndexError, match="axis 3"):
        Generator(1).permuted(x, axis=3)
