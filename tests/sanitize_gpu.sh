#!/usr/bin/env bash
# Usage: tests/sanitize_gpu.sh FOLDER [TOOL...]
# Runs the GPU cases of the test programs in FOLDER under compute-sanitizer: by default its
# memcheck, initcheck and racecheck.
set -euo pipefail

folder=$1
tools=("${@:2}")
if [ ${#tools[@]} = 0 ]; then tools=(memcheck initcheck racecheck); fi
export TEST_BACKENDS=gpu CUMATRIX_GPU=yes
# This case asserts that one stream never waits for another, which does not hold under the sanitizer.
export TEST_SKIP='*_wait_for_no_other_stream*'

# Between them these run every kernel of the library.
kernel_tests='/(digest|layout|operand|copy|elementwise|mask|reduce_(whole|into|lines|rows)|pairwise'
kernel_tests+='|reduce_gradients|gather|scatter|search|resample|elementary|qr|spectral|batched'
kernel_tests+='|triangles|nearest_rows|categorical|dirichlet|permutation|alias_table|triangular|sobol'
kernel_tests+='|part|graph_cuda|draw|conversion|half_fill|integer_fill|multinomial|sample)_test$'
# These are too large, or take all of the memory, or replace OpenBLAS.
unsuited='(_large|gpu_memory|openblas)_test$'

# A filter for each case on each engine, with ? for the spaces in its name.
cases_of() {
  CUMATRIX_GPU=no "$1" 2>&1 | sed -n '/^\[ RUN .* \[gpu/{s/^\[ RUN *\] //;s/ /?/gp}'
}

# One line a run: the tool, the most launches that it checks (0 is all), the program and the cases.
# racecheck is thousands of times slower than a kernel, so it takes the first launches of each case.
runs_of() {
  local program wanted=$kernel_tests
  if [ "$1" = memcheck ]; then wanted='_test$'; fi
  for program in $(find "$folder" -type f | grep -E "$wanted" | grep -vE "$unsuited"); do
    if [ "$1" = racecheck ]; then
      cases_of "$program" | sed "s|.*|$1 ${RACECHECK_LAUNCHES:-30} $program &|"
    else
      echo "$1 0 $program *"
    fi
  done
}

# shellcheck disable=SC2016
for tool in "${tools[@]}"; do runs_of "$tool"; done | xargs -L1 -P "$(nproc)" bash -c '
  if log=$(OMP_NUM_THREADS=1 TEST_FILTER=$3 compute-sanitizer --tool "$0" --launch-count "$1" \
    --error-exitcode 99 --report-api-errors no --require-cuda-init no "$2" 2>&1); then
    echo "clean in $SECONDS s: $0 $2 $3"
  else
    printf "FAILED: %s %s %s\n%s\n" "$0" "$2" "$3" "$log"
    exit 1
  fi'
