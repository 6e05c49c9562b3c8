"""What python-chess reads in a tree, and the package's part in a curator's questions."""

import io
import subprocess
import sys

import chess.pgn
import fendex
import pyarrow as pa
import pyarrow.parquet as pq
from support import E4, KINGS, ROOK, Case, generated
from test_curating import BACK_RANK, MOVED_PAWN
from test_trees import ODD_GAMES

ANNOTATED = (
    "1. e4 $1 {Best} e5 (1... c5 $14 {Sharp} 2. Nf3 (2. c3 {Calm} $5)) 2. Nf3 {Usual} *\n\n1. e4 {Again} c5 $14 *\n\n"
)


def facts_in(pgn):
    """Each move with the game's first position and its own, and each comment and NAG with its move."""
    facts, text = [], io.StringIO(pgn)
    while read := chess.pgn.read_game(text):
        assert not read.errors, read.errors
        nodes = [(read, read.board())]
        for node, board in nodes:
            for child in node.variations:
                move = (read.board().epd(), board.epd(), child.move.uci())
                facts += [
                    move,
                    *((move, note) for note in [*child.nags, *child.comment.split("Transposes")[0].split()]),
                ]
                nodes.append((child, board.copy(stack=False)))
                nodes[-1][1].push(child.move)
    return facts


class Trees(Case):
    def test_every_move_comment_and_nag_is_there_once(self):
        games = ANNOTATED + "".join(ODD_GAMES[2:4] + ODD_GAMES[5:]) + generated("pgn", 4000).decode()
        self.assertCountEqual(facts_in(self.run_fendex("tree", self.write("a.pgn", games)).out), set(facts_in(games)))

    def test_an_index_takes_near(self):
        self.run_fendex("index", self.write("a.epd", BACK_RANK), "-o", "i.db")
        with fendex.Index("i.db") as index:
            self.assertEqual([each["key"] for each in index.lookup(MOVED_PAWN, near=2)["near"]], [BACK_RANK])
            self.assertNotIn("near", index.lookup(MOVED_PAWN))

    def test_a_table_and_a_parquet_file_are_sorted(self):
        table = pa.table({"fen": [E4, ROOK, KINGS, E4], "n": [3, 1, 2, 0]})
        self.assertEqual(fendex.dedup(table, sort='field("n")')["n"].to_pylist(), [1, 2, 3])
        pq.write_table(table, "a.parquet")
        words = ["dedup", "a.parquet", "--by", 'field("n")', "--sort", 'field("n")', "-o", "b.parquet", "-q"]
        subprocess.run([sys.executable, "-m", "fendex", *words], check=True)
        self.assertEqual(pq.read_table("b.parquet")["n"].to_pylist(), [0, 1, 2, 3])
