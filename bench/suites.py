"""The benchmarks. bench/run.sh starts this in its data folder, with fendex and the peers on PATH."""
import argparse
import json
import os
from collections.abc import Callable
from pathlib import Path

from harness import Run, output_of, race, ratio

HERE = Path(__file__).resolve().parent
LINES = int(os.environ.get("FENDEX_BENCH_LINES", 10_000_000))
SAMPLE = min(100_000, LINES)
COMMON = "--threads 2 --summary -"
COLUMNS = ", ".join(f"{name}: 'VARCHAR'" for name in "abcdef")
CORPUS = f"read_csv('corpus.epd', delim = ' ', header = false, auto_detect = false, columns = {{{COLUMNS}}})"
GROUP_BY = f"SELECT a, b, c, d, count(*) FROM {CORPUS} GROUP BY ALL"
REPORT = (
    "SELECT a || ' ' || b || ' ' || c || ' ' || d AS key, count(*) AS count,"
    " list(a || ' ' || b || ' ' || c || ' ' || d || ' ' || e || ' ' || f) AS strings"
    f" FROM {CORPUS} GROUP BY a, b, c, d HAVING count(*) > 1 ORDER BY count DESC"
)
RECIPES = {
    "corpus.epd": f"generate fen {LINES}",
    "corpus.epd.zst": "zstd -c corpus.epd",
    "corpus.csv": 'awk \'BEGIN {print "id,fen"} {print NR "," $0}\' corpus.epd',
    "third.epd": f"generate fen {LINES * 3 // 10} 2",
    "third.epd.gz": "gzip -c third.epd",
    "third-lenient.epd": "tr ' ' _ < third.epd",
    "tenth.epd": f"generate fen {LINES // 10} 3",
    "evals.jsonl": f"generate evals {LINES * 3 // 10}",
    "sample.epd": f"head -n {SAMPLE} corpus.epd",
    "small.epd": "head -n 1000 corpus.epd",
    "queries.epd": f"awk 'NR % {LINES // SAMPLE} == 0' corpus.epd",
    "games.pgn": f"generate pgn {LINES * 3 // 10}",
    "train.plain": f"generate plain {LINES}",
    **{f"train.{form}": f"fendex convert train.plain --to {form} -q" for form in ["binpack", "viri", "bullet"]},
    "puzzles.csv": f"generate puzzles {LINES // 2}",
    "one-opening.pgn": f"seq {LINES // 10} | sed 's/.*/[White \"P &\"]\\n{'Nf3 Nf6 Ng1 Ng8 ' * 5}*/'",
    "lenient.epd": "tr ' ' _ < corpus.epd",
    "rejected.epd": "sed '1!s/ [wb] / x /' corpus.epd",
    "huge.epd": f"(generate fen {5 * LINES} 11 > a & generate fen {5 * LINES} 12 > b; wait; cat a b; rm a b)",
    "same.epd": f'yes "$(head -n 1 corpus.epd)" | head -n {LINES}',
}


def need(*names: str) -> None:
    for name in ["corpus.epd", *names]:
        if not Path(name).exists():
            output_of(f"{RECIPES[name]} > partial && mv partial {name}")


def printed(name: str) -> Callable[[], object]:
    return lambda: json.loads(Path("stdout").read_text().splitlines()[-1])[name]


def counted(command: str) -> Callable[[], object]:
    return lambda: int(output_of(command))


def fendex(name: str, words: str, rounds: int = 0) -> Run:
    verb, rest = words.split(" ", 1)
    return Run(name, f"fendex {verb} {COMMON} --skip-bad {rest}", printed("positions"), rounds)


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


def openings(rounds: int) -> None:
    need("games.pgn", "queries.epd")
    ours = fendex("`fendex index`", "index games.pgn -o out/a.db")
    peer = Run("pgn-extract", "pgn-extract -s -Wepd --nofauxep games.pgn -o out/a")
    race("PGN", [ours, peer], rounds)
    ratio("pgn-extract / fendex", peer, ours)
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


def game_files() -> list[str]:
    """FENDEX_BENCH_PGN names real games to run beside the generated ones."""
    need("games.pgn")
    return [*filter(None, [os.environ.get("FENDEX_BENCH_PGN")]), "games.pgn"]


def copies(rounds: int) -> None:
    for name in game_files():
        ours, moves = (fendex(f"`--take {take}`", f"dedup {name} --take {take} -o out/a") for take in ["game", "moves"])
        peer = Run("`pgn-extract -D`", f"pgn-extract -s -D {name} -o out/a", counted("grep -c '^.Event ' out/a"))
        race(f"Copies of games in {name}", [ours, moves, peer], rounds)
        ratio("pgn-extract / fendex", peer, ours)
    need("one-opening.pgn", "puzzles.csv")
    output_of(f"head -n {LINES // 50} one-opening.pgn > part.pgn")
    few, many = (fendex(name, f"dedup {name} --take game --memory 128M") for name in ["part.pgn", "one-opening.pgn"])
    race("Other players with the same 20 plies", [few, many], 1)
    ratio("ten times the games", many, few)
    exact, *near = (
        fendex(f"`dupes {option}`", f"dupes puzzles.csv {option} -o out/a.json")
        for option in ["--take start", "--near 2", "--near 4"]
    )
    race("Near puzzles", [exact, *near], rounds)
    for run in near:
        ratio(f"{run.name} / exact", run, exact)


def training(rounds: int) -> None:
    forms = ["plain", "binpack", "viri", "bullet"]
    need(*(f"train.{form}" for form in forms))
    plain, *binary = (fendex(f"`dedup` of {form}", f"dedup train.{form} -o out/a") for form in forms)
    convert = Run("`convert` of plain to binpack", "fendex convert train.plain --threads 2 -o out/a.binpack")
    quiet = "--where 'ply >= 16 and not check and not capture'"
    filtered = [fendex(f"{form} with `--where`", f"dedup train.{form} {quiet} -o out/a") for form in forms[:2]]
    shuffled = fendex("binpack, `--shuffle --memory 128M`", "dedup train.binpack --shuffle --memory 128M -o out/a")
    race("Training sets", [plain, *binary, convert, *filtered, shuffled], rounds)
    for run in [*binary, convert, filtered[0]]:
        ratio(f"{run.name} / plain", run, plain)
    ratio("binpack with `--where` / without", filtered[1], binary[0])


def main() -> None:
    usual = [report, index, kernels, dedup, evaluations, options, upkeep, copies, training, openings, small, slow, memory]
    suites = {suite.__name__: suite for suite in [*usual, huge, spark]}
    parser = argparse.ArgumentParser(prog="bench/run.sh")
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(suites)}; default: all but the last two")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"no such suite: {', '.join(unknown)}")
    print(output_of("fendex --version; grep -m 1 'model name' /proc/cpuinfo"))
    for name in arguments.suites or list(suites)[:-2]:
        suites[name](arguments.rounds)


if __name__ == "__main__":
    main()
