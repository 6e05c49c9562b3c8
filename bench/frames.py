"""In one process: `race CORPUS ROUNDS` times the package beside Polars and python-chess. `evaluations CORPUS` prints
Parquet with the columns of Lichess's evaluations. `once CORPUS` removes the repeats of a frame."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "2"
import fendex  # noqa: E402
import polars as pl  # noqa: E402

FOUR_FIELDS = pl.col("fen").str.splitn(" ", 5).struct.field("field_0", "field_1", "field_2", "field_3")


def read(corpus: str) -> pl.DataFrame:
    return pl.read_csv(corpus, has_header=False, new_columns=["fen"]).with_row_index("id").rechunk()


def evaluations(corpus: str) -> None:
    drawn = pl.col("id").hash(1)
    squares = [pl.col("id").hash(seed) % 64 for seed in range(2, 14)]
    names = [f"{file}{rank}" for file in "abcdefgh" for rank in range(1, 9)]
    parts = [
        square.replace_strict(range(64), [name + " " * (i % 2) for name in names]) for i, square in enumerate(squares)
    ]
    read(corpus).select(
        fen=pl.concat_str(FOUR_FIELDS, separator=" "),
        line=pl.concat_str(parts),
        depth=(drawn % 60).cast(pl.UInt8),
        knodes=(drawn // 60 % 1000000).cast(pl.Int32),
        cp=pl.when(drawn % 11 > 0).then((drawn // 7 % 1000).cast(pl.Int16) - 500),
        mate=pl.when(drawn % 11 == 0).then((drawn // 7 % 20).cast(pl.Int8) + 1),
    ).write_parquet(sys.stdout.buffer, compression="snappy")


def once(corpus: str) -> None:
    fendex.dedup(read(corpus), threads=1)


def race(corpus: str, rounds: str) -> None:
    frame = read(corpus)
    runs: dict[str, Callable[[], Any]] = {
        "fendex.dedup": lambda: fendex.dedup(frame, threads=2),
        "Polars": lambda: frame.with_columns(FOUR_FIELDS)
        .unique([f"field_{i}" for i in range(4)])
        .select(frame.columns),
        "fendex.keys": lambda: fendex.keys(frame["fen"]),
        "fendex.bitboards": lambda: fendex.bitboards(frame["fen"]),
    }
    times: dict[str, list[float]] = {name: [] for name in runs}
    rows = {}
    for _ in range(int(rounds)):
        for name, run in runs.items():
            start = time.perf_counter()
            rows[name] = len(run())
            times[name].append(time.perf_counter() - start)
    seconds = {name: statistics.median(each) for name, each in times.items()}
    start = time.perf_counter()
    subprocess.run(["chess-python", Path(__file__).parent / "chess_peer.py", "count", "sample.epd"], check=True)
    peer = (time.perf_counter() - start) * len(frame) / Path("sample.epd").read_text().count("\n")
    for name in runs:
        print(f"- {name}: {seconds[name]:.3g} s, {rows[name]:,} rows")
    print(f"- Polars / fendex.dedup: {seconds['Polars'] / seconds['fendex.dedup']:.2f}")
    print(f"- fendex.bitboards / fendex.keys: {seconds['fendex.bitboards'] / seconds['fendex.keys']:.2f}")
    print(f"- python-chess, scaled from a sample / fendex.keys: {peer / seconds['fendex.keys']:.0f}")


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"race": race, "evaluations": evaluations, "once": once}
    commands[sys.argv[1]](*sys.argv[2:])
