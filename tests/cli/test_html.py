"""What the report's page holds. test_report_page.py tests how it is drawn."""

import json
import re

from support import E4, E4_IDLE, ROOK, Case, generated, lines
from test_openings import game

LABEL = "<!--<script><img src=x onerror=alert(1)></script>"


class Rendered(Case):
    def page(self, text, *options):
        return self.run_fendex("dupes", "-", "--format", "html", *options, stdin=text).out


def content_of(page):
    """Its lines of JSON, but for the last, which is about the report."""
    return re.search('<script id="content"[^>]*>([^<]*)</script>', page)[1].splitlines()[:-1]


class Html(Rendered):
    def test_escapes_and_no_network(self):
        self.write(LABEL[:12], lines(E4 + " 0 1", f"{E4_IDLE} 0 12 {LABEL}"))
        page = self.run_fendex("dupes", LABEL[:12], "--format", "html").out
        self.assertEqual(json.loads(content_of(page)[0])["spellings"][1]["at"][0]["label"], LABEL)
        self.assertNotRegex(page, r"<img|<!--<|https?:(?!//www.w3.org/2000/svg')|@import")

    def test_it_holds_the_json_that_dupes_prints(self):
        mate = "6k1/5ppp/8/8/8/{}/5PPP/1R4K1 w - - bm Rb8#;"
        for text, options in [
            (lines(E4, f"{E4_IDLE} {LABEL}", mate.format("r7"), mate.format("2r5")), ["--near", "2"]),
            (game("1. e4 e5") * 2, ["--take", "game"]),
        ]:
            printed = self.json_lines("dupes", "-", "--format", "json", *options, stdin=text)
            self.assertTrue(printed)
            self.assertEqual([json.loads(line) for line in content_of(self.page(text, *options))], printed)

    def test_its_size_is_bounded(self):
        self.assertEqual(len(content_of(self.page(generated("fen", 9000)))), 500)
        for text, options, held in [
            (lines(*[f"{ROOK} win"] * 3000, f"{ROOK} loss"), [], 6 + 2000 + 1),
            (lines(*[f"{ROOK} {'x' * 2**16}"] * 40), [], 6 + 17),
            (game("1. e4 e5") * 600, ["--take", "game"], 500),
        ]:
            [group] = map(json.loads, content_of(self.page(text, *options)))
            self.assertEqual((len(group["spellings"][0]["at"]), group["left_out"]), (held, group["count"] - held))

    def test_columns_are_in_every_format(self):
        text = lines("id,fen,Rating,Themes", f"a,{E4},900,=pin", f"b,{E4},,")
        words = ["dupes", "-", "--columns", "Rating,Themes", "--format"]
        places = self.json_lines(*words, "json", stdin=text)[0]["spellings"][0]["at"]
        self.assertEqual([each.get("columns") for each in places], [{"Rating": "900", "Themes": "=pin"}, None])
        done = self.run_fendex(*words, "csv", stdin=text)
        self.assertEqual(
            [row.split(",")[-2:] for row in done.out.splitlines()],
            [["Rating", "Themes"], ["900", "'=pin"], [""] * 2],
        )
        self.refused("dupes", "-", "--columns", "Rating,Typo", stdin=text, saying="a value in 'Typo'")
        self.assertIn("a   Rating: 900   Themes: =pin\n", self.run_fendex(*words, "text", stdin=text).out)
        self.refused("dupes", "-", "--columns", "all", saying="names of its --columns")
