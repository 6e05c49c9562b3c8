"""index, --append, merge and verify."""

import contextlib
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

from support import BAD, E4, E4_IDLE, FAULTY, FENDEX, FIXTURES, KINGS, ROOK, START, VIEWS, Case, generated, lines


class Index(Case):
    def test_views(self):
        self.write("a.epd", lines(E4_IDLE + " 0 1 first", ROOK, BAD, E4 + " 0 1", E4_IDLE + " 0 1"))
        done = self.run_fendex("index", "a.epd", "-o", "a.db", status=1)
        self.assertRegex(done.out, r"4  records\n +2  positions\n +2  duplicates\n +1  groups\n +2  en passant")
        e4 = 0x8BDFEA71173F1045 - 2**64
        self.assertEqual(
            self.sql("a.db", "SELECT * FROM occurrences WHERE position_id = ?", e4),
            [
                (e4, E4_IDLE + " 0 1", "a.epd", 1, "first", None, None),
                (e4, E4 + " 0 1", "a.epd", 4, None, None, None),
                (e4, E4_IDLE + " 0 1", "a.epd", 5, None, None, None),
            ],
        )
        views = self.views("a.db")
        self.assertEqual(views["duplicates"], [(e4, E4, 3, 2)])
        self.assertEqual({row[1:] for row in views["spellings"]}, {(E4_IDLE + " 0 1", 2), (E4 + " 0 1", 1), (ROOK, 1)})
        self.assertEqual(views["rejects"], [("a.epd", 3, "rank-width", "rank 7 has 9 squares, not 8", BAD)])
        self.assertLessEqual({("ep", "legal"), ("records", 4), ("rejected", 1)}, set(views["meta"]))

    def test_a_search_by_id_does_not_scan(self):
        self.run_fendex("index", "-", "-o", "a.db", stdin=generated("pgn", 20000))
        with contextlib.closing(sqlite3.connect("a.db")) as db:
            [[wanted]] = db.execute("SELECT id FROM positions WHERE count = 2 LIMIT 1")
            for view, column in zip(VIEWS, ["id", "position_id", "position_id", "id", "position_id"]):
                steps = []
                db.set_progress_handler(lambda: steps.append(1), 1)
                self.assertTrue(db.execute(f"SELECT * FROM {view} WHERE {column} = ?", [wanted]).fetchall())
                self.assertLess(len(steps), 1000, view)

    def test_the_views_keep_the_rows_and_plans_of_the_first_format_2(self):
        shutil.copy(FIXTURES / "format-2.db", "old.db")
        self.run_fendex("merge", "old.db", "-o", "new.db", "--skip-bad")
        names = [name for (name,) in self.sql("old.db", "SELECT name FROM sqlite_master WHERE type = 'view'")]
        self.assertEqual(self.views("new.db", names), self.views("old.db", names))
        for view in names:
            for column in [1, *(row[1] for row in self.sql("old.db", f"PRAGMA table_info({view})"))]:
                query = f"EXPLAIN QUERY PLAN SELECT * FROM {view} WHERE {column} = 1"
                self.assertEqual(*([row[3] for row in self.sql(db, query)] for db in ["new.db", "old.db"]), query)

    def test_colliding_hashes_get_neighbouring_ids(self):
        self.run_fendex("index", FIXTURES / "collision.fen", "-o", "a.db")
        (first, key, count), (second, other, _) = self.sql("a.db", "SELECT * FROM positions ORDER BY id")
        self.assertEqual((second - first, key < other, count), (1, True, 2))
        self.assertEqual(self.json_lines("lookup", "a.db", other, "--format", "json")[0]["count"], 1)
        self.assertEqual(self.run_fendex("dedup", FIXTURES / "collision.fen").out.count("\n"), 2)
        self.run_fendex("verify", "a.db")

    def test_files_are_not_replaced_lightly(self):
        self.run_fendex("index", self.write("a.epd", ROOK), "-o", "a.db")
        self.refused("index", "a.epd", "-o", "a.db", saying="--force")
        self.refused("index", "a.epd", "-o", "a.epd", "--force", saying="also an input")
        self.refused("index", "a.epd", "-o", "b.db", "--summary", "b.db", saying="two outputs")
        self.refused("index", "-", "-o", "a.db", "--force", stdin=BAD, saying="every record was rejected")
        self.refused("index", "a.db", "-o", "b.db", saying="merge")
        self.assertEqual(self.summary("index", "-", "-o", "a.db", "--force")["records"], 0)

    def test_format_version_1_still_opens_and_grows(self):
        shutil.copy(FIXTURES / "format-1.db", "old.db")
        self.run_fendex("verify", "old.db")
        self.assertEqual(
            self.run_fendex("dupes", "old.db", "--format", "json").stdout, (FIXTURES / "format-1.jsonl").read_bytes()
        )
        self.assertEqual(
            self.sql(
                "old.db",
                "SELECT uci, games FROM moves JOIN positions ON id = position_id" " WHERE key = ? ORDER BY 1",
                START,
            ),
            [("d2d4", 1), ("e2e4", 2)],
        )
        self.assertEqual(self.summary("index", "-", "-o", "old.db", "--append", stdin=KINGS)["appended"], 1)
        self.run_fendex("verify", "old.db")


class Growing(Case):
    def parts(self):
        first, second, _ = (FIXTURES / "collision.fen").read_bytes().splitlines(keepends=True)
        corpus = generated("fen", 9000).splitlines(keepends=True)
        return [
            self.write("a.epd", b"".join([first, *corpus[:5000], b"junk\n"])),
            self.write("b.pgn", generated("pgn", 3000) + b"1. e4 (1. d4) *"),
            self.write("c.epd", b"".join([b"junk\n", second, *corpus[4000:], START.encode(), b" " + b"x" * 9000])),
        ]

    def test_append_and_merge_give_the_views_of_one_build(self):
        parts = self.parts()
        options = ["--skip-bad", "--variations"]
        self.run_fendex("index", *parts, "-o", "whole.db", *options)
        for part in parts:
            self.run_fendex("index", part, "-o", "grown.db", "--append", *options)
            self.run_fendex("index", part, "-o", part + ".db", *options)
        self.run_fendex("merge", *(part + ".db" for part in parts), "a.epd.db", "-o", "merged.db")
        for path in ["grown.db", "merged.db"]:
            self.assert_same(self.views(path), self.views("whole.db"))
            self.assertEqual(*(self.run_fendex("dupes", each, "--limit", "9").out for each in [path, "whole.db"]))
            self.run_fendex("verify", path)

    def test_append_keeps_ids_tables_and_options(self):
        first, second, _ = (FIXTURES / "collision.fen").read_text().splitlines()
        self.run_fendex("index", self.write("a", second), "-o", "a.db", "--ep", "written")
        [kept] = self.sql("a.db", "SELECT * FROM positions")
        self.sql("a.db", "CREATE TABLE notes AS SELECT 'mine' AS note")
        self.run_fendex("index", self.write("b", lines(first, E4_IDLE)), "-o", "a.db", "--append")
        positions = self.sql("a.db", "SELECT * FROM positions")
        self.assertLessEqual({kept, (kept[0] + 1, first[:-4], 1)}, set(positions))
        self.assertIn(E4_IDLE, [key for _, key, _ in positions])
        self.assertEqual(self.sql("a.db", "SELECT * FROM notes"), [("mine",)])
        self.run_fendex("verify", "a.db")
        self.refused("index", "a", "-o", "a.db", "--append", "--ep", "legal", saying="made with --ep written")
        self.run_fendex("index", "a", "-o", "other.db")
        self.refused("merge", "a.db", "other.db", "-o", "m.db", saying="--ep")

    def test_an_input_that_is_there_already_is_skipped(self):
        self.run_fendex("index", self.write("a", ROOK), "-o", "a.db")
        self.assertIn("skipped", self.run_fendex("index", "a", "-o", "a.db", "--append").err)
        done = self.summary("index", self.write("b", KINGS), "b", self.write("c", ROOK), "-o", "a.db", "--append")
        self.assertEqual((done["records"], self.sql("a.db", "SELECT path FROM sources")), (2, [("a",), ("b",)]))
        self.assertEqual(self.summary("index", "a", "c", "-o", "a.db", "--append", "--as-is")["records"], 4)

    def test_stats_counts_a_repeated_input_once_as_index_does(self):
        self.write("a", lines(ROOK, ROOK, E4, "junk"))
        self.run_fendex("index", "a", "a", "-o", "a.db", status=1)
        self.assertEqual(self.run_fendex("stats", "a", "a", status=1).out, self.run_fendex("stats", "a.db").out)

    def test_an_append_behind_a_reader_gives_up_and_lets_others_read(self):
        self.run_fendex("index", self.write("a", ROOK), "-o", "a.db")
        words = ["index", self.write("b", generated("fen", 150000)), "-o", "a.db", "--append", "--memory", "32M"]
        with contextlib.closing(sqlite3.connect("a.db", isolation_level=None)) as reader:
            reader.executescript("BEGIN; SELECT * FROM positions")
            done = self.run_fendex(*words, program=FAULTY, env={"FENDEX_FAULT": "hurry:0"}, status=2)
            self.assertIn("another process", done.err)
            with subprocess.Popen([FENDEX, *words, "--quiet"]) as waiting:
                for _ in range(10):
                    time.sleep(0.2)
                    self.assertEqual(self.summary("verify", "a.db")["records"], 1)
                reader.execute("COMMIT")
        self.assertEqual((waiting.returncode, self.summary("verify", "a.db")["records"]), (0, 150001))

    def test_an_index_that_is_cut_short_does_not_grow(self):
        self.run_fendex("index", self.write("a", generated("fen", 3000)), "-o", "a.db")
        whole = self.files()["a.db"]
        for lost in [1, 100, 4096, 5000]:
            self.write("a.db", whole[:-lost])
            self.refused("index", "-", "-o", "a.db", "--append", stdin=ROOK, saying="damaged")

    def test_an_idle_lookup_lets_writers_in_and_sees_their_work(self):
        self.run_fendex("index", self.write("a", ROOK), "-o", "a.db")
        words = [FENDEX, "lookup", "a.db", "--format", "json"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
            for fen, how in [(KINGS, "--append"), (E4, "--force"), (START, "--append")]:
                self.run_fendex("index", "-", "-o", "a.db", how, stdin=fen)
                child.stdin.write(fen.encode() + b"\n")
                self.assertIn(b'"found":true', child.stdout.readline())

    def test_a_leaf_copied_over_the_next_stops_every_walk(self):
        self.run_fendex("index", self.write("a", generated("fen", 3000)), "-o", "good.db")
        for table, walks in [("fx_position", [["export"], ["dedup", "a", "--exclude"]]), ("fx_repeat", [])]:
            leaves = self.sql("good.db", "SELECT pageno FROM dbstat WHERE name = ? AND pagetype = 'leaf'", table)
            for (first,), (second,) in [leaves[:2], leaves[3:5], leaves[-2:], leaves[:-3:-1]]:
                image = bytearray(self.files()["good.db"])
                image[(second - 1) * 4096 : second * 4096] = image[(first - 1) * 4096 : first * 4096]
                self.write("bad.db", bytes(image))
                for words in [*walks, ["dupes"], ["stats"], ["merge"]]:
                    self.refused(*words, "bad.db", "-o", "out", saying="damaged")
                self.run_fendex("verify", "bad.db", status=1)

    def test_merge_refuses_an_input_that_is_replaced_meanwhile(self):
        for name, seed in [("a.db", 1), ("other.db", 2)]:
            self.run_fendex("index", "-", "-o", name, stdin=generated("fen", 60000, seed))
        self.run_fendex("index", "-", "-o", "b.db", stdin=ROOK)
        with contextlib.closing(sqlite3.connect("b.db", isolation_level=None)) as db:
            db.execute("BEGIN EXCLUSIVE")
            child = subprocess.Popen([FENDEX, "merge", "a.db", "b.db", "-o", "m.db"], stderr=subprocess.PIPE)
            while not any(link.resolve().name == "b.db" for link in Path(f"/proc/{child.pid}/fd").iterdir()):
                time.sleep(0.05)
            Path("other.db").replace("a.db")
        self.assertIn(b"a.db changed while it was being read", child.communicate()[1])
        self.assertEqual((child.returncode, Path("m.db").exists()), (2, False))

    def test_a_second_writer_is_told(self):
        self.run_fendex("index", self.write("a", ROOK), "-o", "a.db")
        with contextlib.closing(sqlite3.connect("a.db", isolation_level=None)) as db:
            db.execute("BEGIN IMMEDIATE")
            for how in ["--append", "--force"]:
                self.assertIn(
                    "another process", self.run_fendex("index", "-", "-o", "a.db", how, stdin=KINGS, status=2).err
                )
            self.run_fendex("lookup", "a.db", ROOK)
