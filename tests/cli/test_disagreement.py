"""A report of --conflicts says what disagrees, and a label must tell games apart."""

import csv

from support import ROOK, Case, lines
from test_openings import game

FLIPPED = "r3k3/8/8/8/8/8/8/4K3 b q -"
TABLE = lines("id,fen,score,result", f"a,{ROOK},35,1-0", f"b,{ROOK},-220,1-0", f"c,{FLIPPED},220,0-1")


class Disagreement(Case):
    def report(self, text, form, *options):
        return self.run_fendex("dupes", "-", "--conflicts", "--format", form, *options, stdin=text).out

    def values(self, *words, **keywords):
        (group,) = self.json_lines("dupes", *words, "--conflicts", "--format", "json", **keywords)
        return {
            each["field"]: [(value["value"], value["count"], value["line"]) for value in each["values"]]
            for each in group["disagrees"]
        }

    def test_each_format_names_the_field_and_gives_each_value(self):
        self.assertEqual(self.values("-", "--symmetry", "flip", stdin=TABLE), {"score": [("35", 1, 2), ("-220", 2, 3)]})
        rows = csv.DictReader(self.report(TABLE, "csv", "--symmetry", "flip").splitlines())
        self.assertEqual(
            [(row["line"], row["score"], row["result"], row["disagrees"]) for row in rows],
            [("2", "35", "1-0", "score"), ("3", "-220", "1-0", "score"), ("4", "220", "0-1", "score")],
        )
        text = self.report(TABLE, "text")
        self.assertIn("in the score, from White's side:\n        1 x 35   at -:2  a\n        1 x -220   at -:3", text)
        self.assertIn("-:3  b   score: -220   result: 1-0\n", text)

    def test_the_one_odd_move_is_shown_from_files_and_from_an_index(self):
        self.write("a.epd", lines(*(f'{ROOK} bm {"Ra2 Kd1" if n == 40 else "a1a7"}; id "{n}";' for n in range(1, 50))))
        self.run_fendex("index", "a.epd", "-o", "a.db")
        for source in ["a.epd", "a.db"]:
            self.assertEqual(self.values(source), {"move": [("Ra7", 48, 1), ("Ra2 or Kd1", 1, 40)]})

    def test_lines_mates_fractions_and_labels(self):
        for text, values in [
            (lines(f"{ROOK} pv Ra7 Kd8;", f"{ROOK} pv Ra7 Kf8;"), {"move": ["Ra7 Kd8", "Ra7 Kf8"]}),
            (lines(f"{ROOK} bm O-O-O;", f"{ROOK} am O-O-O;"), {"move": ["O-O-O", "not O-O-O"]}),
            (
                lines("fen,score,result", f"{ROOK},#-3,0.25", f"{ROOK},+7,0.5"),
                {"score": ["#-3", "7"], "result": ["0.25", "1/2-1/2"]},
            ),
            (lines(f"{ROOK} good", f"{ROOK} poor"), {"label": ["good", "poor"]}),
        ]:
            found = self.values("-", stdin=text)
            self.assertEqual({field: [each[0] for each in listed] for field, listed in found.items()}, values)

    def test_values_past_the_tenth_are_counted(self):
        text = lines("fen,score", *(f"{ROOK},{100 + n}" for n in range(25)))
        self.assertIn("15 more records (with other values)", self.report(text, "text"))

    def test_an_address_that_all_games_share_is_no_label(self):
        for sites, label in [
            (["https://example.org/", "https://example.com"], "A - Z"),
            (["https://example.org/league"] * 2, "A - Z"),
            (["https://example.org/1", "https://example.org/2"], "https://example.org/1"),
        ]:
            text = "".join(game("1. e4", White=name, Black="Z", Site=site) for name, site in zip("AB", sites))
            group = self.json_lines("dupes", "-", "--format", "json", stdin=text)[0]
            self.assertEqual(group["spellings"][0]["at"][0]["label"], label)
