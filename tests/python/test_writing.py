"""An array is written only if its framework allows it, and the framework is told."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cumatrix import Generator, Matrix

# One for each route that a fill of `out` can take.
FILLS = {
    "direct": lambda rng, out: rng.normal(out=out),
    "sized": lambda rng, out: rng.normal(size=(2, 3), out=out),
    "arrays": lambda rng, out: rng.normal([1.0, 2.0, 3.0], out=out),
    "scalar array": lambda rng, out: rng.normal(Matrix(1.0, "cpu"), out=out),
    "by element": lambda rng, out: rng.truncated_normal([1.0, 2.0, 3.0], out=out),
}


@pytest.fixture(params=FILLS)
def fill(request):
    return lambda out: FILLS[request.param](Generator(1), out)


class Legacy:
    """Lends its elements in a capsule from before DLPack 1.0, which has no flags."""

    def __init__(self):
        self.values = np.zeros((2, 3))

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()

    def __dlpack__(self, stream=None):
        return self.values.__dlpack__()


class Versioned(Legacy):
    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __setitem__(self, key, value):
        raise TypeError("immutable")


def test_a_legacy_capsule_is_read_but_written_only_if_the_interface_allows(fill):
    out = Legacy()
    assert_array_equal(Generator(1).normal(out), Generator(1).normal(size=(2, 3)))
    address = out.values.ctypes.data
    for interface in {}, {"data": (address, True)}, {"data": (address + 64, False)}:
        out.__array_interface__ = interface
        with pytest.raises(ValueError, match="read-only"):
            fill(out)
    assert not out.values.any()
    out.__array_interface__ = out.values.__array_interface__
    assert_array_equal(fill(out).values, fill(np.zeros((2, 3))))


@pytest.mark.parametrize("kind", [Legacy, Versioned])
def test_a_mock_jax_array_is_not_written_whatever_it_says(fill, kind, monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(Array=kind))
    out = kind()
    out.__array_interface__ = out.values.__array_interface__
    with pytest.raises(ValueError, match="read-only"):
        fill(out)
    with pytest.raises(TypeError, match="cannot be changed"):
        Generator(1).shuffle(out)
    assert not out.values.any()


def test_a_mock_tensors_framework_is_asked_and_told(fill, monkeypatch):
    written, mode = [], SimpleNamespace(tracing=False, inference=False)
    torch = SimpleNamespace(
        Tensor=Legacy,
        _C=SimpleNamespace(_is_tracing=lambda: mode.tracing, _len_torch_dispatch_stack=lambda: 0),
        autograd=SimpleNamespace(graph=SimpleNamespace(increment_version=written.append)),
        is_inference_mode_enabled=lambda: False,
    )
    monkeypatch.setitem(sys.modules, "torch", torch)
    out = Legacy()
    out.is_inference = lambda: mode.inference
    mode.tracing = True
    with pytest.raises(RuntimeError, match="tracing"):
        fill(out)
    mode.tracing, mode.inference = False, True
    with pytest.raises(ValueError, match="inference"):
        fill(out)
    assert not written
    assert not out.values.any()
    mode.inference = False
    assert written == [fill(out)]


@pytest.fixture
def jax_zeros(device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    try:
        place = jax.devices(device)[0]
    except RuntimeError:
        pytest.skip("JAX lacks CUDA")
    return jax.device_put(np.zeros((2, 3), np.float32), place)


def test_a_jax_array_is_read_but_never_written(fill, jax_zeros):
    with pytest.raises(ValueError, match="read-only"):
        fill(jax_zeros)
    with pytest.raises(TypeError, match="cannot be changed"):
        Generator(1).shuffle(jax_zeros)
    assert_array_equal(Generator(1).normal(jax_zeros), Generator(1).normal(size=(2, 3)))


@pytest.fixture
def torch(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch lacks CUDA")
    return torch


@pytest.mark.parametrize("alias", [lambda n: n.view(2, 3), lambda n: n.T, lambda n: n.T.detach()])
def test_autograd_notices_a_fill(fill, alias, torch, device):
    noise = torch.ones(3, 2, device=device)
    loss = (torch.ones(3, 2, device=device, requires_grad=True) * noise).sum()
    fill(alias(noise))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_reading_a_tensor_or_failing_to_fill_it_leaves_its_version(torch, device):
    tensor = torch.ones(3, device=device)
    version = tensor._version
    Generator(1).normal(tensor)
    with pytest.raises(ValueError, match="scale"):
        Generator(1).normal(0, -1, out=tensor)
    assert tensor._version == version


@pytest.mark.filterwarnings("ignore")
def test_tracing_a_fill_raises(fill, torch, device):
    def add_noise(x):
        return x + fill(torch.empty_like(x))

    x = torch.zeros(2, 3, device=device)
    if hasattr(torch.jit, "trace"):  # PyTorch 2.16 lacks it
        with pytest.raises(RuntimeError, match="trace would leave this fill out"):
            torch.jit.trace(add_noise, x)
    make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
    with pytest.raises(RuntimeError, match="trace would leave this fill out"):
        make_fx(add_noise)(x)


def test_an_inference_tensor_is_filled_only_in_inference_mode(fill, torch, device):
    with torch.inference_mode():
        tensor = fill(torch.zeros(2, 3, device=device))
    assert_array_equal(tensor.cpu().numpy(), fill(np.zeros((2, 3), np.float32)))
    with pytest.raises(ValueError, match="inference"):
        fill(tensor)


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_draw_is_replayed_under_activation_checkpointing(reentrant, torch, device):
    from torch.utils.checkpoint import checkpoint

    def add_noise(x, state):
        replay = Generator()
        replay.state = state
        return x * replay.normal(out=torch.empty_like(x))

    rng, x = Generator(1), torch.ones(5, device=device, requires_grad=True)
    y = x
    for _ in range(2):
        y = checkpoint(add_noise, y, rng.state, use_reentrant=reentrant)
        rng.skip(x.numel())
    y.sum().backward()
    first, second = Generator(1).normal(size=(2, 5), dtype="float32")
    assert_array_equal(x.grad.cpu().numpy(), first * second)


def test_a_parameter_is_filled_and_read_under_no_grad(fill, torch, device):
    weight = torch.nn.Parameter(torch.ones(2, 3, device=device))
    loss = (weight * weight).sum()
    with torch.no_grad():
        assert fill(weight) is weight
        read = Generator(1).normal(weight, 0, dtype=torch.float32)
    assert_array_equal(read, fill(np.zeros((2, 3), np.float32)), strict=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_torchs_dtypes_are_taken(torch, device):
    rng = Generator(1, device=device)
    assert rng.random(2, torch.float32, torch.empty(2, device=device)).dtype == torch.float32
    assert rng.integers(5, size=2, dtype=torch.int32).dtype == np.int32
    assert rng.dirichlet([[1, 2]], dtype=torch.float32).dtype == np.float32
    assert rng.multivariate_normal([0], [[1]], dtype=torch.float32).dtype == np.float32
    assert Matrix.empty(2, torch.float64, device).dtype == np.float64
    with pytest.raises(TypeError, match="dtype is float64"):
        rng.random(2, torch.float64, torch.empty(2, device=device))
