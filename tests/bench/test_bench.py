"""The benchmark runs, agrees with the C tables that it mirrors, and writes the manual's page."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MODULES = Path(os.environ.get("CUMATRIX_BENCH_MODULES", ROOT / "build" / "bin"))

pytest.importorskip("threadpoolctl")
pytestmark = pytest.mark.skipif(
    not (MODULES / "bench_calls.so").exists(), reason="the benchmark is not built"
)


@pytest.fixture
def bench(tmp_path):
    """Runs a copy, beside a copy of the page, with no GPU or MKL, nor PyTorch, which is slow."""
    shutil.copytree(ROOT / "speed-tests" / "bench", tmp_path / "speed-tests" / "bench")
    (tmp_path / "speed-tests" / "bench" / "torch.py").write_text("raise ImportError('hidden')")
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs" / "performance.md", tmp_path / "docs")
    settings = {"CUMATRIX_BENCH_MODULES": str(MODULES), "CUMATRIX_GPU": "no", "MKLROOT": ""}

    def run(*arguments):
        command = [sys.executable, "speed-tests/bench", *arguments]
        env = os.environ | settings
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def rows_of(path, section):
    return json.loads(path.read_text())["sections"][section]


def test_every_operation_of_the_c_table_agrees_with_its_peers(bench, tmp_path):
    done = bench("cpu-operations", "-f", "double", "-o", "out.json")
    assert done.returncode == 0, done.stderr
    rows = rows_of(tmp_path / "out.json", "cpu-operations")
    table = (ROOT / "speed-tests" / "operations.c").read_text()
    names = set(re.findall(r"^  X\((\w+),", table, re.MULTILINE))
    assert "sum" in names
    assert names <= {row["work"].split()[0] for row in rows}
    assert all(one["correct"] for row in rows for one in [row["ours"], *row["others"]])


def test_every_sampler_and_its_peers_have_the_right_moments(bench, tmp_path):
    done = bench("cpu-samplers", "-f", "float", "-o", "out.json")
    assert done.returncode == 0, done.stderr
    rows = rows_of(tmp_path / "out.json", "cpu-samplers")
    assert {"uniform", "dropout(0.2)", "permutation"} <= {row["work"].split()[0] for row in rows}
    assert all(one["correct"] for row in rows for one in [row["ours"], *row["others"]])


def test_loops_of_single_draws_have_the_right_means(bench, tmp_path):
    done = bench("cpu-draws", "-o", "out.json")
    assert done.returncode == 0, done.stderr
    rows = rows_of(tmp_path / "out.json", "cpu-draws")
    assert all(one["correct"] for row in rows for one in [row["ours"], *row["others"]])


def test_sobol_points_are_stratified(bench, tmp_path):
    done = bench("sobol", "-f", "256", "-o", "out.json")
    assert done.returncode == 0, done.stderr
    (row,) = rows_of(tmp_path / "out.json", "sobol")
    assert all(one["correct"] for one in [row["ours"], *row["others"]])


def test_methods_are_timed_beside_numpys(bench, tmp_path):
    pytest.importorskip("cumatrix._core")
    done = bench("python-calls", "-f", "alpha", "-o", "out.json")
    assert done.returncode == 0, done.stderr
    rows = rows_of(tmp_path / "out.json", "python-calls")
    assert [row["others"][0]["name"] for row in rows] == ["NumPy"] * 2


def test_a_seed_repeats_the_sweeps_sizes(bench, tmp_path):
    def works(seed):
        done = bench("sampler-shapes", "-f", "uniform float", "--seed", seed, "-o", "out.json")
        assert f"--seed {seed}" in done.stdout
        return [row["work"] for row in rows_of(tmp_path / "out.json", "sampler-shapes")]

    assert works("1") == works("1") != works("2")


def test_results_replace_only_their_own_part_of_the_page(bench, tmp_path):
    done = bench("cpu", "-f", "lognormal", "-o", "out.json")
    assert "Lacking MKL: MKLROOT is not set" in done.stdout
    page = tmp_path / "docs" / "performance.md"
    before = page.read_text()
    assert bench("--page", "out.json").returncode == 0

    part = re.compile(r"<!-- bench: cpu -->.*?<!-- end -->", re.DOTALL)
    after = page.read_text()
    assert part.sub("", after) == part.sub("", before)
    (row,) = rows_of(tmp_path / "out.json", "cpu")
    cells = re.search(
        r"\| lognormal\(0,0.5\) float 262144 \| (\S+) \| NumPy (\S+) \| (\S+)x \|", after
    )
    ours, theirs = (0.000262144 / one["seconds"] for one in (row["ours"], *row["others"]))
    assert list(map(float, cells.groups())) == pytest.approx([ours, theirs, ours / theirs], 0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cpus"], '"cpus" is not a section'),
        (["-f", "nothing"], "No row was selected"),
        (["-o", "missing/out.json"], "missing/out.json"),
        (["--page", "docs/performance.md"], "is not the benchmark's JSON"),
    ],
)
def test_mistakes_are_named(bench, arguments, message):
    done = bench(*arguments)
    assert done.returncode != 0
    assert message in done.stderr
