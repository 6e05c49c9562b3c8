"""The functions of the Python package, on each kind of column and table."""

import datetime
import decimal
import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
import weakref

import fendex
import pandas as pd
import polars as pl
import pyarrow as pa
from support import BAD, E4, E4_IDLE, FIXTURES, KINGS, ROOK, START, Case, generated, lines

FENS = [E4_IDLE + " 0 1", ROOK, None, E4, BAD, "", KINGS]
KEYS = [E4, ROOK, None, E4, None, None, KINGS]


def columns(items):
    plain = pa.array(items)
    yield items
    yield tuple(items)
    yield plain
    yield pa.array(["x", *items])[1:]
    yield pa.chunked_array([plain[:1], plain[:0], plain[1:]])
    yield plain.dictionary_encode()
    yield from map(plain.cast, [pa.large_string(), pa.string_view(), pa.binary()])
    yield from (pl.Series(items, dtype=kind) for kind in [pl.String, pl.Categorical])
    yield from (pd.Series(items, dtype=kind, index=range(5, 5 + len(items))) for kind in ["str", object, "category"])


def listed(column):
    items = column.to_pylist() if hasattr(column, "to_pylist") else list(column)
    return [each.decode() if isinstance(each, bytes) else each if isinstance(each, str) else None for each in items]


class Keys(Case):
    def test_one(self):
        self.assertEqual(fendex.key(E4_IDLE + " 3 4"), E4)
        self.assertEqual(fendex.key(E4_IDLE, ep="written"), E4_IDLE)
        self.assertEqual(fendex.key(ROOK, ignore=["castling"]), ROOK.replace("Q", "-"))
        self.assertEqual(fendex.key(ROOK, symmetry="flip"), fendex.key("r3k3/8/8/8/8/8/8/4K3 b q -", symmetry="flip"))
        self.assertRaisesRegex(fendex.Unreadable, "9", fendex.key, BAD)
        self.assertRaisesRegex(fendex.UsageError, "flip, mirror", fendex.key, ROOK, symmetry="round")

    def test_every_kind_of_column(self):
        for column in columns(FENS):
            with self.subTest(kind=type(column), items=column):
                found = fendex.keys(column)
                self.assertEqual(listed(found), KEYS)
                self.assertIsInstance(found, pa.Array if isinstance(column, pa.Array) else type(column))
        self.assertEqual(list(fendex.keys(pd.Series([ROOK], index=[7])).index), [7])
        self.assertEqual((fendex.keys([]), len(fendex.keys(pa.array([], pa.string())))), ([], 0))

    def test_they_are_the_programs(self):
        text = generated("fen", 150000)
        expected = self.run_fendex("canon", "--symmetry", "all", stdin=text).out.splitlines()
        self.assert_same(fendex.keys(pl.Series(text.decode().splitlines()), symmetry="all").to_list(), expected)

    def test_mistakes(self):
        for column in [[ROOK, 5], pa.array([5])]:
            self.assertRaisesRegex(fendex.Error, "text", fendex.keys, column)
        for column in [ROOK, iter([ROOK]), pd.Series([ROOK]).to_numpy()]:
            self.assertRaises(TypeError, fendex.keys, column)
        self.assertEqual(listed(fendex.keys(pd.Series([float("nan")]), ignore=())), [None])
        self.assertRaisesRegex(TypeError, "one column", fendex.keys, pl.DataFrame({"fen": [ROOK]}))
        self.assertRaisesRegex(TypeError, "keep", fendex.keys, [ROOK], keep="max")


class Dedup(Case):
    DATA = {"id": [1, 2, 3, 4], "position": [E4_IDLE, ROOK, E4, KINGS], "depth": [9, None, 30, 5], "tags": [["a"]] * 4}

    def test_every_kind_of_column(self):
        for column in columns(FENS):
            with self.subTest(kind=type(column), items=column):
                with self.assertWarnsRegex(fendex.DataWarning, "3 unreadable rows: the input table:3"):
                    kept = fendex.dedup(column)
                self.assertEqual((type(kept), listed(kept)), (type(column), FENS[:3] + FENS[4:]))
                self.assertEqual(listed(fendex.dedup(column, skip_bad=True, keep="last")), [ROOK, E4, KINGS])

    def test_every_kind_of_table(self):
        arrow = pa.table(self.DATA)
        views = pa.table(pl.DataFrame(self.DATA))
        for table in [arrow, views, arrow.to_batches()[0], arrow.to_reader(), pl.DataFrame(arrow), arrow.to_pandas()]:
            kept = fendex.dedup(table, column="position", keep="max", label="depth", exclude=self.write("x", KINGS))
            self.assertIs(type(kept), type(table))
            self.assertEqual(pa.table(kept).select(list(self.DATA)).to_pylist(), arrow.to_pylist()[1:3])
        self.assertEqual(fendex.dedup(views, column="position").schema, views.schema)
        mixed = pd.DataFrame({"fen": [ROOK, ROOK], "anything": [object(), 5]}, index=["a", "b"])
        self.assertEqual(list(fendex.dedup(mixed).index), ["a"])
        self.assertEqual(list(fendex.dedup(mixed.assign(n=[1, 2]), where='field("n") > 1').index), ["b"])
        self.assertEqual(fendex.dedup(pl.DataFrame({"fen": [ROOK]}).clear()).shape, (0, 1))

    def test_it_keeps_what_the_program_keeps(self):
        text = generated("fen", 60000)
        frame = pl.DataFrame({"fen": text.decode().splitlines()})
        for options in [
            {},
            {"keep": "last", "memory": "32M"},
            {"where": "pieces > 20", "sample": 500, "shuffle": True},
        ]:
            words = [f"--{name}" + f"={value}" * (value is not True) for name, value in options.items()]
            expected = self.run_fendex("dedup", *words, stdin=text).out.splitlines()
            self.assert_same(fendex.dedup(frame, **options)["fen"].to_list(), expected)

    def test_any_number_ranks(self):
        day = datetime.datetime(2020, 1, 1)
        ranks = [
            pa.array([1, 100], kind) for kind in ["int8", "uint8", "int16", "uint16", "uint32", "uint64", "float32"]
        ]
        ranks += map(pa.array, [[-5, -3], [float("nan"), -1.5], [2e-7, 1e-5], [9e14, 1e20], ["9", "10"], [None, 0]])
        ranks += [pa.array(map(decimal.Decimal, ["-1.25", "-1.2"])), pa.array([day, day.replace(second=1)])]
        ranks += [pa.array([datetime.date(2020, 2, 8), datetime.date(2020, 2, 18)])]
        ranks += [pa.array([datetime.time(1, 1, 40), datetime.time(1, 5)])]
        ranks += [pa.array([16777210, 16777214], "float32"), pa.array([1700000000.123451, 1700000000.123454])]
        for rank in ranks:
            kept = fendex.dedup(pa.table({"fen": [ROOK] * 2, "n": [0, 1], "rank": rank}), keep="max", label="rank")
            self.assertEqual(kept["n"].to_pylist(), [1], rank)

    def test_a_column_of_mixed_objects(self):
        evals = [56, "#+3", None, "+70", -12.0, float("nan"), "#-2", pd.NA]
        for kind in [object, "category"]:
            frame = pd.DataFrame({"fen": ROOK, "eval": pd.Series(evals, dtype=kind)})
            frame["other"] = [2**70, object(), b"\xff", "\ud800", ["a", 1], {"b": 2}, 1j, None]
            read = pa.table(fendex.read(frame)).to_pydict()
            self.assertEqual(read["score"], [56, None, None, 70, -12, None, None, None])
            self.assertEqual(read["mate"], [None, 3, None, None, None, None, -2, None])
            for keep, row in [("max", 1), ("min", 6)]:
                self.assertEqual(list(fendex.dedup(frame, keep=keep, label="eval").index), [row])
        self.assertEqual(listed(fendex.keys(pd.Series([ROOK, 5, KINGS.encode()]))), [ROOK, None, KINGS])
        puzzles = pd.DataFrame({"PuzzleId": [1, "b"], "FEN": START, "Moves": [["e2e4", "e7e5"], "e2e4 c7c5"]})
        self.assertEqual(pa.table(fendex.read(puzzles))["move"].to_pylist(), ["e7e5", "c7c5"])

    def test_no_row_is_readable(self):
        for column in columns([None, "x"]):
            with self.assertWarnsRegex(fendex.DataWarning, "2 unreadable rows"):
                self.assertEqual(listed(fendex.dedup(column)), [None, "x"])
            self.assertEqual(len(fendex.dedup(column, skip_bad=True)), 0)
        with self.assertWarns(fendex.DataWarning):
            self.assertEqual(len(fendex.dedup(pd.DataFrame({"fen": [float("nan")] * 2}))), 2)

    def test_puzzles_and_other_tables(self):
        puzzles = pl.DataFrame({"PuzzleId": ["a", "b"], "FEN": [START, START], "Moves": [["e2e4", "e7e5"], ["d2d4"]]})
        self.assertEqual(fendex.dedup(puzzles, exclude=[E4])["PuzzleId"].to_list(), ["b"])
        self.assertEqual(fendex.dedup([E4, ROOK], only=puzzles), [E4])
        self.assertEqual(fendex.dedup([E4, ROOK, KINGS], exclude=[self.write("a", E4), self.write("b", KINGS)]), [ROOK])

    def test_mistakes(self):
        table = pa.table(self.DATA)
        self.assertRaisesRegex(fendex.Error, "no column 'fen'.*id, depth", fendex.dedup, table.drop(["position"]))
        self.assertRaisesRegex(fendex.Error, "no column 'x'", fendex.dedup, table, column="position", label="x")
        self.assertRaisesRegex(fendex.Error, "missing.epd", fendex.dedup, [ROOK], exclude="missing.epd")
        self.assertRaisesRegex(fendex.UsageError, "first last", fendex.dedup, [ROOK], keep="best")
        self.assertRaisesRegex(TypeError, "colum", fendex.dedup, table, colum="position")
        self.assertRaises(TypeError, fendex.dedup, "file.epd")

    def test_a_table_is_let_go(self):
        table = pd.DataFrame({"fen": [ROOK]})
        watch = weakref.ref(table)
        gc.disable()
        self.addCleanup(gc.enable)
        fendex.dedup(table)
        del table
        self.assertIsNone(watch())


class Read(Case):
    def test_it_gives_what_convert_gives(self):
        source = FIXTURES / "binary/edge.binpack"
        expected = self.json_lines("convert", source, "--to", "jsonl", "--where", "not check")
        stream = fendex.read(source, where="not check")
        self.assertEqual(pa.table(stream).drop(["ply"]).to_pylist(), expected)
        self.assertEqual(pl.DataFrame(stream).drop("ply").to_dicts(), expected)
        self.assertEqual(len(pa.table(fendex.read(self.write("a", generated("fen", 70000))))), 70000)

    def test_any_thread_count_gives_the_same_rows(self):
        fens = [None if n % 999 == 0 else fen for n, fen in enumerate(generated("fen", 150000).decode().splitlines())]
        column = pa.chunked_array([fens[:5], fens[5:70000], fens[70000:]])
        inputs = [self.write("a.pgn", generated("pgn", 90000)), column, self.write("a.fen", generated("fen", 70000))]
        rows = pa.table(fendex.read(*inputs, threads=1, skip_bad=True))
        self.assertEqual(rows["fen"][-70000:], pa.table(fendex.read("a.fen"))["fen"])
        for threads in [2, 7]:
            self.assertTrue(pa.table(fendex.read(*inputs, threads=threads, skip_bad=True)).equals(rows))
            self.assertTrue(fendex.keys(column, threads=threads).equals(fendex.keys(column, threads=1)))

    def test_a_table_is_made_on_the_callers_thread(self):
        batch, threads = pa.record_batch({"fen": [ROOK] * 5000}), set()

        def reader():
            batches = (threads.add(threading.get_ident()) or batch for _ in range(40))
            return pa.RecordBatchReader.from_batches(batch.schema, batches)

        self.assertEqual(len(pa.table(fendex.read(reader(), threads=4))), 200000)
        self.assertEqual(threads, {threading.get_ident()})

    def test_a_float_score_is_in_pawns(self):
        read = pa.table(fendex.read(pa.table({"fen": [ROOK, KINGS], "eval": [1.0, -2.0]})))
        self.assertEqual(read["score"].to_pylist(), [100, -200])

    def test_a_list_is_of_paths_or_of_fens(self):
        self.write("a.epd", ROOK)
        for paths in [["typo.epd"], ("typo.epd", "a.epd"), [b"typo.epd"], ["a.epd", "typo.epd"], ["a/b/1/typo.epd"]]:
            self.assertRaisesRegex(fendex.Error, "cannot read .*typo.epd: No such", fendex.read, paths)
            for option in ["exclude", "only"]:
                self.assertRaisesRegex(fendex.Error, "typo.epd: No such", fendex.dedup, [ROOK], **{option: paths})
        for items, count in [([b"a.epd"], 1), (["x", ROOK], 1), ([BAD], 0), ([None], 0), ([], 0)]:
            self.assertEqual(len(pa.table(fendex.read(items, skip_bad=True))), count)

    def test_the_unreadable_records_are_counted(self):
        self.write("a.epd", lines(*[BAD, ROOK, ROOK] * 7))
        for options in [{}, {"shuffle": True}]:
            with self.assertWarnsRegex(fendex.DataWarning, "^7 unreadable records"):
                self.assertEqual(len(pa.table(fendex.read("a.epd", **options))), 14)

    def test_flaws(self):
        self.write("a.epd", lines(BAD, ROOK).encode() + KINGS.encode() + b" caf\xe9")
        with self.assertWarnsRegex(fendex.DataWarning, "a.epd:1"):
            self.assertEqual(pa.table(fendex.read("a.epd", rejects="bad"))["label"].to_pylist(), [None, r"caf\xe9"])
        self.assertEqual(self.files()["bad"], lines(BAD).encode())
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertEqual(len(pa.table(fendex.read("a.epd", skip_bad=True))), 2)
            self.assertRaisesRegex(OSError, "a.epd:1", pa.table, fendex.read("a.epd"))
        self.assertRaisesRegex(fendex.Error, "missing", fendex.read, "missing")
        self.assertRaisesRegex(OSError, "gzip", pa.table, fendex.read(self.write("cut.gz", b"\x1f\x8b\x08")))


def use_all(index):
    return len(fendex.dedup(generated("fen", 20000).decode().splitlines())), index.lookup("e4")["count"]


class Process(Case):
    def test_index(self):
        self.run_fendex("index", "-", "-o", "a.db", stdin="1. e4 e5 1-0")
        with fendex.Index("a.db") as index:
            self.assertEqual(index.lookup("1. e4"), self.json_lines("lookup", "a.db", "1. e4", "--format", "json")[0])
            self.assertFalse(index.lookup(KINGS)["found"])
            self.assertRaises(fendex.Unreadable, index.lookup, "e5")
            self.run_fendex("index", self.write("more", E4), "-o", "a.db", "--append")
            self.assertEqual(pickle.loads(pickle.dumps(index)).lookup(E4, limit=1)["unlisted"], 1)
        self.assertRaisesRegex(fendex.Error, "more", fendex.Index, "more")

    def test_after_a_fork(self):
        self.run_fendex("index", "-", "-o", "a.db", stdin=E4)
        index = fendex.Index("a.db")
        expected = use_all(index)
        child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(use_all(index) != expected))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            child.start()
        child.join(120)
        child.kill()
        self.assertEqual(child.exitcode, 0)

    def test_ctrl_c_while_other_threads_run(self):
        """The input never ends, and only another thread of Python feeds it and sends the signal."""

        def feed():
            with open("pipe", "wb", buffering=0) as pipe:
                pipe.write(generated("fen", 20000))
                os.kill(os.getpid(), signal.SIGINT)
                with self.assertRaises(BrokenPipeError):
                    while True:
                        pipe.write(generated("fen", 20000))

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        os.mkfifo("pipe")
        for work in [lambda: fendex.dedup([ROOK], exclude="pipe"), lambda: pa.table(fendex.read("pipe"))]:
            feeder = threading.Thread(target=feed)
            feeder.start()
            with self.assertRaises(KeyboardInterrupt):
                try:
                    work()
                finally:
                    gc.collect()
            feeder.join()

    def test_only_parquet_needs_pyarrow(self):
        script = f"""
import sys, runpy
sys.modules["pyarrow"] = None
import fendex, polars
assert fendex.dedup(polars.DataFrame({{"fen": fendex.keys([{E4!r}, {E4_IDLE!r}])}})).height == 1
sys.argv[1:] = ["stats", "a.parquet"]
runpy.run_module("fendex", run_name="__main__")
"""
        self.write("a.parquet", "PAR1")
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        self.assertEqual((done.returncode, "Parquet needs pyarrow" in done.stderr), (2, True), done.stderr)
