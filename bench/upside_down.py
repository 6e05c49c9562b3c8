"""How well `check` tells upside-down boards: upside_down.py FENDEX INPUT..., on real games or suites."""

import json
import subprocess
import sys

MIDDLEGAME_PIECES = range(16, 29)


def flagged(fendex: str, keys: list[str]) -> float:
    done = subprocess.run(
        [fendex, "check", "-", "--summary", "-"], input="\n".join(keys), text=True, capture_output=True, check=False
    )
    return 100 * int(json.loads(done.stdout).get("upside-down", 0)) / len(keys)


def turned(key: str) -> str:
    placement, rest = key.split(" ", 1)
    return "/".join(reversed(placement.split("/"))) + " " + rest


def main(fendex: str, *inputs: str) -> None:
    keys = subprocess.run([fendex, "canon", "--quiet", *inputs], text=True, capture_output=True, check=True).stdout
    chosen = [key for key in set(keys.splitlines()) if sum(map(str.isalpha, key.split()[0])) in MIDDLEGAME_PIECES]
    print(
        f"{len(chosen):,} middlegames: {flagged(fendex, [turned(key) for key in chosen]):.2f}% caught when turned,"
        f" {flagged(fendex, chosen):.3f}% flagged as they are"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
