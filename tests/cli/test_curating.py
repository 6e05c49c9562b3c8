"""A curator's questions: words and sums in expressions, --sort, --by, near positions and whole solutions."""

import csv
import io
import random
import re
import select
import subprocess

from support import E4, FENDEX, KINGS, ROOK, START, Case, generated, lines
from test_openings import game
from test_questions import CLUB

BACK_RANK = "6k1/5ppp/8/8/8/P7/5PPP/3R2K1 w - -"
MOVED_PAWN = "6k1/5ppp/8/8/P7/8/5PPP/3R2K1 w - -"


def rows_of(done):
    return list(csv.DictReader(io.StringIO(done.out)))


def squares_of(key):
    return re.sub(r"\d", lambda digit: "." * int(digit[0]), key.split()[0].replace("/", ""))


class Expressions(Case):
    def test_words_sums_and_new_terms(self):
        mate = "R5k1/5ppp/8/8/8/8/8/6K1 b - -"
        self.write(
            "a.csv", lines("id,fen,n,Themes", f"a,{START},7,mate Fork", f"b,{ROOK},-7,forkless", f"c,{mate},,x-fork")
        )
        for expression, ids in [
            ('"fork" in field("Themes")', "ac"),
            ('not "MATE fork" in field("Themes")', "bc"),
            ('floor(field("n") / 2) = -4', "b"),
            ('field("n") - 1 - 2 * 3 = 0 and (1 + 2) * 2 = 6', "a"),
            ('field("n") / 0 > 0 or pieces -3 = 0', "b"),
            ("checkmate", "c"),
        ]:
            done = self.run_fendex("dedup", "a.csv", "--where", expression)
            self.assertEqual("".join(row["id"] for row in rows_of(done)), ids, expression)
        for expression, saying in [
            ('"a" + 1', "expected a number"),
            ('"a" in 3', "field()"),
            ("1 in ply", "in quotes"),
        ]:
            self.refused("dedup", "a.csv", "--where", expression, saying=saying)

    def test_plies_is_the_length_of_the_whole_game(self):
        self.run_fendex("index", self.write("a.pgn", CLUB), "-o", "i.db", "--max-ply", 1)
        for words in [["a.pgn"], ["a.pgn", "--max-ply", 1], ["i.db"]]:
            self.assertEqual(
                re.findall(r'Event "(.)', self.run_fendex("games", *words, "--where", "plies = 5").out), ["4"]
            )


class Sorting(Case):
    def test_it_is_stable_with_missing_values_last_at_any_size(self):
        chance = random.Random(36)
        values = [chance.choice(["", "-2.5", "0", "-0", "7", "1000", "1e9"]) for _ in range(150000)]
        self.write("a.csv", lines("k,fen,n", *(f"{i},{START},{n}" for i, n in enumerate(values))))
        for sign, options in [(1, ["--threads", 1]), (-1, ["--reverse", "--threads", 2, "--memory", "32M"])]:
            done = self.run_fendex("convert", "a.csv", "--to", "csv", "--sort", 'field("n")', *options)
            wanted = sorted(range(len(values)), key=lambda i: sign * float(values[i]) if values[i] else float("inf"))
            self.assert_same([int(row["k"]) for row in rows_of(done)], wanted)

    def test_it_follows_dedup_and_a_sample(self):
        self.write("a.csv", lines("fen,n", f"{START},3", f"{ROOK},1", f"{START},0", f"{KINGS},2", f"{E4},2"))
        done = self.run_fendex("dedup", "a.csv", "--sort", 'field("n")', "--sample", 1, "--per", 'field("n")')
        self.assertEqual([row["n"] for row in rows_of(done)], ["1", "2", "3"])

    def test_games_by_date_from_files_and_from_an_index(self):
        dates = ["2020.10.01", "????.??.??", "2020.09.30", "2020.??.??", "2019-12-31"]
        games = "".join(game("1. e4", Event=n, Date=date) for n, date in enumerate(dates))
        self.run_fendex("index", self.write("a.pgn", games), "-o", "i.db")
        for words in [["games", "a.pgn"], ["games", "i.db"], ["games", "i.db", "e4"], ["dedup", "a.pgn"]]:
            for more, events in [([], "43201"), (["--reverse"], "02341")]:
                done = self.run_fendex(*words, "--sort", "date", *more)
                self.assertEqual("".join(re.findall(r'Event "(.)', done.out)), events, words)
        self.assertIn('"0"', self.run_fendex("games", "i.db", "e4", "--sort", "date", "--reverse", "--limit", 1).out)

    def test_mistakes(self):
        self.write("a.csv", lines("fen,name", f"{START},x"))
        for words, saying in [
            (["--reverse"], "needs --sort"),
            (["--sort", "score"], "has no value"),
            (["--sort", 'field("name")'], "for a number"),
            (["--sort", "pieces", "--shuffle"], "neither"),
            (["--by", "move"], "has no value"),
        ]:
            self.refused("dedup", "a.csv", "-o", "out", *words, saying=saying)


class By(Case):
    def test_records_are_repeats_only_if_equal_in_that_too(self):
        flipped = "rnbqkbnr/pppp1ppp/8/4p3/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
        rows = [f"a,{E4},e7e5,1", f"b,{E4},e5,0", f"c,{E4},c5,1", f"d,{flipped},e2e4,0", f"e,{E4},,1", f"f,{ROOK},,1"]
        self.write("a.csv", lines("id,fen,move,result", *rows))
        for words, ids in [
            (["--by", "move"], "acdef"),
            (["--by", "move", "--symmetry", "flip"], "acef"),
            (["--by", "result", "--symmetry", "flip"], "abf"),
            (["--by", "label", "--label", "result", "--keep", "last"], "bdef"),
            (["--by", "move", "--exclude", self.write("x.epd", E4)], "df"),
            (["--by", "move", "--only", "x.epd"], "ace"),
        ]:
            self.assertEqual(
                "".join(row["id"] for row in rows_of(self.run_fendex("dedup", "a.csv", *words))), ids, words
            )
        [group] = self.json_lines("dupes", "a.csv", "--by", "move", "--format", "json")
        self.assertEqual((group["id"], group["count"]), ("8bdfea71173f1045", 2))

    def test_threads_and_memory_change_nothing(self):
        fens = generated("fen", 40000).decode().splitlines() * 4
        self.write("a.csv", lines("fen,n", *(f"{fen},{i % 7 % 3}" for i, fen in enumerate(fens))))
        keys = self.run_fendex("canon", "a.csv").out.splitlines()
        for command in ["dedup", "dupes"]:
            words = [command, "a.csv", "--by", 'field("n")']
            self.assert_same(
                self.run_fendex(*words, "--threads", 1).out, self.run_fendex(*words, "--memory", "32M").out
            )
            self.assertEqual(self.summary(*words)["positions"], len({(key, i % 7 % 3) for i, key in enumerate(keys)}))


class Near(Case):
    def near(self, *words, **options):
        answers = self.json_lines("lookup", "i.db", *words, "--format", "json", status=None, **options)
        return [[(each["distance"], each["key"]) for each in answer["near"]] for answer in answers]

    def test_it_finds_what_comparing_all_finds(self):
        self.run_fendex("index", self.write("a.pgn", generated("lichess", 300)), "--max-ply", 8, "-o", "i.db")
        keys = self.run_fendex("export", "i.db").out.splitlines()
        boards = [(key, key.split()[1], squares_of(key)) for key in keys]
        for most in [2, 4]:
            for (query, turn, own), found in zip(boards[:60], self.near("--near", most, stdin=lines(*keys[:60]))):
                apart = [(sum(map(str.__ne__, own, other)), key) for key, side, other in boards if side == turn]
                self.assertEqual(sorted(found), sorted(each for each in apart if each[0] <= most and each[1] != query))
                self.assertEqual([each[0] for each in found], sorted(each[0] for each in found))

    def test_a_miss_is_still_a_miss_and_images_count(self):
        self.run_fendex("index", self.write("a.epd", BACK_RANK + " id mine;"), "-o", "i.db")
        done = self.run_fendex("lookup", "i.db", MOVED_PAWN, "--near", 2, status=1)
        self.assertRegex(done.out, r"(?s)near, but for a3 a4.*mine")
        self.assertEqual(self.near(MOVED_PAWN, "--near", 1), [[]])
        self.run_fendex("index", "a.epd", "-o", "i.db", "--force", "--symmetry", "all")
        self.assertEqual(len(self.near("1k2r3/ppp5/8/7p/8/8/PPP5/1K6 b - -", "--near", 2)[0]), 1)

    def test_a_game_stands_for_its_start_if_asked(self):
        self.run_fendex("index", self.write("a.epd", BACK_RANK), "-o", "i.db")
        puzzle = game("1. Rd8#", FEN=BACK_RANK + " 0 1")
        self.run_fendex("lookup", "i.db", puzzle, status=1)
        self.run_fendex("lookup", "i.db", puzzle, "--take", "start")

    def test_whoever_waits_for_an_answer_gets_it(self):
        self.run_fendex("index", self.write("a.epd", BACK_RANK), "-o", "i.db")
        words = [FENDEX, "lookup", "i.db", "--near", "2", "--format", "json"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
            for query, has_near in [(MOVED_PAWN, True), (ROOK, False)]:
                child.stdin.write(lines(query).encode())
                self.assertTrue(select.select([child.stdout], [], [], 120)[0])
                self.assertEqual(BACK_RANK.encode() in child.stdout.readline(), has_near)
            child.stdin.close()

    def test_puzzles_pair_where_one_solution_starts_the_other(self):
        for other, pairs in [("Rd7 Kf8 Ra7", 1), ("Rd7", 1), ("Rd7 h6 Ra7", 0)]:
            self.write(
                "a.epd", lines(f"{BACK_RANK} pv Rd7 Kf8;", f"{BACK_RANK} pv Rd7 Kf8;", f"{MOVED_PAWN} pv {other};")
            )
            found = [
                each for each in self.json_lines("dupes", "a.epd", "--near", 2, "--format", "json") if "pair" in each
            ]
            self.assertEqual([[each["count"] for each in pair["pair"]] for pair in found], [[2, 1]] * pairs)


class WholeLines(Case):
    def test_check_judges_every_move(self):
        self.write("a.epd", lines(f"{BACK_RANK} pv Rd7 Kf8 Ra7;", f"{BACK_RANK} pv Rd7 Kf8 Qh8 Ke8;"))
        problems = self.json_lines("check", "a.epd", "--format", "json", status=1)
        self.assertEqual([(each["line"], each["column"], each["code"]) for each in problems], [(2, 47, "illegal-move")])

    def test_lines_conflict_unless_one_starts_the_other(self):
        for others, conflicts in [(["Rd7", "d1d7 g8f8 d7a7"], 0), (["Rd7 Kf8 Ra7", "Rd7 Kf8 Rb7"], 1), (["Rd7 h6"], 1)]:
            self.write("a.epd", lines(*(f"{BACK_RANK} pv {line};" for line in ["Rd7 Kf8", *others])))
            self.assertEqual(self.summary("dupes", "a.epd", "--conflicts")["conflicts"], conflicts, others)
