#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh [SECONDS]
# Fuzzes the file parsers and the state string under ASan and UBSan; needs clang. With no argument
# it makes a quick run of a fixed length and seed. An input that fails is kept in the build folder.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath -m "${BUILD_DIR:-$root/build-fuzz}")
length=(-seed=1 -runs=30000)
if [ $# -gt 0 ]; then length=("-max_total_time=$1"); fi

cmake -S "$root" -B "$build" --log-level=NOTICE -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None \
  -DCUMATRIX_CUDA=OFF -DCUMATRIX_SIMD=OFF -DCUMATRIX_PROGRAMS=OFF -DCUMATRIX_TESTS=ON \
  -DCUMATRIX_FUZZ=ON
cmake --build "$build" --target file_fuzzer state_fuzzer write_seeds

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$build/bin/write_seeds"

# fuzz KIND OPTION...
fuzz() {
  mkdir "$1"
  mv ./*."$1" "$1"
  CUMATRIX_GPU=no ASAN_OPTIONS=allocator_may_return_null=1 "$build/bin/$1_fuzzer" "$1" "${@:2}" \
    -timeout=10 -malloc_limit_mb=64 -verbosity=0 -print_final_stats=1 -artifact_prefix="$build/"
}

fuzz state -seed=1 -runs=200000
fuzz file -max_len=5000 "${length[@]}"
