"""What an append takes of an input that the index has met before, and writers beside other clients."""

import contextlib
import gzip
import itertools
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

from support import BLOCK, E4, FAULTY, FENDEX, FIXTURES, KINGS, ROOK, START, Case, generated, lines

CONTENT_VIEWS = ["positions", "occurrences", "spellings", "moves", "rejects", "meta"]
LINE = "1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. Bg5 Be7 5. e3 O-O 6. Nf3 h6 7. Bh4 b6 8. cxd5 Nxd5 9. Bxe7 Qxe7 10. Nxd5 exd5"


def game(moves=LINE, **tags):
    heading = "".join(f'[{name} "{value}"]\n' for name, value in {**tags, "Result": "1-0"}.items())
    return f"{heading}\n{moves} 1-0\n\n"


class Appending(Case):
    def append(self, *words, **options):
        done = self.summary("index", *words, "-o", "i.db", "--append", **options)
        self.run_fendex("verify", "i.db")
        return done

    def stops(self, *words, saying):
        self.refused("index", *words, "-o", "i.db", "--append", saying=saying)

    def assert_is_build_of(self, *words):
        self.run_fendex("index", *words, "-o", "fresh.db", "--force", "--skip-bad")
        self.assert_same(self.views("i.db", CONTENT_VIEWS), self.views("fresh.db", CONTENT_VIEWS))
        games = "SELECT source, line, white, plies FROM games ORDER BY 1, 2"
        self.assertEqual(self.sql("i.db", games), self.sql("fresh.db", games))


class ChangedFiles(Appending):
    def test_a_file_that_grows_by_any_number_of_bytes_equals_one_build(self):
        fens = generated("fen", 9000)
        fens = b"junk\n" + fens[: fens.index(b"\n", BLOCK)] + b"\nmore junk\n" + fens[:3000]
        rows = lines("fen,id,moves", *(f'{START},"{n}\n",e2e4 e7e5' for n in range(300))).encode()
        self.run_fendex("convert", self.write("a.pgn", generated("pgn", 4000)), "-o", "a.vf", "--assume", "score=0")
        for name, content, options in [
            ("a.fen", fens, []),
            ("a.fen.gz", fens, []),
            ("a.pgn", generated("pgn", 4000), []),
            ("a.csv", rows, ["--moves", "moves", "--take", "all"]),
            ("a.vf", Path("a.vf").read_bytes(), ["--from", "viri"]),
        ]:
            with self.subTest(name):
                Path("i.db").unlink(missing_ok=True)
                middle = content.find(b"\n", len(content) // 2)
                ends = {0, len(content) // 3, middle, middle + 1, middle + 30, BLOCK, BLOCK + 1000, len(content)}
                for end in sorted(end for end in ends if end <= len(content)):
                    self.write(name, gzip.compress(content[:end]) if name.endswith("gz") else content[:end])
                    self.append(name, "--skip-bad", "--threads", 3, *options * bool(end))
                    self.assert_is_build_of(name, *options * bool(end))

    def test_only_the_rest_is_added_and_judged(self):
        self.append(self.write("a", lines(ROOK, "junk", E4)), "--places", 5, status=1)
        self.assertEqual(self.append(self.write("a", lines(ROOK, "junk", E4, ROOK)))["appended"], 1)
        self.assertEqual(self.append(os.path.abspath("a"))["appended"], 0)
        self.assertEqual(self.append(self.write("./a", lines(ROOK, "junk", E4, ROOK) + KINGS))["appended"], 1)
        self.append(self.write("a", lines(ROOK, "junk", E4, ROOK, KINGS + " 0 9")), status=1)
        self.assert_is_build_of("a", "--places", 5)

    def test_any_other_change_stops(self):
        self.append(self.write("a", lines(ROOK, E4)))
        for content in [lines(ROOK), lines(E4, ROOK), lines(E4, ROOK, KINGS)]:
            for word in ["--replace", "--only-new", "--as-is"]:
                self.stops("./" + self.write("a", content), saying=word)
        for word, records in [("--only-new", 3), ("--replace", 3), ("--as-is", 6)]:
            self.assertEqual(self.append("a", word)["records"], records)

    def test_a_pipe_has_no_path(self):
        self.append("-")
        for name in ["-", "/dev/stdin"]:
            for fen in [ROOK, E4]:
                self.assertEqual(self.append(name, stdin=f"{fen} {name}")["appended"], 1)


class Options(Appending):
    def test_replace_notices_each_reading_option(self):
        self.write("a.csv", lines("fen,other,moves,a,b,r,s", f"{START},{E4},a2a3 a7a6,1,2,1,0"))
        self.write("a.pgn", game("1. e4 {[%eval 1]} e5", WhiteElo=9, BlackElo=9))
        for name, options in [
            ("a.csv", "--from csv|--column other|--label a|--label none|--score a|--score b|--result r|--result s"),
            ("a.csv", "--pov white|--pov mover|--unit cp|--unit pawns|--moves moves|--play 1|--strict"),
            ("a.csv", "--assume result=1|--assume result=0.5|--assume score=1|--assume score=2|--where pieces>0"),
            ("a.pgn", "--take start|--take end|--max-ply 8|--max-ply 9|--min-elo 1|--variations|--no-variations"),
        ]:
            self.append("-")
            fixed = ["--score", "a", "--moves", "moves"] * ("--pov" in options)
            for option in options.replace("|--moves moves", "").split("|"):
                words = [name, "--replace", *fixed, *option.split()]
                self.assertEqual([self.append(*words)["appended"] > 0 for _ in range(2)], [True, False], option)
            os.remove("i.db")

    def test_the_order_of_a_recipe_does_not_matter(self):
        words = [self.write("a.pgn", game()), "--replace", "--max-ply", 4, "--no-variations", "--strict"]
        self.append(*words)
        recipe = f"bytes {len(game())}\n--strict yes\n--variations no\n--max-ply 4\n"
        with contextlib.closing(sqlite3.connect("i.db")) as db, db:
            db.execute("UPDATE fx_source SET recipe = ?", [recipe])
        self.assertEqual(self.append(*words)["appended"], 0)
        self.assertGreater(self.append(*words[:-1])["appended"], 0)

    def test_another_selection_stops_an_append_and_a_merge(self):
        self.write("a.pgn", game(WhiteElo=9, BlackElo=9))
        self.write("b.pgn", game("1. e4", WhiteElo=9, BlackElo=9))
        self.run_fendex("index", "b.pgn", "-o", "b.db")
        for option in [["--max-ply", 1], ["--take", "end"], ["--min-elo", 1], ["--where", "elo > 1"]]:
            self.run_fendex("index", "a.pgn", "-o", "i.db", "--force", *option)
            for word in [option[0], "--as-is"]:
                self.stops("a.pgn", saying=word)
                self.stops("b.pgn", saying=word)
                self.refused("merge", "b.db", "i.db", "-o", "m.db", saying=word)
            self.run_fendex("merge", "b.db", "i.db", "-o", "both.db", "--as-is", "--force")
            self.assertEqual(self.append(self.write("c.fen", ROOK))["appended"], 1)
            self.assertGreater(self.append("b.pgn", *option)["appended"], 0)
            self.assertEqual(self.append("b.pgn", "--as-is")["appended"], 2)

    def test_options_for_games_say_nothing_of_positions(self):
        self.append(self.write("a.fen", ROOK))
        self.append(self.write("a.pgn", game()), "--max-ply", 2)
        self.append(self.write("b.pgn", game("1. e4")), "--max-ply", 2)
        self.stops(self.write("b.fen", E4), "--where", "pieces > 3", saying="--where")

    def test_an_earlier_release_left_a_hash_of_them(self):
        shutil.copy(FIXTURES / "format-2.db", "i.db")
        self.stops(self.write("a.pgn", game()), "--max-ply", 2, saying="--max-ply")

    def test_known_content_is_not_skipped_where_it_now_gives_other_records(self):
        self.append(self.write("a.csv", lines("fen,other", f"{ROOK},{E4}")))
        self.assertEqual(self.append("a.csv", "--label", "none")["appended"], 0)
        self.stops("a.csv", "--column", "other", saying="--replace")


class KnownGames(Appending):
    def test_a_copy_with_the_same_players_or_id_is_left_out(self):
        named, linked = game(White="Alpha, Ann", Black="Beta"), game(LINE + " 11. a3", Site="https://x.org/a1")
        self.append(self.write("a.pgn", named + linked))
        others = game() + game(White="Alpha, Ann", Black="Gamma")
        done = self.append(self.write("b.pgn", others + named.replace("Alpha, Ann", "Ann Alpha") + linked))
        self.assertEqual((done["known"], done["appended"]), (2, 42))
        self.assert_is_build_of("a.pgn", self.write("b.pgn", others))
        self.assertEqual(self.append(self.write("c.pgn", named), "--as-is")["appended"], 21)

    def test_the_longest_copy_stays(self):
        short, long = (game(LINE + more, White="Ann", Black="Bo") for more in ["", " 11. Rc1 Be6"])
        other = game(White="Cy", Black="Di")
        self.append(self.write("a.pgn", other * 40 + short))
        self.assertEqual(self.append(self.write("b.pgn", long))["known"], 1)
        self.assertEqual(self.append(self.write("c.pgn", short))["appended"], 0)
        self.assert_is_build_of(self.write("a.pgn", other * 40), "b.pgn")
        self.run_fendex("index", "c.pgn", "--places", 9, "-o", "i.db", "--force")
        self.append("b.pgn")
        self.assert_is_build_of("b.pgn", "--places", 9)

    def test_a_fault_leaves_the_shorter_copy_and_the_old_part(self):
        short, long = (game(LINE + more, White="Ann", Black="Bo") for more in ["", " 11. Rc1"])
        self.append(self.write("a.pgn", short))
        self.write("a.pgn", short + long)
        before = self.files()
        for kind, step in [("alloc", 1), ("write", 1), ("sqlite", 97)]:
            for number in itertools.count(1, step):
                words = ["index", "a.pgn", "--append", "-o", "i.db", "-q"]
                done = self.run_fendex(*words, program=FAULTY, env={"FENDEX_FAULT": f"{kind}:{number}"}, status=None)
                if done.returncode:
                    self.assertTrue((done.returncode, self.files()) == (2, before), f"{kind}:{number} {done.err}")
                    continue
                self.assertEqual(self.summary("verify", "i.db")["records"], 22)
                self.write("i.db", before["i.db"])
                if "fault struck" not in done.err:
                    break
            self.assertGreater(number, 5)

    def test_no_side_line_is_lost(self):
        texts = [LINE + " (10... Qd6)", LINE + " 11. a3", LINE + " (10... Qd8)"]
        for number, moves in enumerate(texts):
            self.append(self.write(f"{number}.pgn", game(moves, White="Ann", Black="Bo")), "--variations")
        self.assert_is_build_of("0.pgn", "1.pgn", "2.pgn", "--variations")

    def test_only_new_goes_by_position_where_a_game_is_one(self):
        for take, known, new in [("start", "1. d4", "1. Kd2"), ("end", "1. Nf3 e6 2. d4", "1. Kd2")]:
            self.write("a.pgn", game("1. d4 e6 2. Nf3"))
            self.run_fendex("index", "a.pgn", "--take", take, "-o", "i.db", "--force")
            self.write("b.pgn", game(known, White="Known") + game(new, White="New", FEN=ROOK + " 0 1"))
            done = self.append("b.pgn", "--take", take, "--only-new")
            self.assertEqual((done["known"], done["appended"]), (1, 1))
            self.assertEqual(self.sql("i.db", "SELECT white FROM games"), [(None,), ("New",)])


class Writers(Appending):
    def test_a_client_of_a_replaced_index_sees_the_new_one_and_breaks_no_append(self):
        for mode in ["DELETE", "WAL"]:
            self.run_fendex("index", "-", "-o", "i.db", "--force", stdin=generated("fen", 3000))
            with contextlib.closing(sqlite3.connect("i.db", isolation_level=None)) as client:
                client.executescript(f"PRAGMA journal_mode = {mode}; CREATE TABLE mine(x)")
                self.run_fendex("index", "-", "-o", "i.db", "--force", stdin=ROOK)
                self.assertEqual(client.execute("SELECT key FROM positions").fetchall(), [(ROOK,)])
                words = [FENDEX, "index", self.write("b", generated("fen", 30000)), "-o", "i.db", "--append", "-q"]
                with subprocess.Popen(words) as writer:
                    while writer.poll() is None:
                        client.execute("SELECT * FROM meta").fetchall()
                self.assertEqual((writer.returncode, self.summary("verify", "i.db")["records"]), (0, 30001))

    def test_a_kill_while_an_index_is_replaced_leaves_the_old_or_the_new(self):
        self.run_fendex("index", "-", "-o", "i.db", stdin=generated("fen", 50000, 2))
        words = [FENDEX, "index", self.write("b", generated("fen", 60000)), "-o", "i.db", "--force", "-q"]
        before = os.stat("i.db").st_mtime_ns
        with subprocess.Popen(words) as writer:
            while writer.poll() is None and os.stat("i.db").st_mtime_ns == before:
                continue
            writer.send_signal(signal.SIGKILL)
        self.assertIn(self.summary("verify", "i.db")["records"], [50000, 60000])
        self.assertEqual(sorted(self.files()), ["b", "i.db"])

    def test_a_damaged_index_can_be_replaced(self):
        self.run_fendex("index", "-", "-o", "i.db", stdin=generated("fen", 3000))
        whole = self.files()["i.db"]
        for damaged in [whole[:9000], whole[:-100], whole[:16] + bytes(200), whole[:100] + bytes(len(whole) - 100)]:
            self.run_fendex("index", "-", "-o", self.write("i.db", damaged), "--force", stdin=ROOK)
            self.assertEqual(self.summary("verify", "i.db")["records"], 1)

    def test_writers_that_race_to_create_an_index_wait_their_turn(self):
        os.mkfifo("first")
        words = [FENDEX, "index", "-o", "i.db", "--append", "--only-new", "-q"]
        writers = [subprocess.Popen([*words, "first"])]
        with open("first", "w") as first:  # which opens once that writer has its turn
            for number in range(8):
                writers.append(subprocess.Popen([*words, self.write(f"{number}", lines(E4, f"{KINGS} 0 {number}"))]))
            self.run_fendex("index", "0", "-o", "other.db", "--append")
            time.sleep(0.3)
            first.write(ROOK)
        self.assertEqual([writer.wait() for writer in writers], [0] * 9)
        self.assertEqual(sorted(self.sql("i.db", "SELECT key, count FROM positions")), [(KINGS, 1), (ROOK, 1), (E4, 1)])
