"""Tables and Parquet files have the command line's defaults, and its stops."""

import datetime as dt

import fendex
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from support import BAD, E4, KINGS, ROOK, generated
from test_parquet import ParquetCase

MOVES = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O 9. h3 Nb8 10. d4 Nbd7"
GAMES = {
    "n": range(6),
    "White": ["Ann", "Ann", "Cy", "Ann", "Ann", "Ann"],
    "Black": ["Bo"] * 6,
    "Date": [dt.datetime(2024, 5, day) for day in [1, 1, 1, 2, 1, 1]],
    "Result": ["1-0"] * 6,
    "movetext": [MOVES] * 4 + [MOVES.replace("e4 e5 2. Nf3 Nc6", "Nf3 Nc6 2. e4 e5"), MOVES + " {a note}"],
}


class Defaults(ParquetCase):
    def test_only_copies_of_games_go(self):
        self.run_fendex("convert", self.save("a.parquet", GAMES), "-o", "a.pgn")
        self.run_fendex("dedup", "a.pgn", "--to", "pgn", "-o", "b.pgn")
        wanted = [int(n) for n in pa.table(fendex.read("b.pgn", take="end", label="n"))["label"].to_pylist()]
        self.assertLessEqual({2, 3, 4, 5}, set(wanted))
        self.assertNotIn(1, wanted)
        for frame in [pa.table(GAMES), pl.DataFrame(GAMES), pd.DataFrame(GAMES)]:
            self.assertEqual(pa.table(fendex.dedup(frame))["n"].to_pylist(), wanted)
            self.assertEqual(len(fendex.dedup(frame, take="end")), 1)
        self.run_fendex("dedup", "a.parquet", "-o", "b.parquet")
        self.assertEqual(pq.read_table("b.parquet")["n"].to_pylist(), wanted)
        self.assertEqual([row["n"] for row in self.json_lines("dedup", "a.parquet")], wanted)

    def test_a_filter_of_games_goes_by_their_players(self):
        other = pd.DataFrame(GAMES)[2:3]
        self.assertEqual(list(fendex.dedup(pd.DataFrame(GAMES), only=other)["n"]), [2])
        self.assertEqual(list(fendex.dedup(pd.DataFrame(GAMES), where='player("Cy")')["n"]), [2])

    def test_read_has_the_same_columns_with_any_option(self):
        table = pa.table({"fen": [ROOK], "depth": [3]})
        for options in [{"shuffle": True}, {"exclude": [E4]}, {"columns": "none"}]:
            self.assertEqual(pa.table(fendex.read(table, **options)), pa.table(fendex.read(table)))

    def test_what_cannot_be_right_raises(self):
        table = pd.DataFrame({"fen": [ROOK, KINGS], "depth": [3, 4]})
        for options, saying in [
            ({"where": 'field("dpeth") > 1'}, "depth"),
            ({"min_elo": 2000}, "min-elo"),
            ({"exclude": [E4, BAD]}, "skip-bad"),
        ]:
            self.assertRaisesRegex(fendex.Error, saying, fendex.dedup, table, **options)
            self.assertRaisesRegex((fendex.Error, OSError), saying, lambda: pa.table(fendex.read(table, **options)))

    def test_scores_in_two_units_are_not_copied_into_one_column(self):
        fens = generated("fen", 200).decode().splitlines()
        self.save("a.parquet", {"fen": fens[:100], "score": range(100, 200)})
        self.save("b.parquet", {"fen": fens[100:], "score": [n / 100 for n in range(100, 200)]})
        self.refused("dedup", "a.parquet", "b.parquet", "-o", "c.parquet", saying="--to")
