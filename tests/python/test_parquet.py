"""python -m fendex, with Parquet in and out."""

import datetime
import os
import sys
from pathlib import Path
from unittest import mock

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from fendex import _parquet
from support import E4, E4_IDLE, FENDEX, KINGS, ROOK, START, Case, generated, lines


class Parquet(Case):
    def run_fendex(self, *words, program=sys.executable, **options):
        return super().run_fendex(*["-m", "fendex"] * (program != FENDEX), *words, program=program, **options)

    def save(self, name, columns, **options):
        Path(name).parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(columns), name, **options)
        return name

    def test_every_column_and_type_stays(self):
        table = pa.table(
            {
                "fen": pa.array([E4_IDLE, ROOK, None, E4, ROOK]).dictionary_encode(),
                "depth": pa.array([9, 20, 1, 30, 20], pa.uint8()),
                "line": pa.array(["a\nb", None, "c", "d", 'e"'], pa.string_view()),
                "more": [{"bytes": b"\xff", "list": [1.5]}] * 5,
                "when": pa.array([1, 2, 3, 4, 5], pa.timestamp("ms", "UTC")),
            },
            metadata={"made": "here"},
        )
        self.save("evals/0.parquet", table[:3], row_group_size=2)
        self.save("evals/1", table[3:])
        self.write("evals/_SUCCESS", "")
        words = ["dedup", "evals", "--label", "depth", "--keep", "max", "-o", "best.parquet"]
        done = self.run_fendex(*words, "--removed", "rest.parquet", status=1)
        self.assertRegex(done.err, "(?s)evals/0.parquet:3.*copied through 1 rejected")
        for name, rows in [("best.parquet", [1, 2, 3]), ("rest.parquet", [0, 4])]:
            self.assertEqual(pq.read_table(name).to_pylist(), [table.to_pylist()[row] for row in rows])
            self.assertTrue(pq.read_schema(name).equals(pq.read_schema("evals/1")))
        self.assertEqual(pq.read_schema("best.parquet").metadata[b"made"], b"here")
        self.refused(*words, saying="--force")
        self.run_fendex(*words, "--force", "--skip-bad", "--exclude", self.save("x.parquet", {"FEN": [ROOK, E4]}))
        self.assertEqual(pq.read_table("best.parquet").shape, (0, 5))

    def test_files_of_different_libraries_join(self):
        self.save("a.parquet", {"fen": [ROOK], "tags": [["a"]]})
        pl.DataFrame({"tags": [["b"]], "fen": [KINGS]}).write_parquet("b.parquet")
        self.run_fendex("dedup", "a.parquet", "b.parquet", "-o", "c.parquet")
        self.assertEqual(pq.read_table("c.parquet").to_pydict(), {"fen": [ROOK, KINGS], "tags": [["a"], ["b"]]})

    def test_it_gives_what_text_gives(self):
        fens = generated("fen", 150000).decode().splitlines()
        pl.DataFrame({"fen": fens}).write_parquet("a.parquet")
        self.write("a.fen", lines(*fens))
        for options in [[], ["--shuffle", "--sample", "50%", "--memory", "32M"]]:
            for form in ["fen", "parquet"]:
                self.run_fendex("dedup", f"a.{form}", "-o", f"b.{form}", "--holdout", f"c.{form}", "--force", *options)
            for name in "bc":
                self.assert_same(lines(*pl.read_parquet(f"{name}.parquet")["fen"]), Path(f"{name}.fen").read_text())
        for words in [["dupes", "--format", "csv"], ["stats", "--format", "json"], ["convert", "--to", "epd"]]:
            text, table = (self.run_fendex(*words, name).out.replace(name, "") for name in ["a.fen", "a.parquet"])
            self.assert_same(text, table)

    def test_a_shuffle_in_many_piles(self):
        inputs = _parquet.Inputs({0: os.fsencode(self.save("a.parquet", {"n": range(1000)}))})
        rows = pa.array([number * 337 % 1000 for number in range(900)])
        with mock.patch.multiple(_parquet, SHUFFLED_BYTES=1000, BATCH_ROWS=64):
            piles = list(inputs.take_shuffled(rows, "."))
        self.assertGreater(len(piles), 5)
        self.assertEqual(pa.concat_tables(piles)["n"].to_pylist(), rows.to_pylist())

    def test_games_and_puzzles(self):
        games = {
            "White": ["Ann", "Bo", "Cy"],
            "WhiteElo": pa.array([1500, None, 1900], pa.int16()),
            "UTCDate": [datetime.date(2024, 2, 3)] * 3,
            "Result": ["1-0", "0-1", "1-0"],
            "FEN": [None, None, START],
            "movetext": ["1. e4 { [%eval 0.2] } 1... e5 1-0", "1. d4 ; note\nd5 0-1", "1. e4 e5 1-0"],
        }
        self.run_fendex("index", self.save("games.parquet", games), "-o", "a.db")
        found = self.json_lines("lookup", "a.db", "e4", "d4 d5", "--format", "json")
        self.assertEqual([[game["white"] for game in each["top_games"]] for each in found], [["Cy", "Ann"], ["Bo"]])
        self.assertIn('[Date "2024.02.03"]', self.run_fendex("games", "a.db", "d4").out)
        self.assertIn("cannot hold the comments", self.run_fendex("convert", "games.parquet", "--to", "pgn").err)
        self.run_fendex("dedup", "games.parquet", "--take", "moves", "-o", "b.parquet")
        self.assertEqual(pq.read_table("b.parquet")["White"].to_pylist(), ["Ann", "Bo"])
        self.run_fendex("dedup", "games.parquet", "--take", "all", "-o", "c.parquet")
        self.assertEqual(pq.read_table("c.parquet")["score"].to_pylist(), [None, 20, None, None, None])
        self.run_fendex("export", "a.db", "--order", "count", "-o", "d.parquet")
        self.assertEqual(pq.read_table("d.parquet").to_pylist()[0], {"fen": START + " 0 1", "count": 3})
        self.save("puzzles.parquet", {"PuzzleId": ["p"], "FEN": [START], "Moves": ["e2e4 e7e5"], "Themes": [["x"]]})
        self.run_fendex("convert", "puzzles.parquet", "-o", "e.parquet")
        self.assertEqual(pl.read_parquet("e.parquet")["fen", "label", "solution"].row(0), (E4 + " 0 1", "p", "e7e5"))
        self.assertIn("puzzles.parquet:1", self.run_fendex("dupes", "puzzles.parquet", self.write("e4", E4)).out)

    def test_fields_go_there_and_back(self):
        self.write("a.txt", lines(f"{E4} 0 1 | -35 | 0.5", f"{ROOK} 3 9 | 700 | 1.0"))
        self.run_fendex("convert", "a.txt", "--to", "parquet", "-o", "table")
        self.assertEqual(self.run_fendex("convert", "table", "--to", "pipe").out, Path("a.txt").read_text())
        self.save("b.parquet", {"epd": [KINGS, "4k3/8/8/8/8/8/8/8 w - -"]})
        self.assertIn("b.parquet:2", self.run_fendex("check", "b.parquet", status=1).out)

    def test_mistakes_change_nothing(self):
        whole = Path(self.save("a.parquet", {"fen": generated("fen", 9000).decode().splitlines(), "n": range(9000)}))
        data = whole.read_bytes()
        self.write("cut.parquet", data[:-9])
        self.write("holed.parquet", data[:4] + bytes(2000) + data[2004:])
        self.write("empty.parquet", "")
        for name in ["cut.parquet", "holed.parquet", "empty.parquet"]:
            for words in [["dedup", "-o", "b.parquet"], ["convert", "-o", "b.parquet"], ["index", "-o", "b.db"]]:
                self.refused(*words, name, "--summary", "totals", saying=f"cannot read {name}")
        self.save("other.parquet", {"position": [ROOK]})
        self.write("a.fen", ROOK)
        for words, saying in [
            (["other.parquet"], "no column 'fen'; --column takes one of: position"),
            (["a.parquet", "--label", "depth"], "no column 'depth'; --label takes one of: fen, n"),
            (["a.parquet", "other.parquet"], "its column 'fen' is missing"),
            (["a.parquet", "a.fen"], "a.fen is no Parquet"),
            (["a.parquet", "--holdout", "c.csv"], "one form"),
            (["a.parquet", "--fix"], "--fix"),
        ]:
            self.refused("dedup", *words, "-o", "b.parquet", saying=saying)
        self.refused("dedup", "a.parquet", "-o", "a.parquet", "--force", saying="also an input")
        self.refused("dupes", "a.parquet", "-o", "b.parquet", saying="only dedup")
        self.refused("stats", "a.parquet", saying="python -m fendex", program=FENDEX)
