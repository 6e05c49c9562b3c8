"""The suites on temporary disk, on serial sections, and on jobs of a real size."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

from data import THINNED, need
from harness import output_of


def temporary_bytes(process: int) -> int:
    total = 0
    with contextlib.suppress(OSError):
        for descriptor in Path(f"/proc/{process}/fd").iterdir():
            with contextlib.suppress(OSError):
                total += descriptor.stat().st_blocks * 512 if "/out/tmp/" in os.readlink(descriptor) else 0
    return total


def watch(words: str) -> float:
    """Prints a row of the table, and returns the seconds a record."""
    output_of("rm -rf out; mkdir -p out/tmp; sync")
    command = ["fendex", *words.split(), *"-o out/a --tmp out/tmp --threads 2 --summary out/summary --quiet".split()]
    start = time.perf_counter()
    child = subprocess.Popen(command)
    disk = 0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        disk = max(disk, temporary_bytes(child.pid))
        time.sleep(0.02)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(ended[1])
    if child.returncode:
        raise SystemExit(f"{words} failed")
    totals = json.loads(Path("out/summary").read_text())
    records: int = totals["records"] + totals.get("rare", 0)
    print(
        f"| `{words}` | {records:,} | {seconds:.3g} | {ended[2].ru_maxrss / 1024:,.0f} | {disk / 1e6:,.0f}"
        f" | {disk / records:.1f} | {Path('out/a').stat().st_size / 1e6:,.0f} |",
        flush=True,
    )
    return seconds / records


def begin_table(title: str) -> None:
    print(f"\n## {title}\n\n| Run | Records | Seconds | Peak MiB | Temporary MB | Bytes a record | Wrote MB |")
    print("|" + " --- |" * 7)


def spill(_: int) -> None:
    need("train.plain", "train.binpack", "train.bullet", "lichess.pgn")
    begin_table("Temporary disk")
    for words in ["corpus.epd", "train.bullet", "train.binpack", "train.binpack --shuffle --to bullet"]:
        watch(f"dedup {words}")
        watch(f"dedup {words} --memory 64M")
    for memory in ["", "--memory 64M"]:
        watch(f"index lichess.pgn {THINNED} {memory}")


def sized(_: int) -> None:
    need("tenth.binpack", "whole.binpack", "tenth.pgn.zst", "whole.pgn.zst")
    for words in ["dedup {}.binpack --shuffle --to bullet", "index {}.pgn.zst " + THINNED]:
        begin_table("A job of a real size, and a tenth of it")
        tenth, whole = (watch(words.format(name) + " --memory 1G") for name in ["tenth", "whole"])
        print(f"\n- time a record, whole / tenth: {whole / tenth:.2f}")


def print_shares(name: str, command: str) -> None:
    last = output_of(f"rm -rf out; mkdir out; {command} 2>&1").splitlines()[-1]
    whole, longest, alone = map(float, last.split()[1:])
    print(f"| {name} | {longest / whole:.0%} | {alone / whole:.0%} |", flush=True)


def turns(_: int) -> None:
    need("third.epd", "train.plain", "train.binpack", "games.pgn", "tenth.pgn.zst")
    output_of("pzstd -qc third.epd > frames.zst; fendex index third.epd -o third.db --force")
    output_of("fendex index games.pgn --max-ply 40 -o games.db --force")
    print("\n## Shares of CPU time in serial sections\n\n| Run | In one turn or mutex | Outside any team |")
    print("| --- | --- | --- |")
    for words in [
        "dedup third.epd -o out/a",
        "dedup third.epd --shuffle -o out/a.gz",
        "dedup third.epd --shuffle -o out/a.zst",
        "dedup third.epd --holdout out/b.gz -o out/a.gz",
        "dedup frames.zst -o out/a",
        "dedup train.binpack -o out/a",
        "convert train.binpack --to bullet -o out/a",
        "dupes third.epd -o out/a.json",
        "index third.epd -o out/a",
        f"index tenth.pgn.zst {THINNED} -o out/a",
        "export third.db --to csv -o out/a",
        "export games.db --to polyglot -o out/a",
    ]:
        print_shares(f"`{words}`", f"fendex_turns {words} --threads 2")
    print_shares("`dedup` of an Arrow column", "fendex_turns_table 2 out/a < third.epd")
    output_of("rm frames.zst third.db games.db")
