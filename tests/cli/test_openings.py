"""The opening index: stored games, names, thinning, replacing, and what is exported from it."""

import collections
import json
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

from support import E4, FENDEX, FIXTURES, KINGS, ROOK, START, VIEWS, Case, generated, lines

ALL_VIEWS = VIEWS + ["games", "game_positions", "names"]
NAMES = "eco\tname\tpgn\nB00\tKing's Pawn\t1. e4\nB20\tSicilian\t1. e4 c5\nA00\tUnplayed\t1. h4\n"


def game(moves, result="1-0", **tags):
    heading = "".join(f'[{name} "{value}"]\n' for name, value in {**tags, "Result": result}.items())
    return f"{heading}\n{moves} {result}\n\n"


GAMES = (
    game("1. e4 c5 2. Nf3", White="Ann", Black="Bo", WhiteElo=2000, BlackElo=2200, Date="2001.02.03", Site="here")
    + game("1. e4 {best} e5 (1... c5) 2. Nf3", "1/2-1/2", White="Cy", Black="Di", WhiteElo=2600, BlackElo=2600)
    + game("1. Nf3 Nf6 2. Ng1 Ng8 3. e4", "0-1", White="Ed", Event="Twice")
    + game("1. O-O-O Ke7", "*", White="Flo", SetUp=1, FEN=ROOK + " 3 20")
)


def rated_games(count, seed=1):
    games = re.sub(rb"\[(White|Black)Elo .*\n", b"", generated("pgn", count, seed)).split(b"[Event ")[1:]
    return b"".join(b'[WhiteElo "%d"]\n[Event %s' % (1000 + i * 37 % 1500, each) for i, each in enumerate(games))


class Openings(Case):
    def index(self, *options, games=GAMES, name="g.db"):
        self.run_fendex("index", self.write("g.pgn", games), "-o", name, "--force", *options)
        self.run_fendex("verify", name)

    def lookup(self, query, *options, name="g.db", status=0):
        return self.json_lines("lookup", name, "--format", "json", *options, "--", query, status=status)[0]

    def bytes_read(self, *words):
        """By the program, as the system counts them: a measure of work that no load changes."""
        with subprocess.Popen([FENDEX, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT) as child:
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            count = int(re.search(r"rchar: (\d+)", Path(f"/proc/{child.pid}/io").read_text())[1])
        self.assertEqual(child.returncode, 0)
        return count

    def whites(self, *words, **options):
        return re.findall(r'\[White "(.*)"', self.run_fendex("games", *words, **options).out)


class Games(Openings):
    def test_views(self):
        self.index("--variations")
        self.assertEqual(
            self.sql("g.db", "SELECT * FROM games")[::3],
            [
                (1, "g.pgn", 1, "Ann", "Bo", 2000, 2200, "2001.02.03", None, "1-0", 3),
                (4, "g.pgn", 25, "Flo", None, None, None, None, None, "*", 2),
            ],
        )
        reached = (
            "SELECT game_id, ply FROM game_positions JOIN positions ON id = position_id WHERE key = ? ORDER BY 1, 2"
        )
        self.assertEqual(self.sql("g.db", reached, START), [(1, 0), (2, 0), (3, 0), (3, 4)])
        self.assertEqual(self.sql("g.db", reached, self.lookup("e4 c5")["key"]), [(1, 2)])

    def test_lookup(self):
        self.index("--names", self.write("names.tsv", NAMES))
        found = self.lookup("1. e4")
        self.assertEqual((found["eco"], found["name"], found["count"], found["unlisted"]), ("B00", "King's Pawn", 3, 0))
        self.assertEqual(
            [(move["san"], move["rating"], move["name"]) for move in found["moves"]],
            [("c5", 2100, "Sicilian"), ("e5", 2600, None)],
        )
        self.assertEqual(
            [(each["white"], each["ply"]) for each in found["top_games"]], [("Cy", 1), ("Ann", 1), ("Ed", 5)]
        )
        few = self.lookup("1. e4", "--limit", 1)
        self.assertEqual((few["unlisted"], len(few["spellings"][0]["at"]), few["moves"]), (2, 1, found["moves"]))
        for query in [found["id"], "0x" + found["id"].upper(), str(int(found["id"], 16) - 2**64)]:
            self.assertEqual(self.lookup(query)["key"], E4)
        self.assertEqual(self.lookup("startpos")["key"], START)
        self.assertFalse(self.lookup("0123456789abcdef", status=1)["found"])
        self.assertEqual(self.lookup("1. h4", status=1)["name"], "Unplayed")
        text = self.run_fendex("lookup", "g.db", "e4", "--limit", 1).out
        self.assertRegex(text, r"(?s)B00 King's Pawn.*c5 .* 2100  B20 Sicilian.*Cy \(2600\) - Di.*2 more records")

    def test_names_are_no_records_and_can_come_later(self):
        self.index()
        before = self.views("g.db")
        self.run_fendex("index", "--names", self.write("n.csv", f"fen,name\n{E4},<b>\n"), "--append", "-o", "g.db")
        self.assertEqual((self.views("g.db"), self.lookup("e4")["name"]), (before, "<b>"))
        self.refused("index", "g.pgn", "--names", self.write("k", KINGS), "-o", "k.db", saying="no name")

    def test_games_come_back_from_the_index_alone(self):
        self.index("--max-ply", 4)
        Path("g.pgn").unlink()
        self.assertEqual(self.whites("g.db", "startpos"), ["Cy", "Ann", "Ed"])
        self.assertEqual(self.whites("g.db", "startpos", "--limit", 1), ["Cy"])
        self.assertEqual(self.whites("g.db", "e4", "--where", "year = 2001 and result = 1", "--limit", 1), ["Ann"])
        self.assertIn('[Site "here"]', self.run_fendex("games", "g.db", "e4 c5").out)
        self.assertIn("\n1. Nf3 Nf6 2. Ng1 Ng8 3. e4 0-1\n", self.run_fendex("games", "g.db", "Nf3").out)
        self.assertIn(f'[FEN "{ROOK} 3 20"]\n\n20. O-O-O Ke7 *', self.run_fendex("games", "g.db", ROOK).out)
        self.assertEqual(self.whites("g.db", "h4", status=1), [])
        self.refused("games", "g.db", "e5", saying="unreadable")
        self.refused("games", "g.db", saying="one position")

    def test_every_game_survives(self):
        self.index(games=rated_games(20000))
        written = self.run_fendex("games", "g.db", "startpos").stdout
        keys = [sorted(self.run_fendex("canon", stdin=text).out.splitlines()) for text in [written, rated_games(20000)]]
        self.assert_same(*keys)
        ratings = [int(each) for each in re.findall(rb'WhiteElo "(\d+)', written)]
        self.assertEqual(ratings, sorted(ratings, reverse=True))
        self.assertTrue(written.startswith(self.run_fendex("games", "g.db", "startpos", "--limit", 10).stdout))

    def test_a_long_game_is_not_read_again_for_each_of_its_positions(self):
        pinned = {"SetUp": 1, "FEN": "4k3/8/8/KPp4r/8/8/8/8 w - - 0 1"}
        self.index(games=game("Ka6 Kd8 Ka5 Ke8 " * 40000, **pinned))
        size = Path("g.db").stat().st_size
        for words in ["dupes g.db", "merge g.db -o shards --shards 2", "export g.db --to polyglot"]:
            self.assertLess(self.bytes_read(*words.split()), 10 * size, words)

    def test_an_index_without_games_says_how_to_get_them(self):
        shutil.copy(FIXTURES / "format-1.db", "old.db")
        self.refused("games", "old.db", "startpos", saying="format 1, which stores no games; build it again")
        self.assertEqual(self.lookup("e4", name="old.db")["top_games"], [])
        self.run_fendex("index", self.write("k", KINGS), "-o", "k.db")
        self.refused("games", "k.db", KINGS, saying="stores no games")


class Thinning(Openings):
    def test_counts_and_moves_stay_exact(self):
        self.index(games=rated_games(20000), name="whole.db")
        self.index("--places", 2, games=rated_games(20000), name="places.db")
        self.index("--places", 2, "--min-count", 3, games=rated_games(20000), name="both.db")
        self.assert_same(
            self.views("places.db", ["positions", "moves"]), self.views("whole.db", ["positions", "moves"])
        )
        for query in ["SELECT * FROM positions", "SELECT m.* FROM moves m JOIN positions ON id = position_id"]:
            self.assert_same(*(sorted(self.sql(name, query + " WHERE count > 2")) for name in ["both.db", "whole.db"]))
        self.assertEqual(self.sql("both.db", "SELECT min(count) FROM positions"), [(3,)])
        whole, thinned = (self.lookup("startpos", name=name) for name in ["whole.db", "both.db"])
        self.assertEqual((thinned["moves"], thinned["unlisted"]), (whole["moves"], whole["count"] - 2))
        self.assertEqual(thinned["top_games"], whole["top_games"][:2])
        self.assert_same(*(self.whites(name, "startpos") for name in ["both.db", "whole.db"]))
        self.assertEqual(len(self.whites("both.db", "startpos", "--limit", 2)), 2)
        whole, thinned = (self.json_lines("stats", db, "--format", "json")[0] for db in ["whole.db", "places.db"])
        for unknown in ["strings", "without_clocks"]:
            del whole[unknown]
        self.assertEqual(thinned, {**whole, "sources": [], "histograms": {**whole["histograms"], "ply": []}})

    def test_other_records_cannot_be_given_again(self):
        self.run_fendex("index", self.write("k", lines(KINGS, KINGS, ROOK)), "--min-count", 2, "-o", "k.db")
        self.refused("index", self.write("r", ROOK), "--append", "-o", "k.db", saying="other records than games")
        self.refused("merge", "k.db", "-o", "m.db", saying="other records than games")

    def test_side_lines_count_through_append_and_merge(self):
        self.index("--variations", "--places", 5, games=game("1. e4 (1. d4 d5) e5"))
        self.run_fendex("merge", "g.db", "-o", "m.db")
        self.run_fendex("index", self.write("more.pgn", game("1. c4")), "--variations", "--append", "-o", "g.db")
        for name, moves in [("m.db", ["d4", "e4"]), ("g.db", ["c4", "d4", "e4"])]:
            self.assertEqual([move["san"] for move in self.lookup("startpos", name=name)["moves"]], moves)
            self.run_fendex("verify", name)

    def test_verify_sees_totals_that_miss_a_listed_game(self):
        self.index("--places", 2)
        self.sql("g.db", "DELETE FROM fx_summary WHERE move >= 0")
        self.assertIn("other totals", self.run_fendex("verify", "g.db", status=1).out)

    def test_names_can_still_be_added(self):
        self.index("--min-count", 2)
        self.run_fendex("index", "--names", self.write("names.tsv", NAMES), "--append", "-o", "g.db")
        self.run_fendex("verify", "g.db")
        self.assertEqual(self.lookup("e4")["name"], "King's Pawn")
        self.assertEqual(self.whites("g.db", "e4 c5"), ["Ann"])


class Growing(Openings):
    def test_append_merge_and_shards_carry_everything(self):
        parts = [self.write(f"{seed}.pgn", rated_games(6000, seed)) for seed in [1, 2, 3]]
        for options in [["--variations"], ["--places", 3]]:
            options += ["--names", self.write("names.tsv", NAMES)]
            Path("grown.db").unlink(missing_ok=True)
            self.run_fendex("index", *parts, "-o", "whole.db", "--force", *options)
            self.run_fendex("index", *parts, "-o", "shards", "--shards", 3, "--force", *options)
            for part in parts:
                self.run_fendex("index", part, "-o", "grown.db", "--append", *options)
                self.run_fendex("index", part, "-o", part + ".db", "--force", *options)
            self.run_fendex("merge", *(part + ".db" for part in parts), "-o", "merged.db", "--force")
            self.run_fendex("merge", "shards", "-o", "joined.db", "--force")
            for name in ["grown.db", "merged.db", "joined.db", "shards"]:
                with self.subTest(options=options, name=name):
                    self.run_fendex("verify", name)
                    if name != "shards":
                        self.assert_same(self.views(name, ALL_VIEWS), self.views("whole.db", ALL_VIEWS))
                    games = ["games", "startpos", *["--limit", 3] * ("--places" in options)]
                    for words in [["lookup", "startpos", "e4", "--format", "json"], games]:
                        self.assert_same(*(self.run_fendex(words[0], db, *words[1:]).out for db in [name, "whole.db"]))

    def test_replace_takes_a_grown_file_in_place_of_the_old(self):
        self.write("other.pgn", rated_games(4000, 2))
        self.run_fendex(
            "index", self.write("g.pgn", rated_games(4000) + b"1. e5 *"), "other.pgn", "-o", "g.db", status=1
        )
        self.write("g.pgn", rated_games(4000) + GAMES.encode())
        self.run_fendex("index", "g.pgn", "-o", "g.db", "--append", "--replace")
        self.run_fendex("verify", "g.db")
        self.run_fendex("index", "other.pgn", "g.pgn", "-o", "fresh.db")
        self.assert_same(self.views("g.db", VIEWS[:-1]), self.views("fresh.db", VIEWS[:-1]))
        self.assert_same(*(self.run_fendex("games", name, "startpos").out for name in ["g.db", "fresh.db"]))
        self.assertIn("1 unchanged", self.run_fendex("index", "./g.pgn", "-o", "g.db", "--append", "--replace").err)
        done = self.run_fendex("index", self.write("g.pgn", ""), "-o", "g.db", "--append", "--replace", "--quiet")
        self.assertRegex(done.err, r"warning: g.pgn had \d+ records, and now has 0")
        self.refused("index", "g.pgn", "-o", "new.db", "--replace", saying="--append")

    def test_replace_takes_many_files_in_one_pass(self):
        first, second, _ = (FIXTURES / "collision.fen").read_bytes().splitlines(keepends=True)
        for number in range(60):
            self.write(f"in/{number:02}.epd", generated("fen", 400, number) + {0: first, 1: second}.get(number, b""))
        self.write("in/games.pgn", GAMES)
        self.run_fendex("index", "in", "-o", "g.db")
        for number in range(0, 60, 2):
            self.write(f"in/{number:02}.epd", generated("fen", 300, number) + b"junk\n")
        read = self.bytes_read("index", "in", "-o", "g.db", "--append", "--replace", "--memory", "32M", "--skip-bad")
        self.assertLess(read, 15 * Path("g.db").stat().st_size)
        self.run_fendex("verify", "g.db")
        self.run_fendex("index", "in", "-o", "fresh.db", status=1)
        self.assert_same(self.views("g.db"), self.views("fresh.db"))

    def test_replace_leaves_an_unchanged_file_alone(self):
        replace = ["index", "g.pgn", "-o", "g.db", "--append", "--replace"]
        self.index("--skip-bad", games=GAMES + "1. e5 *")
        before = self.files()
        done = self.run_fendex(*replace, status=1)
        self.assertIn("left 1 unchanged file alone", done.err)
        self.assertNotIn("warning", done.err)
        self.assertEqual(self.files(), before)
        self.assertEqual(self.summary(*replace, "--max-ply", 1, status=1)["records"], 8)

    def test_replace_keeps_the_one_version_that_the_file_still_is(self):
        self.index()
        self.run_fendex("index", self.write("g.pgn", game("1. d4")), "-o", "g.db", "--append", "--as-is")
        self.run_fendex("index", "g.pgn", "-o", "g.db", "--append", "--replace")
        self.run_fendex("verify", "g.db")
        self.assertEqual(self.sql("g.db", "SELECT path, records FROM sources"), [("g.pgn", 2)])

    def test_replace_cannot_act_on_standard_input(self):
        self.run_fendex("index", "-", "-o", "g.db", stdin=ROOK)
        self.refused("index", "-", "-o", "g.db", "--append", "--replace", stdin=KINGS, saying="without --replace")

    def test_format_1_migrates_whole(self):
        shutil.copy(FIXTURES / "format-1.db", "old.db")
        before = self.views("old.db")
        self.run_fendex("merge", "old.db", "-o", "merged.db", "--skip-bad")
        self.run_fendex("index", "--names", self.write("names.tsv", NAMES), "--append", "-o", "old.db")
        self.assertEqual(self.sql("old.db", "PRAGMA user_version"), [(2,)])
        for name in ["old.db", "merged.db"]:
            self.assertEqual(self.views(name, VIEWS[:-1]), {view: before[view] for view in VIEWS[:-1]})
        self.run_fendex("index", self.write("g.pgn", GAMES), "--append", "-o", "old.db")
        self.run_fendex("verify", "old.db")
        self.assertEqual(self.whites("old.db", "e4"), ["Cy", "Ann", "Ed"])
        self.assertEqual(self.lookup("startpos", name="old.db")["moves"][0]["games"], 5)

    def test_format_2_still_opens_and_grows(self):
        shutil.copy(FIXTURES / "format-2.db", "old.db")
        self.run_fendex("verify", "old.db")
        for frozen in map(json.loads, (FIXTURES / "format-2.jsonl").read_text().splitlines()):
            found = self.lookup(frozen["query"], name="old.db")
            self.assertEqual({name: found[name] for name in frozen}, frozen)
        self.assertEqual(self.whites("old.db", ROOK), ["Flo"])
        self.run_fendex("index", self.write("new.pgn", game("1. d4")), "-o", "old.db", "--append")
        self.run_fendex("verify", "old.db")


class Export(Openings):
    def book(self, *options):
        self.run_fendex("export", "g.db", "--to", "polyglot", "-o", "book.bin", "--force", *options)
        entries = list(struct.iter_unpack(">QHHI", Path("book.bin").read_bytes()))
        self.assertEqual(entries, sorted(entries, key=lambda entry: (entry[0], -entry[2])))
        book = collections.defaultdict(dict)
        for key, move, weight, _ in entries:
            squares = "".join("abcdefgh"[at & 7] + str(1 + (at >> 3 & 7)) for at in [move >> 6, move])
            book[key][squares + " nbrq"[move >> 12].strip()] = weight
        return book

    def test_text_forms(self):
        self.index()
        top = ["export", "g.db", "--order", "count", "--limit", 2, "--to"]
        self.assertEqual(self.run_fendex(*top, "csv").out, lines("fen,count", START + " 0 1,4", E4 + " 0 1,3"))
        self.assertEqual(self.json_lines(*top, "jsonl")[1], {"fen": E4 + " 0 1", "count": 3})
        self.assertEqual(self.run_fendex(*top, "epd").out, lines(START, E4))
        self.assertEqual(self.run_fendex(*top, "fen", "--where", "pieces < 9").out.count("k"), 2)
        self.refused(*top, "texel", saying="dedup --to texel")
        self.refused("convert", "g.pgn", "--to", "polyglot", saying="export")
        self.refused("dedup", "g.pgn", "--take", "game", "--to", "csv", saying="only --to pgn")

    def test_the_name_of_the_output_picks_its_form(self):
        self.index()
        for name, form in [("a.csv", "csv"), ("a.jsonl", "jsonl"), ("a.fen", "fen"), ("a.bin", "polyglot")]:
            self.run_fendex("export", "g.db", "-o", name)
            self.assertEqual(Path(name).read_bytes(), self.run_fendex("export", "g.db", "--to", form).stdout)
        self.run_fendex("export", "g.db", "-o", "b.csv", "--to", "epd")
        self.assertEqual(Path("b.csv").read_bytes(), self.run_fendex("export", "g.db").stdout)
        self.refused("export", "g.db", "-o", "a.binpack", saying="dedup --to binpack")
        self.refused("export", "g.db", "-o", "a.parquet", saying="python -m fendex")

    def test_keys_and_weights(self):
        self.index(games=GAMES + game("1. e4 d5 2. e5 f5 3. exf6") + game("1. Nf3", "0-1"))
        book = self.book()
        self.assertEqual(book[0x463B96181691FC9C], {"e2e4": 5})
        self.assertEqual(book[0x823C9B50FD114196], {"e7e5": 1})
        self.assertEqual(book[0x22A48B5A8E47FF78], {"e5f6": 2})
        self.assertEqual(self.book("--min-count", 2), {0x463B96181691FC9C: {"e2e4": 5}})
        self.index(games=game("1. O-O-O Kf7 2. b8=N", SetUp=1, FEN="4k3/1P6/8/8/8/8/8/R3K3 w Q - 0 1"))
        self.assertCountEqual(self.book().values(), [{"e1a1": 2}, {"b7b8n": 2}])

    def test_a_game_without_a_result_and_a_side_line_weigh_1(self):
        games = game("1. e4 c5", "*") * 2 + game("1. d4", "*")
        self.index(games=games)
        self.assertEqual(self.book(), {0x463B96181691FC9C: {"e2e4": 2, "d2d4": 1}, 0x823C9B50FD114196: {"c7c5": 2}})
        self.assertEqual(self.book("--min-count", 2)[0x463B96181691FC9C], {"e2e4": 2})
        self.index("--variations", games=games + game("1. c4 (1. e4 e6) e5"))
        book = self.book()
        self.assertEqual(book[0x463B96181691FC9C], {"e2e4": 3, "c2c4": 2, "d2d4": 1})
        self.assertEqual((book[0x823C9B50FD114196], len(book)), ({"c7c5": 2, "e7e6": 1}, 2))

    def test_a_pinned_pawn_counts_whatever_the_index_says(self):
        games = game("1. e4 e5 2. d4 exd4 3. e5 Qe7 4. a3 d5 5. a4") + game(
            "1. e4 e5 2. d4 exd4 3. e5 Qe7 4. a3 d6 5. Nf3 Nf6 6. Ng1 Ng8 7. Bd3 d5 8. Be2 Nf6 9. Bf1 Ng8 10. h3"
        )
        for mode in ["legal", "pseudo", "written"]:
            self.index("--ep", mode, games=games)
            book = self.book()
            self.assertEqual((book[0xFEE6B25E9744583E], book[0xE27F6C8DABFCC89F]), ({"a3a4": 2}, {"h2h3": 2}))

    def test_a_book_survives_append_and_merge_under_places(self):
        pinned = game("1... c5 2. Ka6", SetUp=1, FEN="4k3/2p5/8/KP5r/8/8/8/8 b - - 0 1")
        self.index("--places", 100, games=pinned * 40)
        self.run_fendex("index", self.write("more.pgn", pinned), "--append", "-o", "g.db")
        self.assertIn({"a5a6": 82}, self.book().values())
        self.run_fendex("merge", shutil.move("g.db", "old.db"), "-o", "g.db")
        self.assertIn({"a5a6": 82}, self.book().values())

    def test_large_weights_are_scaled(self):
        self.index(games="1. e4 1-0\n\n" * 40000 + "1. d4 1-0\n\n" * 20000 + "1. c4 1/2-1/2\n")
        self.assertEqual(self.book()[0x463B96181691FC9C], {"e2e4": 65535, "d2d4": 32767, "c2c4": 1})

    def test_loose_keys_make_no_book(self):
        self.index("--symmetry", "flip")
        self.refused("export", "g.db", "--to", "polyglot", "-o", "book.bin", saying="--symmetry")
