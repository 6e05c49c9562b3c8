"""What feeds a training loop, and the cleaning rules on frames and Parquet."""

import gc
import os

import fendex
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from support import BAD, E4, E4_IDLE, KINGS, ROOK, START, generated, lines
from test_parquet import ParquetCase

REPEATS = {
    "fen": [E4, ROOK, E4_IDLE],
    "eval": [0.1, None, 0.21],
    "result": [None, 0.0, 1.0],
    "depth": [None, 7, 9],
    "weight": [0.1 + 0.2, None, 1e-7],
    "code": [None, "007", "12"],
}


def plainly(fen):
    squares = "".join("." * int(c) if c.isdigit() else c for c in "".join(fen.split()[0].split("/")[::-1]))
    return [sum(1 << square for square, c in enumerate(squares) if c == piece) for piece in "PNBRQKpnbrqk"]


class Training(ParquetCase):
    def test_bitboards_are_those_of_the_placement(self):
        fens = generated("fen", 2000).decode().splitlines()
        expected = ([*map(plainly, fens)] + [[0] * 12] * 2) * 40
        items = (fens + [None, BAD]) * 40
        for column in [items, pa.chunked_array([items[:7], items[7:]]), pl.Series(items), pd.Series(items)]:
            self.assert_same(fendex.bitboards(column).tolist(), expected)
        boards = fendex.bitboards([START])
        np.asarray(boards)[0, 0] = 5
        self.assertEqual((boards[0, 0], np.asarray(boards).dtype), (5, np.uint64))
        self.assertEqual(np.asarray(fendex.bitboards([])).shape, (0, 12))
        self.assertRaises(TypeError, fendex.bitboards, pa.table({"fen": [START]}))
        self.assertRaises(fendex.Error, fendex.bitboards, pa.array([1]))

    def test_batches_have_the_size_asked_for(self):
        self.write("a.plain", generated("plain", 30000))
        whole = pa.table(fendex.read("a.plain"))
        for size in [7, 20000, 100000]:
            for options in [{}, {"shuffle": True}]:
                batches = list(fendex.read("a.plain", batch_size=size, **options))
                self.assertEqual([len(batch) for batch in batches], [size] * (30000 // size) + [30000 % size])
                table = pa.Table.from_batches(batches)
                order = [(name, "ascending") for name in ["fen", "score", "ply", "move", "result"]]
                self.assertEqual(table.equals(whole), not options)
                self.assertTrue(table.sort_by(order).equals(whole.sort_by(order)))
        self.assertRaises(fendex.UsageError, fendex.read, "a.plain", batch_size=0)

    def test_read_filters_and_carries_columns(self):
        self.write("a.csv", lines("fen,depth,ply", f"{START},1,x", f"{E4},2,y", f"{ROOK},,z"))
        before = os.listdir("/proc/self/fd")
        frame = pl.DataFrame(fendex.read("a.csv", exclude=[E4_IDLE], only="a.csv", columns=["depth", "ply"]))
        self.assertEqual(frame.select("ply", "depth", "ply_").rows(), [(0, 1, "x"), (0, None, "z")])
        self.assertEqual(len(pa.table(fendex.read("a.csv", only=[KINGS]))), 0)
        gc.collect()
        self.assertEqual(
            [
                name
                for name in os.listdir("/proc/self/fd")
                if name not in before and os.path.isfile(f"/proc/self/fd/{name}")
            ],
            [],
        )

    def test_an_index_takes_a_filter_for_one_lookup(self):
        self.run_fendex("index", "-", "-o", "i.db", stdin='[White "Ann"]\n\n1. e4 *\n\n[White "Bo"]\n\n1. d4 *')
        index = fendex.Index("i.db")
        for where, moves in [('player("Ann")', ["e4"]), (None, ["d4", "e4"])]:
            self.assertEqual([move["san"] for move in index.lookup("startpos", where=where)["moves"]], moves)
        self.assertRaises(fendex.UsageError, index.lookup, "e4", where="nonsense")
        self.assertRaisesRegex(fendex.UsageError, "'year'", index.lookup, "e4", where="year > 2000")

    def check_joined(self, table):
        self.assertEqual(
            table.drop_columns(["fen", "mate", "move", "label"]).to_pydict(),
            {
                "score": [16, None],
                "result": [1, 0],
                "depth": [None, 7],
                "weight": [0.1 + 0.2, None],
                "code": ["12", "007"],
                "count": [2, 1],
            },
        )

    def test_frames_join_their_repeats(self):
        for frame in [pa.table(REPEATS), pa.record_batch(REPEATS), pl.DataFrame(REPEATS), pd.DataFrame(REPEATS)]:
            joined = fendex.dedup(frame, keep="mean", fill=True)
            self.assertIs(type(joined), type(frame))
            self.check_joined(pa.table(joined))
        table = pa.table({**REPEATS, "struct": [{"a": 1}] * 3})
        self.assertEqual(fendex.dedup(table, columns="all"), table[:2])
        self.assertEqual(len(fendex.dedup(table, sample=1, per='field("depth")')), 2)
        self.assertEqual(fendex.dedup(table, fill=True)["struct"].to_pylist(), ['{"a":1}'] * 2)

    def test_parquet_joins_its_repeats(self):
        self.save("a.parquet", REPEATS)
        self.run_fendex("dedup", "a.parquet", "--keep", "mean", "--fill", "-o", "b.parquet")
        self.check_joined(pq.read_table("b.parquet"))
        for options, names in [([], ["depth", "weight", "code"]), (["--columns", "none"], [])]:
            self.run_fendex("convert", "a.parquet", "-o", "c.parquet", "--force", *options)
            self.assertEqual(pq.read_schema("c.parquet").names[6:], names)
        rows = self.json_lines("convert", "a.parquet", "--to", "jsonl", "--columns", "all")
        self.assertEqual([(row["score"], row["depth"]) for row in rows], [(10, None), (None, 7), (21, 9)])

    def test_games_are_read_again_from_their_own_start(self):
        start = "4k3/8/8/8/8/8/8/R3K3 w KQ - 0 1"
        self.save(
            "a.parquet", {"movetext": ["1. Ra8+ Kd7", "1. e4"], "initialFen": [start, None], "ECO": [None, "B00"]}
        )
        self.assertEqual(
            [row["initialFen"] for row in self.json_lines("dedup", "a.parquet", "--fix", "--take", "start")],
            [ROOK + " 0 1", None],
        )
        rows = self.json_lines("convert", "a.parquet", "--take", "end", "--to", "jsonl", "--columns", "ECO")
        self.assertEqual(
            [(row["fen"], row["ECO"]) for row in rows], [("R7/3k4/8/8/8/8/8/4K3 w - - 2 2", None), (E4 + " 0 1", "B00")]
        )
