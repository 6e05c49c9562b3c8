"""The benchmarks' data, and how to read what a run has found."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from harness import Run, output_of

HERE = Path(__file__).resolve().parent
LINES = int(os.environ.get("FENDEX_BENCH_LINES", 10_000_000))
SAMPLE = min(100_000, LINES)
COMMON = "--threads 2 --summary -"
THINNED = "--max-ply 40 --min-count 2 --places 8"
LABEL_ROWS = (
    "awk -v OFS=, 'BEGIN {print \"fen,score,result,depth\"} {print $0, NR * 7919 % 601 - 300, NR % 3 / 2, NR % 40}'"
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
    "scores.csv": "echo fen,score,result,depth | cat - third.epd |"
    " awk -v OFS=, 'NR > 1 {$0 = $0 OFS NR % 601 - 300 OFS (NR % 4 ? NR % 3 / 2 : none) OFS NR % 40} 1'",
    "labelled.csv": f"{LABEL_ROWS} corpus.epd",
    "sample.epd": f"head -n {SAMPLE} corpus.epd",
    "small.epd": "head -n 1000 corpus.epd",
    "queries.epd": f"awk 'NR % {LINES // SAMPLE} == 0' corpus.epd",
    "games.pgn": f"generate pgn {LINES * 3 // 10}",
    "many-games.pgn": f"generate pgn {LINES * 3}",
    "lichess.pgn": f"generate lichess {LINES // 50}",
    "evals.parquet": f"fendex-python {HERE}/frames.py evaluations corpus.epd",
    "train.plain": f"generate plain {LINES}",
    **{f"train.{form}": f"fendex convert train.plain --to {form} -q" for form in ["binpack", "viri", "bullet"]},
    "puzzles.csv": f"generate puzzles {LINES // 2}",
    "one-opening.pgn": f"seq {LINES // 10} | sed 's/.*/[White \"P &\"]\\n{'Nf3 Nf6 Ng1 Ng8 ' * 5}*/'",
    "lenient.epd": "tr ' ' _ < corpus.epd",
    "rejected.epd": "sed '1!s/ [wb] / x /' corpus.epd",
    "huge.epd": f"(generate fen {5 * LINES} 11 > a & generate fen {5 * LINES} 12 > b; wait; cat a b; rm a b)",
    "tenth.binpack": f"generate plain {3 * LINES} 5 | fendex convert --to binpack -q",
    "whole.binpack": f"generate plain {30 * LINES} 6 | fendex convert --to binpack -q",
    "tenth.pgn.zst": f"generate lichess {LINES * 3 // 100} 5 | pzstd -qc",
    "million.pgn.zst": f"generate lichess {LINES // 10} 7 | pzstd -qc",
    "whole.pgn.zst": f"generate lichess {LINES * 3 // 10} 6 | pzstd -qc",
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
