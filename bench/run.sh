#!/usr/bin/env bash
# Usage: bench/run.sh [--rounds N] [SUITE...]
# Builds fendex, installs the peers that it can, and runs the benchmarks of bench/suites.py.
# The data, about 10 GB (30 GB for `huge`), goes to FENDEX_BENCH_DIR (default build-bench/).
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

data=${FENDEX_BENCH_DIR:-$root/build-bench}
peers=${XDG_CACHE_HOME:-$HOME/.cache}/fendex/peers
install_test_packages
install_packages polyglot scid valgrind
install_conda "$peers" duckdb-cli chess python-xxhash || true
build "$root/build" all

mkdir -p "$data/bin"
cd "$data"
ln -sf "$peers/bin/python" bin/chess-python
ln -sf "$peers/bin/duckdb" bin/duckdb
if install_python_tools; then
    "$python_tools/bin/python" -m pip --quiet install --no-index --no-deps --no-build-isolation --upgrade \
        --target package "$root"
    printf '#!/bin/sh\nPYTHONPATH=%q exec %q "$@"\n' "$PWD/package" "$python_tools/bin/python" >bin/fendex-python
    chmod +x bin/fendex-python
fi
export PATH=$root/build:$root/build/bench:$PWD/bin:$PATH:/usr/games
if [[ " $* " == *" spark "* ]]; then
    # shellcheck source=scripts/cluster.sh
    source "$root/scripts/cluster.sh"
    scratch=$(mktemp -d -p "$PWD")
    trap 'stop_cluster; rm -rf "$scratch"' EXIT
    start_cluster "$scratch"
    export FENDEX_MASTER=$master
fi
"$python" -B "$root/bench/suites.py" "$@"
