"""The MPI example, built on an installed library, gives the same bits for any number of ranks."""

import io
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

BIN = Path(os.environ["CUMATRIX_BIN"])
SOURCE = Path(__file__).parents[2] / "tools/examples/mpi/mpi_fill.c"
ON_ONE_MACHINE = ["--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    if not (shutil.which("mpicc") and shutil.which("mpirun")):
        pytest.skip("no MPI")
    library = Path(os.environ["CUMATRIX_LIB"])
    query = ["pkg-config", "--cflags", "--libs", "cumatrix"]
    settings = {**os.environ, "PKG_CONFIG_PATH": str(library / "pkgconfig")}
    flags = shlex.split(subprocess.check_output(query, env=settings, text=True))
    program = tmp_path_factory.mktemp("mpi") / "mpi-fill"
    subprocess.run(["mpicc", SOURCE, *flags, f"-Wl,-rpath,{library}", "-o", program], check=True)
    return program


def run_example(example, ranks, rows, cols):
    command = ["mpirun", *ON_ONE_MACHINE, "-n", ranks, example, rows, cols, 7]
    return subprocess.check_output(list(map(str, command)), text=True, timeout=120)


@pytest.mark.parametrize(("rows", "cols"), [(3001, 101), (2, 55), (40, 1)])
def test_the_number_of_ranks_does_not_show(example, rows, cols):
    outputs = {run_example(example, ranks, rows, cols) for ranks in (1, 3, 4)}
    assert len(outputs) == 1
    *moments, checksum = (line.split()[1] for line in outputs.pop().splitlines())

    options = f"gamma --shape 2 --scale 2 --seed 7 --dim {rows * cols} --format npy".split()
    x = np.load(io.BytesIO(subprocess.check_output([BIN / "cumatrix", "rand", *options])))
    weights = 2 * np.arange(x.size, dtype="u8") + 1
    assert int(checksum) == int((x.view("u4") * weights).sum())
    x = x.astype("f8")
    expected = [x.size, x.mean(), x.std(), x.min(), x.max()]
    assert list(map(float, moments)) == pytest.approx(expected, rel=1e-12)
