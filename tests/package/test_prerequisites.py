"""The scripts' choice of Python, in a build folder that has been used before."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_a_build_folder_forgets_the_last_python(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(probe C)\n"
        "find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)\n"
    )
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "patchlevel.h").write_text('#define PY_VERSION "3.1.4"\n')
    (tmp_path / "old" / "pyconfig.h").touch()
    script = """
        set -e; source "$0"
        install_modules() { :; }; install_missing() { :; }
        install_python_tools modules
        cmake -B build "${python_options[@]}"
        sed -i "s|^\\(_Python_INCLUDE_DIR:INTERNAL=\\).*|\\1$PWD/old|" build/CMakeCache.txt
        cmake -B build "${python_options[@]}"
    """
    command = ["bash", "-c", script, ROOT / "tools" / "prerequisites.sh"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHON": sys.executable}, check=True)
    assert f"{tmp_path}/old" not in (tmp_path / "build" / "CMakeCache.txt").read_text()
