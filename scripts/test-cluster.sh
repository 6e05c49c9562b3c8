#!/usr/bin/env bash
# Runs the Spark job on a local cluster, once undisturbed and once with a worker killed in the middle
# of a task, and compares each result with a build on one machine. Needs micromamba.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=scripts/cluster.sh
source "$root/scripts/cluster.sh"

install_test_packages
build "$root/build" all
fendex=$root/build/fendex
scratch=$(mktemp -d)
trap 'stop_cluster; rm -rf "$scratch"' EXIT
cd "$scratch"
start_cluster "$scratch"

mkdir data
{ "$root/build/bench/generate" fen 100000 && echo junk; } >data/a.epd
"$root/build/bench/generate" pgn 200000 >data/b.pgn
"$root/build/bench/generate" fen 20000 | gzip >data/c.epd.gz
echo 'These are my games.' >data/README
printf 'eco,name,pgn\nB00,Open,1. e4\nA40,Closed,1. d4\n' >names.csv
options=(--shards 3 --ep pseudo --skip-bad --names names.csv --places 3)
"$fendex" index data -o expected "${options[@]}" --rejects expected.bad --quiet 2>/dev/null

contents() {
    for shard in "$1"/shard-*.db; do
        for view in positions occurrences moves rejects sources meta games game_positions names; do
            sqlite3 "$shard" "SELECT * FROM $view"
        done
    done
    cat "$1/manifest.json"
}

# run_job OUTPUT PROGRAM
run_job() {
    submit "$root/scripts/spark_index.py" data -o "$1" "${options[@]}" --slice-size 1M --fendex "$2" \
        --rejects "$1.bad" &>"$1.log" ||
        { tail -n 40 "$1.log" >&2 && return 1; }
    cmp <(contents expected) <(contents "$1")
    cmp expected.bad "$1.bad"
    test "$(stat -c %a expected)" = "$(stat -c %a "$1")"
    "$fendex" verify "$1"
}

# The tasks run as another user, where this one may become it.
cp "$fendex" .
chmod 755 .
cat >other-user <<END
#!/bin/bash
[[ \$1 == seal || \$EUID != 0 ]] || exec setpriv --reuid 65534 --regid 65534 --clear-groups ./fendex "\$@"
exec ./fendex "\$@"
END
chmod +x other-user
run_job calm "$scratch/other-user"
grep -E 'indexing ([89]|1[0-9]) parts' calm.log

# This stand-in holds one task back after it has written its part, and names the worker it runs on.
cat >stalling <<END
#!/bin/bash
"$fendex" "\$@" || exit
if [[ \$1 == index && \$* == *000000003.db* ]] && mkdir stalled 2>/dev/null; then
    ps -o sess= -p \$\$ >stalled/worker
    sleep 120
fi
END
chmod +x stalling
run_job disturbed "$scratch/stalling" &
job=$!
wait_for stalled/worker '[0-9]'
read -r victim <stalled/worker
[[ " ${cluster_pids[*]:1} " == *" $victim "* ]]
kill_daemon "$victim"
wait "$job"
grep -m 1 -o 'Lost executor [0-9]*' disturbed.log
echo "2 passed, 0 failed"
