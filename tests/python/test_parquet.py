"""python -m fendex, with Parquet in and out."""

import datetime
import json
import os
import sys
from pathlib import Path
from unittest import mock

import duckdb
import fendex
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from fendex import _parquet
from support import E4, E4_IDLE, FENDEX, KINGS, ROOK, START, Case, generated, lines


class ParquetCase(Case):
    def run_fendex(self, *words, program=sys.executable, **options):
        return super().run_fendex(*["-m", "fendex"] * (program != FENDEX), *words, program=program, **options)

    def save(self, name, columns, **options):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), name, **options)
        return name


class Parquet(ParquetCase):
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

    def test_shards_with_other_categories(self):
        fens = list(dict.fromkeys(fendex.keys(generated("fen", 2000).decode().splitlines())))
        for ends in [(3, 400), (300, 303), (100, 200)]:
            whole = pd.DataFrame({"fen": fens[: ends[1]], "opening": [f"name {n}" for n in range(ends[1])]})
            for name, part in [("a.parquet", whole[: ends[0]]), ("b.parquet", whole.drop(range(ends[0])))]:
                part.astype({"opening": "category"}).to_parquet(name, index=False)
            for options in [[], ["--shuffle"]]:
                self.run_fendex("dedup", "a.parquet", "b.parquet", "-o", "c.parquet", "--force", *options)
                joined = pd.read_parquet("c.parquet")
                self.assertEqual(joined["opening"].dtype, "category")
                self.assertEqual(sorted(joined.values.tolist()), sorted(whole.values.tolist()))
                read = pa.table(fendex.read("c.parquet", label="opening"))
                self.assertEqual(read["label"].to_pylist(), list(joined["opening"]))

    def test_shards_with_other_types(self):
        gaps = [pa.nulls(1), pa.nulls(1, pa.float64()), pa.nulls(1, pa.int32()), pa.nulls(1, pa.binary())]
        texts = [pa.array(["x"]), pa.array(["x"]).dictionary_encode(), pa.array([["x"]])]
        pairs = [(gap, text) for gap, text in zip(gaps, texts * 2)] + [(texts[0], texts[1])]
        pairs += [(pa.array([1], "int8"), pa.array([70000])), (pa.array([1]), pa.array([0.5]))]
        pairs += [(pa.array([[]]), texts[2]), (pa.array([{"a": None}]), pa.array([{"a": 1}]))]
        pairs += [(pa.array([1], pa.timestamp("ms")), pa.array([1], pa.timestamp("us")))]
        pairs += [pair[::-1] for pair in pairs]
        tables = [
            pa.table({"fen": [fen], **{f"column {n}": pair[side] for n, pair in enumerate(pairs)}})
            for side, fen in enumerate([ROOK, KINGS])
        ]
        self.run_fendex("dedup", *map(self.save, ["a.parquet", "b.parquet"], tables), "-o", "c.parquet")
        self.assertEqual(pq.read_table("c.parquet").to_pylist(), tables[0].to_pylist() + tables[1].to_pylist())
        pd.DataFrame({"fen": [ROOK], "note": pd.array([None], "Int64")}).to_parquet("a.parquet")
        self.save("b.parquet", {"fen": [KINGS], "note": ["x"]})
        self.run_fendex("dedup", "a.parquet", "b.parquet", "-o", "d.parquet")
        self.assertEqual(pd.read_parquet("d.parquet")["note"][1], "x")
        self.save("a.parquet", {"fen": [ROOK], "note": [2**60 + 1]})
        self.refused("dedup", "a.parquet", "b.parquet", "-o", "e.parquet", saying="'note' is string")
        self.save("b.parquet", {"fen": [KINGS], "note": [0.5]})
        self.refused("dedup", "a.parquet", "b.parquet", "-o", "e.parquet", saying=str(2**60 + 1))

    def test_a_hugging_face_folder(self):
        self.save("set/data/train-00000-of-00002.parquet", {"fen": [ROOK, KINGS]})
        self.save("set/data/train-00001-of-00002.parquet", {"fen": [ROOK]})
        for name in ["README.md", "LICENSE", "dataset_infos.json", ".gitattributes"]:
            self.write(f"set/{name}", lines("---", "license: cc0-1.0", "---", f"A row looks like {E4} 0 1."))
        pq.write_metadata(pa.schema({"fen": "string"}), "set/data/_common_metadata")
        self.assertIn("set/README.md only describes", self.run_fendex("dedup", "set", "-o", "a.parquet").err)
        self.assertEqual(pq.read_table("a.parquet")["fen"].to_pylist(), [ROOK, KINGS])
        self.assertEqual(len(pa.table(fendex.read("set"))), 3)
        self.assertEqual(fendex.dedup([E4, ROOK], exclude="set"), [E4])
        self.write("set/more.epd", E4)
        self.refused("dedup", "set", "-o", "b.parquet", saying="set/more.epd is no Parquet")
        for path in ["set/README.md", Path(self.write("text/README.md", E4)).parent]:
            self.assertIn(E4, self.run_fendex("canon", path, "--from", "text").out)

    def test_hive_partitions_are_columns(self):
        rows = [(ROOK, 2023, "a/b c", "007"), (ROOK, 2024, None, "1"), (KINGS, 2024, "d=e", "1")]
        table = pa.table(dict(zip(["fen", "year", "event", "code"], zip(*rows))))
        writers = {
            "arrow": lambda path, keys: pq.write_to_dataset(table, path, keys),
            "polars": lambda path, keys: pl.DataFrame(table).write_parquet(path, partition_by=keys),
            "duck": lambda path, keys: duckdb.from_arrow(table).write_parquet(path, partition_by=keys),
        }
        for name, write in writers.items():
            os.makedirs("run=1", exist_ok=True)
            write(folder := f"run=1/{name}", ["year", "event", "code"])
            self.run_fendex("dedup", folder, "--label", "year", "--keep", "max", "-o", f"{name}.parquet")
            kept = pq.read_table(f"{name}.parquet").sort_by([("fen", "descending")])
            self.assertEqual(kept.to_pylist(), table.to_pylist()[1:])
            read = pa.table(fendex.read(folder, where='field("year") < 2024', label="event"))
            self.assertEqual(read["label"].to_pylist(), ["a/b c"])
        self.run_fendex("dedup", self.save("a.parquet", {"fen": [E4]}), "run=1/arrow/year=2023", "-o", "b.parquet")
        self.assertEqual(pq.read_table("b.parquet")["year"].to_pylist(), [None, 2023])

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
        wanted = (pa.table({"row": part}) for part in [rows[:70], rows[70:]])
        with mock.patch.multiple(_parquet, BATCH_ROWS=64):
            piles = list(inputs.take_in_any_order(wanted, 1000, "."))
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
        self.assertIn("[%eval 0.2]", self.run_fendex("convert", "games.parquet", "--to", "pgn").out)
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

    def test_fields_are_those_of_json_lines(self):
        self.write("a.plain", generated("plain", 30000))
        self.write("b.txt", f"{ROOK} 0 0 | #-2 | 0.62 ".encode() + b"\n" + KINGS.encode() + b" caf\xe9 \0 x")
        self.write("c.csv", generated("puzzles", 300))
        names = ["output", "holdout", "removed"]
        for words in [["dedup", "a.plain", "b.txt"], ["convert", "c.csv", "a.plain", "--shuffle", "--sample", "50%"]]:
            for form in ["jsonl", "parquet"]:
                outputs = (f"--{name}={name}.{form}" for name in names)
                self.run_fendex(*words, "--where", "not check", "--to", form, *outputs, "--force")
            for name in names:
                wanted = list(map(json.loads, Path(f"{name}.jsonl").read_bytes().splitlines()))
                self.assertTrue(wanted)
                self.assert_same(pq.read_table(f"{name}.parquet").to_pylist(), wanted)
        types = "string int32 int32 double string string string"
        self.assertEqual(" ".join(map(str, pq.read_schema("output.parquet").types)), types)
        self.run_fendex("convert", self.write("none", ""), "-o", "none.parquet")
        self.assertEqual(pq.read_table("none.parquet").shape, (0, 6))

    def test_mistakes_change_nothing(self):
        whole = Path(self.save("a.parquet", {"fen": generated("fen", 9000).decode().splitlines(), "n": range(9000)}))
        data = whole.read_bytes()
        self.write("cut.parquet", data[:-9])
        self.write("holed.parquet", data[:4] + bytes(2000) + data[2004:])
        self.write("empty.parquet", "")
        for name in ["cut.parquet", "holed.parquet", "empty.parquet"]:
            for words in [["dedup", "-o", "b.parquet"], ["convert", "-o", "b.parquet"], ["index", "-o", "b.db"]]:
                self.refused(*words, name, "--summary", "totals", saying=f"cannot read {name}")
        self.save("other.parquet", {"position": ["a rook"]})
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
