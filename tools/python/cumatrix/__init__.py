"""Random fills that give the same bits on GPU and CPU, with the names of NumPy's Generator."""

from cumatrix import _core, _nvidia
from cumatrix._bit_generator import BitGenerator
from cumatrix._core import bfloat16, gpu_count, set_threads, synchronize, trim
from cumatrix._generator import Generator, default_rng
from cumatrix._matrix import Matrix, Moments
from cumatrix._methods.kernels import get_include
from cumatrix._sobol import Sobol

__all__ = [
    "BitGenerator",
    "Generator",
    "Matrix",
    "Moments",
    "Sobol",
    "bfloat16",
    "default_rng",
    "get_include",
    "gpu_count",
    "set_threads",
    "synchronize",
    "trim",
]
__version__ = _core.version

_nvidia.add_library_folders()
