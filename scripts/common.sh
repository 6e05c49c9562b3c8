# shellcheck shell=bash
# What the scripts share: installing missing packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Debian's own Python, whose sqlite3 module can load extensions.
python=/usr/bin/python3

install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_build_packages() {
    install_packages gcc libc6-dev make cmake libsqlite3-dev libxxhash-dev libarchive-dev \
        libisal-dev libdeflate-dev libzstd-dev libmicrohttpd-dev
}

install_test_packages() {
    install_build_packages
    install_packages libcmocka-dev pgn-extract python3 sqlite3 zstd
}

# install_conda DIR PACKAGE[=VERSION]...: conda-forge packages, unless DIR has them all.
install_conda() {
    local package missing=() verb=create
    for package in "${@:2}"; do
        compgen -G "$1/conda-meta/${package/=/-}[-.][0-9]*.json" >/dev/null || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install ${missing[*]} from conda-forge" >&2
        return 1
    fi
    [[ -d $1/conda-meta ]] && verb=install
    micromamba "$verb" -y -q -p "$1" -c conda-forge "${@:2}" >&2
}

python_tools=${XDG_CACHE_HOME:-$HOME/.cache}/fendex/python

install_python_tools() {
    install_conda "$python_tools" python=3.12 pip scikit-build-core pyarrow polars pandas python-duckdb chess
}

# build DIR TARGET [CMAKE-OPTION...]
build() {
    cmake -S "$root" -B "$1" -DPython3_EXECUTABLE="$python" --no-warn-unused-cli "${@:3}" >/dev/null
    cmake --build "$1" --target "$2" --parallel "$(nproc)" >/dev/null
}
