"""PyTorch and CuPy, where they are installed."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cumatrix
from cumatrix import Generator
from cumatrix._arrays import dlpack

BUSY_CYCLES = 20_000_000


def pytorch(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch lacks CUDA")
    return SimpleNamespace(
        array=lambda values: torch.tensor(values, device=device),
        numpy=lambda tensor: tensor.cpu().numpy(),
        from_dlpack=torch.from_dlpack,
        new_stream=lambda: torch.cuda.stream(torch.cuda.Stream()),
        keep_busy=lambda: torch.cuda._sleep(BUSY_CYCLES),
    )


def cupy(_device):
    cp = pytest.importorskip("cupy")
    spin = cp.RawKernel(
        'extern "C" __global__ void spin(long long cycles) {'
        "  for (long long start = clock64(); clock64() - start < cycles;) {} }",
        "spin",
    )
    return SimpleNamespace(
        array=cp.asarray,
        numpy=cp.asnumpy,
        from_dlpack=cp.from_dlpack,
        new_stream=lambda: cp.cuda.Stream(non_blocking=True),
        keep_busy=lambda: spin((1,), (1,), (np.int64(BUSY_CYCLES),)),
    )


@pytest.fixture(params=[pytorch, cupy])
def on_gpu(request, gpu):
    return request.param(gpu)


@pytest.fixture(params=["pytorch on the host", pytorch, cupy])
def framework(request):
    if isinstance(request.param, str):
        return pytorch("cpu")
    return request.param(request.getfixturevalue("gpu"))


def test_a_view_is_filled_in_place(framework, view):
    expected = np.full((4, 6, 10), -1, np.float32)
    whole = framework.array(expected)
    Generator(1).gamma(2.0, out=view(whole))
    Generator(1).gamma(2.0, out=view(expected))
    assert_array_equal(framework.numpy(whole), expected)


def test_a_view_is_a_parameter(framework, view):
    loc = np.arange(240.0).reshape(4, 6, 10)
    size = (2, *view(loc).shape)
    for method in Generator.normal, Generator.truncated_normal:
        values = method(Generator(1), view(framework.array(loc)), 2.0, size=size)
        assert_array_equal(values, method(Generator(1), view(loc), 2.0, size=size))
        values = method(Generator(1), view(framework.array(loc)), 2.0)
        assert_array_equal(values, method(Generator(1), view(loc), 2.0))


def test_a_view_and_its_parameters_may_both_be_the_frameworks(framework, view):
    shape, expected = np.arange(1.0, 241).reshape(4, 6, 10), np.zeros((4, 6, 10), np.float32)
    whole = framework.array(expected)
    Generator(1).gamma(view(framework.array(shape)), 2, out=view(whole))
    Generator(1).gamma(view(shape), 2, out=view(expected))
    assert_array_equal(framework.numpy(whole), expected)
    with pytest.raises(ValueError, match="scale is -2"):
        Generator(1).gamma(framework.array(shape), -2, out=whole)


def test_a_tensor_that_needs_a_gradient_is_refused(device):
    tensor = pytorch(device).array([1.0, 2.0]).requires_grad_()
    for call in lambda g: g.random(out=tensor), lambda g: g.normal(tensor):
        with pytest.raises((BufferError, RuntimeError), match="detach"):
            call(Generator(1))
    assert tensor.tolist() == [1, 2]


def test_a_tensor_whose_signs_are_only_a_flag_is_refused(device):
    negated = pytorch(device).array([100j]).conj().imag
    with pytest.raises(BufferError, match="resolve_neg"):
        Generator(1).normal(negated)
    assert_allclose(Generator(1).normal(negated.resolve_neg()), -100, atol=10)


def test_shuffle_moves_rows(framework):
    rows = np.arange(40).reshape(20, 2)
    array = framework.array(rows)
    Generator(1).shuffle(array)
    assert_array_equal(framework.numpy(array), Generator(1).permutation(rows))


def test_a_matrix_is_lent_without_a_copy(on_gpu):
    matrix = Generator(1).random((3, 4), "float32", device="cuda")
    array = on_gpu.from_dlpack(matrix)
    array[...] = on_gpu.array(np.full((3, 4), 2, np.float32))
    assert matrix.sum() == 24
    del matrix
    cumatrix.trim()
    assert_array_equal(on_gpu.numpy(array), np.full((3, 4), 2))


class Unknown:
    """An array of a framework whose current stream cannot be asked for."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("wrap", [lambda array: array, Unknown])
@pytest.mark.parametrize("layout", [lambda x: x, lambda x: x.T])
def test_a_fill_follows_and_precedes_the_frameworks_stream(on_gpu, wrap, layout):
    expected = Generator(1).random((5, 5))
    with on_gpu.new_stream():
        for _ in range(2):  # the first round loads kernels, which waits for everything
            out, ones = on_gpu.array(np.zeros((5, 5))), on_gpu.array(np.ones((5, 5)))
            on_gpu.keep_busy()
            out[...] = ones
            Generator(1).random(out=wrap(layout(out)))
            assert_array_equal(on_gpu.numpy(layout(out)), expected)


def test_a_parameter_is_read_after_the_frameworks_stream(on_gpu):
    with on_gpu.new_stream():
        for _ in range(2):
            loc, later = on_gpu.array(np.zeros(5)), on_gpu.array(np.full(5, 100.0))
            on_gpu.keep_busy()
            loc[...] = later
            assert_allclose(Generator(1).normal(loc, 1.0), 100, atol=10)
            on_gpu.keep_busy()
            loc *= 2
            assert_allclose(on_gpu.numpy(Generator(1).normal(loc, 1.0, out=later)), 200, atol=10)


def test_a_borrowers_stream_waits_for_the_fill(on_gpu):
    for seed in range(2):
        on_gpu.keep_busy()
        matrix = Generator(seed).random(5, device="cuda")
        with on_gpu.new_stream():
            assert_array_equal(on_gpu.numpy(on_gpu.from_dlpack(matrix)), Generator(seed).random(5))


def test_lent_memory_is_not_reused_while_the_borrower_reads_it(on_gpu):
    with on_gpu.new_stream():
        for _ in range(2):
            kept = on_gpu.array(np.zeros(5))
            borrowed = on_gpu.from_dlpack(Generator(1).random(5, device="cuda"))
            on_gpu.keep_busy()
            kept[...] = borrowed
            del borrowed
            Generator(2).random(5, device="cuda")
            assert_array_equal(on_gpu.numpy(kept), Generator(1).random(5))


def test_what_a_gpu_cannot_fill_raises(on_gpu):
    with pytest.raises(TypeError, match="dtype is int16"):
        Generator(1).poisson(out=on_gpu.array(np.zeros(3, np.int16)))
    with pytest.raises(TypeError, match="floating-point"):
        Generator(1).random(out=on_gpu.array(np.zeros(3, np.int64)))


def test_negative_strides_are_filled_and_read_on_a_gpu(gpu):
    framework = cupy(gpu)
    out = Generator(1).random(out=framework.array(np.zeros((3, 5)))[::-1, ::-2])
    expected = Generator(1).random((3, 3))
    assert_array_equal(framework.numpy(out), expected)
    for device in "cpu", gpu:
        assert_array_equal(Generator(2).normal(out, device=device), Generator(2).normal(expected))


def test_a_tensor_is_borrowed_from_a_gpu_that_is_not_pytorchs_current_one(monkeypatch):
    current = [0]

    @contextmanager
    def device(index):
        current.append(index)
        yield
        current.pop()

    class Tensor:
        def __dlpack_device__(self):
            return dlpack.CUDA, 1

        def __dlpack__(self, stream):
            if current[-1] != 1:
                raise BufferError("the tensor is not on the current GPU")
            return np.zeros(3).__dlpack__()

    def current_stream(index=None):
        return SimpleNamespace(cuda_stream=100 + (current[-1] if index is None else index))

    cuda = SimpleNamespace(device=device, current_stream=current_stream)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(Tensor=Tensor, cuda=cuda))
    view = dlpack.borrow(Tensor())
    assert (view.device, view.stream, current) == (1, 101, [0])
