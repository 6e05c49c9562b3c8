#!/usr/bin/env bash
# Under qemu-user: the NEON kernel's tests, and the x86-64 program on CPUs without AVX2 or AVX-512.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_test_packages
install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
cd "$root"
build build all
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

flags=(-std=c11 -O2 -D_GNU_SOURCE -Iinclude -Isrc -Itests)
aarch64-linux-gnu-gcc "${flags[@]}" -Wall -Wextra -Wconversion -Wno-missing-field-initializers -Werror \
    -fsyntax-only src/kernel/neon.c
aarch64-linux-gnu-gcc "${flags[@]}" -static -o "$scratch/test_kernels" tests/unit/test_kernels.c \
    tests/properties/{chess,samples}.c src/kernel/{kernel,keyer,packed_game,scalar,neon}.c src/chess/*.c \
    src/base/{buffer,failure,text}.c
qemu-aarch64 "$scratch/test_kernels" | grep -x "neon: tested"

build/bench/generate fen 20000 >"$scratch/input"
build/fendex index "$scratch/input" -o "$scratch/native.db" --quiet
for pair in core2duo:scalar Haswell:avx2; do
    emulated=(qemu-x86_64 -cpu "${pair%:*}" build/fendex)
    "${emulated[@]}" --version 2>/dev/null | grep "kernel: ${pair#*:}"
    "${emulated[@]}" index "$scratch/input" -o "$scratch/$pair.db" --quiet 2>/dev/null
    cmp "$scratch/native.db" "$scratch/$pair.db"
    { FENDEX_KERNEL=avx512 "${emulated[@]}" canon "$scratch/input" 2>&1 || true; } | grep -a "no kernel"
done
