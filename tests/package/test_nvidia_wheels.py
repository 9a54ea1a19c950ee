"""The package finds the libraries in NVIDIA's wheels, on mocks of their folders."""

import os
import subprocess
import sys

import pytest

# cuRAND is the one that is opened without a GPU. Python cannot use it, so this calls C.
OPEN_CURAND = """
import sys
from ctypes import CDLL, c_char_p, c_int64, create_string_buffer
sys.path[:0] = [None, "no such folder", sys.argv[1]]
import cumatrix

library = CDLL(cumatrix._core.__file__)
library.cu_last_error.restype = c_char_p
library.cu_rand_open_engine(create_string_buffer(1024), 0, c_int64(0), c_int64(0), c_int64(1), -1)
print(library.cu_last_error().decode())
"""


@pytest.mark.parametrize("folder", ["cu13", "curand"], ids=["CUDA 13", "CUDA 12"])
def test_a_wheels_library_comes_before_the_systems(tmp_path, folder):
    site = tmp_path / "site: packagés"
    for name in ("cublas", folder):
        (site / "nvidia" / name / "lib").mkdir(parents=True)
    (site / "nvidia" / "__init__.py").write_text("raise RuntimeError('imported')")
    empty_library = site / "nvidia" / folder / "lib" / "libcurand.so.10"
    subprocess.run(["cc", "-shared", "-xc", os.devnull, "-o", empty_library], check=True)
    message = subprocess.check_output([sys.executable, "-c", OPEN_CURAND, site], text=True)
    if "without CUDA" in message:
        pytest.skip("built without CUDA")
    assert "libcurand.so.10 has no curandCreateGenerator" in message
