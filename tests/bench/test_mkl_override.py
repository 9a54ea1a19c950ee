"""MKL is timed on its fast paths or not at all, even if NumPy has loaded it first."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MODULES = Path(os.environ.get("CUMATRIX_BENCH_MODULES", ROOT / "build" / "bin"))

pytest.importorskip("threadpoolctl")
pytestmark = pytest.mark.skipif(
    not (MODULES / "bench_mkl_override.so").exists(), reason="the benchmark is not built"
)

MOCK = """
int mkl_serv_intel_cpu_true(void) { return 0; }
__attribute__((constructor)) static void choose_paths(void) { if (ASKS) mkl_serv_intel_cpu_true(); }
void MKL_Get_Version_String(void) {}
int vslNewStream(void) { return 0; }
int vsRngUniform(void) { return 0; }
"""


@pytest.mark.parametrize("asks", [1, 0])
def test_the_override_precedes_mkl_or_the_row_fails(tmp_path, asks):
    mock = tmp_path / "lib" / "libmkl_rt.so"
    mock.parent.mkdir()
    build = ["cc", "-shared", "-fPIC", f"-DASKS={asks}", "-xc", "-", "-o", mock]
    subprocess.run(build, input=MOCK, text=True, check=True)
    (tmp_path / "sitecustomize.py").write_text(f"import ctypes; ctypes.CDLL('{mock}')")
    path = f"{tmp_path}:{ROOT}/speed-tests/bench:{os.getenv('PYTHONPATH', '')}"
    settings = {"CUMATRIX_BENCH_MODULES": MODULES, "MKLROOT": tmp_path, "PYTHONPATH": path}
    command = [sys.executable, "-Bc", "import mkl_peer; mkl_peer.worker(True)"]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert (done.returncode == 0) == bool(asks), done.stderr
    assert ("fastest code cannot be selected" in done.stderr) != bool(asks)
