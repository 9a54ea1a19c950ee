#!/usr/bin/env bash
# Shows that the statistical tests can fail. Plants one small fault at a time in a copy of the tree,
# and expects a test that passed before to catch it. An argument picks faults by part of their name.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
wanted=${1:-}
missed=0

git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" --null -T - -c | tar -C "$copy" -x
cd "$copy"
cmake -S . -B build -DCUMATRIX_TESTS=ON -DCUMATRIX_CUDA=OFF -DCUMATRIX_PROGRAMS=OFF >/dev/null

build() { cmake --build build --parallel "$(nproc)" --target "$1" >/dev/null; }

# plant NAME FILE TEXT REPLACEMENT PROGRAM FILTER [DRAWS]
plant() {
  local name=$1 file=$2 program=$5 source run=(env "TEST_FILTER=$6" ${7:+"TEST_HOST_DRAWS=$7"})
  [[ $name == *"$wanted"* ]] || return 0
  source=$(<"$file")
  [[ $source == *"$3"* ]] || { echo "$name: $file no longer holds '$3'" >&2 && exit 2; }
  build "$program"
  "${run[@]}" "build/bin/$program" &>log || { cat log >&2 && exit 2; }
  printf '%s\n' "${source/"$3"/"$4"}" >"$file"
  build "$program"
  if "${run[@]}" "build/bin/$program" &>log; then
    echo "MISSED  $name"
    missed=1
  else
    echo "caught  $name: $(grep -m1 -E ' p = |shares|beyond|: accepts|ERROR' log)"
  fi
  printf '%s\n' "$source" >"$file"
}

plant "Gaussian scale off by 1e-3" curand/distributions/common/variates.h \
  'splat(SQRT_2)' 'splat(SQRT_2 * 1.001)' fit_test 'gaussian *' 1e9
plant "first coefficient of log off by 1e-3" base/lanes/coefficients.h \
  'log_series[] = {0x1p+0' 'log_series[] = {1.001' fit_test 'exponential *' 2e9
plant "gamma's 1/3 off by 1e-3" curand/distributions/gamma.h \
  'splat(-1.0 / 3)' 'splat(-1.0 / 3 + 1e-3)' fit_test 'gamma *' 2e9
plant "the paper's Poisson hat" curand/distributions/poisson.h \
  'splat(1.2)' 'splat(1.1328)' bounds_test '*'
plant "the paper's Poisson squeeze" curand/distributions/poisson.h \
  'splat(3.72)' 'splat(3.6224)' bounds_test '*'
plant "gamma's squeeze off by 1e-3" curand/distributions/gamma.h \
  'splat(0.75)' 'splat(0.749)' bounds_test '*'
plant "counter not advanced" curand/fill/fill.c \
  'rng->position += fill.whole' 'rng->position += 0' independence_test 'uniform *'
plant "counter without the stream's low bit" curand/engines/engine.h \
  'engine->stream = stream' 'engine->stream = stream & ~1U' independence_test 'uniform *'
plant "counter without the sampler" curand/engines/engine.h \
  'tag << 17' '(tag & 0) << 17' independence_test 'uniform *'
plant "counter without the block" curand/engines/engine.h \
  'block << 8' '(block & 0) << 8' fit_test 'gamma *'
plant "xoshiro's runs seeded alike on every page" curand/engines/engine.h \
  '& ~top.row_bits' '& (top.row_bits ? PAGE_COLUMNS - 1 : ~0U)' fit_test 'uniform *xoshiro]'
plant "xoshiro's run not moved on to the next row" curand/engines/engine.h \
  'xoshiro_block(found, passes, bits)' 'xoshiro_block(memcpy((Bits128[MOST_PHILOX_UNROLL]){0}, found, passes * sizeof *found), passes, bits)' \
  independence_test 'uniform *xoshiro]'
radius_squared='minus_logarithm(mul_add(real_from_word(word), step, splat(WORD_UNIT / 2)))'
plant "Gaussian tail cut at 5" curand/distributions/common/variates.h \
  "$radius_squared" "minimum($radius_squared, splat(12.5))" \
  rare_draws_large_test '*gaussian*'
plant "Gaussian tail cut at 5.77, as by a 24-bit uniform" curand/distributions/common/variates.h \
  "$radius_squared" "minimum($radius_squared, splat(16.64))" \
  rare_draws_large_test '*5_8*' 5e9
plant "Bernoulli from 24 bits" curand/distributions/bernoulli.h \
  'word_less(short_word(attempt, slot), coin->leading)' \
  'word_less(short_word(attempt, slot) >> 8, (coin->leading >> 8) + 1)' rare_draws_large_test '*chance*'
plant "integers never rejected" curand/distributions/integers.h \
  '(0U - range) % range' '0' hard_draws_test '*3e9*'
exit $missed
