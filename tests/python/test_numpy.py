"""The Generator stands in for NumPy's."""

import copy
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from numpy.random import PCG64, RandomState, SeedSequence
from numpy.testing import assert_array_equal

from cumatrix import BitGenerator, Generator, default_rng

SEEDS = [
    lambda: 2**64,
    lambda: 2**200 + 1,
    lambda: [1, 2],
    lambda: (2, 1),
    lambda: np.array([1, 3]),
    lambda: SeedSequence([1, 4]),
    lambda: SeedSequence(1).spawn(1)[0],
    lambda: PCG64(1),
    lambda: np.random.default_rng(2),
    lambda: RandomState(1),
]


def test_each_of_numpys_seeds_gives_its_own_reproducible_stream():
    first, second = ([default_rng(seed()).state for seed in SEEDS] for _ in range(2))
    assert first == second
    assert len({*first, Generator(0).state, Generator(1).state}) == len(SEEDS) + 2
    assert default_rng(2**64).state == default_rng(SeedSequence(2**64)).state
    assert Generator([1, 2], stream=1).state not in first


@pytest.mark.parametrize("form", [int, np.uint64, np.array, SeedSequence])
@pytest.mark.parametrize("seed", [0, 2**64 - 1])
def test_a_seed_of_64_bits_is_used_as_it_is(form, seed):
    fields = f"{seed:016x}-00000000-{0:016x}"
    state = f"cumatrix2-{fields}-{2**63:016x}" if form is SeedSequence else f"cumatrix1-{fields}"
    assert default_rng(form(seed)).state == state


@pytest.mark.parametrize(
    ("seed", "error"), [(-1, ValueError), ([1, -1], ValueError), (1.5, TypeError), ("1", TypeError)]
)
def test_a_bad_seed_raises_as_in_numpy(seed, error):
    for make in default_rng, np.random.default_rng:
        with pytest.raises(error):
            make(seed)


def test_a_generator_is_passed_through_and_numpys_is_moved_on():
    rng, theirs = default_rng(1), np.random.default_rng(1)
    assert default_rng(rng) is np.random.default_rng(rng) is rng
    assert default_rng(theirs).state != default_rng(theirs).state
    for sharing in default_rng(rng.bit_generator), default_rng(rng, device="cuda"):
        sharing.random(3, device="cpu")
    assert rng.position == 6


def test_numpys_samplers_take_the_raw_words_in_step_with_ours():
    words = Generator(1).bits(1000).view(np.uint32)
    rng = Generator(1)
    theirs = np.random.Generator(rng.bit_generator)
    assert_array_equal(theirs.integers(2**32, size=301, dtype=np.uint32), words[:301])
    assert_array_equal(rng.bits(3).view(np.uint32), words[301:304])
    assert_array_equal(rng.bit_generator.random_raw(2), words[304:308].view("<u8"))
    assert theirs.random() == int(words[308:310].view("<u8")[0] >> np.uint64(11)) / 2**53
    rng.state = Generator(2).state
    rng.skip(305)
    assert theirs.bytes(4) == Generator(2).bytes(4 * 306)[-4:]


def test_threads_share_the_positions_with_numpys_samplers():
    rng = Generator(1)
    theirs = np.random.Generator(rng.bit_generator)
    calls = [lambda: theirs.integers(2**32, size=9000, dtype="u4"), lambda: rng.bits(9).view("u4")]
    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate(list(pool.map(lambda call: call(), calls * 30)))
    assert_array_equal(np.sort(drawn), np.sort(Generator(1).bits(drawn.size).view("u4")))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_the_bit_generator_is_saved_as_numpys_are(clone):
    rng, other = Generator(1), Generator()
    rng.random(3), rng.spawn(2)
    other.bit_generator.state = rng.bit_generator.state
    assert other.state == Generator(clone(rng.bit_generator)).state == rng.state
    with pytest.raises(ValueError, match="PCG64"):
        other.bit_generator.state = PCG64().state


def test_every_way_to_spawn_takes_the_same_children_in_turn():
    rng = Generator(1, 2)
    bits = rng.bit_generator
    children = [*rng.spawn(1), Generator(bits.spawn(1)[0]), Generator(bits.seed_seq.spawn(1)[0])]
    assert [g.state for g in children] == [g.state for g in Generator(1, 2).spawn(3)]
    assert (
        children[2].state == "cumatrix1-ce060cc9bf2a52c8-9fab5a22-0000000000000000"
    )  # as 0.1.0 gave


def test_copy_from_takes_the_whole_state():
    rng, other = Generator(1, 2), Generator()
    rng.skip(3), rng.spawn(1)
    other.copy_from(rng)
    assert other.state == rng.state
    assert other.spawn(1)[0].state == rng.spawn(1)[0].state


def test_scipy_draws_with_our_samplers():
    stats = pytest.importorskip("scipy.stats")
    assert_array_equal(
        stats.gamma.rvs(2, size=9, random_state=Generator(1)), Generator(1).gamma(2, size=9)
    )
    assert_array_equal(
        stats.poisson.rvs(3, size=9, random_state=Generator(1)), Generator(1).poisson(3, 9)
    )
    rng, data = Generator(1), np.arange(20.0)
    result = stats.bootstrap((data,), np.mean, n_resamples=99, random_state=rng)
    means = data[Generator(1).integers(20, size=(99, 20))].mean(axis=1)
    assert_array_equal(result.bootstrap_distribution, means)


@pytest.mark.parametrize("name", ["Sobol", "Halton", "LatinHypercube"])
def test_scipy_scrambles_from_a_child(name):
    engine = getattr(pytest.importorskip("scipy.stats.qmc"), name)
    rng = Generator(1)
    first, second = engine(2, seed=rng), engine(2, seed=rng)
    assert isinstance(first.rng.bit_generator, BitGenerator)
    points = first.random(8)
    assert_array_equal(engine(2, seed=Generator(1)).random(8), points)
    assert_array_equal(first.reset().random(8), points)
    assert not np.array_equal(second.random(8), points)


def test_pandas_samples_with_our_choice():
    frame = pytest.importorskip("pandas").DataFrame({"x": range(50)})
    assert_array_equal(
        frame.sample(5, random_state=Generator(1)).x, Generator(1).choice(50, 5, False)
    )


def test_a_method_shows_its_signature():
    assert str(inspect.signature(Generator(1).gamma)) == (
        "(shape, scale=1.0, size=None, dtype=None, out=None, *, device=None, part=None)"
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda g: g.normal(0, -0.0),
        lambda g: g.normal(Fraction(1, 2), [Fraction(1, 2)]),
        lambda g: g.normal(np.array(1), np.array(2.0)),
        lambda g: g.normal(True, size=()),
        lambda g: g.normal([], size=(3, 0)),
        lambda g: g.weibull(-0.0),
        lambda g: g.normal(-0.0),
        lambda g: g.poisson(-0.0),
        lambda g: g.dirichlet([0, 0], 3),
        lambda g: g.choice(3.0),
        lambda g: g.choice(3, replace=False),
        lambda g: g.choice(3, (), replace=False),
        lambda g: g.choice(2, (), p=[0.5, 0.5]),
        lambda g: g.choice([None], ()),
        lambda g: g.choice(np.eye(2), ()),
        lambda g: g.choice(2, p=[None, None]),
        lambda g: g.permutation("abc"),
        lambda g: g.permutation(1.5),
        lambda g: g.permutation(0),
        lambda g: g.shuffle([]),
        lambda g: g.shuffle([[1, 2]], 1),
        lambda g: g.shuffle(np.array(3)),
        lambda g: g.shuffle(np.eye(2), slice(1)),
        lambda g: g.shuffle(np.broadcast_to(1, 3)),
        lambda g: g.dirichlet([1, 2], 0),
        lambda g: g.multivariate_normal([0j], [[1]]),
    ],
)
def test_results_and_errors_are_of_numpys_kinds(call):
    def outcome(rng):
        try:
            result = call(rng)
        except Exception as error:
            return type(error)
        return type(result), np.shape(result), np.asarray(result).dtype

    assert outcome(Generator(1)) == outcome(np.random.default_rng(1))


@pytest.mark.parametrize(
    ("name", "others"), [("vonmises", [0]), ("noncentral_chisquare", [2]), ("noncentral_f", [2, 3])]
)
def test_nan_passes_where_numpy_promises_it(name, others, device):
    def draw(last):
        return np.asarray(getattr(Generator(1, device=device), name)(*others, last))

    assert np.isnan(draw(np.nan))
    assert_array_equal(draw([np.nan, 2]), [np.nan, draw([1, 2])[1]])
    with pytest.raises(ValueError, match="at index 1"):
        draw([np.nan, -2])


@pytest.mark.parametrize("entropy", [1, [1, 2]])
def test_a_seed_sequence_is_the_parent_as_in_numpy(entropy):
    sequence = SeedSequence(entropy)
    children = [*default_rng(sequence).spawn(2), *default_rng(sequence).spawn(1)]
    children += map(default_rng, sequence.spawn(1))
    expected = SeedSequence(entropy).spawn(4)
    assert [g.state for g in children] == [default_rng(s).state for s in expected]
    assert children[1].spawn(1)[0].state == default_rng(expected[1].spawn(1)[0]).state
    assert default_rng(sequence).bit_generator.seed_seq is sequence


def test_the_streams_of_a_seed_sequence_have_their_own_children():
    parents = [Generator(SeedSequence([1, 2]), stream) for stream in range(3)]
    assert len({parent.spawn(1)[0].state for parent in parents}) == 3


def test_copies_of_a_generator_from_a_seed_sequence_spawn_its_next_children():
    rng, resumed = default_rng(SeedSequence([1, 2])), default_rng(SeedSequence([1, 2]))
    rng.spawn(2)
    resumed.state = rng.state
    twins = [resumed, copy.copy(rng), pickle.loads(pickle.dumps(rng)), rng]
    expected = default_rng(SeedSequence([1, 2], spawn_key=(2,))).state
    assert [twin.spawn(1)[0].state for twin in twins] == [expected] * 4


def test_a_grandchild_follows_from_its_parents_seed_and_stream():
    (child,) = Generator(1).spawn(1)
    same = Generator(child.seed, child.stream)
    assert child.spawn(1)[0].state == same.spawn(1)[0].state


def test_raw_values_are_the_same_one_by_one():
    bits = BitGenerator(1)
    assert BitGenerator(1).random_raw((2, 150)).ravel().tolist() == [
        bits.random_raw() for _ in range(300)
    ]
