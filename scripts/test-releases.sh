#!/usr/bin/env bash
# Holds today's code to the promises made to users of each release. Today's program must give the
# release's answers, and read its indexes whole. The calls of its Python package must work in today's,
# which needs micromamba.
# The releases come from the git history. What docs/changelog.md lists as changed is asked for in the
# words that give the old result, or not at all.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

releases=(5e64aad afbab56 f183765)

install_test_packages
install_packages git zlib1g-dev curl python3-dev
install_python_tools
build "$root/build" all -DFENDEX_PYTHON=ON -DPython_EXECUTABLE="$python"
today=$root/build/fendex
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir data
{ "$root/build/bench/generate" fen 30000 && cat "$root/docs/samples/book.epd" && echo junk; } >data/lines.epd
{ "$root/build/bench/generate" pgn 20000 && echo '1. e4 (1. d4 d5 (1... Nf6)) e5 (1... c5) 1-0'; } >data/games.pgn
echo '8/8/8/8/8/8/k7/7K w - - 0 1' >more.fen
"$root/build/bench/generate" plain 3000 >training.plain
printf 'eco,name,pgn\nB00,King pawn,1. e4\nA40,Queen pawn,1. d4\n' >names.csv

# Whether the release in hand has what afbab56 added: format 2, more commands, and Python.
is_from_afbab56() {
    git -C "$root" merge-base --is-ancestor afbab56 "$release"
}

# make_indexes PROGRAM FOLDER
make_indexes() {
    mkdir "$2"
    "$1" index data/lines.epd -o "$2/lines.db" --skip-bad --quiet
    "$1" index data/games.pgn -o "$2/games.db" --variations --quiet
    "$1" index data -o "$2/shards" --shards 3 --variations --skip-bad --quiet
    is_from_afbab56 || return 0
    "$1" index data/games.pgn -o "$2/named.db" --names names.csv --places 3 --quiet
    "$1" index data/games.pgn -o "$2/book.db" --max-ply 12 --min-count 2 --quiet
} 2>/dev/null

views() {
    local names=(positions occurrences spellings duplicates moves rejects sources meta)
    ! is_from_afbab56 || names+=(games game_positions names)
    for file in "$1"/*.db "$1"/shards/*.db; do
        for view in "${names[@]}"; do
            sqlite3 "$file" "SELECT * FROM $view" | sed '/^build|/d' | sort
        done
    done
}

# served_answers PROGRAM INDEX
served_answers() (
    exec 3< <(exec "$1" serve "$2" --port 0)
    server=$!
    trap 'kill "$server"' EXIT
    read -r address <&3
    for route in 'position?q=e4&limit=5' 'position?q=junk' 'games.pgn?q=startpos&limit=3' 'game.pgn?id=1' \
        'duplicates?page=1'; do
        curl --silent --noproxy '*' --write-out '%{http_code} %{content_type}\n' "${address}api/$route"
    done
)

# opening_answers PROGRAM INDEX
opening_answers() {
    "$1" games "$2" startpos --limit 3 || echo "exit $?"
    [[ $2 == */named.db ]] || "$1" games "$2" startpos --limit 30 --where 'result = 1' || echo "exit $?"
    "$1" export "$2" --to csv --where 'pieces > 30'
    [[ $2 != */named.db && $2 != */book.db ]] || "$1" export "$2" --to polyglot --min-count 2 | od -An -tx1
    served_answers "$1" "$2"
}

# index_answers PROGRAM FOLDER
index_answers() {
    for index in "$2"/*; do
        "$1" verify "$index"
        [[ $index == */named.db ]] || "$1" stats "$index" --format json
        "$1" export "$index"
        "$1" export "$index" --order count --limit 50
        "$1" lookup "$index" "1. e4" "1. d4 d5" --format json || test $? = 1
        for format in text json csv; do
            "$1" dupes "$index" --format "$format"
        done
        [[ $index == */book.db ]] || "$1" dedup data/lines.epd --only "$index" --skip-bad --quiet
        ! is_from_afbab56 || opening_answers "$1" "$index"
    done 2>/dev/null
}

text_answers() {
    local jobs=("canon data" "dedup data/lines.epd --fix" "check data --format json"
        "stats data --format json" "dupes data" "dupes data --symmetry all --format json"
        "dupes data --conflicts --label id --format json")
    ! is_from_afbab56 || jobs+=("convert training.plain --to "{csv,jsonl,epd,texel,binpack,sfbin,marlin,viri,bullet}
        "convert data/games.pgn --to fen --where ply<9" "dedup data/games.pgn --take "{end,moves}
        "dedup data/lines.epd --skip-bad --sample 10% --shuffle --seed 3"
        "dedup data/lines.epd --skip-bad --holdout held.epd --force -o /dev/null --summary -")
    for words in "${jobs[@]}"; do
        # shellcheck disable=SC2086 # the words are to be split
        "$1" $words || echo "exit $?"
    done 2>/dev/null
}

holds() {
    "$python" "$root/scripts/check_answers.py" "$1"
}

# python_answers CHECKOUT MODULE: of its Python code, with that compiled module.
python_answers() {
    rm -rf package
    mkdir package
    cp -r "$1/python/fendex" package
    cp "$2" package/fendex/_core.abi3.so
    PYTHONPATH=$scratch/package "$python_tools/bin/python" -B "$root/scripts/release_calls.py"
}

for release in "${releases[@]}"; do
    mkdir "$release"
    git -C "$root" archive "$release" | tar -x -C "$release"
    root=$scratch/$release build "$release/build" fendex -DFENDEX_TESTS=OFF -DCMAKE_C_FLAGS_RELEASE=-O1 \
        -DFENDEX_PYTHON=ON -DPython_EXECUTABLE="$python"
    old=$release/build/fendex

    rm -rf old new
    make_indexes "$old" old
    make_indexes "$today" new
    views old >expected
    views new | cmp - expected
    text_answers "$old" >expected
    text_answers "$today" | holds expected
    echo "works: the commands of $release"

    index_answers "$old" old >expected
    index_answers "$today" old | holds expected
    index_answers "$today" new | holds expected
    if is_from_afbab56; then
        cmake --build "$release/build" --target fendex_python >/dev/null
        python_answers "$release" "$release/build/python/_core.abi3.so" >expected
        python_answers "$root" "$root/build/python/_core.abi3.so" | holds expected
        echo "works: the Python calls of $release in today's package"
    fi
    "$today" merge old/lines.db old/games.db -o merged.db --force --quiet 2>/dev/null
    "$today" merge old/shards -o unsharded.db --force --quiet 2>/dev/null
    for index in old/lines.db old/games.db merged.db unsharded.db; do
        "$today" index more.fen --append -o "$index" --quiet
        "$today" verify "$index" --quiet
    done
    "$today" index data/games.pgn --append --replace --max-ply 9 -o old/games.db --quiet 2>/dev/null
    "$today" verify old/games.db --quiet
    cmp <("$today" export merged.db --quiet) <("$today" export unsharded.db --quiet)
    echo "works: the indexes of $release"
done
