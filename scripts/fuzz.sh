#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS [TARGET...]]
# Runs each libFuzzer target. A failing input lands in build-fuzz/; once it is fixed, add it to
# tests/fuzz/finds/TARGET/, which the tests replay.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

seconds=${1:-120}
targets=("${@:2}")
((${#targets[@]})) ||
    targets=(fen kernels csv json pgn san writers pages text plain binpack sfbin marlin viri bullet where)
install_test_packages
install_packages clang libomp-dev libclang-rt-dev
for target in "${targets[@]}"; do
    build "$root/build-fuzz" "fuzz_$target" -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=RelWithDebInfo \
        -DFENDEX_FUZZ=ON -DFENDEX_SANITIZE=address,undefined
    corpus=$root/build-fuzz/corpus/$target
    mkdir -p "$corpus"
    [[ ! -d $root/tests/fuzz/finds/$target ]] || cp "$root/tests/fuzz/finds/$target"/* "$corpus"
    "$root/build-fuzz/tests/fuzz_$target" "$corpus" -max_total_time="$seconds" -max_len=1024 \
        -timeout=10 -verbosity=0 -print_final_stats=1 -artifact_prefix="$root/build-fuzz/$target-"
done
