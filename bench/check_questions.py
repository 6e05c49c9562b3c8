"""Holds filtered lookups, searches, --only-new and compare to python-chess: `check_questions.py FENDEX GAMES.pgn`.

The first 3,000 games make the index, and the next 300 are compared with it.
"""

import collections
import io
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import chess
import chess.pgn

PROGRAM = Path(sys.argv[1]).resolve()
FOLDER = tempfile.TemporaryDirectory()


def run(*words: str) -> str:
    done = subprocess.run([PROGRAM, *words], cwd=FOLDER.name, capture_output=True, text=True)
    assert done.returncode < 2, done.stderr
    return done.stdout


def read(file: Any) -> Iterator[Any]:
    return iter(lambda: chess.pgn.read_game(file), None)


def save(name: str, games: list[Any]) -> str:
    Path(FOLDER.name, name).write_text("".join(f"{game}\n\n" for game in games))
    return name


def steps(game: Any) -> list[tuple[str, str | None]]:
    """Each key of the main line, with the SAN of the move from it."""
    board = game.board()
    return [*((board.epd(), board.san_and_push(move)) for move in game.mainline_moves()), (board.epd(), None)]


def seconds(game: Any) -> float:
    base, _, increment = game.headers.get("TimeControl", "").partition("+")
    return float(base) + 40 * float(increment or 0) if base.isdigit() else float("nan")


def check_filter(games: list[Any], lines: list[Any], expression: str, holds: Callable[[Any], bool]) -> None:
    keys = [key for line in lines[::100] for key, _ in line[:30:3]]
    expected: dict[str, Any] = {key: collections.defaultdict(collections.Counter) for key in keys}
    for game, line in zip(games, lines):
        for key, move in set(line) if holds(game) else ():
            if move and key in expected:
                expected[key][move].update(["games", game.headers["Result"]])
    answers = run("lookup", "i.db", *keys, "--where", expression, "--format", "json", "--limit", "0").splitlines()
    for key, answer in zip(keys, map(json.loads, answers), strict=True):
        got = {each["san"]: [each[name] for name in ["games", "white", "draws", "black"]] for each in answer["moves"]}
        assert got == {
            move: [n[name] for name in ["games", "1-0", "1/2-1/2", "0-1"]] for move, n in expected[key].items()
        }
    print(f"lookup --where '{expression}': {len(keys)} positions agree, of {sum(map(holds, games))} games")


def check_search(games: list[Any], lines: list[Any]) -> None:
    def is_rook_ending(key: str) -> bool:
        return sorted(filter(str.isalpha, key.split()[0])) == sorted("KRPkr")

    expected = [line for line in lines if any(is_rook_ending(key) for key, _ in line)]
    for source in ["i.db", "old.pgn"]:
        assert list(map(steps, read(io.StringIO(run("games", source, "--where", 'endgame("KRPvKR")'))))) == expected
    print(f"games: {len(expected)} of {len(games)} agree")


def findings(*words: str) -> list[Any]:
    return list(map(json.loads, run("compare", "i.db", "new.pgn", "--format", "json", *words).splitlines()))


def check_compare(lines: list[Any], others: list[Any]) -> None:
    known: dict[str, collections.Counter[str]] = {key: collections.Counter() for line in lines for key, _ in line}
    for key, move in (step for line in lines for step in set(line) if step[1]):
        known[key][move] += 1
    last_held = ([step for step in line if step[0] in known][-1:] for line in others)
    new = [(key, move, dict(known[key])) for key, move in itertools.chain(*last_held) if move and known[key]]
    assert [(each["key"], each["move"], dict(zip(each["known"], each["known_games"]))) for each in findings()] == new
    played = collections.defaultdict(list)
    for key, move in itertools.chain(*others):
        played[key].append(move)
    gaps = set()
    for key in (key for key in played if " b " in key):
        for move, count in known.get(key, {}).items():
            (board := chess.Board(key)).push_san(move)
            if count >= 2 and board.epd() not in played:
                gaps.add((key, move, count))
    conflicts = {
        key: set(moves) - {None} for key, moves in played.items() if " w " in key and len(set(moves) - {None}) > 1
    }
    found = findings("--side", "white", "--min-count", "2")
    assert {(each["key"], each["move"], each["games"]) for each in found if each["kind"] == "gap"} == gaps
    assert {each["key"]: {each["move"], *each["others"]} for each in found if each["kind"] == "conflict"} == conflicts
    print(f"compare: {len(new)} new moves, {len(gaps)} gaps and {len(conflicts)} conflicts agree")


def main() -> None:
    with open(sys.argv[2], errors="replace") as file:
        every = list(itertools.islice(read(file), 3300))
    games, others = every[: len(every) * 10 // 11], every[len(every) * 10 // 11 :]
    lines = list(map(steps, games))
    save("new.pgn", others)
    run("index", save("old.pgn", games), "-o", "i.db")
    check_filter(games, lines, "seconds > 2000", lambda game: seconds(game) > 2000)
    check_filter(
        games,
        lines,
        'black_player("stockfish")',
        lambda game: "stockfish" in re.findall("[a-z]+", game.headers["Black"].lower()),
    )
    check_search(games, lines)
    check_compare(lines, list(map(steps, others)))
    again = save("again.pgn", games[::3] + others)
    totals = json.loads(run("index", again, "--append", "--only-new", "-o", "i.db", "--summary", "-"))
    assert (totals["known"], totals["appended"]) == (len(games[::3]), sum(len(steps(game)) for game in others))
    print(f"--only-new: {totals['known']} known games agree")


if __name__ == "__main__":
    main()
