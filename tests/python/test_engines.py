"""The xoshiro engine gives the values of C's, and follows a generator wherever it goes."""

import copy
import ctypes as c
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cumatrix
from cumatrix import BitGenerator, Generator, default_rng

TYPE_NUMBERS = {"float32": 0, "float64": 1, "int32": 2, "int64": 5}


class Opaque(c.Structure):
    """Room for a struct that a function returns."""

    _fields_ = (("private", c.c_uint64 * 64),)


@pytest.fixture(scope="module")
def library():
    library = c.CDLL(str(next(Path(cumatrix.__file__).parent.glob("libcumatrix.so*"))))
    library.cu_rand_xoshiro.restype = library.cu_matrix_wrap.restype = Opaque
    return library


def xoshiro(**options):
    return Generator(2**63 + 5, 9, engine="xoshiro", **options)


def test_draws_equal_the_fills_of_c(library, device):
    rng, in_c = xoshiro(device=device), library.cu_rand_xoshiro(c.c_uint64(2**63 + 5), 9)
    for name, parameters, draw in (
        ("bits", (), lambda: rng.bits(2501)),
        ("uniform", (0, 1), lambda: rng.random(2501, "float32")),
        ("gaussian", (1, 2), lambda: rng.normal(1, 2, 2501)),
        ("gamma", (0.7, 3), lambda: rng.gamma(0.7, 3, 2501)),
        ("poisson", (5.5,), lambda: rng.poisson(5.5, 2501)),
        ("permutation", (), lambda: rng.permutation(2501)),
    ):
        drawn = np.asarray(draw())
        filled = np.empty_like(drawn)
        address, shape = c.c_void_p(filled.ctypes.data), map(c.c_int64, (1, 2501, 2501))
        x = library.cu_matrix_wrap(address, *shape, TYPE_NUMBERS[drawn.dtype.name], -1)
        fill = getattr(library, f"cu_rand_{name}")
        assert fill(c.byref(in_c), c.byref(x), *map(c.c_double, parameters)) == 0
        assert_array_equal(drawn, filled, name)


def test_numbers_and_parts_equal_the_whole(distribution, device):
    method, values = distribution
    whole, rng = method(xoshiro(), *values, (3, 900)), xoshiro()
    assert not np.array_equal(whole, method(Generator(2**63 + 5, 9), *values, (3, 900)))
    assert [method(rng, *values) for _ in range(300)] == whole[0, :300].tolist()
    part = np.s_[1:, 700:5:-3]
    drawn = method(xoshiro(), *values, (3, 900), part=part, device=device)
    assert_array_equal(np.asarray(drawn), whole[part])


@pytest.mark.parametrize("make", [Generator, default_rng, BitGenerator])
def test_philox_is_the_default_and_other_names_are_refused(make):
    assert make(1).engine == make(1, engine="philox").engine == "philox"
    assert make(1, engine="philox").state == make(1).state
    assert make(1, engine="xoshiro").engine == "xoshiro"
    for name in "pcg64", "Xoshiro", "", 1:
        with pytest.raises(ValueError, match=f"engine is {name!r}; .* philox, xoshiro"):
            make(1, engine=name)


def by_state(rng):
    other = Generator(0)
    other.state = rng.state
    return other


def by_copy_from(rng):
    other = Generator(0)
    other.copy_from(rng)
    return other


@pytest.mark.parametrize(
    "clone",
    [
        copy.copy,
        lambda rng: pickle.loads(pickle.dumps(rng)),
        lambda rng: Generator(copy.deepcopy(rng.bit_generator)),
        by_state,
        by_copy_from,
    ],
)
@pytest.mark.parametrize("children", [0, 2])
def test_a_copy_keeps_the_engine(clone, children):
    rng = xoshiro()
    rng.skip(3), rng.spawn(children)
    twin = clone(rng)
    assert (twin.engine, twin.state, repr(twin)) == ("xoshiro", rng.state, repr(rng))
    assert_array_equal(twin.random(9), xoshiro().random(12)[3:])
    assert twin.spawn(1)[0].state == rng.spawn(1)[0].state


def test_the_state_and_repr_name_only_xoshiro():
    rng = Generator(1, 2, engine="xoshiro")
    assert rng.state == "cumatrix1-xoshiro-0000000000000001-00000002-0000000000000000"
    assert repr(rng).endswith("stream=2 position=0 device='cpu' engine='xoshiro'>")
    rng.state = Generator(1, 2).state
    assert rng.engine == "philox"
    assert repr(rng) == "<cumatrix.Generator seed=1 stream=2 position=0 device='cpu'>"


def test_children_and_generators_made_from_it_keep_the_engine():
    rng = xoshiro()
    kin = [*rng.spawn(1)[0].spawn(1), *rng.bit_generator.spawn(1), Generator(rng)]
    kin += [Generator(rng.bit_generator, 1), default_rng(rng, device="cuda")]
    assert {one.engine for one in kin} == {"xoshiro"}
    assert default_rng(rng) is default_rng(rng, engine="xoshiro") is rng
    assert default_rng(rng, engine="philox").engine == "philox"
    assert rng.engine == "xoshiro"


def test_numpys_samplers_take_its_words():
    rng = Generator(2**63 + 5, 9)
    theirs = np.random.Generator(rng.bit_generator)
    theirs.random()  # which leaves words of Philox computed ahead
    rng.copy_from(xoshiro())
    assert_array_equal(
        theirs.integers(2**32, size=2501, dtype="u4"), xoshiro().bits(2501).view("u4")
    )


def test_a_kernels_argument_keeps_the_engine(library):
    with xoshiro().for_kernel(1) as argument:
        text = c.create_string_buffer(99)
        assert library.cu_rand_save(argument.tobytes(), text, c.c_size_t(99)) == 0
    assert text.value.decode() == xoshiro().state


def test_a_capturable_generator_keeps_the_engine(gpu):
    rng = xoshiro(device=gpu, capturable=True)
    for twin in copy.copy(rng), rng:
        assert (twin.engine, twin.state) == ("xoshiro", xoshiro().state)
        assert_array_equal(np.asarray(twin.normal(size=2501)), xoshiro().normal(size=2501))
    assert rng.spawn(1)[0].state == xoshiro().spawn(1)[0].state
