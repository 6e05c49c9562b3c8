#!/usr/bin/env bash
# Runs the main job from each way of installing fendex, outside the checkout. It works on the last
# commit, and installs and then removes the Debian package, so it needs root.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
install_packages git pkg-config dpkg-dev file man-db zsh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$root/docs/samples/book.epd" sample.epd

# finds_duplicates WAY COMMAND...
finds_duplicates() {
    "${@:2}" >output
    grep -Eq '\b5 +positions' output
    echo "works: $1"
}

git clone --quiet "file://$root" clone
finds_duplicates "a clone" clone/scripts/run.sh sample.epd
cmake --build clone/build --parallel "$(nproc)" --target fendex_shared fendex_sqlite man_page >/dev/null

cmake --install clone/build --prefix "$scratch/prefix" >/dev/null
finds_duplicates "cmake --install" prefix/bin/fendex index sample.epd -o installed.db
library=$(find "$scratch/prefix" -name libfendex.so.1)
readelf -d "$library" | grep -F 'soname: [libfendex.so.1]'
diff <(nm -D --defined-only "$library" | awk '{print $3}' | sort) \
    <(cat prefix/include/fendex/*.h | tr '\n' ' ' | grep -oP 'FENDEX_API [^(#]*\b\Kfendex_\w+(?=\()' | sort)
man --warnings -l prefix/share/man/man1/fendex.1 2>warnings | grep -e --min-count >/dev/null
test ! -s warnings
zsh -n prefix/share/zsh/vendor-completions/_fendex
PATH=$scratch/prefix/bin:$PATH bash -c 'source prefix/share/bash-completion/completions/fendex
    COMP_WORDS=(fendex dedup --exc) COMP_CWORD=2; _fendex; test "${COMPREPLY[*]}" = --exclude
    COMP_WORDS=(fendex dedup --keep m) COMP_CWORD=3; _fendex; test "${COMPREPLY[*]}" = "max min mean"'

export PKG_CONFIG_PATH=${library%/*}/pkgconfig
read -ra flags < <(pkg-config --cflags --libs fendex)
cc clone/docs/example/example.c -o shared "${flags[@]}" -Wl,-rpath,"${library%/*}"
finds_duplicates "pkg-config" ./shared sample.epd pkg-config.db
read -ra flags < <(pkg-config --cflags --libs --static fendex)
cc clone/docs/example/example.c -o static "${flags[@]/#-lfendex/-l:libfendex.a}"
finds_duplicates "pkg-config --static" ./static sample.epd static.db

for way in "find_package -DCMAKE_PREFIX_PATH=$scratch/prefix" "FetchContent -DFENDEX_URL=file://$root"; do
    cmake -S clone/docs/example -B "${way%% *}" "${way#* }" >/dev/null
    cmake --build "${way%% *}" --parallel "$(nproc)" --target example example_static >/dev/null
    finds_duplicates "${way%% *}" "${way%% *}/example" sample.epd "${way%% *}.db"
    finds_duplicates "${way%% *}, static" "${way%% *}/example_static" sample.epd "${way%% *}-static.db"
done

(cd clone/build && cpack >/dev/null)
package=(clone/build/fendex_*.deb)
dpkg-deb --field "${package[0]}" Depends | grep libsqlite3 | grep libarchive | grep libgomp
trap 'dpkg --purge fendex >/dev/null; rm -rf "$scratch"' EXIT
dpkg --install "${package[0]}" >/dev/null
finds_duplicates "the Debian package" /usr/bin/fendex index sample.epd -o packaged.db
