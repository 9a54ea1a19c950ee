"""Finds NVIDIA's wheels, which PyTorch, JAX and CuPy install, without importing or loading them."""

import os
import sys
from contextlib import suppress

from cumatrix import _core


def add_library_folders() -> None:
    """CUDA 12 has a folder for each library, as nvidia/cublas/lib; CUDA 13 has nvidia/cu13/lib."""
    for site in sys.path:
        with suppress(OSError, TypeError, ValueError):  # as imports do, skip what is not a folder
            wheels = os.path.abspath(os.path.join(site, "nvidia"))
            for name in sorted(os.listdir(wheels)):
                _core.add_library_folder(os.fsencode(os.path.join(wheels, name, "lib")))
