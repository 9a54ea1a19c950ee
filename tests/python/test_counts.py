"""Rows of counts, shuffled lines, and choices without replacement."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import Generator, Matrix


def test_huge_counts_stop_at_the_largest_integer():
    assert_array_equal(Generator(1).geometric(1e-30, 3), 2**63 - 1)
    assert Generator(1).geometric(1e-30) == 2**63 - 1


def test_counts_with_no_bound_are_int64_on_any_device(device):
    counts = np.asarray(Generator(1).zipf(1.1, 999, device=device))
    assert counts.max() > 2**31
    assert_array_equal(counts, Generator(1).zipf(1.1, 999))


def test_empty_lists_of_bounds_give_no_integers():
    for drawn in Generator(1).integers([]), Generator(1).integers([], []):
        assert (drawn.shape, drawn.dtype) == ((0,), np.int64)


def test_multinomial_broadcasts_and_completes_the_last_probability(device):
    pvals = [[0.2, 0.3, 0], [0, 0.9, 0.9]]
    draws = Generator(1).multinomial([[10], [1000]], pvals, (4000, 2, 2), device=device)
    assert_array_equal(np.asarray(draws).sum(-1)[0], [[10, 10], [1000, 1000]])
    assert_allclose(np.asarray(draws).mean(0)[1], [[200, 300, 500], [0, 900, 100]], atol=1.5)
    assert Generator(1).multinomial(5, [1.0]).tolist() == [5]
    assert Generator(1).multinomial(np.empty((3, 0), int), [0.5, 0.5]).shape == (3, 0, 2)


def test_multivariate_hypergeometric_has_its_means(device):
    draws = Generator(1).multivariate_hypergeometric([10, 0, 30], [8, 40], (4000, 2), device=device)
    assert_allclose(np.asarray(draws).mean(0), [[2, 0, 6], [10, 0, 30]], atol=0.1)


@pytest.mark.parametrize("dtype", ["i1", "f4", "i8", ">i8", "c16", "U3", object])
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_permuted_gives_each_line_a_permutation(dtype, axis):
    x = np.arange(60).astype(dtype).reshape(3, 4, 5)[:, ::2]
    rng, same = Generator(1), Generator(1)
    if axis is None:
        expected = same.permutation(x.ravel()).reshape(x.shape)
    else:
        expected = np.apply_along_axis(same.permutation, axis, x)
    assert_array_equal(Generator(1).permuted(x, axis=axis), expected)
    assert rng.permuted(x, axis=axis, out=x) is x
    assert_array_equal(x, expected)
    assert rng.position == same.position


def test_permuted_stays_on_its_device(device):
    x = np.arange(60.0).reshape(5, 12)
    for axis in (None, 0, 1):
        result = Generator(1).permuted(Matrix(x, device), axis=axis)
        assert_array_equal(np.asarray(result), Generator(1).permuted(x, axis=axis))
        assert isinstance(result, np.ndarray) == (device == "cpu")


@pytest.mark.parametrize(
    ("count", "size", "weighted", "last", "position"),
    [
        (1000000000, 50, False, [849755799, 570239472, 656229325], 50),
        (4000, 1000, False, [3486, 3824, 2551], 1146),
        (4000, 1001, False, [641, 3590, 2431], 4000),
        (5000, 700, True, [503, 589, 272], 5000),
        (5000, 0, True, [], 5000),
    ],
)
def test_choice_without_replacement_keeps_its_values(count, size, weighted, last, position, device):
    """They were recorded from release 0.1.0."""
    rng, p = Generator(7), np.arange(count) % 5 * 1.5 if weighted else None
    chosen = np.asarray(rng.choice(count, size, replace=False, p=p, device=device))
    assert (chosen[-3:].tolist(), rng.position) == (last, position)


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda g: g.multinomial(-1, [0.5, 0.5]), "n is -1"),
        (lambda g: g.multinomial(1, [0.7, 0.7, 0]), "above 1"),
        (lambda g: g.multinomial(1, [0.5, np.nan]), "pvals is nan"),
        (lambda g: g.multinomial([1, 2], [1.0], 3), "broadcast"),
        (lambda g: g.multinomial(2**31, [1.0], dtype="int32"), "only up to"),
        (lambda g: g.multivariate_hypergeometric([1, 2], 4), "at least nsample"),
        (lambda g: g.multivariate_hypergeometric([1, 2.5], 1), "integer"),
        (lambda g: g.permuted([1, 2], out=np.zeros(3, int)), "same shape"),
        (lambda g: g.choice(3, 2, replace=False, p=[1, 0, 0]), "cannot take 2 of 1"),
        (lambda g: g.choice(3, 2, replace=False, p=[1, -1, 1]), "p is -1"),
    ],
)
def test_bad_arguments_are_named_and_draw_nothing(draw, words):
    rng = Generator(1)
    with pytest.raises(ValueError, match=words):
        draw(rng)
    assert rng.position == 0


@pytest.mark.parametrize("dtype", [None, "int32", "float32"])
def test_broadcast_counts_equal_rows_drawn_in_turn(dtype, device):
    n, pvals = np.array([[5], [700]]), np.float32([[0.25, 0.5, 0], [0.5, 0, 0.5], [0.125] * 3])
    given, rng = pvals.astype(float), Generator(1)
    expected = [[[rng.multinomial(int(k), list(p)) for p in pvals] for k in n[:, 0]] for _ in "ab"]
    for form in given, np.asfortranarray(pvals), Matrix(pvals, device):
        draws = Generator(1).multinomial(n, form, (2, 2, 3), dtype, device=device)
        assert_array_equal(np.asarray(draws), expected)
    assert_array_equal(given, pvals)
    with pytest.raises(ValueError, match="at least nsample"):
        rng.multivariate_hypergeometric([[9, 9], [1, 2]], [[1], [4]], device=device)


def test_a_million_probabilities_that_sum_to_1_are_taken():
    assert Generator(1).multinomial(9, np.r_[np.full(10**6, 1e-6), 0]).sum() == 9
