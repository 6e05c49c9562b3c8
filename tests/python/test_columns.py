"""A table's typed columns read as the same values do in CSV."""

import decimal
import json
import random
import warnings
from pathlib import Path

import fendex
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from support import BAD, E4, E4_IDLE, FIXTURES, KINGS, ROOK, START, generated, lines
from test_parquet import ParquetCase

FIELDS = ["fen", "score", "mate", "result", "move"]
WHOLE = [pa.int16(), pa.int64(), pa.decimal128(9), pa.string()]
FRACTIONAL = [pa.float32(), pa.float64(), pa.string_view(), pa.decimal32(9, 3), pa.decimal256(50, 20)]
SCALES = [["0", "1", "2"], ["-1", "0", "1"], ["0.0", "0.5", "1.0"], ["0.0", "0.62", "1.0"], ["0-1", "1/2-1/2", "1-0"]]


def typed(texts, kind):
    if pa.types.is_decimal(kind):
        return pa.array([text and decimal.Decimal(text) for text in texts], kind)
    return pa.array(texts, pa.string()).cast(kind)


def read(source, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return pa.table(fendex.read(source, **options)), len(caught)


class Columns(ParquetCase):
    def test_a_random_table_reads_as_its_csv(self):
        chance = random.Random(22)
        positions = read(self.write("a.plain", generated("plain", 400)))[0].select(["fen", "move"]).to_pylist()
        for _ in range(300):
            rows = chance.sample(positions, 30)
            decimals, scale = chance.choice([0, 0, 2, 3]), chance.choice(SCALES)
            scores = [f"{chance.randrange(-900, 900) / 10**decimals:.{decimals}f}" for _ in rows]
            results = [scale[number % 3] for number in range(30)]
            moves = [row["move"] for row in rows]
            for texts, spoilt in [(scores, None), (results, None), (results, "7"), (moves, None), (moves, "a1a1")]:
                texts[chance.randrange(3, 30)] = spoilt
            of_results = [pa.string()] if "0-1" in scale else FRACTIONAL if "0.0" in scale else WHOLE
            halves = [pa.float16()] * (decimals < 3)
            columns = [
                (chance.choice(["fen", "EPD", "position"]), [row["fen"] for row in rows], [pa.large_string()]),
                (chance.choice(["score", "Eval", "cp"]), scores, FRACTIONAL + halves if decimals else WHOLE),
                (chance.choice(["result", "WDL"]), results, of_results),
                (chance.choice(["move", "BM"]), moves, [pa.string(), pa.dictionary(pa.int32(), pa.string())]),
            ]
            chance.shuffle(columns)
            table = pa.table({name: typed(texts, chance.choice(kinds)) for name, texts, kinds in columns})
            table = pa.concat_tables([table[:1], table[1:17], table[17:]])
            cells = zip(*([name, *texts] for name, texts, _ in columns))
            text = lines(*(",".join(cell or "" for cell in row) for row in cells))
            pov = chance.choice(["white", "mover"])
            self.write("a.csv", text)
            try:
                wanted, warned = read("a.csv", pov=pov)
            except OSError as stop:
                self.assertRaisesRegex(OSError, str(stop).split("in doubt: ")[1], read, table, pov=pov)
                continue
            found, doubts = read(table, pov=pov)
            self.assertEqual(found.select(FIELDS).to_pylist(), wanted.select(FIELDS).to_pylist(), table)
            self.assertEqual(doubts, warned)

    def test_the_fen_column_is_found_by_its_content(self):
        path = FIXTURES / "parquet-fen-column.parquet"
        self.assertEqual(read(path)[0]["move"].to_pylist(), ["d2d4", "e7e6"])
        table = pa.table({"note": ["a", "b"], "board": [E4, E4_IDLE]})
        for each in [table, table.to_pandas()]:
            self.assertEqual(len(fendex.dedup(each)), 1)
        self.run_fendex("dedup", self.save("a.parquet", table), "-o", "b.parquet")
        self.assertEqual(pq.read_table("b.parquet"), table[:1])
        rivals = table.append_column("after", [[ROOK, ROOK]])
        self.assertRaisesRegex(fendex.Error, "'board' and 'after'; pick", fendex.dedup, rivals)

    def test_inf_ranks_above_every_number(self):
        for kind in ["float16", "float32", "float64"]:
            table = pa.table({"fen": [ROOK] * 4, "score": np.array([5, np.inf, -np.inf, 6e4], kind)})
            for keep, wanted in [("max", np.inf), ("min", -np.inf)]:
                for label in [None, "score"]:
                    self.assertEqual(fendex.dedup(table, keep=keep, label=label)["score"].to_pylist(), [wanted])

    def test_a_game_starts_from_its_initial_fen(self):
        games = {"lastFen": [E4, KINGS], "initialFen": [None, ROOK], "moves": ["e4", "Ra8+"]}
        ends = [E4 + " 0 1", "R3k3/8/8/8/8/8/8/4K3 b - - 1 1"]
        self.assertEqual(read(pa.table(games), moves="moves")[0]["fen"].to_pylist(), ends)
        first = pa.table(games)[:1].drop(["initialFen"])
        self.assertEqual(read(first, moves="moves", take="start")[0]["fen"].to_pylist(), [START + " 0 1"])

    def test_rows_are_written_as_json_lines(self):
        rows = [{"n": number, "fen": fen, "note": 'a "b"'} for number, fen in enumerate([E4_IDLE, BAD, E4, "\n"])]
        texts = [json.dumps(row, separators=(",", ":")).replace("\\n", "\\u000a") for row in rows]
        self.save("a.parquet", pa.Table.from_pylist(rows))
        done = self.run_fendex("dedup", "a.parquet", self.write("b.jsonl", texts[0]), "--fix", status=1)
        self.assertEqual(done.out, lines(texts[0].replace(E4_IDLE, E4), texts[1], texts[3]))
        self.save("c.parquet", {"board": [E4, E4_IDLE], "n": [0.5, 2.0]})
        for options in [["--keep", "last"], ["--keep", "max", "--label", "n"]]:
            self.assertEqual(self.json_lines("dedup", "c.parquet", "--fix", *options), [{"board": E4, "n": 2}])
        done = self.run_fendex("canon", "a.parquet", "--aligned", "--rejects", "bad", status=1)
        self.assertEqual((done.out, Path("bad").read_text()), (lines(E4, "", E4, ""), lines(texts[1], texts[3])))
        self.assertIn(f"a.parquet:2:{texts[1].index('9') + 1}:", done.err)
        self.refused("check", "a.parquet", "--max-ply", "3", saying="cannot act on a.parquet (a table)")

    def test_a_digest_is_that_of_the_json_lines(self):
        """So an index still knows the tables that an earlier release has put into it."""
        fens = generated("fen", 9000).decode().splitlines()
        self.save("a.parquet", {"fen": fens, "n": range(9000)}, row_group_size=1000)
        self.write("a.jsonl", lines(*(f'{{"fen":"{fen}","n":{n}}}' for n, fen in enumerate(fens))))
        for name in ["a.parquet", "a.jsonl"]:
            self.run_fendex("index", name, "-o", name + ".db")
        self.assertEqual(*(self.sql(f"a.{form}.db", "SELECT digest FROM sources") for form in ["parquet", "jsonl"]))
        self.save("b.parquet", {"fen": fens, "n": range(1, 9001)})
        self.assertEqual(self.summary("dupes", "a.parquet", "b.parquet")["records"], 18000)
