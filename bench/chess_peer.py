"""The same jobs with python-chess: `count FILE`, or `lookup DB` with FENs on standard input."""

import json
import sqlite3
import sys

import chess


def key_of(line: str) -> str:
    # python-chess refuses castling letters in an unusual order.
    fields = line.split()
    fields[2] = "".join(sorted(fields[2]))
    return str(chess.Board(" ".join(fields)).epd())


def count(path: str) -> None:
    with open(path, encoding="ascii") as file:
        print(len({key_of(line) for line in file}))


def lookup(path: str) -> None:
    import xxhash

    db = sqlite3.connect(path)
    for line in sys.stdin:
        key = key_of(line)
        position_id = int.from_bytes(xxhash.xxh3_64_digest(key.encode()), "big", signed=True)
        row = db.execute("SELECT count FROM positions WHERE id = ? AND key = ?", (position_id, key)).fetchone()
        places = db.execute("SELECT fen, source, line, label FROM occurrences WHERE position_id = ?", (position_id,))
        print(json.dumps({"found": row is not None, "key": key, "at": places.fetchall()}))


if __name__ == "__main__":
    {"count": count, "lookup": lookup}[sys.argv[1]](sys.argv[2])
