#!/usr/bin/env bash
# Usage: scripts/run.sh [FILE...]
# Builds fendex, indexes the files (or the sample) into build/positions.db, and reports duplicates.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
[[ -x $root/build/fendex ]] || echo "Building fendex" >&2
build "$root/build" fendex
(($#)) || set -- "$(realpath --relative-to=. "$root/docs/samples/book.epd")"

index=$(realpath --relative-base=. "$root/build/positions.db")
exec "$root/build/fendex" index "$@" -o "$index" --force
