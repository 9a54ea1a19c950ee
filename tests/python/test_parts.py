"""A part has the bits of the whole, and advances as far."""

import hashlib
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cumatrix import Generator, Matrix

SIZE = (5, 6, 37)
PARTS = [np.s_[:, :, 8:31], np.s_[1:4], np.s_[::-2, 3, 35:2:-3], np.s_[..., -1], np.s_[2, 4:1]]


def assert_same(actual, expected):
    assert_array_equal(np.asarray(actual), np.asarray(expected), strict=True)


@pytest.mark.parametrize("by_element", [False, True])
def test_every_distribution_has_parts(distribution, by_element, device):
    method, parameters = distribution
    if by_element and parameters:
        parameters[-1] = parameters[-1] * (1 + np.arange(6)[:, None] % 2)
    plain = Generator(1, device=device)
    plain.skip(3)
    whole = np.asarray(method(plain, *parameters, size=SIZE))
    for part in PARTS:
        rng = Generator(1, device=device)
        rng.skip(3)
        assert_same(method(rng, *parameters, size=SIZE, part=part), whole[part])
        assert rng.state == plain.state


def any_part(random, shape):
    def item(length):
        if length and random.random() < 0.25:
            return random.integers(-length, length)
        start, stop = (random.choice([None, *range(-length - 1, length + 2)]) for _ in range(2))
        return slice(start, stop, random.choice([None, 1, 2, 3, -1, -2, 2**70]))

    items, cut = [item(length) for length in shape], random.integers(len(shape) + 1)
    return random.choice([lambda: (*items[:cut],), lambda: (..., *items[cut:])])()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_any_part_of_any_broadcast_goes_to_any_layout(dtype, device):
    random = np.random.default_rng(1)
    for _ in range(400):
        shape = tuple(random.integers(0 if random.random() < 0.1 else 1, 7, random.integers(1, 5)))
        own = [n if random.random() < 0.6 else 1 for n in shape[random.integers(len(shape)) :]]
        loc, part = random.normal(size=own), any_part(random, shape)
        expected = Generator(1).normal(loc, 2, shape, dtype)[part]
        for parameter in loc, Matrix(loc, device):
            for to in {"cpu", device}:
                drawn = Generator(1).normal(parameter, 2, shape, dtype, device=to, part=part)
                assert_same(np.asarray(drawn, dtype), expected)
            out = np.empty(expected.shape[::-1], dtype).T
            assert_same(Generator(1).normal(parameter, 2, shape, out=out, part=part), expected)


def test_the_whole_is_the_parameters_shape_by_default():
    lam = np.arange(12).reshape(3, 4)
    assert_same(Generator(1).poisson(lam, part=np.s_[:, 1]), Generator(1).poisson(lam)[:, 1])


def test_integers_alone_give_a_number():
    assert Generator(1).random((3, 4), part=(1, -1)) == Generator(1).random((3, 4))[1, -1]
    assert isinstance(Generator(1).random(3, part=0), float)


def test_a_part_of_a_whole_too_large_for_memory(device):
    rng, plain = Generator(1, device=device), Generator(1)
    plain.skip(2**50 - 5)
    assert_same(rng.random((2**25, 2**25), part=np.s_[-1, -5:]), plain.random(5))
    assert rng.state == plain.state


@pytest.mark.parametrize("options", [{}, {"p": [1, 0, 3, 4]}])
@pytest.mark.parametrize("population", [4, np.arange(4.0)])
def test_a_choice_has_parts(population, options, device):
    whole = np.asarray(Generator(1).choice(population, SIZE, device=device, **options))
    for part in PARTS:
        drawn = Generator(1).choice(population, SIZE, device=device, part=part, **options)
        assert_same(drawn, whole[part])


@pytest.mark.parametrize("method", [Generator.dropout, Generator.add_noise])
def test_dropout_and_noise_have_parts(method, device):
    values = Generator(2).random(SIZE, "float32")
    whole = method(Generator(1), values.copy(), 0.25)
    for part in PARTS:
        shard = Matrix(values[part], device)
        assert method(Generator(1), shard, 0.25, size=SIZE, part=part) is shard
        assert_same(shard, whole[part])


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"size": (2, 3), "part": np.s_[0, 0, 0]}, IndexError, "3 axes"),
        ({"out": np.empty(2), "part": np.s_[:2]}, IndexError, "size, the whole's shape"),
        ({"size": (2, 3), "part": np.s_[:, -4]}, IndexError, "index -4 on axis 1"),
        ({"size": (2, 3), "part": np.s_[..., ...]}, IndexError, "Ellipsis"),
        ({"size": 3, "part": [0, 1]}, TypeError, "slices, integers"),
        ({"size": 3, "part": True}, TypeError, "slices, integers"),
        ({"size": (2, 3), "part": np.s_[:, None]}, TypeError, "slices, integers"),
        ({"size": 3, "part": np.s_[::0]}, ValueError, "zero"),
        ({"size": 9, "part": np.s_[:3], "out": np.empty(4)}, ValueError, r"part has shape \(3,\)"),
        ({"size": 9, "part": np.s_[:3], "loc": np.ones(3)}, ValueError, r"size \(9,\) is not"),
        ({"size": 3, "part": 0, "scale": [1, 1, -1]}, ValueError, "at index 2, scale is -1"),
        ({"size": (2**40, 2**40), "part": (0, 0)}, ValueError, "whole has over"),
    ],
)
def test_a_bad_part_raises_and_leaves_the_generator(options, error, words):
    rng = Generator(1)
    with pytest.raises(error, match=words):
        rng.normal(**options)
    assert rng.position == 0


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_the_sharded_example_has_the_same_bits_on_any_ranks(ranks):
    if not pytest.importorskip("torch.distributed").is_available():
        pytest.skip("PyTorch lacks distributed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": str(ranks)}
    settings = {**os.environ, **group, "GLOO_SOCKET_IFNAME": "lo"}
    command = [sys.executable, Path(__file__).parents[2] / "tools/examples/sharded_weights.py"]
    processes = [
        subprocess.Popen(
            command, env={**settings, "RANK": str(i)}, stdout=subprocess.PIPE, text=True
        )
        for i in range(ranks)
    ]
    try:
        printed = "".join(process.communicate(timeout=300)[0] for process in processes)
    finally:
        for process in processes:
            process.kill()

    rng, expected = Generator(1), []
    for name, shape in ("up", (250, 96)), ("down", (96, 250)):
        weight = rng.truncated_normal(0, 0.02, -0.04, 0.04, shape, "float32")
        expected += [name, hashlib.sha256(weight.tobytes()).hexdigest()]
    assert printed.split() == expected
