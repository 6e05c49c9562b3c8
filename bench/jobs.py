"""The suites on games, puzzles, training sets and data frames."""

import os
from pathlib import Path

from data import COMMON, HERE, LINES, THINNED, counted, fendex, need, printed
from harness import Run, output_of, race, ratio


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
    roomy = fendex("The same with the default memory", "dedup one-opening.pgn --take game")
    race("Other players with the same 20 plies, under --memory 128M", [few, many, roomy], 1)
    ratio("ten times the games", many, few)
    exact, *near = (
        fendex(f"`dupes {option}`", f"dupes puzzles.csv {option} -o out/a.json")
        for option in ["--take start", "--near 2", "--near 4"]
    )
    race("Near puzzles", [exact, *near], rounds)
    for run in near:
        ratio(f"{run.name} / exact", run, exact)


def curating(rounds: int) -> None:
    name = game_files()[0]
    tree, index = (
        Run(f"`{verb}` to 40 plies", f"fendex {verb} {name} --max-ply 40 -o out/a --threads 2")
        for verb in ["tree", "index"]
    )
    whole = Run("`index`", f"fendex index {name} -o out/a --threads 2")
    race(f"A tree of {name}", [tree, index, whole], 3 * rounds)
    ratio("tree / index to 40 plies", tree, index)
    need("puzzles.csv")
    output_of("fendex index puzzles.csv -o puzzles.db --force; fendex export puzzles.db --limit 1000 > asked.epd")
    export = Run("`export`", "fendex export puzzles.db -o out/a --threads 2")
    lookups = [
        Run(f"`lookup --near 2` of {count:,}", f"head -n {count} asked.epd | fendex lookup puzzles.db --near 2 > out/a")
        for count in [1, 1000]
    ]
    race("Near puzzles in an index", [export, *lookups], rounds)
    for run in lookups:
        ratio(f"{run.name} / export", run, export)
    output_of("rm puzzles.db asked.epd")


def openings(rounds: int) -> None:
    for name in game_files():
        ours, thinned = (
            Run(f"`fendex index{words}`", f"fendex index {name} -o out/a.db{words} {COMMON}", printed("records"))
            for words in ["", " --min-count 2 --places 8"]
        )
        book = Run(
            "`index --max-ply 40`, then a book",
            f"fendex index {name} -o out/a.db --max-ply 40 && fendex export out/a.db --to polyglot -o out/a.bin",
        )
        extract = Run("`pgn-extract -Wepd`", f"pgn-extract -s -Wepd --nofauxep {name} -o out/a")
        polyglot = Run(
            "`polyglot make-book`, 40 plies",
            f"polyglot make-book -pgn {name} -bin out/a.bin -min-game 1 -max-ply 40",
            statuses=(0, 1),
            found=lambda: "" if Path("out/a.bin").exists() else "it gave up",
        )
        scid = Run("Scid's import", f"tkscid {HERE}/scid_peer.tcl {name} out/a", counted("cat stdout"))
        race(f"Opening index of {name}", [ours, thinned, extract, scid, book, polyglot], rounds)
        ratio("pgn-extract / fendex", extract, ours)
        ratio("Scid / fendex", scid, ours)
        if not polyglot.result:
            ratio("polyglot / fendex", polyglot, book)
        for run in [ours, thinned]:
            print(f"- bytes a position, {run.name}: {run.written_mb * 1e6 / int(str(ours.result)):.1f}")
    need("many-games.pgn")
    output_of("fendex index games.pgn -o few.db --force; fendex index many-games.pgn -o many.db --force")
    few, many = (
        Run(f"100 times, in {name}", f"yes startpos | head -n 100 | fendex lookup {name}")
        for name in ["few.db", "many.db"]
    )
    race("The start position, with ten times the games", [few, many], 5 * rounds)
    ratio("many / few", many, few)
    output_of("rm few.db many.db")


def growing(rounds: int) -> None:
    """A file of games has grown by a twentieth, and its index follows."""
    output_of(f"generate lichess {LINES // 250} > before.pgn; generate lichess {LINES // 5000} 2 > rest.pgn")
    for options in ["", THINNED]:
        output_of(f"cp before.pgn grown.pgn; fendex index grown.pgn -o held.db --force {options}")
        output_of("cat rest.pgn >> grown.pgn")
        build, replace, append = (
            fendex(f"`index {words}`", f"index grown.pgn -o out/a.db {words} {options}")
            for words in ["", "--append --replace", "--append"]
        )
        replace.before = append.before = "cp held.db out/a.db"
        race(f"A grown file of games {options}", [build, replace, append], rounds)
        for run in [replace, append]:
            print(f"- {run.name} / build, in CPU time: {min(run.cpu_times) / min(build.cpu_times):.2f}")
    output_of("rm before.pgn rest.pgn grown.pgn held.db")


def frames(rounds: int) -> None:
    need("sample.epd", "evals.parquet")
    print("\n## In Python\n\n" + output_of(f"fendex-python {HERE}/frames.py race corpus.epd {rounds}"))
    words = f"dedup evals.parquet --label depth --keep max -o out/a.parquet {COMMON}"
    ours = Run("`python -m fendex dedup`", f"fendex-python -m fendex {words}", printed("kept"))
    best = "SELECT DISTINCT ON (fen) * FROM 'evals.parquet' ORDER BY depth DESC"
    duckdb = Run(
        "DuckDB, `DISTINCT ON`",
        f"duckdb -c \"SET threads = 2; COPY ({best}) TO 'out/a.parquet'\"",
        counted("duckdb -noheader -list -c \"SELECT count(*) FROM 'out/a.parquet'\""),
    )
    best = "SELECT unnest(arg_max(t, depth)) FROM 'evals.parquet' t GROUP BY fen"
    grouped = Run("DuckDB, `arg_max`", f"duckdb -c \"SET threads = 2; COPY ({best}) TO 'out/a.parquet'\"", duckdb.found)
    race("Parquet to Parquet", [ours, duckdb, grouped], rounds)
    ratio("the faster DuckDB / fendex", min(duckdb, grouped, key=lambda run: run.seconds), ours)


def cleaning(rounds: int) -> None:
    need("third.epd", "scores.csv", "train.plain", "train.binpack")
    copied, deepest, mean, fill, plain, marked = (
        fendex(f"`dedup {words}`", f"dedup {words} -o out/a")
        for words in [
            "scores.csv --label depth --keep max",
            "scores.csv --label depth --keep max --to csv",
            "scores.csv --label depth --keep mean --to csv",
            "scores.csv --label depth --fill --to csv",
            "train.binpack --where 'not capture'",
            "train.binpack --where 'not capture' --mark",
        ]
    )
    whole = fendex("`dedup scores.csv --fill`, with all columns", "dedup scores.csv --fill -o out/a")
    race("Cleaning", [copied, deepest, mean, fill, whole, plain, marked], rounds)
    ratio("--keep mean / --keep max, both to CSV", mean, deepest)
    ratio("--fill / --keep max, both to CSV", fill, deepest)
    ratio("--fill with all columns / --keep max that copies rows", whole, copied)
    ratio("--mark / without", marked, plain)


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
