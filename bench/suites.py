"""The suites on FEN lines, and the choice among all. bench/run.sh starts this in its data folder."""

import argparse
import json
import os
from pathlib import Path

from data import COMMON, HERE, LINES, SAMPLE, counted, fendex, need, printed
from harness import Run, output_of, race, ratio
from instructions import instructions
from jobs import cleaning, copies, curating, frames, growing, openings, training
from questions import questions
from sizes import sized, spill, turns

COLUMNS = ", ".join(f"{name}: 'VARCHAR'" for name in "abcdef")
CORPUS = f"read_csv('corpus.epd', delim = ' ', header = false, auto_detect = false, columns = {{{COLUMNS}}})"
GROUP_BY = f"SELECT a, b, c, d, count(*) FROM {CORPUS} GROUP BY ALL"
REPORT = (
    "SELECT a || ' ' || b || ' ' || c || ' ' || d AS key, count(*) AS count,"
    " list(a || ' ' || b || ' ' || c || ' ' || d || ' ' || e || ' ' || f) AS strings"
    f" FROM {CORPUS} GROUP BY a, b, c, d HAVING count(*) > 1 ORDER BY count DESC"
)


def floor() -> Run:
    return Run("Copy with fsync (the floor)", "dd if=corpus.epd of=out/copy bs=1M conv=fsync")


def report(rounds: int) -> None:
    need()
    json_run, text, table = (
        fendex(f"`fendex dupes`, {kind}", f"dupes corpus.epd -o out/a.{kind}") for kind in ["json", "txt", "csv"]
    )
    duckdb = Run(
        "DuckDB, groups with their strings as JSON",
        f"duckdb -c \"SET threads = 2; COPY ({REPORT}) TO 'out/a.json'\"",
        counted("wc -l < out/a.json"),
    )
    race("Report", [json_run, text, table, duckdb, floor()], rounds)
    ratio("DuckDB / fendex", duckdb, json_run)
    ratio("text / JSON", text, json_run)
    ratio("CSV / JSON", table, json_run)


def index(rounds: int) -> None:
    need("sample.epd")
    ours = fendex("`fendex index`", "index corpus.epd -o out/a.db")
    single = fendex("`fendex index`, 1 thread", "index corpus.epd -o out/a.db --threads 1")
    duckdb = Run(
        "DuckDB, into a table",
        f'duckdb out/a.db "SET threads = 2; CREATE TABLE t AS {GROUP_BY}"',
        counted("duckdb -noheader -list out/a.db 'SELECT count(*) FROM t'"),
    )
    others = [
        Run(
            "`sort -u`",
            "LC_ALL=C sort -u -t ' ' -k 1,4 --parallel 2 -S 4G corpus.epd -o out/a",
            counted("wc -l < out/a"),
            rounds=1,
        ),
        Run("`awk`", "awk '!seen[$1 FS $2 FS $3 FS $4]++' corpus.epd > out/a", counted("wc -l < out/a"), rounds=1),
        Run(
            f"python-chess, scaled from {SAMPLE:,} lines",
            f"chess-python {HERE}/chess_peer.py count sample.epd",
            lambda: f"{output_of('cat stdout')} in the sample; fendex "
            f"{output_of('fendex canon sample.epd | sort -u | wc -l')}",
            rounds=1,
            scale=LINES / SAMPLE,
        ),
    ]
    copy = floor()
    race("Index", [ours, single, duckdb, copy, *others], rounds)
    for peer in [duckdb, *others]:
        ratio(f"{peer.name} / fendex", peer, ours)
    ratio("1 thread / 2 threads", single, ours)
    ratio("fendex / the floor", ours, copy)
    print(f"- index size / input size: {ours.written_mb / copy.written_mb:.2f}")


def kernels(_: int) -> None:
    need()
    rows = [line.split() for line in output_of("kernel_speed corpus.epd").splitlines()]
    if len({checksum for _, _, checksum in rows}) != 1:
        raise SystemExit("the kernels disagree")
    print("\n## Parse, key and hash, one thread\n")
    for name, nanoseconds, _checksum in rows:
        print(f"- {name}: {nanoseconds} ns a line, {float(rows[0][1]) / float(nanoseconds):.2f} times scalar")


def dedup(rounds: int) -> None:
    need("corpus.csv", "corpus.epd.zst")
    plain, table, packed = (
        fendex(f"`fendex dedup`, {kind}", f"dedup corpus.{suffix} -o out/a")
        for kind, suffix in [("lines", "epd"), ("CSV", "csv"), ("zstd", "epd.zst")]
    )
    single = fendex("`fendex dedup`, 1 thread", "dedup corpus.epd -o out/a --threads 1")
    duckdb = Run(
        "DuckDB, `COPY` to a file",
        f"duckdb -c \"SET threads = 2; COPY ({GROUP_BY}) TO 'out/a' (HEADER false)\"",
        counted("wc -l < out/a"),
    )
    unpack = Run("`zstd -d`", "zstd -dc corpus.epd.zst > /dev/null")
    copy = floor()
    race("Dedup", [plain, single, table, packed, duckdb, unpack, copy], rounds)
    ratio("DuckDB / fendex", duckdb, plain)
    ratio("1 thread / 2 threads", single, plain)
    ratio("fendex / the floor", plain, copy)
    ratio("CSV / lines", table, plain)
    ratio("zstd / the slower of lines and `zstd -d`", packed, max(plain, unpack, key=lambda run: run.seconds))


def tables(rounds: int) -> None:
    """The corpus with a score, a result and a depth, beside its bare lines."""
    need("labelled.csv")
    bare, *others = (
        fendex(f"`{words}`", f"{words} -o out/a")
        for words in [
            "dedup corpus.epd",
            "dedup corpus.epd --strict",
            "dedup labelled.csv",
            "dedup labelled.csv --label depth --keep max",
            "dupes corpus.epd --format json",
            "dupes labelled.csv --format json",
            "index corpus.epd",
            "index labelled.csv",
        ]
    )
    others += [
        Run(f"`convert labelled.csv --to {form}`", f"fendex convert labelled.csv --to {form} --threads 2 -o out/a")
        for form in ["bullet", "jsonl"]
    ]
    race("Labelled tables", [bare, *others], rounds)
    for run in others:
        ratio(f"{run.name} / {bare.name}", run, bare)


def evaluations(rounds: int) -> None:
    need("evals.jsonl")
    ours = fendex("`fendex dedup` to nowhere", "dedup evals.jsonl -o /dev/null")
    duckdb = Run(
        "DuckDB, `count(DISTINCT fen)`",
        "duckdb -noheader -list -c \"SET threads = 2; SELECT count(DISTINCT fen) FROM read_json('evals.jsonl',"
        " format = 'newline_delimited', columns = {fen: 'VARCHAR'})\"",
        counted("cat stdout"),
    )
    race("Evaluations as JSON Lines", [ours, duckdb], rounds)
    ratio("DuckDB / fendex", duckdb, ours)


def options(rounds: int) -> None:
    need("third.epd", "third.epd.gz", "third-lenient.epd")
    output_of("fendex index corpus.epd -o corpus.db --force")
    plain = fendex("`dedup` to nowhere", "dedup third.epd -o /dev/null")
    others = [
        *(
            fendex(f"`{words}`", f"dedup third.epd -o /dev/null {words}")
            for words in ["--strict", "--fix", "--symmetry all", "--exclude corpus.db"]
        ),
        Run("`check`", "fendex check third.epd --threads 2 -o /dev/null", statuses=(0, 1)),
        fendex("lenient spellings", "dedup third-lenient.epd -o /dev/null"),
        fendex("from `.gz`", "dedup third.epd.gz -o /dev/null"),
        fendex("to `.gz`", "dedup third.epd -o out/a.gz"),
    ]
    race("Options", [plain, *others], 2 * rounds)
    for other in others:
        ratio(f"{other.name} / plain", other, plain)
    os.remove("corpus.db")


def upkeep(rounds: int) -> None:
    need("tenth.epd")
    output_of("fendex index corpus.epd -o corpus.db --force")
    build = fendex("`index`", "index corpus.epd -o out/a.db")
    append = fendex("`--append` of a tenth as many", "index tenth.epd -o out/a.db --append")
    append.before = "cp corpus.db out/a.db"
    verify = fendex("`verify`", "verify corpus.db")
    for count in [100, 1000]:
        output_of(
            f"rm -rf parts{count}; mkdir parts{count}; cd parts{count}; head -n {100 * count} ../corpus.epd |"
            " split -l 100 -a 4; for part in *; do fendex index $part -o $part.db -q; rm $part; done"
        )
    few, many = (fendex(f"`merge` of {count:,} small indexes", f"merge parts{count} -o out/a") for count in [100, 1000])
    output_of("rm -rf sources; mkdir sources; cd sources; head -n 90000 ../corpus.epd | split -l 3 -a 4")
    whole = fendex("30,000 sources as one file", "index sources -o out/a", 1)
    shards = fendex("The same as 64 shards", "index sources -o out/a --shards 64", 1)
    race("Upkeep", [build, append, verify, few, many, whole, shards], rounds)
    ratio("append / build", append, build)
    ratio("verify / build", verify, build)
    ratio("1,000 indexes / 100", many, few)
    print(f"- size of 64 shards / one file: {shards.written_mb / whole.written_mb:.2f}")
    output_of("rm -rf corpus.db parts100 parts1000 sources")


def lookups(rounds: int) -> None:
    need("queries.epd")
    output_of("fendex index corpus.epd -o corpus.db --force")
    hits = counted("grep -c '\"found\": *true' out/a")
    ours = Run("`fendex lookup`", "fendex lookup corpus.db --format json < queries.epd > out/a", hits)
    peer = Run(
        "python-chess and sqlite3", f"chess-python {HERE}/chess_peer.py lookup corpus.db < queries.epd > out/a", hits, 1
    )
    race("Lookup", [ours, peer], rounds)
    ratio("Python / fendex", peer, ours)
    os.remove("corpus.db")


def small(rounds: int) -> None:
    need("small.epd")
    ours = Run("`fendex index`", "fendex index small.epd -o out/a.db --summary -", printed("positions"))
    peer = Run("`sqlite3` importing the lines", "sqlite3 out/a.db 'CREATE TABLE t(fen)' '.import small.epd t'")
    race("1,000 lines", [ours, peer], 20 * rounds)
    ratio("sqlite3 / fendex", peer, ours)


def slow(_: int) -> None:
    need("lenient.epd", "rejected.epd", "same.epd")
    cases = [
        ("tidy", "corpus"),
        ("lenient", "lenient"),
        ("but one rejected", "rejected"),
        ("the same position", "same"),
    ]
    race(
        "Slow cases",
        [
            fendex(f"`{verb}`, every line {kind}", f"{verb} {name}.epd -o out/a")
            for verb in ["index", "dedup"]
            for kind, name in cases
        ],
        1,
    )


def memory(_: int) -> None:
    need()
    race(
        "Under --memory 128M",
        [
            fendex(f"`{verb}`", f"{verb} corpus.epd -o out/a --memory 128M")
            for verb in ["index", "dedup", "dupes", "stats"]
        ],
        1,
    )


def huge(_: int) -> None:
    need("huge.epd")
    base = fendex(f"`index`, {LINES:,} lines", "index corpus.epd -o out/a.db --memory 1G")
    large = fendex(f"`index`, {10 * LINES:,} lines", "index huge.epd -o out/a.db --memory 1G")
    copy = Run("Copy of the large file with fsync", "dd if=huge.epd of=out/copy bs=1M conv=fsync")
    same = Run(
        f"`index`, one position {5 * LINES:,} times, from a pipe",
        f'yes "$(head -n 1 corpus.epd)" | head -n {5 * LINES} | fendex index - -o out/a.db --memory 128M {COMMON}',
        printed("positions"),
    )
    race("Under --memory 1G (the last row: 128M)", [base, large, copy, same], 1)
    print(f"- time a line, large / small: {large.seconds / base.seconds / 10:.2f}")


def race_spark(name: str, lines: int, slices: int) -> None:
    submit = f"spark-submit --master {os.environ['FENDEX_MASTER']} --executor-memory 4G --conf spark.ui.enabled=false"
    seconds: list[float] = []

    def totals() -> object:
        summary = json.loads(output_of("grep '^{' stdout"))
        seconds.append(summary["seconds"])
        return f"{summary['positions']:,}; {summary['seconds']} s once Spark has started"

    slice_size = Path(name).stat().st_size // slices
    ours = Run(
        "`spark_index.py`",
        f"{submit} {HERE.parent}/scripts/spark_index.py {name} -o out/a --shards 2"
        f" --slice-size {slice_size} --fendex {output_of('command -v fendex')}",
        totals,
    )
    peer = Run("Spark's `groupBy`", f"{submit} {HERE}/spark_peer.py $PWD/{name} $PWD/out/a", totals)
    race(
        f"Spark, {lines:,} lines (CPU and memory: the driver alone)",
        [fendex("One machine", f"index {name} -o out/a --shards 2 --memory 4G"), ours, peer],
        1,
    )
    ratio("groupBy / fendex, whole command", peer, ours)
    print(f"- groupBy / fendex, once Spark has started: {seconds[1] / seconds[0]:.2f}")


def spark(_: int) -> None:
    need("huge.epd")
    race_spark("corpus.epd", LINES, 2)
    race_spark("huge.epd", 10 * LINES, 8)


def main() -> None:
    usual = [report, index, kernels, dedup, tables, evaluations, options, upkeep, copies, training, openings, lookups]
    usual += [growing, curating, questions, cleaning, frames, small, slow, memory, spill, turns, instructions]
    suites = {suite.__name__: suite for suite in [*usual, huge, sized, spark]}
    parser = argparse.ArgumentParser(prog="bench/run.sh")
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(suites)}; default: all but the last three")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"no such suite: {', '.join(unknown)}")
    print(output_of("fendex --version; grep -m 1 'model name' /proc/cpuinfo"))
    for name in arguments.suites or list(suites)[:-3]:
        suites[name](arguments.rounds)


if __name__ == "__main__":
    main()
