"""The stored games are the truth: however an index came by them, it equals one build of them."""

import contextlib
import csv
import io
import itertools
import os
import random
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path

from support import FAULTY, FENDEX, FIXTURES, KINGS, ROOK, VIEWS, Case, generated, lines
from test_appending import LINE, game
from test_openings import NAMES
from test_questions import CLUB

CONTENT = ["positions", "occurrences", "spellings", "moves", "games", "game_positions", "names"]
THINNINGS = [[], ["--places", 3], ["--min-count", 2], ["--min-count", 3, "--places", 2, "--max-ply", 9]]
CHESS960 = "rk4r1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w GAga - 0 1"
ODD_GAMES = [
    game("1. O-O O-O-O 2. a3", White="Ann", Black="Bo", Variant="Chess960", FEN=CHESS960),
    game("1. O-O a6", White="Cy", Black="Bo", Variant="Chess960", FEN=CHESS960),
    game("1. e4 (1. d4 d5 (1... e6) 2. c4) e5 2. Nf3 (2. f4) Nc6", White="Di", Black="Ed"),
    game("1. d4 -- 2. e4 e6", White="Flo", Black="Ed"),
    game("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3"),
    game("20. O-O-O Ke7", FEN=ROOK + " 3 20"),
    game(""),
    game(LINE, White="Gil", Black="Hu"),
    game(LINE + " 11. Rc1", White="Gil", Black="Hu"),
]


def lichess_games(count):
    return ["[Event " + each for each in generated("lichess", count).decode().split("[Event ")[1:]]


class Rebuilding(Case):
    def index(self, name, *words):
        return self.summary("index", *words, "-o", name, *["--force"] * ("--append" not in words))

    def assert_equal_indexes(self, one, other, views=CONTENT):
        self.run_fendex("verify", one)
        for view in views:
            self.assertTrue(self.views(one, [view]) == self.views(other, [view]), f"{one} differs in {view}")

    def moves(self, index, query="startpos", *options):
        [found] = self.json_lines("lookup", index, query, "--format", "json", *options)
        return {move["san"]: move["games"] for move in found["moves"]}


class OneBuild(Rebuilding):
    def test_grown_merged_and_sharded_indexes_equal_it(self):
        chance = random.Random(34)
        games = lichess_games(150) + ODD_GAMES * 3
        readings = [[], ["--variations"], ["--symmetry", "all"], ["--where", "ply > 1 and elo > 1200 or not elo > 0"]]
        for thinning, reading in itertools.product(THINNINGS, readings):
            with self.subTest(thinning=thinning, reading=reading):
                parts = [self.write(f"{n}.pgn", "".join(chance.sample(games, 90))) for n in range(3)]
                options = [*thinning, *reading, "--names", self.write("names.tsv", NAMES)]
                self.assertGreater(self.index("whole.db", *parts, *options)["known"], 50)
                Path("grown.db").unlink(missing_ok=True)
                for part in parts:
                    self.index("grown.db", part, "--append", *options, "--threads", chance.choice([1, 3]))
                    self.index(part + ".db", part, *options)
                self.run_fendex("merge", *(part + ".db" for part in parts), "-o", "merged.db", "--force")
                self.index("shards", *parts, "--shards", 3, *options)
                self.run_fendex("merge", "shards", "-o", "joined.db", "--force")
                for name in ["grown.db", "merged.db", "joined.db"]:
                    self.assert_equal_indexes(name, "whole.db", CONTENT + ["sources"])

    def test_slices_and_shards_of_a_cluster_equal_it(self):
        self.write("a.pgn", "".join(lichess_games(600) * 2 + ODD_GAMES))
        slices = self.run_fendex("split", "a.pgn", "--size", "1M").out.split()
        self.assertEqual(len(slices), 3)
        os.mkdir("parts")
        for thinning in THINNINGS[::3]:
            self.index("whole.db", "a.pgn", *thinning)
            for number, part in enumerate(slices):
                self.index(f"parts/{number}.db", "a.pgn", "--slice", part, *thinning[4:])
            self.run_fendex("merge", "parts", "-o", "merged.db", "--force", *thinning[:4])
            self.assert_equal_indexes("merged.db", "whole.db", CONTENT[:1] + ["moves"])

    def test_thinning_only_leaves_out(self):
        """A thinned build sifts its positions and replays them, and a whole one does neither."""
        self.write("a.pgn", "".join(lichess_games(400) + ODD_GAMES * 2))
        for reading in [[], ["--variations"], ["--take", "end"], ["--ep", "written"], ["--max-ply", 1]]:
            self.index("whole.db", "a.pgn", *reading)
            self.index("thin.db", "a.pgn", "--min-count", 2, *reading)
            for view in ["occurrences", "moves"]:
                query = f"SELECT * FROM positions JOIN {view} ON id = position_id WHERE count > 1"
                self.assert_same(*(sorted(self.sql(name, query), key=repr) for name in ["thin.db", "whole.db"]))

    def test_a_large_append_equals_it(self):
        parts = [self.write(f"{seed}.fen", b"junk\n" + generated("fen", 60000, seed)) for seed in [1, 2]]
        for part in parts:
            self.index("grown.db", part, "--append", "--skip-bad", "--memory", "32M")
        self.index("whole.db", *parts, "--skip-bad")
        self.assert_equal_indexes("grown.db", "whole.db", VIEWS)


class Copies(Rebuilding):
    NAMED = game(White="Ann", Black="Bo")

    def test_nameless_games_and_those_taken_as_they_are_survive_a_rebuild(self):
        self.assertEqual(
            self.index("i.db", self.write("a.pgn", self.NAMED * 2 + game() * 2), "--places", 1)["known"], 1
        )
        self.index("i.db", self.write("b.pgn", self.NAMED * 2), "--append", "--as-is")
        self.index("i.db", self.write("c.pgn", game("1. e4")), "--append")
        self.run_fendex("merge", "i.db", "-o", "m.db")
        for name in ["i.db", "m.db"]:
            self.assertEqual(self.moves(name), {"d4": 5, "e4": 1})

    def test_replace_takes_out_no_game_that_another_input_had_too(self):
        for thinning, other in itertools.product([[], ["--places", 1]], [game("1. c4"), ""]):
            self.index("i.db", self.write("a.pgn", self.NAMED), *thinning)
            self.index("i.db", self.write("b.pgn", self.NAMED + other), "--append")
            self.index("i.db", self.write("a.pgn", game("1. e4")), "--append", "--replace")
            self.assertEqual(self.moves("i.db"), {"d4": 1, "e4": 1, **({"c4": 1} if other else {})})
            self.assertEqual(self.sql("i.db", "SELECT source FROM games WHERE white = 'Ann'"), [("b.pgn",)])
            self.index("i.db", self.write("b.pgn", ""), "--append", "--replace")
            self.assertEqual(self.moves("i.db"), {"e4": 1})

    def test_a_skipped_file_that_has_changed_too_keeps_nothing(self):
        self.index("i.db", self.write("a.pgn", self.NAMED))
        self.index("i.db", self.write("b.pgn", self.NAMED), "--append")
        self.index("i.db", self.write("b.pgn", game("1. c4")), "--append", "--replace")
        self.index("i.db", self.write("a.pgn", game("1. e4")), "--append", "--replace")
        self.assertEqual(self.moves("i.db"), {"c4": 1, "e4": 1})


class Selections(Rebuilding):
    STRONG = ["--where", "elo >= 1600"]

    def setUp(self):
        super().setUp()
        self.write("a.pgn", "".join(lichess_games(700)))

    def test_a_thinned_index_answers_a_filter_as_a_whole_one_does(self):
        self.index("whole.db", "a.pgn", "--max-ply", 9)
        self.index("thin.db", "a.pgn", *THINNINGS[3])
        keys = [key for (key,) in self.sql("thin.db", "SELECT key FROM positions ORDER BY count DESC LIMIT 40")]
        for expression in ["elo >= 1600", "capture or result = 1"]:
            for words in [["lookup", *keys, "--format", "json"], ["games", keys[1]]]:
                both = [
                    self.run_fendex(words[0], db, *words[1:], "--where", expression) for db in ["thin.db", "whole.db"]
                ]
                self.assert_same(*(done.out for done in both))

    def test_where_and_max_ply_give_what_a_build_with_them_gives(self):
        self.index("some.db", "a.pgn", "--max-ply", 6, *self.STRONG)
        for thinning in THINNINGS:
            self.index("all.db", "a.pgn", *thinning)
            self.index("built.db", "a.pgn", *thinning[:4], "--max-ply", 6, *self.STRONG)
            self.run_fendex("merge", "all.db", "-o", "m.db", "--force", "--max-ply", 6, *self.STRONG)
            self.assert_equal_indexes("m.db", "built.db", ["positions", "moves"])
            self.index(
                "m.db", self.write("b.pgn", generated("lichess", 9, 2)), "--append", "--max-ply", 6, *self.STRONG
            )
            for form in ["polyglot", "csv"]:
                selected = self.run_fendex("export", "all.db", "--to", form, "--max-ply", 6, *self.STRONG)
                self.assert_same(selected.stdout, self.run_fendex("export", "built.db", "--to", form).stdout)

    def test_reports_count_only_those_games(self):
        self.index("all.db", "a.pgn", "--max-ply", 6)
        records = self.index("some.db", "a.pgn", "--max-ply", 6, *self.STRONG)["records"]
        for command in ["dupes", "stats"]:
            done = self.run_fendex(command, "all.db", *self.STRONG, "--summary", "-", "-o", command, "--tmp", ".")
            self.assertIn(f'"records":{records},', done.out)
            self.assertNotIn(".fendex-", done.err + Path(command).read_text())
        self.assertEqual(sorted(self.files()), ["a.pgn", "all.db", "dupes", "some.db", "stats"])

    def test_compare_finds_the_gaps_against_one_opponent(self):
        self.index("club.db", self.write("club.pgn", CLUB), "--places", 1)
        words = ["compare", "club.db", self.write("mine.pgn", game("1. e4 e5")), "--side", "white", "--format", "csv"]
        for player, gaps in [("Ann Alpha", ["c5"]), ("Gamma", ["e6"])]:
            done = self.run_fendex(*words, "--where", f'black_player("{player}")')
            self.assertEqual([row["move"] for row in csv.DictReader(io.StringIO(done.out))][:1], gaps)

    def test_places_0_keeps_counts_moves_and_names(self):
        names = ["--max-ply", 8, "--ep", "pseudo", "--names", self.write("names.tsv", NAMES)]
        self.index("whole.db", "a.pgn", *names)
        self.index("book.db", "a.pgn", *names, "--places", 0)
        self.assert_equal_indexes("book.db", "whole.db", ["positions", "moves", "names"])
        self.assertEqual(self.views("book.db", ["games", "occurrences"]), {"games": [], "occurrences": []})
        self.assertEqual(self.moves("book.db"), self.moves("whole.db"))
        self.assert_same(*(self.run_fendex("export", db, "--to", "polyglot").stdout for db in ["book.db", "whole.db"]))
        for words in [["index", "a.pgn", "--append", "-o"], ["merge", "-o", "m.db"], ["dupes"]]:
            self.refused(*words, "book.db", saying="--places 0")


class Safety(Rebuilding):
    WORDS = ["index", "b.pgn", "--append", "-o", "i.db", "-q"]

    def setUp(self):
        super().setUp()
        self.index("i.db", self.write("a.pgn", CLUB), "--min-count", 2)
        self.index("whole.db", "a.pgn", self.write("b.pgn", game("1. e4 e6 2. d4 d5 3. exd5")), "--min-count", 2)

    def test_a_users_own_objects_and_an_open_client_survive(self):
        for script in [
            "CREATE TABLE mine(x); INSERT INTO mine VALUES (7); CREATE INDEX by_count ON fx_position(count)",
            "PRAGMA journal_mode = WAL; CREATE VIEW mine AS SELECT 7",
            "CREATE TEMP VIEW mine AS SELECT 7",
        ]:
            self.index("i.db", "a.pgn", "--min-count", 2)
            with contextlib.closing(sqlite3.connect("i.db", isolation_level=None)) as client:
                client.executescript(script)
                self.run_fendex(*self.WORDS)
                self.assertEqual(
                    client.execute("SELECT *, (SELECT count(*) FROM games) FROM mine").fetchall(), [(7, 6)]
                )
                self.assertEqual(client.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            self.assert_equal_indexes("i.db", "whole.db")
            os.remove("i.db")

    def test_a_fault_at_any_point_leaves_the_old_index(self):
        for has_own_table, (kind, step) in itertools.product(
            [False, True], [("alloc", 3), ("write", 1), ("sqlite", 211)]
        ):
            if has_own_table:
                self.sql("i.db", "CREATE TABLE IF NOT EXISTS mine(x)")
            before = self.files()
            for number in itertools.count(1, step):
                done = self.run_fendex(
                    *self.WORDS, program=FAULTY, env={"FENDEX_FAULT": f"{kind}:{number}"}, status=None
                )
                if done.returncode:
                    self.assertTrue((done.returncode, self.files()) == (2, before), f"{kind}:{number} {done.err}")
                    continue
                self.assert_equal_indexes("i.db", "whole.db", ["positions"])
                self.write("i.db", before["i.db"])
                if "fault struck" not in done.err:
                    break
            self.assertGreater(number, 5)

    def test_a_kill_leaves_the_old_index_or_the_new(self):
        old = self.index("i.db", self.write("a.pgn", generated("lichess", 2000)), "--places", 8)["records"]
        new = self.index("whole.db", "a.pgn", "b.pgn", "--places", 8)["records"]
        before = os.stat("i.db").st_mtime_ns
        with subprocess.Popen([FENDEX, *self.WORDS]) as writer:
            while writer.poll() is None and os.stat("i.db").st_mtime_ns == before:
                continue
            writer.send_signal(signal.SIGKILL)
        self.assertIn(self.summary("verify", "i.db")["records"], [old, new])
        self.assertEqual(sorted(self.files()), ["a.pgn", "b.pgn", "i.db", "whole.db"])

    def test_indexes_of_earlier_formats_are_rebuilt_whole(self):
        self.write("more.fen", lines(*[KINGS] * 30000))
        for name in ["format-1.db", "format-2.db"]:
            for way in ["grown.db", "old.db"]:
                shutil.copy(FIXTURES / name, way)
            self.run_fendex("index", "more.fen", "--append", "--as-is", "-o", "grown.db")
            self.index("more.db", "more.fen")
            self.run_fendex("merge", "old.db", "more.db", "--as-is", "--skip-bad", "-o", "merged.db", "--force")
            self.assert_equal_indexes("grown.db", "merged.db", CONTENT + ["rejects"])
            kept = self.views("grown.db", ["occurrences"])["occurrences"]
            self.assertLessEqual(set(self.views("old.db", ["occurrences"])["occurrences"]), set(kept))
