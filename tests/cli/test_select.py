"""--where, --sample, --shuffle and --holdout."""

import collections
from pathlib import Path

from support import E4, KINGS, ROOK, START, Case, generated, lines

TABLE = lines(
    "id,fen,score,result,move,WhiteElo,BlackElo,Date,Theme",
    f"a,{START} 0 1,20,1-0,e4,2000,1800,2020.01.01,quiet move",
    f"b,{E4} 0 1,-150,1/2-1/2,,,,,",
    "c,4k3/8/8/8/8/8/4r3/R3K3 w - - 7 30,#+3,0-1,Kxe2,1500,2500,1999,fork",
)


class Select(Case):
    def test_each_term(self):
        for expression, kept in [
            ("pieces = 32 and pawns == 16", "ab"),
            ("material != 0 or ply >= 58 and halfmove = 7", "c"),
            ("NOT white", "b"),
            ("abs(score) < 100", "a"),
            ("not (score > -100)", "bc"),
            ("score != 20", "b"),
            ("mate > 0", "c"),
            ("result = .5", "b"),
            ("check and capture", "c"),
            ("elo >= 1800 or year < 2000", "ac"),
            ('field("blackelo") > 2000', "c"),
            ("field('Theme') = 'quiet move'", "a"),
            ('field("Theme") != "fork"', "a"),
            ('not field("Theme")', "b"),
            ('endgame("KRvKR")', "c"),
            ('has("8/8/8/8/4P3/8/8/8")', "b"),
            (f'structure("{START}")', "a"),
        ]:
            done = self.run_fendex("dedup", "--where", expression, "--summary", "totals", "--force", stdin=TABLE)
            self.assertEqual("".join(row[0] for row in done.out.splitlines()[1:]), kept, expression)
            self.assertIn(f'"filtered":{3 - len(kept)}', Path("totals").read_text())
        self.assertEqual(
            self.run_fendex("canon", "--where", "white", "--where", "pieces > 9", stdin=TABLE).out, START + "\n"
        )

    def test_it_acts_before_repeats_are_judged(self):
        text = lines(f"{ROOK} | 900 | 1.0", f"{ROOK} | 5 | 1.0")
        self.assertEqual(self.run_fendex("dedup", "--where", "score < 100", stdin=text).out, lines(f"{ROOK} | 5 | 1.0"))

    def test_a_mistake_has_its_column(self):
        for expression, column in [
            ("peices > 3", 1),
            ("ply >", 6),
            ("(ply > 3", 9),
            ("1 < ply < 3", 9),
            ('ply = "x"', 7),
            ('check or endgame("KXvK")', 10),
            ("(" * 300, 258),
        ]:
            self.refused("canon", "missing", "--where", expression, saying=f"--where, column {column}:")

    def numbers(self, count, *options):
        text = lines(*(f"{KINGS} | {n} | {'x' * 200}" for n in range(count)))
        out = self.run_fendex("convert", "--to", "csv", "--label", "1", *options, stdin=text).out
        return [int(row.split(",")[1]) for row in out.splitlines()[1:]]

    def test_a_sample_has_its_size_and_order(self):
        for size, count in [("30", 30), ("12.5%", 125), ("5000", 1000), ("0", 0)]:
            found = self.numbers(1000, "--sample", size)
            self.assertEqual((len(found), found), (count, sorted(set(found))))
        self.assertEqual(
            sorted(self.numbers(1000, "--sample", "30", "--shuffle")), self.numbers(1000, "--sample", "30")
        )
        self.assertNotEqual(self.numbers(1000, "--sample", "30", "--seed", "1"), self.numbers(1000, "--sample", "30"))
        tenths = collections.Counter(n // 2000 for n in self.numbers(20000, "--sample", "25%"))
        self.assertTrue(all(400 < tenths[tenth] < 600 for tenth in range(10)), tenths)

    def test_a_shuffle_is_uniform_across_spill_files(self):
        count = 100000
        self.write("in", lines(*(f"{KINGS} | {n} | {'x' * 200}" for n in range(count))))
        words = ["convert", "in", "--to", "csv", "--shuffle"]
        out = self.run_fendex(*words, "--memory", "32M", "--threads", "2").out
        self.assert_same(out, self.run_fendex(*words, "--threads", "1").out)
        order = [int(row.split(",")[1]) for row in out.splitlines()[1:]]
        self.assert_same(sorted(order), list(range(count)))
        # With 81 degrees of freedom, chance passes 130 once in 2,000 times.
        for pairs in [enumerate(order), zip(order, order[1:] + order[:1])]:
            cells = collections.Counter((a * 10 // count, b * 10 // count) for a, b in pairs)
            self.assertLess(sum((cells[a, b] - 1000) ** 2 / 1000 for a in range(10) for b in range(10)), 130)

    def test_the_key_decides_the_holdout(self):
        sides = []
        for count, options in [(4000, []), (9000, ["--shuffle", "--keep", "last"])]:
            text = b"fen\n" + generated("fen", count).strip()
            self.run_fendex(
                "dedup", "-o", "train", "--holdout", "valid", "--holdout-share", "25%", "--force", *options, stdin=text
            )
            sides.append([set(self.run_fendex("canon", name).out.splitlines()) for name in ["train", "valid"]])
            self.assertTrue(Path("valid").read_text().startswith("fen\n"))
            self.assertEqual(sum(map(len, sides[-1])), self.summary("dedup", stdin=text)["kept"])
        (train, valid), (more_train, more_valid) = sides
        self.assertTrue(train < more_train and valid < more_valid and not more_train & more_valid)
        self.assertAlmostEqual(len(more_valid) / len(more_train), 1 / 3, delta=0.04)
        self.refused("dedup", "--holdout-share", "5%", saying="needs --holdout")


class TermsOfMovesAndPlayers(Case):
    def matches(self, expression, text, *options):
        return [
            row["label"]
            for row in self.json_lines("convert", "--to", "jsonl", "--where", expression, *options, stdin=text)
        ]

    def test_kinds_of_moves_and_counts_of_pieces(self):
        board = "4k2r/P7/8/8/8/8/8/4K2R w K -"
        text = lines(*(f'{board} bm {move}; id "{move}";' for move in ["a8=N", "O-O", "Kf1"]), f'{board} id "none";')
        for expression, expected in [
            ("promotion", ["a8=N"]),
            ("castling", ["O-O"]),
            ("promotion = 0 and castling = 0", ["Kf1"]),
            ('castling and count("Rr") = 2 and count("r") = 1 and count("QPP") = 1', ["O-O"]),
        ]:
            self.assertEqual(self.matches(expression, text, "--label", "id"), expected)
        self.refused("convert", "--to", "fen", "--where", 'count("X")', saying='count("Rr")')

    def games(self, tag, values):
        return "".join(f'[{tag} "{value}"]\n\n*\n\n' for value in values)

    def test_seconds(self):
        controls = {"180+2": 260, "600": 600, "40/5400+30:1800+30": 6600, "10+0.1": 14, "*60": 60}
        text = self.games("TimeControl", [*controls, "-", "?"])
        for control, seconds in controls.items():
            self.assertEqual(self.matches(f"seconds = {seconds}", text, "--label", "TimeControl"), [control])
        self.assertEqual(self.matches("seconds >= 0", text, "--label", "TimeControl"), list(controls))

    def test_players_match_by_words_and_initials(self):
        same = ["Kasparov, Garry", "GARRY KASPAROV", "Kasparov,G.", "Kasparov", "Kasparov, Garry K"]
        text = self.games("Black", [*same, "Kasparov, Gary", "Kasparova, Garry", "Kasparov, S.", "?", "NN"])
        text += self.games("White", ["Karpov"])
        for term, expected in [("player", same), ("black_player", same), ("white_player", [])]:
            self.assertEqual(self.matches(f'{term}("Kasparov, Garry")', text, "--label", "Black"), expected)
        self.assertEqual(
            self.matches('player("É. Ö")', self.games("White", ["öz, émile"]), "--label", "White"), ["öz, émile"]
        )
        accounts = self.games("White", ["Alex2005", "Alex", "chess_Alex_2005", "Réti", "Re\u0301ti, R.", "Łoś"])
        for name, found in [("alex2005", ["Alex2005"]), ("Reti", ["Réti", "Re\u0301ti, R."]), ("Los", ["Łoś"])]:
            self.assertEqual(self.matches(f'player("{name}")', accounts, "--label", "White"), found)
        self.refused("convert", "--to", "fen", "--where", 'player("?")', saying="expected the form")
