#!/usr/bin/env bash
# Usage: check.sh NAME, with the variables that tests.cmake sets. Works outside the source tree.
set -euo pipefail

prefix=$BUILD/installed
library=$prefix/$LIBDIR/libcumatrix.so
abi=1
consumer=$SOURCE/tests/package/consumer
pages=("$SOURCE"/*.md "$SOURCE"/docs/*.md)
strict=(-Wall -Wextra -Wpedantic -Werror)
export PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "$*" >&2
  exit 1
}

# Moving the prefix shows that nothing installed holds its path.
check_install() {
  "$CMAKE" --install "$BUILD" --prefix "$work/prefix"
  rm -rf "$prefix"
  mv prefix "$prefix"
  grep -rq 'Kuo and Stephen Joe' "$prefix" --include=LICENSE.sobol || fail "Joe and Kuo's licence was not installed"
  [ -f "$library.$abi" ] || fail "$library.$abi was not installed"
  readelf --dynamic "$library" | grep -F "[libcumatrix.so.$abi]"
}

# The library exports the functions that its headers declare, and nothing else.
check_exports() {
  nm --dynamic --defined-only --format=posix "$library" | cut -d' ' -f1 | sort >exported
  printf '#include "%s"\n' "$prefix"/include/cumatrix/*.h | "$CC" -E -P -I"$prefix/include" - |
    tr '\n' ' ' | grep -oE '"default"\)\)\) [^(;]*\(' | grep -oE '\bcu_\w+' | sort -u >declared
  diff declared exported
}

check_dependencies() {
  readelf --dynamic "$library" | grep NEEDED | tee needed
  if grep -E '\[lib(cu|nv|stdc|mpi|openblas)' needed; then fail "the library must load without these"; fi
}

check_headers() {
  local header name
  for header in "$prefix"/include/cumatrix/*.h; do
    name=cumatrix/$(basename "$header")
    [[ $name =~ /(cumatrix|draw).h ]] || grep -qF "<$name>" "$prefix/include/cumatrix/cumatrix.h" ||
      fail "cumatrix.h lacks $name"
    echo "#include <$name>" | "$CC" -std=c11 "${strict[@]}" -I"$prefix/include" -fsyntax-only -xc -
  done
  echo '#include <cumatrix/draw.h>' |
    "${CXX:-c++}" -std=c++11 "${strict[@]}" -I"$prefix/include" -fsyntax-only -xc++ -
  build_and_run "$CC" -std=c99 "$consumer/main.c"
  build_and_run "${CXX:-c++}" -std=c++11 -xc++ "$consumer/main.c"
}

check_cuda_headers() {
  local ours='#include <cumatrix/cumatrix.h>' theirs=$'#include <cuda.h>\n#include <curand_kernel.h>'
  printf '%s\n' "$ours" "$theirs" | cat - "$consumer/main.c" >ours_first.cu
  printf '%s\n' "$theirs" | cat - "$consumer/main.c" >theirs_first.cu
  "$NVCC" -Werror all-warnings -arch=compute_75 -I"$prefix/include" --ptx ours_first.cu theirs_first.cu
  extract cuda "$SOURCE"/{README.md,docs/draw.md}
  cat ./*.cuda >manual.cu
  "$NVCC" -Werror all-warnings -arch=compute_75 -I"$prefix/include" --ptx manual.cu
  "$NVCC" -G -arch=compute_75 -I"$prefix/include" --ptx manual.cu
}

# build_and_run COMPILER ARGUMENT...
build_and_run() {
  local flags
  # shellcheck disable=SC2162 # pkg-config escapes the spaces in paths
  read -a flags <<<"$(pkg-config --cflags --libs cumatrix)"
  "$@" "${strict[@]}" "${flags[@]}" -lm -o program
  LD_LIBRARY_PATH=$(dirname "$library")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./program
}

check_pkg_config() {
  pkg-config --exact-version="$VERSION" cumatrix
  build_and_run "$CC" -std=c11 "$consumer/main.c"
  ln -s "$library.$abi" . # the shim must be found through a link, too
  LD_LIBRARY_PATH=$work${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./program
}

build_consumer() {
  cp -r "$consumer" .
  "$CMAKE" -S consumer -B build "$@"
  "$CMAKE" --build build
  build/consumer
}

check_find_package() {
  build_consumer -DCMAKE_PREFIX_PATH="$prefix"
}

# The repository holds the tree as it now is. Without optimisation or SIMD it builds in seconds.
check_fetch_content() {
  git init --quiet --initial-branch=main repository
  cp -r "$SOURCE"/{CMakeLists.txt,LICENSE,base,cumatrix,curand,tools} repository
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false \
    commit --quiet --message=test
  CUMATRIX_GPU=optional build_consumer -DREPOSITORY="file://$work/repository" \
    -DCUMATRIX_CUDA=OFF -DCUMATRIX_SIMD=OFF -DCMAKE_BUILD_TYPE=None
}

# extract LANGUAGE PAGE...: puts each block of code in a file, named so as to keep the pages' order.
extract() {
  awk -v language="$1" '
    /^```/ { file = "" }
    file { print > file }
    $0 == "```" language {
      page = FILENAME; sub(".*/", "", page); file = sprintf("%s-%04d.%s", page, FNR, language)
    }' "${@:2}"
}

# Every block of C in the manual. One with no main becomes the body of one, where no call may fail.
check_manual() {
  local example
  extract c "${pages[@]}"
  for example in *.c; do
    echo "--- $example"
    if grep -q '^int main' "$example"; then
      build_and_run "$CC" -std=c11 "$example"
    else
      printf '%s\n' '#include <cumatrix/cumatrix.h>' '#include <stdio.h>' 'int main(void) {' \
        'cu_device_select("no");' "#include \"$example\"" \
        'return printf("%s", cu_last_error()) != 0; }' >whole.c
      build_and_run "$CC" -std=c11 whole.c
    fi
  done
}

check_released_manual() {
  pages=("$SOURCE"/tests/release/manual-*.md)
  check_manual
}

check_manual_commands() {
  extract sh "$SOURCE/docs/command.md"
  cat ./*.sh | tee commands
  PATH=$prefix/$BINDIR:$PATH bash -e -o pipefail commands
}

# The manual names every function (NAME stands for NAME_each), the README lists every page, and every link has its file.
check_manual_index() {
  local name page link
  sed -s '/^## Every call/,$d' "${pages[@]}" >described
  for name in $(nm --dynamic --defined-only --format=posix "$library" | cut -d' ' -f1); do
    # cu_draw_NAME and cu_draw_NAMEf go with cu_rand_NAME.
    if grep -qw "$name" "$prefix/include/cumatrix/draw/functions.h"; then continue; fi
    grep -qw "${name%_each}" described || fail "the manual lacks $name"
  done
  for page in "$SOURCE"/docs/*.md; do
    grep -q "^| .*(docs/${page##*/})" "$SOURCE/README.md" || fail "the README lacks $page"
  done
  for page in "${pages[@]}"; do
    while read -r link; do
      [ -e "${page%/*}/$link" ] || fail "$page links to $link, which does not exist"
    done < <(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page")
  done
}

check_unusable_cuda() {
  printf '#!/bin/sh\necho "Cuda compilation tools, release 11.8"\n' >old-nvcc
  chmod +x old-nvcc
  "$CMAKE" -S "$SOURCE" -B build -DCUMATRIX_PROGRAMS=OFF -DCMAKE_CUDA_COMPILER="$work/old-nvcc" 2>log
  grep 'without CUDA.*12.0 or later' log
  CUDACXX=/bin/false "$CMAKE" -S "$SOURCE" -B build 2>log
  grep 'without CUDA.*cannot build' log
  if CUDACXX=/bin/false "$CMAKE" -S "$SOURCE" -B build -DCUMATRIX_CUDA=ON 2>log; then
    fail "CUMATRIX_CUDA=ON must not fall back"
  fi
  grep 'CUMATRIX_CUDA is ON, but' log
}

# The default covers each generation that nvcc knows, and tools/run the machine's own GPUs.
check_architectures() {
  local generation newest
  env -u CUDAARCHS "$CMAKE" -S "$SOURCE" -B build -DCUMATRIX_PROGRAMS=OFF \
    -DCMAKE_CUDA_COMPILER="$NVCC" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  grep -m1 'command.*gpu_probe' build/compile_commands.json | tee flags
  for generation in $("$NVCC" --list-gpu-code | grep -oE '[0-9]+0$' | sort -n | awk '$1 >= 80'); do
    grep -qF "[sm_$generation]" flags || fail "there is no machine code for sm_$generation"
    newest=$generation
  done
  grep -qF "[compute_$newest]" flags || fail "there is no PTX for GPUs after sm_$newest"

  printf '#!/bin/sh\nprintf "%%s\\n" sm_75 sm_90 sm_80\n' >nvcc
  printf '#!/bin/sh\nprintf "%%s\\n" 12.0 8.0\n' >nvidia-smi
  chmod +x nvcc nvidia-smi
  eval "$(sed -n '/^local_architectures/,/^}/p' "$SOURCE/tools/run")"
  [ "$(PATH=$work:$PATH CUDACXX=nvcc local_architectures)" = '90-virtual;80-real' ]
}

"check_$1"
