"""check_answers.py OLD: standard input must have that file's lines. JSON may add members and reword hints."""

import json
import sys
from pathlib import Path


def holds(new: object, old: object) -> bool:
    if isinstance(new, dict) and isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items() if name != "hint")
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return type(new) is type(old) and new == old


def main() -> None:
    pairs = zip(sys.stdin.buffer.read().splitlines(), Path(sys.argv[1]).read_bytes().splitlines(), strict=True)
    for number, (new, old) in enumerate(pairs, 1):
        if new != old and not (old.startswith(b"{") and holds(json.loads(new), json.loads(old))):
            sys.exit(f"line {number} was\n{old[:500]!r}\nand is\n{new[:500]!r}")


if __name__ == "__main__":
    main()
