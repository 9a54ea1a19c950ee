"""A message names what the caller wrote, and the limit that applies."""

import re

import numpy as np
import pytest

from cumatrix import Generator, Matrix, default_rng

A = np.zeros(6)
REPEATED = np.lib.stride_tricks.as_strided(A, (3,), (0,))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda g: default_rng(-1), ValueError, "seed is -1; it cannot be negative"),
        (lambda g: g.skip(1.5), TypeError, "elements is 1.5"),
        (lambda g: setattr(g, "state", "a float x"), ValueError, 'state is "a float x"'),
        (lambda g: setattr(g, "state", 1), TypeError, "state is 1"),
        (lambda g: g.categorical(np.zeros(300), "uint8"), ValueError, "logits has 300"),
        (lambda g: g.categorical(A.reshape(2, 3), out=A[:2]), ValueError, "out overlaps logits"),
        (lambda g: g.categorical(np.eye(2), size=3), ValueError, "logits has shape (2, 2)"),
        (lambda g: g.categorical("a"), TypeError, "logits must hold real numbers"),
        (lambda g: g.multinomial(3, [1], dtype="uint8"), TypeError, "dtype of counts"),
        (lambda g: g.multinomial(3, [1], 0, "bfloat16"), TypeError, "dtype of counts"),
        (lambda g: g.multinomial(3.5, [1]), ValueError, "n is 3.5"),
        (lambda g: g.multinomial([1, 2, 3], np.eye(2)), ValueError, "pvals[..., 0], of shape (2,)"),
        (lambda g: g.multivariate_normal([0], [[1]], dtype="bfloat16"), TypeError, "is bfloat16;"),
        (lambda g: g.multivariate_normal([0], [[np.inf]], 1, "ignore"), ValueError, "not finite"),
        (lambda g: g.multivariate_normal([np.nan], [[1]]), ValueError, "index 0, mean is nan"),
        (lambda g: g.categorical([[0], [-np.inf]]), ValueError, "no finite entry: row 1"),
        (lambda g: g.dirichlet([[1, 0], [0, 0]]), ValueError, "all 0: row 1"),
        (lambda g: g.multinomial(1, [[0, 1, 0], [1, 1, 0]]), ValueError, "row 1, sum(pvals"),
        (lambda g: g.multivariate_hypergeometric([2], [1, 3]), ValueError, "row 1, sum(colors"),
        (lambda g: g.dirichlet(np.eye(2), 3), ValueError, "alpha has shape (2, 2)"),
        (lambda g: g.dirichlet([1], 1.5), TypeError, "size is 1.5"),
        (lambda g: g.dropout([1.0], 0.5), TypeError, "x is a list"),
        (lambda g: g.dropout(np.broadcast_to(1.0, 3)), ValueError, "x is read-only"),
        (lambda g: g.dropout(A, size=4), ValueError, "x has shape (6,)"),
        (lambda g: g.add_noise(REPEATED), ValueError, "axis 0 of x has stride 0"),
        (lambda g: g.normal(out=REPEATED), ValueError, "axis 0 of out has stride 0"),
        (lambda g: g.normal(A[1:], out=A[:-1]), ValueError, "loc may overlap out"),
        (lambda g: g.normal(0, None), TypeError, "scale must hold real numbers, not None"),
        (lambda g: g.normal(1e300, dtype="f4"), ValueError, "infinite as a float32"),
        (lambda g: g.normal(dtype="bfloat16", out=A), TypeError, "dtype is bfloat16, but out"),
        (lambda g: g.integers(300, dtype="bfloat16"), ValueError, "bfloat16: it is 300"),
        (lambda g: g.integers([3000], dtype="f2"), ValueError, "from -2047 to 2048"),
        (lambda g: g.integers(2**25, out=np.zeros(1, "f4")), ValueError, "to 16777216"),
        (lambda g: g.integers([0, 5], [9, 3]), ValueError, "at index 1, low is 5, high is 3"),
        (lambda g: g.choice(2, p=[0, 0]), ValueError, "p is all 0"),
        (lambda g: Matrix.empty(2**62, device="cpu"), MemoryError, f"{2**62} x 1"),
    ],
)
def test_a_message_is_in_pythons_names(call, error, words):
    rng = Generator(1)
    with pytest.raises(error, match=re.escape(words)):
        call(rng)
    assert rng.position == 0


def spread(values, dtype):
    """Too many elements to read, or to convert. The second value starts at index 2**20."""
    return np.broadcast_to(np.array(values, dtype)[:, None], (2**20, 2, 2**20))


@pytest.mark.parametrize("dtype", ["f8", "f2", "i8", ">i8", "u8", "i1"])
@pytest.mark.parametrize(
    ("draw", "bad"),
    [
        (lambda g, x, part: g.standard_t(x, part=part), 0),
        (lambda g, x, part: g.integers(x, part=part), 0),
        (lambda g, x, part: g.integers(x, dtype="i2", part=part), 0),
        (lambda g, x, part: g.noncentral_chisquare(x, np.nan, part=part), None),
    ],
)
def test_an_element_that_a_broadcast_repeats_is_checked_once(draw, bad, dtype):
    part = np.s_[0, 0, :5]
    np.testing.assert_array_equal(
        draw(Generator(1), spread([3, 4], dtype), part), draw(Generator(1), [3] * 5, None)
    )
    if bad is not None:
        with pytest.raises(ValueError, match=f"at index {2**20},"):
            draw(Generator(1), spread([3, bad], dtype), part)


def test_rows_that_a_broadcast_repeats_are_checked_once():
    with pytest.raises(ValueError, match=f"at index {2**20}, logits is nan"):
        Generator(1).categorical(spread([0, np.nan], "f4"))
    with pytest.raises(ValueError, match=f"at index {2**20}, alpha is -1"):
        Generator(1).dirichlet(spread([1, -1], "i8"))
    with pytest.raises(ValueError, match=f"at index {2**20}, mu is 0, kappa is -1"):
        Generator(1).vonmises(0, spread([np.nan, -1], "f8"), part=(0, 0, 0))
