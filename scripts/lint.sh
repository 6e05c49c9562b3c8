#!/usr/bin/env bash
# Runs the linters and type checkers, and checks that includes follow the layers.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_test_packages
install_packages clang clang-format clang-tidy libomp-dev shellcheck flake8 mypy git eslint tidy \
    node-css-tree python3-dev
cd "$root"
build build-clang all -DCMAKE_C_COMPILER=clang -DFENDEX_WERROR=ON -DFENDEX_PYTHON=ON -DPython_EXECUTABLE="$python"

git ls-files -z '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror
# The NEON kernel needs an Arm compiler, which scripts/test-ports.sh runs with warnings as errors.
git ls-files -z '*.c' ':!src/kernel/neon.c' |
    xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p build-clang 2> >(grep -v 'generated\.$' >&2)
git ls-files -z '*.sh' '*.bash' .ci/run | xargs -0 shellcheck
git ls-files -z '*.py' '*.pyi' | xargs -0 "$python" -m flake8
git ls-files -z 'scripts/*.py' 'bench/*.py' 'python/*.py' 'python/*.pyi' | xargs -0 "$python" -m mypy --strict --ignore-missing-imports
export NODE_PATH=/usr/share/nodejs
git ls-files -z '*.js' | xargs -0 eslint --format unix
git ls-files -z '*.css' | xargs -0 node scripts/check_css.js
git ls-files -z '*.html' | xargs -0 tidy -quiet -errors --drop-empty-elements no
git ls-files -z '*.svg' | xargs -0 tidy -quiet -errors -xml
"$python" scripts/check_layers.py
echo "The linters found nothing."
