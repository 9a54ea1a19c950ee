"""Capturable generators: replay k gives the bits of plain call k."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cumatrix import Generator, Matrix

pytestmark = pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")


@pytest.fixture
def rng(gpu):
    return Generator(1, device=gpu, capturable=True)


@pytest.fixture
def torch(gpu):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch lacks CUDA")
    return torch


def captured(torch, work):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return graph


def test_a_capturable_generator_needs_a_gpu():
    with pytest.raises(ValueError, match="needs a GPU"):
        Generator(1, capturable=True)


def test_outside_a_graph_it_acts_as_any_generator(rng):
    plain = Generator(1)
    for call in (
        lambda g: g.gamma(2.0, size=9),
        lambda g: g.normal([1, 2], device="cpu"),
        lambda g: g.random(device="cpu"),
        lambda g: g.random(out=Matrix.empty(7)),
        lambda g: g.choice(3, 9, p=[1, 2, 3]),
        lambda g: g.permutation(9),
        lambda g: g.permutation(list("abcd")),
        lambda g: g.permuted(np.arange(12).reshape(3, 4), axis=0),
        lambda g: g.multinomial(9, [0.5, 0.5], 3),
        lambda g: g.dirichlet([1, 2], 3),
        lambda g: g.categorical([0.0, 1.0], size=9),
    ):
        assert_array_equal(np.asarray(call(rng)), np.asarray(call(plain)))
        rng.skip(5), plain.skip(5)
        assert (rng.seed, rng.position, rng.state) == (1, plain.position, plain.state)
    assert rng.spawn(1)[0].state == plain.spawn(1)[0].state
    with pytest.raises(TypeError, match="capturable"):
        np.random.Generator(rng.bit_generator)


@pytest.mark.parametrize("clone", [copy.copy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_capturable_and_has_its_own_state(clone, rng):
    rng.skip(3)
    twin = clone(rng)
    assert twin.capturable
    assert_array_equal(twin.random(4), rng.random(4))
    assert twin.position == rng.position == 7


@pytest.mark.parametrize("by_element", [False, True])
def test_every_distribution_replays(distribution, by_element, rng, torch):
    method, parameters = distribution
    on_gpu, plain = list(parameters), Generator(1)
    if by_element and parameters:
        parameters[-1] = np.full((3, 1), float(parameters[-1]))
        on_gpu[-1] = torch.tensor(parameters[-1], device="cuda")
    dtype = method(Generator(1), *parameters, size=(3, 1), device="cuda").dtype
    out = torch.empty(37, 3, dtype=getattr(torch, dtype.name), device="cuda").T
    graph = captured(torch, lambda: method(rng, *on_gpu, out=out))
    assert rng.position == 0
    for _ in range(3):
        graph.replay()
        expected = method(plain, *parameters, out=np.empty((3, 37), dtype))
        assert_array_equal(out.cpu().numpy(), expected)
    assert rng.state == plain.state


def test_parts_and_categorical_draws_replay(rng, torch):
    def step(generator, logits, indices):
        generator.normal(size=(4, 99), part=np.s_[:, 7:27], out=logits)
        generator.categorical(logits[:, 2:], out=indices)
        return logits, indices

    plain = Generator(1)
    logits, indices = torch.empty(4, 20).cuda(), torch.empty(4, dtype=torch.int32).cuda()
    graph = captured(torch, lambda: step(rng, logits, indices))
    for _ in range(3):
        graph.replay()
        expected = step(plain, np.empty((4, 20), "f4"), np.empty(4, "i4"))
        assert_array_equal(logits.cpu().numpy(), expected[0])
        assert_array_equal(indices.cpu().numpy(), expected[1])


@pytest.mark.parametrize("on_side_stream", [False, True])
def test_the_state_is_saved_set_and_skipped_between_replays(on_side_stream, rng, torch):
    out = torch.empty(10, dtype=torch.float64, device="cuda")
    graph = captured(torch, lambda: rng.random(out=out))

    def replay():
        torch.cuda._sleep(1_000_000)
        graph.replay()
        return out.clone()

    with torch.cuda.stream(torch.cuda.Stream() if on_side_stream else None):
        drawn = [replay()]
        saved = rng.state
        drawn.append(replay())
        rng.state = saved
        drawn.append(replay())
        rng.skip(10)
        drawn.append(replay())
        rng.copy_from(Generator(2, 5))
        drawn.append(replay())
        drawn = torch.stack(drawn).cpu().numpy()
    assert_array_equal(drawn[:4], Generator(1).random((4, 10))[[0, 1, 1, 3]])
    assert_array_equal(drawn[4], Generator(2, 5).random(10))
    assert (rng.seed, rng.stream, rng.position) == (2, 5, 10)


def test_a_graph_follows_its_generators_engine(gpu, torch):
    rng = Generator(1, device=gpu, capturable=True, engine="xoshiro")
    out = torch.empty(2501, dtype=torch.float64, device="cuda")
    graph = captured(torch, lambda: rng.gamma(2.0, out=out))
    for engine in "xoshiro", "philox":
        rng.copy_from(plain := Generator(1, engine=engine))
        for _ in range(2):
            graph.replay()
            assert_array_equal(out.cpu().numpy(), plain.gamma(2.0, size=2501))


def test_a_copy_within_a_graph_repeats_dropouts_mask(rng, torch):
    saved, plain = copy.copy(rng), Generator(1)
    x, gradients = torch.empty(2, 999, device="cuda")

    def step():
        saved.copy_from(rng)
        rng.dropout(x.fill_(1), 0.5)
        rng.skip(7)
        saved.dropout(gradients.fill_(1), 0.5)

    graph = captured(torch, step)
    for _ in range(3):
        graph.replay()
        assert_array_equal(x.cpu().numpy(), plain.dropout(np.ones(999, "f4"), 0.5))
        plain.skip(7)
        assert torch.equal(x, gradients)


def test_what_a_graph_cannot_hold_is_refused_and_the_capture_survives(rng, torch):
    out, plain, matrix = torch.empty(5, device="cuda"), Generator(1), Matrix.empty(5)

    def step():
        for call in (
            lambda: plain.random(out=out),
            lambda: plain.for_kernel(5).__enter__(),
            lambda: rng.state,
            lambda: rng.random(device="cpu"),
            lambda: rng.random(out=matrix),
        ):
            with pytest.raises(RuntimeError, match="being captured"):
                call()
        rng.random(out=out)

    captured(torch, step).replay()
    assert_array_equal(out.cpu().numpy(), plain.random(5, "float32"))


def test_a_graph_outlives_its_generator(gpu, torch):
    out = torch.empty(5, device="cuda")
    generators = [Generator(1, device=gpu, capturable=True)]
    graph = captured(torch, lambda: generators.pop().random(out=out))
    graph.replay()
    graph.replay()
    assert_array_equal(out.cpu().numpy(), Generator(1).random(10, "float32")[5:])


def test_queued_fills_outlive_their_generators(gpu, torch):
    outs = torch.empty(8, 1000, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        for seed, out in enumerate(outs):
            Generator(seed, device=gpu, capturable=True).random(out=out)
    torch.cuda.synchronize()
    for seed, out in enumerate(outs):
        assert_array_equal(out.cpu().numpy(), Generator(seed).random(1000, "float32"))


def test_cupy_captures_too(rng):
    cupy = pytest.importorskip("cupy")
    out, plain = cupy.empty(5), Generator(1)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        rng.skip(2)
        rng.normal(out=out)
        graph = stream.end_capture()
        for _ in range(2):
            graph.launch()
            plain.skip(2)
            assert_array_equal(cupy.asnumpy(out), plain.normal(size=5))


def test_a_categorical_draw_waits_for_no_other_stream(torch):
    own, other = torch.cuda.Stream(), torch.cuda.Stream()
    for cycles in 0, 2_000_000_000:  # the first round loads kernels, which waits for everything
        with torch.cuda.stream(other):
            torch.cuda._sleep(cycles)
        with torch.cuda.stream(own):
            logits = torch.zeros(50, 2, 9, device="cuda")
            indices = torch.from_dlpack(Generator(1).categorical(logits[:, -1])).cpu()
    assert not other.query()
    other.synchronize()
    assert_array_equal(indices, Generator(1).categorical(np.zeros((50, 9), "f4")))
