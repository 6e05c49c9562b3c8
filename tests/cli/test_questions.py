"""lookup --where, the search for games, --only-new and compare."""

import csv
import io
import re
import shutil
import subprocess
from pathlib import Path

from support import E4, FENDEX, FIXTURES, KINGS, SANITIZE, START, Case, generated, lines
from test_openings import game

CLUB = (
    game("1. e4 c5 2. Nf3 d6", "1-0", White="Alpha, A.", Black="Beta", TimeControl="180+2", WhiteElo=2000, Event="1")
    + game(
        "1. e4 c5 2. Nf3 Nc6", "0-1", White="Gamma", Black="Ann Alpha", TimeControl="600+0", WhiteElo=1500, Event="2"
    )
    + game("1. e4 e5 2. Nf3 Nc6", "1/2-1/2", White="Gamma", Black="ALPHA, Ann", TimeControl="60+0", Event="3")
    + game("1. e4 e6 2. d4 d5 3. exd5", "1-0", White="Beta", Black="Gamma", Event="4")
    + game("1. d4 e6 2. e4 d5", "1-0", White="Beta", Black="?", Event="5")
)
LONG = "Nf3 Nf6 Ng1 Ng8 " * 5


class Club(Case):
    def setUp(self):
        super().setUp()
        self.run_fendex("index", self.write("club.pgn", CLUB), "-o", "i.db")

    def events(self, *words, **options):
        return "".join(re.findall(r'\[Event "(\w+)', self.run_fendex("games", *words, **options).out))


class Filters(Club):
    def answer(self, index, query, expression):
        return self.json_lines("lookup", index, query, "--where", expression, "--format", "json")[0]

    def test_moves_games_and_places_are_those_that_match(self):
        self.run_fendex("index", "club.pgn", "-o", "shards", "--shards", 3)
        for index in ["i.db", "shards"]:
            answer = self.answer(index, "e4", 'player("Ann Alpha") and seconds >= 180')
            self.assertEqual(
                [[move[name] for name in ["san", "games", "white", "black", "rating"]] for move in answer["moves"]],
                [["c5", 2, 1, 1, 1750]],
            )
            self.assertEqual([each["event"] for each in answer["top_games"]], ["1", "2"])
            self.assertEqual([answer[name] for name in ["count", "matching_games", "unlisted"]], [4, 2, 2])
            self.assertEqual([move["san"] for move in self.answer(index, "e4 e6 d4 d5", "capture")["moves"]], ["exd5"])
        self.assertIn(
            "--where holds for 0 games here", self.run_fendex("lookup", "i.db", "e4", "--where", "seconds > 3000").out
        )

    def test_it_equals_an_index_of_those_games_alone(self):
        """At the first positions all games are read in one pass, and at later ones each is looked up."""
        for number in [1, 2]:
            self.write(f"in/{number}.pgn", generated("lichess", 500, number))
        self.run_fendex("index", "in", "--max-ply", 8, "-o", "all.db")
        expression = "elo > 1500 and result >= 0.5 and seconds <= 600"
        self.run_fendex("index", "in", "--max-ply", 8, "--where", expression, "-o", "some.db")
        keys = [key for (key,) in self.sql("some.db", "SELECT key FROM positions ORDER BY count DESC LIMIT 60")]
        self.assertEqual(len(keys), 60)
        shutil.copy("all.db", "reshaped.db")
        self.sql("reshaped.db", "PRAGMA journal_mode = WAL")
        for index, order in [("all.db", keys), ("all.db", keys[::-1]), ("reshaped.db", keys)]:
            filtered = self.json_lines("lookup", index, *order, "--where", expression, "--format", "json")
            for one, other in zip(
                filtered, self.json_lines("lookup", "some.db", *order, "--format", "json"), strict=True
            ):
                for member in ["moves", "top_games", "spellings"]:
                    self.assertEqual(one[member], other[member])

    def test_what_cannot_be_filtered_is_refused(self):
        self.run_fendex("index", "club.pgn", "-o", "bare.db", "--places", 0)
        for index in ["bare.db", FIXTURES / "format-1.db"]:
            self.refused("lookup", index, "e4", "--where", "elo > 0", saying="stores no games")

    def test_a_term_that_no_game_has_stops(self):
        for words in [["lookup", "i.db", "e4"], ["games", "i.db"], ["games", "i.db", "e4"], ["games", "club.pgn"]]:
            for expression, saying in [
                ('field("TimeControl") < 180', "'seconds'"),
                ('field("Event") = 1 or field("TimeControl") < 180', "'seconds'"),
                ('field("Event") > 0 or field("TimeContol")', "the nearest is 'TimeControl'"),
                ("score > 0", "'score'"),
            ]:
                self.refused(*words, "--where", expression, "-o", "out", saying=saying)
        self.refused("export", "i.db", "--where", "elo > 0", "-o", "out", saying="'elo'")

    def test_a_term_that_only_other_games_have_does_not(self):
        for query, status in [("d4", 0), ("h4", 1)]:
            done = self.run_fendex("lookup", "i.db", query, "--where", "seconds > 0", "--format", "json", status=status)
            self.assertNotIn("seconds", done.err + done.out)
        self.assertEqual(self.events("i.db", "--where", 'field("Event") = 5 and not seconds > 0'), "5")

    def test_moves_are_shown_as_the_query_has_the_board(self):
        puzzle = "6k1/8/8/4b3/7q/8/6PP/6RK b - - 0 1"
        self.write("p.pgn", game("1... Qxh2#", "0-1", FEN=puzzle))
        self.run_fendex("index", "p.pgn", "--symmetry", "all", "-o", "p.db")
        for query, uci, san, black in [
            (puzzle, "h4h2", "Qxh2#", 1),
            ("kr6/pp6/8/Q7/3B4/8/8/1K6 w", "a5a7", "Qxa7#", 0),
        ]:
            [move] = self.json_lines("lookup", "p.db", query, "--format", "json")[0]["moves"]
            self.assertEqual(
                [move[f"query_{name}"] for name in ["uci", "san", "white", "black"]], [uci, san, 1 - black, black]
            )
            self.assertRegex(self.run_fendex("lookup", "p.db", query).out, rf"{san} +1 +{1 - black} +0 +{black}")

    def test_near_says_that_it_needs_the_files(self):
        self.refused("dupes", "i.db", "--near", 2, saying="--near needs the original files")


class Search(Club):
    def test_files_and_an_index_give_the_same_games(self):
        self.run_fendex("index", "club.pgn", "-o", "short", "--max-ply", 1, "--shards", 2)
        for source in ["club.pgn", "i.db", "short"]:
            self.assertEqual(self.events(source, "--where", 'has("8/8/4p3/8/3PP3/8/8/8")'), "45")
            self.assertEqual(self.events(source, "--where", 'player("Ann Alpha")', "--limit", 2), "12")
            self.assertEqual(self.events(source, "--where", "promotion", status=1), "")
        self.assertEqual(self.events("club.pgn", "-", "--where", "capture", stdin=CLUB), "44")

    def test_a_game_from_a_file_keeps_its_text_and_one_from_a_table_its_columns(self):
        text = '[Event "a"]\n\n1. e4 {best} (1. d4) d5 2. exd5 *\n\n'
        self.assertEqual(self.run_fendex("games", "-", "--where", "capture", stdin=text).out, text)
        self.write("t.csv", lines("Event,moves", "a,e4 d5 exd5", "b,e4"))
        self.assertEqual(self.events("t.csv", "--moves", "moves", "--where", "capture"), "a")

    def test_mistakes_name_the_way(self):
        self.refused("games", "club.pgn", "1. e4", saying="searched with --where")
        self.refused("games", "i.db", saying="or give --where")
        self.refused("games", self.write("a.epd", START), "--where", "check", saying="holds no games")
        self.refused("games", "i.db", "--where", "check", "--min-elo", 5, saying="is an index")
        self.refused("games", "club.pgn", "a.epd", "--where", "check", "-o", "a.epd", "--force", saying="also an input")
        self.assertNotIn("note", self.run_fendex("convert", "club.pgn", "--where", "result = 1", "--to", "pgn").err)


class OnlyNew(Club):
    def append(self, *words, **options):
        totals = self.summary("index", *words, "--append", "--only-new", "-o", "i.db", **options)
        self.run_fendex("verify", "i.db")
        return totals["known"], totals["appended"]

    def test_games_by_their_copies_and_records_by_their_positions(self):
        self.write("more.pgn", game("1. e4 c5 2. Nf3 d6", White="Other") + CLUB)
        self.write("a.epd", lines(E4, KINGS, KINGS))
        self.assertEqual(self.append("more.pgn", "a.epd"), (6, 7))
        self.assertEqual(self.append("more.pgn", "a.epd", "club.pgn"), (14, 0))
        self.assertEqual(self.sql("i.db", "SELECT count(*) FROM games"), [(6,)])
        self.assertEqual(self.sql("i.db", "SELECT path, records FROM sources")[1:], [("more.pgn", 5), ("a.epd", 2)])
        self.refused("index", "a.epd", "--only-new", "-o", "j.db", saying="goes with --append")

    def test_cut_copies_match_both_ways_and_past_max_ply(self):
        self.append("-", "--max-ply", 2, "--as-is", stdin=game(LONG + "e4", White="Alpha, Ann"))
        copies = game(LONG, White="A. Alpha") + game(LONG + "e4 e5", White="Alpha")
        others = game(LONG + "d4", White="Alpha, Ann") + game(LONG + "e4", White="Beta")
        self.assertEqual(self.append("-", "--max-ply", 2, stdin=copies + others), (2, 6))

    def test_an_overlapping_download_gives_the_index_of_the_whole(self):
        games = generated("lichess", 600).split(b"[Event ")[1:]
        for name, part in [("a", games[:400]), ("b", games[200:]), ("whole", games)]:
            self.write(f"{name}.pgn", b"".join(b"[Event " + each for each in part))
        self.run_fendex("index", "a.pgn", "-o", "i.db", "--force", "--max-ply", 12)
        shutil.copy("i.db", "twice.db")
        self.assertEqual(self.append("b.pgn", "--max-ply", 12, "--threads", 2)[0], 200)
        self.run_fendex("index", "whole.pgn", "-o", "whole.db", "--max-ply", 12)
        self.assert_same(*(self.views(name, ["positions", "moves"]) for name in ["i.db", "whole.db"]))
        self.assertEqual(self.summary("index", "b.pgn", "--append", "--max-ply", 12, "-o", "twice.db")["known"], 200)
        self.assert_same(*(self.views(name) for name in ["i.db", "twice.db"]))

    def test_a_replaced_file_keeps_its_games(self):
        self.write("club.pgn", CLUB + game("1. c4"))
        self.assertEqual(self.append("club.pgn", "--replace"), (0, 28))


class Compare(Club):
    def findings(self, text, *words, index="i.db", members=("moves", "move")):
        found = self.json_lines("compare", index, self.write("mine.pgn", text), "--format", "json", *words)
        return [tuple(each.get(name) for name in members) for each in found]

    def test_the_findings_of_one_game_keep_within_the_memory(self):
        shuffles = "Nf3 Nf6 Ng1 Ng8 " * 2000
        self.run_fendex("index", self.write("i.pgn", game("Nf3 Nf6 Ng1 Ng8")), "-o", "i.db", "--force")
        self.write("mine.pgn", game(shuffles.replace("Nf3", "Nf3 (a3)").replace("Nf6", "Nf6 (a6)")))
        words = [FENDEX, "compare", "i.db", "mine.pgn", "--memory", "32M", "-q"]
        with subprocess.Popen(words, stdout=subprocess.PIPE) as child:
            out = child.stdout.read(64 << 20)
            peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())[1])
            out += child.stdout.read()
        self.assertEqual((child.returncode, out.count(b"mine.pgn")), (0, 4000))
        self.assertTrue(SANITIZE or peak < 32 << 10, peak)
        few = self.run_fendex("compare", "i.db", "mine.pgn", "--limit", 400).stdout
        self.assertEqual((few.count(b"mine.pgn"), out.startswith(few)), (400, True))

    def test_a_line_is_new_where_it_leaves_the_index_for_good(self):
        self.run_fendex("index", "club.pgn", "-o", "shards", "--shards", 3)
        for text, expected in [
            ("1. e4 c5 2. Nc3 Nc6 *", [("1. e4 c5", "Nc3")]),
            ("1. Nf3 c5 2. e4 g6 *", [("1. Nf3 c5 2. e4", "g6")]),
            ("1. Nf3 c5 2. e4 d6 3. d4 *", []),
            ("1. e4 c5 *", []),
            (
                "1. e4 (1. c4 e5 (1... c5)) c5 (1... d5) (1... e5 2. f4) 2. c3 *",
                [("", "c4"), ("1. e4", "d5"), ("1. e4 e5", "f4"), ("1. e4 c5", "c3")],
            ),
            ("1. Nf3 c5 (1... d5) 2. e4 *", [("", "Nf3")]),
            (game("1... a6", FEN=E4 + " 0 1"), [("", "a6")]),
        ]:
            for index in ["i.db", "shards"]:
                self.assertEqual(self.findings(text, index=index), expected, text)
        members = ["known", "known_games", "ply", "line"]
        self.assertEqual(self.findings("\n1. e4 a6 *", members=members), [(["c5", "e5", "e6"], [2, 1, 1], 1, 2)])
        self.assertEqual(self.findings("1. e4 a6 *\n\n1. d4 a6 *", "--min-count", 2), [("1. e4", "a6")])
        self.assertEqual(self.findings("1. e4 a6 *\n\n1. d4 a6 *", "--limit", 1), [("1. e4", "a6")])

    def test_a_repertoire_has_gaps_and_conflicts(self):
        text = "1. e4 e5 2. Nf3 *\n\n1. d4 e6 2. e4 *\n\n1. e4 e6 2. d4 d5 3. e5 *\n\n1. d4 d5 2. e4 e6 3. Nc3 *"
        self.assertEqual(
            self.findings(text, "--side", "white", members=["kind", "moves", "move", "games", "white", "others"]),
            [
                ("gap", "1. e4", "c5", 2, 1, None),
                ("gap", "1. e4 e5 2. Nf3", "Nc6", 1, 0, None),
                ("conflict", "", "e4", None, None, ["d4"]),
                ("conflict", "1. e4 e6 2. d4 d5", "e5", None, None, ["Nc3"]),
            ],
        )
        self.assertEqual(self.findings("1. e4 c5 *", "--side", "black", "--min-count", 2), [("1. e4 c5", "Nf3")])

    def test_moves_are_turned_under_symmetry(self):
        self.run_fendex("index", "club.pgn", "-o", "s.db", "--symmetry", "mover")
        self.assertEqual(
            self.findings("1. e4 a6 *\n\n1. e4 c5 *", index="s.db", members=["known"]), [(["c5", "e5", "e6"],)]
        )
        self.assertEqual(
            self.findings("1. e4 e5 *", "--side", "white", index="s.db", members=["move", "white"]),
            [("c5", 1), ("e6", 1)],
        )

    def test_text_and_csv(self):
        self.run_fendex(
            "index", "--names", self.write("n.tsv", "eco\tname\tpgn\nB00\t=King\t1. e4\n"), "--append", "-o", "i.db"
        )
        self.write("mine.pgn", "1. e4 c5 2. c3 (2. Nc3) *")
        self.assertEqual(
            self.run_fendex("compare", "i.db", "mine.pgn", "--limit", 1).out,
            "new       2. c3   the index has Nf3 (2)\n          after 1. e4 c5\n          mine.pgn:1   B00 =King\n",
        )
        rows = []
        for words in [[], ["--side", "white"]]:
            rows += csv.DictReader(
                io.StringIO(self.run_fendex("compare", "i.db", "mine.pgn", "--format", "csv", *words).out)
            )
        self.assertEqual(
            [[row[name] for name in ["move", "name", "known", "draws", "others"]] for row in rows[1:]],
            [
                ["Nc3", "'=King", "Nf3", "", ""],
                ["e5", "'=King", "", "1", ""],
                ["e6", "'=King", "", "0", ""],
                ["c3", "'=King", "", "", "Nc3"],
            ],
        )

    def test_many_games_give_the_same_on_any_threads(self):
        self.run_fendex("index", "-", "-o", "big.db", stdin=generated("lichess", 800))
        self.write("mine.pgn", generated("lichess", 800, 2))
        for words in [[], ["--side", "black", "--max-ply", 12]]:
            one, two = (self.run_fendex("compare", "big.db", "mine.pgn", *words, "--threads", n).out for n in [1, 3])
            self.assertGreater(len(one), 10000)
            self.assert_same(one, two)
        first = Path("mine.pgn").read_text().split("\n\n[Event ")[0]
        self.assertEqual(
            self.findings(Path("mine.pgn").read_text(), index="big.db")[:1], self.findings(first, index="big.db")
        )

    def test_mistakes(self):
        self.refused("compare", "i.db", saying="and then the games")
        self.refused("compare", "club.pgn", "i.db", saying="club.pgn")
        self.refused("compare", "i.db", self.write("a.epd", START), saying="holds no games")
        self.refused("compare", "i.db", "club.pgn", "-o", "i.db", "--force", saying="also an input")
        self.write("long.pgn", "1. " + "Nf3 Nf6 Ng1 Ng8 " * 20000 + "*")
        self.refused("compare", "i.db", "long.pgn", "--memory", "32M", saying="more --memory")
