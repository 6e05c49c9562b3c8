#!/usr/bin/env bash
# Usage: scripts/test.sh [BUILD-DIR [CMAKE-OPTION...]]
# Builds fendex and runs its tests. FENDEX_TEST_FILTER, a regular expression, picks some.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

folder=${1:-$root/build}
install_test_packages
build "$folder" all "${@:2}"
cd "$folder"
ctest --parallel "$(nproc)" --output-on-failure --no-tests=error -R "${FENDEX_TEST_FILTER:-.}"
