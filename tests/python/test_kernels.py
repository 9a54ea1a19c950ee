"""A Generator serves a user's kernel, with the bits of its own fills."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

import cumatrix

SOURCE = """
#include <cumatrix/draw.h>
extern "C" __global__ void rows(CuRand rng, float *x, double *y) {
  CuDraw d = cu_draw_at(&rng, threadIdx.x * 7), e = cu_draw_at(&rng, 700 + threadIdx.x * 7);
  for (int i = threadIdx.x * 7; i < threadIdx.x * 7 + 7; i++) {
    x[i] = cu_draw_gaussianf(&d, 0, 1e-39);
    y[i] = cu_draw_gamma(&e, 0.7, 3);
  }
}"""


def test_the_package_has_the_headers():
    for name in ("draw.h", "generator.h", "draw/in_double.h"):
        assert Path(cumatrix.get_include(), "cumatrix", name).is_file()


def test_the_argument_is_the_generator_before_it_advances():
    rng, other = cumatrix.Generator(2**63 + 5, 9), cumatrix.Generator(2**63 + 5, 9)
    rng.skip(3)
    with rng.for_kernel(1) as argument:
        pass
    library = ctypes.CDLL(str(next(Path(cumatrix.__file__).parent.glob("libcumatrix.so*"))))

    class CuDraw(ctypes.Structure):
        _fields_ = (("private", ctypes.c_uint64 * 64),)

    library.cu_draw_at.restype, library.cu_draw_exponential.restype = CuDraw, ctypes.c_double
    d = library.cu_draw_at(argument.tobytes(), ctypes.c_uint64(0))
    drawn = library.cu_draw_exponential(ctypes.byref(d), ctypes.c_double(2))
    assert [drawn, rng.exponential(2)] == list(other.exponential(2, size=5)[3:])


@pytest.mark.parametrize("capturable", [False, True])
@pytest.mark.parametrize(
    ("engine", "options"), [("philox", ()), ("philox", ("--use_fast_math",)), ("xoshiro", ())]
)
def test_a_raw_kernel_gives_the_fills(gpu, engine, options, capturable):
    cupy = pytest.importorskip("cupy")
    kernel = cupy.RawKernel(SOURCE, "rows", (f"-I{cumatrix.get_include()}", *options))
    rng = cumatrix.Generator(1, device=gpu, capturable=capturable, engine=engine)
    other = cumatrix.Generator(1, engine=engine)
    x, y = cupy.empty(700, np.float32), cupy.empty(700)
    for _ in range(2):
        with rng.for_kernel(1400) as argument:
            kernel((1,), (100,), (argument, x, y))
        assert x.get().tobytes() == other.normal(0, 1e-39, 700, dtype=np.float32).tobytes()
        assert y.get().tobytes() == other.gamma(0.7, 3, 700).tobytes()
