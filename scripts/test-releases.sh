#!/usr/bin/env bash
# Holds today's code to the promises made to users of each release. A release's own program, compiled
# against its own header, must give its old answers on today's shared library, and today's program
# must read the release's indexes whole. The releases come from the git history.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

releases=(5e64aad)

install_test_packages
install_packages git zlib1g-dev
build "$root/build" all
today=$root/build/fendex
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir data
{ "$root/build/bench/generate" fen 30000 && cat "$root/docs/sample.epd" && echo junk; } >data/lines.epd
{ "$root/build/bench/generate" pgn 20000 && echo '1. e4 (1. d4 d5 (1... Nf6)) e5 (1... c5) 1-0'; } >data/games.pgn
echo '8/8/8/8/8/8/k7/7K w - - 0 1' >more.fen

# make_indexes PROGRAM FOLDER
make_indexes() {
    mkdir "$2"
    "$1" index data/lines.epd -o "$2/lines.db" --skip-bad --quiet
    "$1" index data/games.pgn -o "$2/games.db" --variations --quiet
    "$1" index data -o "$2/shards" --shards 3 --variations --skip-bad --quiet
} 2>/dev/null

views() {
    for file in "$1"/*.db "$1"/shards/*.db; do
        for view in positions occurrences spellings duplicates moves rejects sources meta; do
            sqlite3 "$file" "SELECT * FROM $view" | sort
        done
    done
}

# index_answers PROGRAM FOLDER
index_answers() {
    for index in "$2"/*; do
        "$1" verify "$index"
        "$1" stats "$index" --format json
        "$1" export "$index"
        "$1" export "$index" --order count --limit 50
        "$1" lookup "$index" "1. e4" "1. d4 d5" --format json || test $? = 1
        for format in text json csv; do
            "$1" dupes "$index" --format "$format"
        done
        "$1" dedup data/lines.epd --only "$index" --skip-bad --quiet
    done 2>/dev/null
}

text_answers() {
    for words in "canon data" "dedup data/lines.epd --fix" "dedup data/games.pgn" "check data --format json" \
        "stats data --format json" "dupes data" "dupes data --symmetry all --format json" "dupes data --conflicts"; do
        # shellcheck disable=SC2086 # the words are to be split
        "$1" $words || echo "exit $?"
    done 2>/dev/null
}

holds() {
    "$python" "$root/scripts/check_answers.py" "$1"
}

for release in "${releases[@]}"; do
    mkdir "$release"
    git -C "$root" archive "$release" | tar -x -C "$release"
    root=$scratch/$release build "$release/build" fendex -DFENDEX_TESTS=OFF
    old=$release/build/fendex
    relinked=$release/relinked
    cc -std=c11 -D_GNU_SOURCE -I"$release/include" -I"$release/src" "$release"/src/cli/*.c -o "$relinked" \
        -L"$root/build" -Wl,-rpath,"$root/build" -l:libfendex.so.0
    readelf -d "$relinked" | grep -F '[libfendex.so.0]' >/dev/null

    rm -rf old new
    make_indexes "$old" old
    make_indexes "$relinked" new
    views old >expected
    views new | cmp - expected
    text_answers "$old" >expected
    text_answers "$relinked" | holds expected
    text_answers "$today" | holds expected
    echo "works: the program of $release on today's library"

    index_answers "$old" old >expected
    index_answers "$relinked" old | holds expected
    index_answers "$today" old | holds expected
    index_answers "$relinked" new | holds expected
    "$today" merge old/lines.db old/games.db -o merged.db --force --quiet 2>/dev/null
    "$today" merge old/shards -o unsharded.db --force --quiet 2>/dev/null
    for index in old/lines.db old/games.db merged.db unsharded.db; do
        "$today" index more.fen --append -o "$index" --quiet
        "$today" verify "$index" --quiet
    done
    cmp <("$today" export merged.db) <("$today" export unsharded.db)
    echo "works: the indexes of $release"
done
