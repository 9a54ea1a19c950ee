# shellcheck shell=bash
# Finds what is missing from this machine and installs it. Other scripts source this file.

python=${PYTHON:-python3}
missing=()

say() { echo "==> $*" >&2; }

has_command() { command -v "$1"; }
has_library() { echo 'int main(void) { return 0; }' | ${CC:-cc} -xc - -o /dev/null "$@"; }
has_module() { "$python" -c "import importlib.util as u; exit(not u.find_spec('${1//-/_}'))"; }

# want PACKAGE CHECK...: notes that a Debian package is missing, unless the check succeeds.
want() {
  "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_missing() {
  if [ ${#missing[@]} = 0 ]; then return; fi
  if ! has_command apt-get >/dev/null || { [ "$(id -u)" != 0 ] && ! has_command sudo >/dev/null; }; then
    say "Please install these (the names are Debian's), then run this again: ${missing[*]}"
    exit 1
  fi
  say "Installing what is missing: ${missing[*]}"
  # One broken source in the user's list need not stop us.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" </dev/null >&2
  missing=()
}

# install_modules FOLDER NAME...: adds the missing Python packages to a folder of our own, so that
# the user's environment stays as it is.
install_modules() {
  local folder name absent=()
  want python3 has_command "$python"
  install_missing
  # Each Python has its own, or what one lacked would hide the packages of another.
  folder=$1/$("$python" -c 'import sys; print(sys.version, sys.prefix)' | cksum | cut -d' ' -f1)
  export PYTHONPATH=$folder${PYTHONPATH:+:$PYTHONPATH} PATH=$PATH:$folder/bin
  for name in "${@:2}"; do has_module "$name" || absent+=("$name"); done
  if [ ${#absent[@]} = 0 ]; then return; fi
  want python3-pip has_module pip
  install_missing
  say "Installing into $folder: ${absent[*]}"
  pip_install "$folder" "${absent[@]}"
}

pip_install() {
  PIP_ROOT_USER_ACTION=ignore \
    "$python" -m pip install --quiet --disable-pip-version-check --upgrade --target "$@"
}

install_build_tools() {
  want gcc has_command "${CC:-cc}"
  want cmake has_command cmake
  has_command ninja >/dev/null || want make has_command make
  want pkg-config has_command pkg-config
  if has_command nvcc >/dev/null || [ -d /usr/local/cuda ]; then want g++ has_command g++; fi
  install_missing
  want libc6-dev has_library
  want libopenblas-dev has_library -lopenblas
  install_missing
}

install_test_tools() {
  want libcmocka-dev has_library -lcmocka
  want libgsl-dev has_library -lgsl -lgslcblas -lm
  want librandom123-dev has_library -include Random123/philox.h
  want g++ has_command "${CXX:-c++}"
  want git has_command git
  install_missing
}

install_cross_compiler() {
  want gcc-aarch64-linux-gnu has_command aarch64-linux-gnu-gcc
  want libc6-dev-arm64-cross test -e /usr/aarch64-linux-gnu/include/stdio.h
  install_missing
}

install_python_headers() {
  want python3-dev test -e "$("$python" -c 'import sysconfig as s; print(s.get_path("include"))')/Python.h"
  install_missing
}

# install_python_tools FOLDER NAME...: what the Python package needs to build, and those packages.
install_python_tools() {
  install_modules "$1" numpy "${@:2}"
  install_python_headers
  PIP_NO_DEPS=1 install_modules "$1" kaldiio # it would fetch a second NumPy
  # shellcheck disable=SC2034 # for the caller
  python_options=(-DCUMATRIX_PYTHON=ON -U '*Python_*' # CMake would keep parts of the last $PYTHON
    -DPython_EXECUTABLE="$("$python" -c 'import sys; print(sys.executable)')"
    -DPython_NumPy_INCLUDE_DIR="$("$python" -c 'import numpy; print(numpy.get_include())')")
}

# How CMake builds, unless the user has said.
if has_command ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}
