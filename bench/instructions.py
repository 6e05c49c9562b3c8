"""Counts the instructions of the main jobs. Unlike times, the counts do not vary from run to run."""

import os
import re
import subprocess
from pathlib import Path

from data import HERE, LABEL_ROWS
from harness import output_of

RECORDS = 300_000
RECIPES = {
    "few.epd": f"generate fen {RECORDS}",
    "few.csv": f"{LABEL_ROWS} few.epd",
    "few.jsonl": "fendex convert few.csv --to jsonl -q",
    "few.binpack": f"generate plain {RECORDS} | fendex convert --to binpack -q",
    "few.bullet": "fendex convert few.binpack --to bullet -q",
    "few.pgn": f"generate pgn {RECORDS}",
}


def count(command: str, *options: str) -> int:
    output_of("rm -rf out; mkdir out")
    words = ["valgrind", "--tool=callgrind", "--callgrind-out-file=out/counts", "--trace-children=yes", *options]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run([*words, *command.split()], check=True, capture_output=True, text=True, env=one_thread)
    return sum(map(int, re.findall(r"Collected : (\d+)", done.stderr)))


def instructions(_: int) -> None:
    for name, recipe in RECIPES.items():
        output_of(f"{recipe} > {name}")
    print("\n## Instructions a record, on one thread, with the AVX2 kernel\n")
    games = os.environ.get("FENDEX_BENCH_PGN", "few.pgn")
    for verb, name, rest in [
        ("dupes", "few.epd", "-o out/a.json"),
        ("dedup", "few.epd", "-o out/a"),
        ("index", "few.epd", "-o out/a"),
        ("dedup", "few.epd", "--strict -o out/a"),
        ("dedup", "few.csv", "-o out/a"),
        ("dedup", "few.csv", "--label depth --keep max -o out/a"),
        ("dupes", "few.csv", "-o out/a.json"),
        ("index", "few.csv", "-o out/a"),
        ("convert", "few.csv", "--to bullet -o out/a"),
        ("convert", "few.csv", "--to jsonl -o out/a"),
        ("dedup", "few.jsonl", "-o out/a"),
        ("dedup", "few.bullet", "-o out/a"),
        ("dedup", "few.binpack", "-o out/a"),
        ("convert", "few.binpack", "--to bullet -o out/a"),
        ("index", games, "-o out/a"),
    ]:
        records = int(output_of(f"fendex canon {name} | wc -l"))
        total = count(f"fendex {verb} {name} {rest} --threads 1")
        print(f"- `{verb} {Path(name).name} {rest}`: {total // records:,}", flush=True)
    output_of(f"fendex-python {HERE}/frames.py evaluations few.epd > few.parquet")
    for title, words in [
        ("Parquet to Parquet", "-m fendex dedup few.parquet --label depth --keep max -o out/a.parquet --threads 1"),
        ("`fendex.dedup` of a frame", f"{HERE}/frames.py once few.epd"),
    ]:
        total = count(f"fendex-python {words}", "--toggle-collect=fendex_dedup")
        print(f"- {title}, inside the library: {total // RECORDS:,}", flush=True)
