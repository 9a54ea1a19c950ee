"""Seeds, positions, copies and threads."""

import copy
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cumatrix
from cumatrix import Generator


def test_skipping_equals_drawing():
    whole = Generator(1, stream=2).gamma(2.0, size=100)
    rng = Generator(1, stream=2)
    rng.skip(37)
    assert_array_equal(rng.gamma(2.0, size=3), whole[37:40])
    assert rng.gamma(2.0) == whole[40]
    assert (rng.seed, rng.stream, rng.position) == (1, 2, 41)


def test_seeds_and_streams_differ():
    generators = [Generator(0), Generator(2**64 - 1), Generator(0, 1), Generator(), Generator()]
    assert len({rng.random() for rng in generators}) == 5


@pytest.mark.parametrize(
    "call",
    [
        lambda: Generator(1, 2**32),
        lambda: Generator(1).skip(-1),
        lambda: Generator(1).spawn(-1),
    ],
)
def test_numbers_out_of_range_are_refused(call):
    with pytest.raises(ValueError, match="it must be from 0"):
        call()


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_continues_where_the_original_does(clone):
    rng = Generator(2**63 + 5, 7, device="cuda:1")
    rng.random(5, device="cpu")
    rng.spawn(2)
    twin = clone(rng)
    assert twin.device == "cuda:1"
    assert twin.random(device="cpu") == rng.random(device="cpu")
    assert twin.spawn(1)[0].state == rng.spawn(1)[0].state


def test_the_state_string_restores_and_is_checked():
    rng, other = Generator(3, 4), Generator()
    rng.skip(2**40)
    other.state = rng.state
    with pytest.raises(ValueError, match="state"):
        other.state = "nonsense"
    assert other.random() == rng.random()


def test_spawned_generators_all_differ_and_are_reproducible():
    root = Generator(1)
    children = root.spawn(3) + root.spawn(3) + Generator(1, 1).spawn(3)
    family = [root, Generator(1, 1), *children, *(g for child in children for g in child.spawn(3))]
    assert root.position == 0
    assert list(map(repr, Generator(1).spawn(6))) == list(map(repr, children[:6]))
    assert len({rng.random() for rng in family}) == len(family)


def test_threads_that_share_a_generator_divide_its_values(device):
    rng, sizes = Generator(1), [1, 10, 20000] * 30
    with ThreadPoolExecutor(8) as pool:
        parts = list(pool.map(lambda size: np.asarray(rng.random(size, device=device)), sizes))
    assert_array_equal(np.sort(np.concatenate(parts)), np.sort(Generator(1).random(sum(sizes))))


def test_a_long_fill_releases_the_gil():
    """Threads never switch by themselves here, so the watcher runs only if the fill lets it."""
    rng, out, go, seen = Generator(1), np.empty(1 << 20), threading.Event(), []
    watcher = threading.Thread(target=lambda: (go.wait(), seen.append(rng.position)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        watcher.start()
        go.set()
        while not seen and rng.position < 1000 * out.size:
            rng.random(out=out)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        watcher.join()


def test_the_thread_count_leaves_the_values_alone():
    results = []
    for threads in 1, 3, 0:
        cumatrix.set_threads(threads)
        results.append(Generator(1).normal(size=200000).tobytes())
    assert len(set(results)) == 1


def test_a_resumed_run_spawns_new_children():
    rng, resumed = Generator(1, 2), Generator()
    rng.skip(3)
    rng.spawn(2)
    resumed.state = rng.state + "\n"
    assert resumed.state == "cumatrix2-0000000000000001-00000002-0000000000000003-0000000000000002"
    assert resumed.spawn(1)[0].state == Generator(1, 2).spawn(3)[2].state
    for length in range(len(rng.state)):
        with pytest.raises((ValueError, RuntimeError), match="state"):
            resumed.state = rng.state[:length]
    assert resumed.spawn(1)[0].state == Generator(1, 2).spawn(4)[3].state


def test_a_version_1_state_loads():
    rng = Generator()
    rng.spawn(1)
    rng.state = text = "cumatrix1-0000000000000001-00000002-0000000000000003"
    assert (rng.seed, rng.stream, rng.position, rng.state) == (1, 2, 3, text)


@pytest.mark.parametrize("entropy", [5, 2**70, [1, 2]])
@pytest.mark.parametrize("spawned", [0, 2])
def test_the_streams_of_a_sequence_and_their_resumed_runs_share_no_descendant(entropy, spawned):
    family = []
    for stream in range(3):
        rng, resumed = Generator(np.random.SeedSequence(entropy), stream), Generator()
        children = rng.spawn(spawned)
        resumed.state = rng.state
        assert resumed.state == rng.state
        children += resumed.spawn(3)
        family += [rng, *children, *(g for child in children for g in child.spawn(6))]
    assert len({member.random() for member in family}) == len(family)


@pytest.mark.parametrize("seeds", [*permutations([lambda: 5, lambda: np.random.SeedSequence(5)])])
@pytest.mark.parametrize(("stream", "spawned"), [(0, 0), (0, 2), (1, 0), (1, 2)])
def test_a_state_gives_the_children_of_an_integer_or_of_its_sequence(seeds, stream, spawned):
    rng, resumed = (Generator(seed(), stream) for seed in seeds)
    rng.spawn(spawned)
    resumed.state = rng.state
    assert resumed.state == rng.state
    assert resumed.spawn(1)[0].state == rng.spawn(1)[0].state


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_generators_that_share_a_state_are_copied_sharing_one(clone):
    rng = Generator(1)
    first, second, bits = clone((rng, Generator(rng.bit_generator), rng.bit_generator))
    assert first.bit_generator is second.bit_generator is bits
    assert_array_equal([first.random(), second.random()], rng.random(2))
