"""--take, copies of games, and puzzles."""

import itertools
import json
import random
import re

from support import E4, START, Case, lines

OPENING = "Nf3 Nf6 Ng1 Ng8 " * 5
MATE = "6k1/5ppp/8/8/8/r7/5PPP/1R4K1 w - -"


def game(number, moves, white="?", black="?", date="????.??.??"):
    return f'[Event "{number}"]\n[White "{white}"]\n[Black "{black}"]\n[Date "{date}"]\n\n{moves} *\n\n'


def match_game(number, event, round_, white="?", date="?"):
    tags = {"Event": event, "Site": number, "Round": round_, "White": white, "Date": date}
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{OPENING}*\n\n"


def names_agree(one, other):
    one, other = sorted(
        ([] if name == "NN" else re.findall(r"[a-z]+|\d+", name.lower()) for name in (one, other)), key=len
    )
    return any(
        all(b == a or (a.isalpha() and b.startswith(a)) for a, b in zip(brief, chosen))
        for brief, full in [(one, other), (other, one)]
        for chosen in itertools.permutations(full, len(brief))
    )


class Games(Case):
    def kept(self, text, *options):
        return re.findall(r'Event "(\w+)"', self.run_fendex("dedup", *options, stdin=text).out)

    def test_what_a_game_yields_in_every_form(self):
        forms = [
            ("1. e4 {a} (1. d4) e5 1-0", []),
            ("Result,Moves\n1-0,1. e4 {a} (1. d4) e5", ["--moves", "moves"]),
            ('{"result":"1-0","moves":["e2e4","e7e5"]}', ["--moves", "moves"]),
        ]
        for text, options in forms:
            for take, keys in [
                (["start"], [START]),
                (["end", "--max-ply", "1"], [E4]),
                (["all", "--max-ply", "1"], [START, E4]),
            ]:
                found = self.run_fendex("canon", *options, "--take", *take, stdin=text)
                self.assertEqual((found.out, found.err), (lines(*keys), ""))
            written = self.run_fendex("convert", *options, "--to", "pgn", stdin=text).out
            self.assertRegex(written, r"1\. e4 .*e5 1-0\n\n$")
        self.refused("canon", "--take", "game", stdin="1. e4", saying="for dedup and dupes")
        table = "WhiteElo,BlackElo,Moves\n2000,1500,e4\n2000,1900,d4"
        self.assertEqual(
            self.summary("canon", "--moves", "Moves", "--take", "end", "--min-elo", "1800", stdin=table)["records"], 1
        )

    def test_names_and_years(self):
        for one, other, agree in [
            ("Alpha, A.", "Ann ALPHA", True),
            ("ÉMILE", "émile z", True),
            ("NN", "Alpha", True),
            ("Müller", "Muller, H.", True),
            ("Engine", "Engine 15", True),
            ("Engine 1", "Engine 15", False),
            ("Engine 1.2", "Engine 2.1", False),
            ("A. A.", "Ann Beta", False),
        ]:
            text = game(1, OPENING, one) + game(2, OPENING, other)
            self.assertEqual(self.kept(text), ["2"] if one == "NN" else ["1"] if agree else ["1", "2"], one)
        text = (
            game(1, OPENING, date="2020.01.02")
            + game(2, OPENING, date="2021")
            + game(3, OPENING + "{note}", date="2020")
        )
        self.assertEqual(self.kept(text, "--take", "game"), ["2", "3"])

    def test_a_short_game_needs_the_same_tags(self):
        text = game(1, "e4") + game(1, "e4 {note}") + game(2, "e4") + game(1, "e4 e5")
        self.assertEqual(self.run_fendex("dedup", "--take", "game", stdin=text).out, text[len(game(1, "e4")) :])
        self.assertEqual(self.kept(text, "--take", "moves", "--keep", "last"), ["2", "1"])

    def test_short_games_of_a_table_without_known_players_need_the_same_columns(self):
        for header, kept in [("id,w_user,b_user", [1, 2, 3]), ("n,White,Black", [1, 3]), ("id,White,Black", [1, 2, 3])]:
            rows = [header + ",moves", "1,ash,bay,e4", "2,ash,bay,e4", "3,cob,dew,e4", "3,cob,dew,e4"]
            done = self.run_fendex("dedup", "--moves", "moves", "--take", "game", stdin=lines(*rows))
            self.assertEqual(done.out, lines(rows[0], *(rows[n] for n in kept)))
        rows = [json.dumps({"id": n, "white": {"user": "a"}, "black": {"user": "b"}, "moves": "e4"}) for n in (1, 2, 2)]
        done = self.run_fendex("dedup", "--moves", "moves", "--take", "game", stdin=lines(*rows))
        self.assertEqual(done.out, lines(*rows[:2]))

    def test_rounds_against_the_rule_applied_to_all_pairs(self):
        chance = random.Random(20)
        for count, rounds, names in [(200, 3, ["?"]), (2500, 900, ["?"]), (2500, 300, ["Ann", "Bob", "Cy"])]:
            games = []
            for _ in range(count):
                parts = [chance.randrange(1, rounds + 1), *(chance.randrange(1, 3) for _ in range(chance.randrange(3)))]
                year = chance.choice(["2020", "2021"])
                event = "Other" if len(games) > count * 0.99 else chance.choice(["Match ", "MATCH "]) + year
                games.append((event, parts * (len(games) % 997 != 996), chance.choice(names), year))
            kept = []
            for n, (event, parts, name, year) in enumerate(games):
                if not any(
                    (name, year) == other[2:]
                    and (event.lower() != other[0].lower() or all(map(int.__eq__, parts, other[1])))
                    for other in map(games.__getitem__, kept)
                ):
                    kept.append(n)
            text = "".join(
                match_game(n, g[0], ".".join(f"{part:0{n % 3}}" for part in g[1]) or "-", *g[2:])
                for n, g in enumerate(games)
            )
            found = re.findall(r'Site "(\d+)"', self.run_fendex("dedup", "--take", "game", stdin=text).out)
            self.assert_same(found, [str(n) for n in kept])

    def test_no_annotation_is_lost(self):
        notes = ["{a b}", "{ a\r\n b }", "{a c}", "", "$1", "(5... e5)", "( 5...e5 )", "(5... e5 $2)"]
        text = "".join(game(n, OPENING + note, "Alpha") for n, note in enumerate(notes))
        self.assertEqual(self.kept(text), ["0", "2", "4", "5", "7"])
        self.assertEqual(len(self.kept(text, "--keep", "first")), 1)
        self.assertEqual(self.kept(text, "--keep", "last"), ["7"])
        elsewhere = game(1, "Nf3 {a} Nf6 Ng1 Ng8 " + OPENING) + game(2, "Nf3 Nf6 {a} Ng1 Ng8 " + OPENING)
        self.assertEqual(self.kept(elsewhere), ["1", "2"])
        many = "".join(game(n, f"{OPENING}{{{n % 300:03}}}") for n in range(600))
        self.assertEqual(len(self.kept(many)), 300)
        self.assertEqual(self.kept(game(1, "e4") + game(2, "e4!"), "--take", "moves", "--keep", "notes"), ["1", "2"])
        self.refused("dedup", "--keep", "notes", "--take", "end", stdin=text, saying="needs --take game")

    def test_what_both_state_tells_games_apart(self):
        for tag, one, other, are_copies in [
            ("Date", "2021.03.04", "2021.03.05", False),
            ("Date", "2021.03.??", "2021.04.05", False),
            ("Date", "2021.03.04", "2021-3-4", True),
            ("Date", "2021.??.??", "2021.03.04", True),
            ("Date", "03/04/2021", "05/04/2021", False),
            ("Date", "2021-03-04 10:00:01", "2021-03-04T10:00:02", False),
            ("UTCTime", "10:00:01", "10:00:02", False),
            ("Time", "10:00:01", "??:??:??", True),
            ("GameId", "a", "b", False),
            ("Link", "https://example.org/a", "https://example.org/b", False),
            ("Link", "https://example.org/a", "http://www.example.org/a/", True),
            ("Link", "https://example.org/", "https://example.net", True),
            ("Result", "1-0", "0-1", False),
            ("Result", "1-0", "*", True),
        ]:
            text = "".join(f'[Event "{n}"]\n[{tag} "{value}"]\n\n{OPENING}\n\n' for n, value in enumerate([one, other]))
            self.assertEqual(self.kept(text), ["0"] if are_copies else ["0", "1"], (one, other))
        undated_first = "".join(game(n, OPENING, date=day) for n, day in enumerate(["?", "2021.01.01", "2021.01.02"]))
        self.assertEqual(self.kept(undated_first), ["0", "2"])
        windows = game(1, "e4", "Šimek").encode("cp1252") + game(1, "e4", "Šimek").encode()
        self.assertEqual(self.kept(windows), ["1"])

    def test_many_games_that_differ_only_in_one_fact(self):
        for tag, value in [("GameId", "{:x}"), ("Date", "{0}.01.01"), ("Site", "https://example.org/{}")]:
            text = "".join(
                f'[White "A"]\n[{tag} "{value.format(1000 + n % 8000)}"]\n{OPENING}*\n\n' for n in range(9000)
            )
            totals = self.summary("dedup", stdin=text)
            self.assertEqual((totals["kept"], totals["groups"]), (8000, 1000))

    def test_a_rejected_game_never_passes_for_a_match(self):
        text = game(1, "e4") + game(2, "e5")
        self.write("e4.epd", E4)
        for options, kept in [([], "12"), (["--where", "pieces = 32"], "1"), (["--only", "e4.epd"], "1")]:
            done = self.run_fendex("dedup", "--take", "game", *options, stdin=text, status=1)
            self.assertEqual("".join(re.findall(r'Event "(\w+)"', done.out)), kept)
            self.assertIn("; dropped 1 rejected" if options else "; copied through 1 rejected", done.err)

    def test_copies_against_the_rule_applied_to_all_pairs(self):
        chance = random.Random(14)
        words = ["a", "ab", "abc", "b", "bc", "cab", "1", "12"]
        for count, numbers in [(300, 3), (1200, 500)]:
            games = []
            for _ in range(count):
                moves = OPENING + " ".join(
                    chance.choice([["e4", "e5", "d4"], ["e4", "c5"], ["d4"]])[: chance.randrange(4)]
                )
                names = [" ".join(chance.sample(words, chance.randrange(3))) for _ in "wb"]
                names[0] += f" {chance.randrange(numbers)}" * (chance.random() < 0.995)
                names[1] += " z" + chance.choice("pqrstuvw") * chance.randrange(1, 3)
                games.append((moves.split(), "{x}" * chance.randrange(2), names, chance.choice(["2020", "2021"])))
            kept = {}
            for n in sorted(range(count), key=lambda n: (-len(games[n][0]), games[n][2].count(""), -len(games[n][1]))):
                moves, _, names, year = games[n]
                originals = [
                    m
                    for m, when in kept.items()
                    if games[m][0][: len(moves)] == moves
                    and year == when
                    and all(map(names_agree, names, games[m][2]))
                    and (games[m][0] == moves or any(map(all, zip(names, games[m][2]))))
                ]
                if not originals:
                    kept[n] = year
            text = "".join(game(n, " ".join(g[0]) + g[1], *g[2], g[3]) for n, g in enumerate(games))
            self.assert_same(self.kept(text, "--keep", "first"), [str(n) for n in sorted(kept)])
            reported = self.summary("dupes", "-", "--take", "game", stdin=text)
            deduped = self.summary("dedup", "--keep", "first", stdin=text)
            self.assertEqual(reported, {name: deduped[name] for name in reported})

    def test_many_players_of_one_game_past_the_memory(self):
        text = "".join(game(n, OPENING, f"Player {n % 14000}", "B" + "b" * (n // 14000)) for n in range(16000))
        totals = self.summary("dedup", "--take", "game", "--memory", "32M", stdin=text)
        self.assertEqual((totals["kept"], totals["groups"]), (14000, 2000))

    def test_filters(self):
        moves = [("e4 e5", "Alpha"), ("d4", "Beta"), ("", "Gamma")]
        text = "".join(game(n, OPENING + rest, white, "Delta") for n, (rest, white) in enumerate(moves, 1))
        self.write("cut.pgn", game(9, OPENING + "e4", "A."))
        self.write("long.pgn", game(9, OPENING + "d4 d5", "?", "Delta"))
        self.write("e4.epd", E4)
        self.run_fendex("index", "e4.epd", "-o", "e4.db")
        for options, kept in [
            (["--exclude", "cut.pgn"], ["2", "3"]),
            (["--only", "long.pgn"], ["2", "3"]),
            (["--only", "e4.epd"], ["1"]),
            (["--exclude", "e4.db"], ["2", "3"]),
            (["--only", "e4.db", "--only", "long.pgn", "--exclude", "cut.pgn"], ["2", "3"]),
            (["--where", 'has("8/8/8/8/3P4/8/8/8")'], ["2"]),
        ]:
            self.assertEqual(self.kept(text, "--take", "game", *options), kept, options)
        self.assertEqual(self.kept(text, "--exclude", "long.pgn"), ["1"])
        self.assertEqual(self.kept(text, "--take", "end", "--exclude", "long.pgn"), ["1", "2", "3"])

    def test_copies_can_be_reviewed_in_every_format(self):
        text = game("cut", OPENING, "A.", "B", "2020") + game("whole", OPENING + "e4", "Alpha", "Beta")
        [group] = self.json_lines("dupes", "-", "--take", "game", "--format", "json", stdin=text)
        shown = [(at["event"], at["white"], at["plies"]) for at in group["spellings"][0]["at"]]
        self.assertEqual((group["key"], shown), (E4, [("whole", "Alpha", 21), ("cut", "A.", 20)]))
        for kind, saying in [
            ("text", "date: 2020   plies: 20"),
            ("csv", "cut,A.,B,2020,20"),
            ("html", "Duplicate games"),
        ]:
            self.assertIn(saying, self.run_fendex("dupes", "-", "--take", "game", "--format", kind, stdin=text).out)

    def test_a_puzzle_is_the_position_that_the_solver_sees(self):
        before = "6k1/5ppp/8/8/8/8/r4PPP/1R4K1 b - - 0 30"
        files = [
            self.write("a.csv", lines("PuzzleId,FEN,Moves", f"a,{before},a2a3 b1b8")),
            self.write("b.json", json.dumps([{"puzzle_id": "b", "fen": MATE, "moves": ["b1b8"]}])),
            self.write("c.pgn", f'[Event "c"]\n[FEN "{MATE}"]\n1. Rb8# 1-0'),
            self.write("d.epd", MATE + " bm Rb8;"),
        ]
        [group] = self.json_lines("dupes", *files, "--take", "start", "--format", "json")
        places = [at for spelling in group["spellings"] for at in spelling["at"]]
        self.assertEqual([at["solution"] for at in places], ["Rb8#"] * 4)
        self.assertEqual((places[0]["written"], places[2]["event"]), (before, "c"))

    def test_symmetry_pairs_images_and_lists_duplicates_once(self):
        def image(puzzle, flips, mirrors):
            board, turn, move = puzzle
            ranks = [rank[::-1] if mirrors else rank for rank in re.findall(".{8}", board)]
            board = "".join(ranks[::-1]).swapcase() if flips else "".join(ranks)
            move = move.translate(str.maketrans("12345678", "87654321")) if flips else move
            move = move.translate(str.maketrans("abcdefgh", "hgfedcba")) if mirrors else move
            return board, "wb"[(turn == "b") != flips], move

        chance = random.Random(20)
        puzzles = set()
        while len(puzzles) < 300:
            board = list("111k1111" + "1" * 48 + "111K1111")
            for square in chance.sample(range(24, 40), chance.randrange(4)):
                board[square] = chance.choice("Pp")
            puzzles.add(image(("".join(board), "w", chance.choice(["d1d2", "d1e1"])), *chance.choices([0, 1], k=2)))
        puzzles = sorted(puzzles)
        text = lines(*("/".join(re.findall(".{8}", board)) + f" {turn} - - bm {uci};" for board, turn, uci in puzzles))
        for symmetry, images in [
            ([], [(0, 0)]),
            (["--symmetry", "flip"], [(0, 0), (1, 0)]),
            (["--symmetry", "mirror"], [(0, 0), (0, 1)]),
            (["--symmetry", "all"], [(0, 0), (1, 0), (0, 1), (1, 1)]),
        ]:
            firsts = {}
            for number, puzzle in enumerate(puzzles, 1):
                firsts.setdefault(min(image(puzzle, *how) for how in images), number)
            pairs = sorted(
                (distance, i, j)
                for how in images
                for j, other in enumerate([image(puzzle, *how) for puzzle in puzzles], 1)
                for i, one in enumerate(puzzles[: j - 1], 1)
                if one[1:] == other[1:] and 0 < (distance := sum(map(str.__ne__, one[0], other[0]))) <= 2
                if {i, j} <= set(firsts.values())
            )
            found = self.json_lines("dupes", "-", "--near", 2, *symmetry, "--format", "json", stdin=text)
            found = [(each["distance"], *(one["line"] for one in each["pair"])) for each in found if "pair" in each]
            self.assert_same(found, pairs)
        # A board with castling rights has no mirror image.
        for rights, count in [("k", 0), ("-", 1)]:
            text = lines("r3k3/8/8/8/8/8/1P6/1N5K w q - bm Nc3;", f"4k2r/8/8/8/8/8/8/K5N1 w {rights} - bm Nf3;")
            totals = self.summary("dupes", "-", "--near", 3, "--symmetry", "mirror", stdin=text)
            self.assertEqual(totals["near_pairs"], count)

    def test_near_pairs_against_all_pairs(self):
        chance = random.Random(4)
        boards = set()
        while len(boards) < 700:
            board = list("k" + "1" * 55 + "K111111R")
            for square in chance.sample(range(16, 40), chance.randrange(5)):
                board[square] = chance.choice("Pp")
            boards.add("".join(board))
        rows = [(board, chance.choice(["Kb1", "Kb1", "Ka2"])) for board in sorted(boards)]
        text = lines(*("/".join(re.findall(".{8}", board)) + f" w - - bm {move};" for board, move in rows))
        pairs = sorted(
            (sum(map(str.__ne__, a, b)), i, j)
            for (i, (a, one)), (j, (b, other)) in itertools.combinations(enumerate(rows, 1), 2)
            if one == other
        )
        for most in [1, 2, 3]:
            found = self.json_lines("dupes", "-", "--near", most, "--format", "json", stdin=text)
            found = [(len(each["squares"]), *(one["line"] for one in each["pair"])) for each in found]
            self.assert_same(found, [pair for pair in pairs if pair[0] <= most])
        self.assertEqual(
            self.run_fendex("dupes", "-", "--near", 1, "--format", "csv", "--limit", 1, stdin=text).out.count(",near,"),
            2,
        )
