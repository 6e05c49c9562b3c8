"""Every type of Arrow's has a text that keeps its value."""

import datetime as dt
import os
import subprocess
import sys
import uuid
from decimal import Decimal

import fendex
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from fendex import _parquet
from support import E4, KINGS, ROOK, generated
from test_parquet import ParquetCase

MAY = dt.datetime(2024, 5, 1)
LONG = "12345678901234567890.123456789"
TEXTS = [
    (MAY, pa.timestamp("ms"), "2024-05-01T00:00:00"),
    (-1, pa.timestamp("ns", "Asia/Tokyo"), "1969-12-31T23:59:59.999999999Z"),
    (dt.datetime(1, 1, 1, 2, 3, 4, 50000), pa.timestamp("us"), "0001-01-01T02:03:04.05"),
    (dt.date(999, 12, 31), pa.date32(), "0999.12.31"),
    (dt.time(1, 2, 3, 400000), pa.time64("us"), "01:02:03.4"),
    (-500, pa.duration("ms"), -0.5),
    (Decimal(LONG), pa.decimal128(38, 12), LONG),
    (Decimal("-" + "9" * 70), pa.decimal256(76), -(10**70 - 1)),
    (Decimal("-0.050"), pa.decimal128(5, 3), -0.05),
    (Decimal("0.00"), pa.decimal128(5, 2), 0),
    (Decimal("1200"), pa.decimal128(9, 2), 1200),
    (b"caf\xc3\xa9", pa.binary(), "café"),
    (b"\0\xff", pa.binary(), r"\x00ff"),
    (b"ab", pa.binary(2), r"\x6162"),
    (uuid.UUID(int=2**100 + 1).bytes, pa.binary(16), str(uuid.UUID(int=2**100 + 1))),
    (["a", "b"], pa.list_(pa.string(), 2), "a b"),
    (["a b", "c"], pa.list_(pa.string()), '["a b","c"]'),
    ([[1], None, []], pa.list_(pa.list_(pa.int8())), [[1], None, []]),
    ({"cp": 5, 'a"': ["x"]}, None, {"cp": 5, 'a"': ["x"]}),
    ([(1, "a"), (2, None)], pa.map_(pa.int8(), pa.string()), {"1": "a", "2": None}),
    ("a", pa.dictionary(pa.int8(), pa.string()), "a"),
    (None, pa.null(), None),
]


class Types(ParquetCase):
    def test_each_type_of_parquet(self):
        columns = {f"c{n}": pa.array([value], kind) for n, (value, kind, _) in enumerate(TEXTS)}
        wanted = {name: text for name, (*_, text) in zip(columns, TEXTS)}
        self.save("a.parquet", {"fen": [ROOK], **columns})
        self.assertEqual(self.json_lines("dedup", "a.parquet"), [{"fen": ROOK, **wanted}])
        for words in [["convert"], ["dedup", "--fill"]]:
            (row,) = self.json_lines(*words, "a.parquet", "--to", "jsonl", "--columns", "all")
            self.assertEqual(({name: row.get(name) for name in wanted}, row["score"]), (wanted, None))
        self.run_fendex("convert", "a.parquet", "--columns", "c6", "-o", "b.parquet")
        self.assertEqual(pq.read_table("b.parquet")["c6"].to_pylist(), [LONG])

    def test_the_types_that_only_arrow_has(self):
        kinds, children = pa.array([0, 1, 0], "int8"), [pa.array([1, 2, 3]), pa.array(["a", "b", "c"])]
        for column, wanted in [
            (pa.UnionArray.from_sparse(kinds, children), ["b", "3"]),
            (pa.UnionArray.from_dense(kinds, pa.array([0, 0, 1], "int32"), children), ["a", "2"]),
            (pa.RunEndEncodedArray.from_arrays([2, 3], ["a", "b"]), ["a", "b"]),
            (pa.array([[1], [2, 3], None], pa.list_view(pa.int8())), ["2 3", None]),
            (pa.array([None, (1, 2, 3500000000), None], pa.month_day_nano_interval()), ["P1M2DT3.5S", None]),
            (pa.array([0, Decimal("-1.5"), 0], pa.decimal32(4, 1)), ["-1.5", "0.0"]),
        ]:
            table = pa.table({"fen": [E4, ROOK, KINGS], "c": column})[1:]
            found = pa.table(fendex.read(table, columns="c"))["c"].to_pylist()
            self.assertEqual([each if each is None else str(each) for each in found], wanted)

    def test_a_label_ranks_by_its_exact_value_and_stays_as_it_is(self):
        ranks = {"when": [MAY, MAY.replace(microsecond=1)], "price": [Decimal(LONG), Decimal(LONG + "1")]}
        self.save("a.parquet", {"fen": [ROOK] * 2, **ranks})
        for label in ranks:
            (row,) = self.json_lines("dedup", "a.parquet", "--keep", "max", "--label", label)
            self.assertEqual(row, {"fen": ROOK, "when": "2024-05-01T00:00:00.000001", "price": LONG + "1"})

    def test_a_timestamp_is_a_games_date(self):
        dates = [MAY, MAY.replace(year=2023, hour=7)]
        self.save("a.parquet", {"Date": dates, "Result": ["1-0"] * 2, "movetext": ["1. e4 1-0", "1. d4 1-0"]})
        for words in [["convert"], ["dedup", "--fill", "--take", "moves"]]:
            text = self.run_fendex(*words, "a.parquet", "--to", "pgn").out
            tags = [line for line in text.splitlines() if line.startswith(("[Date", "[Time"))]
            self.assertEqual(tags, ['[Date "2024.05.01"]', '[Date "2023.05.01"]', '[Time "07:00:00"]'])
        found = pa.table(fendex.read("a.parquet", take="end", where="year == 2024"))
        self.assertEqual(found["fen"].to_pylist(), [E4 + " 0 1"])

    def test_sparks_timestamps(self):
        def save(name, values, unit):
            when = pa.array(values, pa.timestamp(unit))
            columns = {"fen": [ROOK, KINGS], "when": when, "nested": pa.StructArray.from_arrays([when], ["at"])}
            return self.save(name, columns, use_deprecated_int96_timestamps=True, store_schema=False), when

        far = save("far.parquet", [dt.datetime(9999, 12, 31, 0, 0, 0, 1), dt.datetime(1, 1, 1)], "us")
        for name, when in [far, save("fine.parquet", [1, -1], "ns")]:
            self.run_fendex("dedup", name, "-o", "b.parquet", "--force")
            kept = pq.read_table("b.parquet").flatten()
            self.assertEqual([kept["when"], kept["nested.at"]], [pa.chunked_array([when])] * 2)
        self.assertEqual(self.json_lines("dedup", "far.parquet")[0]["when"], "9999-12-31T00:00:00.000001")

    def test_a_null_row_of_a_struct_is_no_position(self):
        rows = pa.StructArray.from_arrays([[E4, ROOK, KINGS]], ["fen"], mask=pa.array([False, True, False]))
        self.assertEqual(pa.table(fendex.read(rows[1:], skip_bad=True))["fen"].to_pylist(), [KINGS + " 0 1"])
        self.assertEqual(fendex.dedup(rows, skip_bad=True).to_pylist(), [{"fen": E4}, {"fen": KINGS}])

    def test_views_within_other_types(self):
        frame = pl.DataFrame({"fen": [ROOK, ROOK, KINGS], "pair": [["a", "b"], ["c", "d"], None]})
        frame = frame.cast({"pair": pl.Array(pl.String, 2)}).with_columns(more=pl.struct("pair"))
        views = pa.table(frame).append_column("map", pa.array([[("a", "b")]] * 3, pa.map_(*[pa.string_view()] * 2)))
        self.assertEqual(fendex.dedup(views).to_pylist(), views.to_pylist()[::2])
        self.assertEqual(fendex.dedup(frame).to_dicts(), frame.to_dicts()[::2])
        self.run_fendex("dedup", self.save("a.parquet", pa.table(frame[:2])), "-o", "b.parquet")
        self.assertEqual(pl.read_parquet("b.parquet").to_dicts(), frame.to_dicts()[:1])


class Failures(ParquetCase):
    def test_an_error_about_a_name_that_is_no_utf8(self):
        name = self.write(os.fsdecode(b"caf\xe9.gz"), b"\x1f\x8b\x08")
        for consume in [pl.DataFrame, pa.table]:
            self.assertRaisesRegex(Exception, r"caf\\+xe9.gz: cannot read", consume, fendex.read(name))

    def test_an_input_that_changes(self):
        fens = generated("fen", 300000).decode().splitlines()
        changes = [lambda: os.truncate("a.parquet", 1000), lambda: os.utime("a.parquet", (0, 0))]
        for change in [*changes, lambda: os.remove("a.parquet")]:
            for words in [["canon"], ["convert", "--to", "parquet"]]:
                self.save("a.parquet", {"fen": fens * 4}, row_group_size=50000)
                command = [sys.executable, "-m", "fendex", *words, "a.parquet"]
                with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
                    child.stdout.read(100)
                    change()
                    _, err = child.communicate()
                self.assertEqual(child.returncode, 2, err)
                self.assertRegex(err, rb"^fendex: error: .*a.parquet changed while it was being read\n$")

    def test_an_input_that_changes_between_its_two_readings(self):
        for change in [lambda: self.save("a.parquet", {"other": [1, 2]}), lambda: os.remove("a.parquet")]:
            inputs = _parquet.Inputs({0: os.fsencode(self.save("a.parquet", {"fen": [ROOK]}))})
            change()
            rows = inputs.take_in_order(iter([pa.table({"row": [0]})]))
            self.assertRaisesRegex(fendex.Error, "a.parquet changed while", list, rows)
