#!/usr/bin/env bash
# Installs the Python package outside the checkout, from a wheel and from a git URL, and tests it.
# The URL gives the last commit. Needs micromamba.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_test_packages
install_packages git
install_python_tools
# It predates OpenMP 5.0, as the copies in some of PyTorch's wheels do.
install_conda "$python_tools-old-libgomp" libgomp=8.5
export FENDEX_OLD_LIBGOMP=$python_tools-old-libgomp/lib/libgomp.so.1.0.0
build "$root/build" all
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# pip_in ENVIRONMENT WORD...
pip_in() {
    "$python_tools/bin/python" -m venv --system-site-packages --without-pip "$1"
    "$1/bin/python" -m pip --quiet "${@:2}" --no-index --no-deps --no-build-isolation
}

pip_in from-wheel wheel "$root" --wheel-dir wheels
pip_in from-wheel install wheels/fendex-*.whl
FENDEX_BUILD=$root/build PYTHONPATH=$root/tests/cli from-wheel/bin/python -B -m unittest discover -s "$root/tests/python"

pip_in from-git install "git+file://$root"
from-git/bin/python -m fendex canon "$root/docs/samples/book.epd" | cmp - <("$root/build/fendex" canon "$root/docs/samples/book.epd")
from-git/bin/python -c 'import fendex, importlib.metadata as m; assert fendex.__version__ == m.version("fendex")'
echo "works: the package from a wheel and from a git URL"
