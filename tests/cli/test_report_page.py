"""The report in Chromium. All of this file is skipped without it."""

import json
from pathlib import Path

from browser import Browser, needs_browser
from support import BAD, E4, E4_IDLE, ROOK, START, generated, lines
from test_html import LABEL, Rendered
from test_openings import game

GAMES = generated("lichess", 5)


@needs_browser
class Report(Rendered):
    def test_a_curator_in_a_browser(self):
        flipped = "r3k3/8/8/8/8/8/8/4K3 b q -"
        mate = "6k1/5ppp/8/8/8/{}/5PPP/1R4K1 w - - bm Rb8#;"
        text = lines(E4, f"{E4_IDLE} {LABEL}", flipped + " two  spaces", *[f"{ROOK} id{n}x" for n in range(9)])
        text += lines(mate.format("r7"), mate.format("2r5"))
        page = Path(self.write("page.html", self.page(text, "--symmetry", "flip", "--near", "2")))
        browser = Browser(self)
        browser.open(page.resolve().as_uri())
        self.assertEqual(browser.texts(".group > figure figcaption")[:2], ["Black to move"] * 2)
        self.assertEqual(browser.texts(".group:not(.pair) > div figcaption"), ["White to move"])
        self.assertEqual(browser.value("document.querySelectorAll('.marked').length"), 4)
        self.assertIn("two  spaces", browser.texts(".label"))
        self.assertIn(LABEL, browser.texts(".label"))
        self.assertIn("--symmetry flip --near 2", browser.texts(".inputs")[0])
        self.assertNotIn("id8x", browser.texts("main")[0])
        browser.click("summary")
        self.assertIn("id8x", browser.texts("main")[0])
        for typed, count in [(E4_IDLE + " 7 9", 1), (E4.replace(" b ", " w "), 0), ("near", 1), ("EN-PASSANT", 1)]:
            browser.type("#filter", typed)
            self.assertEqual(len(browser.texts(".group")), count, typed)
        browser.open("about:blank")
        browser.value("history.back()")
        browser.wait("document.getElementById('matches')?.innerText", "1 of the 3 on this page matches.")
        browser.resize(360, 700, "dark")
        browser.wait("getComputedStyle(document.body).backgroundColor", "rgb(21, 25, 30)")
        self.assertLessEqual(browser.value("document.documentElement.scrollWidth"), 360)
        self.assertEqual(browser.errors, [])

    def open(self, text, *options):
        return self.open_page(self.page(text, *options))

    browser = None

    def open_page(self, page):
        if not self.browser:
            self.browser = Browser(self)
            self.addCleanup(lambda: self.assertEqual(self.browser.errors, []))
        self.browser.open(Path(self.write("page.html", page)).resolve().as_uri())
        return self.browser

    def header(self, text, *options):
        return self.open(text, *options).texts("header")[0]

    def test_differences_are_marked_and_labels_stay_text(self):
        browser = self.open(lines(E4 + " 0 1 a\x1b\u202eb", f"{E4_IDLE} 0 12 {LABEL}"))
        self.assertIn("KQkq <mark>e3</mark> 0 1<mark>2</mark></code>", browser.value("document.body.innerHTML"))
        self.assertEqual(browser.texts(".label"), ["a\\x1b\\xe2\\x80\\xaeb", LABEL])
        self.assertEqual(browser.value("document.images.length"), 0)
        self.assertEqual(browser.texts(".chart .why"), ["clocks", "en-passant"])

    def test_it_says_how_many_groups_it_left_out(self):
        text = generated("fen", 9000)
        groups = self.summary("dupes", "-", stdin=text)["groups"]
        for options, shown in [([], 500), (["--limit", "20"], 20)]:
            self.assertIn(f"{groups - shown:,} left out", self.header(text, *options))
            self.assertEqual(self.browser.value("document.querySelectorAll('.group').length"), shown)

    def test_it_says_what_it_covers(self):
        self.assertIn("There are no duplicates.", self.header(lines(E4, ROOK)))
        text = lines(E4, E4, E4, ROOK, ROOK)
        self.assertIn("cover 2 groups, and none is left out.", self.header(text))
        self.assertIn("cover 1 group. The options above leave out 1 other group.", self.header(text, "--min-count", 3))
        self.assertIn("In the largest 1 group of 2.", self.header(text, "--limit", "1"))
        header = self.header(lines(E4, *[BAD] * 30), "--skip-bad")
        self.assertIn("among the 1 record that could be read. 30 records could not be read", header)
        self.run_fendex("index", "-", "--symmetry", "flip", "--places", 2, "-o", "i.db", stdin=text)
        browser = self.open_page(self.run_fendex("dupes", "i.db", "--format", "html").out)
        self.assertIn("It was made with --symmetry flip --places 2.", browser.texts(".inputs")[0])

    def test_a_lichess_puzzle_starts_with_its_id(self):
        text = lines("PuzzleId,FEN,Moves", f"f2p5F,{START} 0 1,e2e4 e7e5", f"other,{START} 0 9,e2e4 e7e5")
        browser = self.open(text, "--take", "start")
        self.assertRegex(browser.texts(".place")[0], "^f2p5F -:2 written")
        self.assertNotIn("moves", browser.texts(".why"))
        self.open(text + f"third,{E4} 0 5,\n", "--take", "start")
        self.assertEqual(browser.texts(".why").count("moves"), 2)

    def test_a_shortened_group_still_shows_what_is_new(self):
        self.write("same", lines(*[f"{ROOK} 0 1 win"] * 30, f"{ROOK} 0 1 loss", *[f"{ROOK} 0 1 win"] * 4))
        self.write("clocks", lines(*(f"{ROOK} 0 {n} {'loss' if n == 60 else 'win'}" for n in range(1, 71))))
        self.write("other", lines(f"{ROOK} 0 1 name"))
        self.write("many", lines(*[f"{ROOK} 0 1 win"] * 3000, f"{ROOK} 0 1 loss"))
        for inputs, expected in [
            (["same", "other"], ["loss same:31", "name other:1", "28 more places"]),
            (["clocks"], ["loss clocks:60", "57 more places"]),
            (["many"], ["loss many:3001", "2,994 more places"]),
        ]:
            browser = self.open_page(self.run_fendex("dupes", *inputs, "--conflicts", "--format", "html").out)
            self.assertLess(set(expected), set(browser.texts(".group > div > .place, summary")))
        browser.click("summary")
        self.assertIn("leaves out 994 places more", browser.texts(".cut")[0])

    def test_copied_games_say_which_stays_and_why(self):
        moves = "1. e4 e5 " + "Nf3 Nf6 Ng1 Ng8 " * 6
        text = (
            game(moves[:-16], "*", White="A.", Round="3") + game(moves, White="Ann") + game(moves + "{!}", White="Ann")
        )
        browser = self.open(text, "--take", "game", "--symmetry", "all")
        self.assertEqual(
            browser.texts("tbody th"), ["stays", "cut at ply 22 of 26 less annotation", "same moves less annotation"]
        )
        self.assertEqual(browser.texts("tbody tr:nth-child(2) td")[4:7], ["3", "*", "22"])
        self.assertEqual(browser.texts(".chart .why"), ["same moves", "cut"])
        self.assertIn("king e1", browser.value("document.querySelector('.board').ariaLabel").split("Black")[0])
        browser.resize(360, 700)
        self.assertLessEqual(browser.value("document.documentElement.scrollWidth"), 360)

    def test_a_pair_shows_each_puzzle_as_written_with_its_columns(self):
        fens = ["6k1/5ppp/8/8/8/r7/5PPP/1R4K1 w - -", "1r4k1/5ppp/2R5/8/8/8/5PPP/6K1 b - -"]
        text = lines("id,fen,solution,Rating", f"a,{fens[0]},Rb8#,900", f"b,{fens[1]},Rb1#,1200")
        browser = self.open(text, "--near", "2", "--symmetry", "all", "--columns", "Rating")
        self.assertEqual(
            browser.texts("#pairs h2, .pair code, .pair .name"), ["1 near pair", "a", fens[0], "b", fens[1]]
        )
        self.assertIn("flipped against the first", browser.texts(".pair p")[0])
        self.assertEqual(browser.texts(".fact")[1::2], ["Rating: 900", "Rating: 1200"])

    def test_a_match_is_marked_and_brought_into_view(self):
        text = lines(*(f"{ROOK} 0 {n} id{n}x" for n in range(1, 900)), f"{E4} José", f"{E4} b")
        browser = self.open(text)
        hex_id = self.json_lines("dupes", "-", "--format", "json", stdin=text)[1]["id"]
        decimal_id = int.from_bytes(bytes.fromhex(hex_id), "big", signed=True)
        in_json = json.dumps({"fen": E4_IDLE}).replace("/", "\\/")
        for typed, line in [
            ("id850x", "id850x"),
            ("same text", "2 ×"),
            (str(decimal_id), hex_id),
            (in_json, E4),
            ("Jose\u0301", "José"),
        ]:
            browser.type("#filter", typed)
            self.assertEqual(len(browser.texts(".group")), 1, typed)
            self.assertIn(line, browser.texts(".hit")[0])
            self.assertTrue(
                browser.value(
                    "{const box = document.querySelector('.hit').getBoundingClientRect();"
                    "box.top >= search.getBoundingClientRect().bottom && box.bottom <= innerHeight + 1}"
                ),
                typed,
            )
        browser.resize(360, 700, "dark")
        browser.wait("getComputedStyle(filter, '::placeholder').color", "rgb(163, 174, 185)")

    def test_a_conflict_shows_one_record_of_each_value_first(self):
        rows = [f"n{n},{ROOK},{-220 if n == 2400 else 35},1-0" for n in range(2500)]
        browser = self.open(lines("id,fen,score,result", *rows), "--conflicts")
        self.assertEqual(browser.value("document.title"), "fendex: conflicts among duplicates")
        self.assertEqual(browser.texts(".totals div")[0], "1\nconflict")
        self.assertEqual(
            browser.texts(".disagreement .line"),
            ["They disagree in the score, from White's side", "2,499 × 35 first at -:2 n0", "1 × -220 at -:2402 n2400"],
        )
        self.assertEqual(set(browser.texts(".group > div > .place mark")), {"35"})
        self.assertIn("There are no conflicts.", self.header(lines(f"{ROOK} a", f"{ROOK} a"), "--conflicts"))

    def test_the_filter_takes_whole_labels_phrases_and_short_fens(self):
        fens = sorted({" ".join(fen.split()[:4]) for fen in self.run_fendex("canon", "-", stdin=GAMES).out.split("\n")})
        browser = self.open(lines(*[f"{fen} Puzzle {n}" for n, fen in enumerate(fens[1:100]) for _ in "ab"], E4, E4))
        for typed, count in [("puzzle 7", 1), ('"Puzzle 7"', 11), (E4.split()[0] + " b", 1), (E4.split()[0] + " w", 0)]:
            browser.type("#filter", typed)
            self.assertEqual(len(browser.texts(".group")), count, typed)

    def test_the_table_of_games_fits_and_the_rule_is_the_page_s_own(self):
        moves = "1. e4 e5 " + "Nf3 Nf6 Ng1 Ng8 " * 6
        tags = {"White": "Stockfish_dev16_202403201234", "Black": "LCZero_0.31-dag-5350a2e-BT4", "Date": "2024.03.21"}
        browser = self.open(game(moves, "1/2-1/2", Event="Superfinal" * 4, **tags) * 2, "--take", "game")
        for width in [360, 740, 900, 1024, 1030]:
            browser.resize(width, 700)
            self.assertLessEqual(browser.value("document.documentElement.scrollWidth"), width)
            self.assertEqual(
                browser.value("document.querySelector('[data-heading=Result] *').getClientRects().length"), 1
            )
        self.assertIn("the players agree", browser.texts("#rule")[0])
        self.assertNotRegex(browser.texts("body")[0], "whatever|No players")
        self.assertIn("whatever their tags", self.header(game(moves) * 2, "--take", "moves"))
        self.assertIn("No players were found", self.open(f"{moves} 1-0\n\n" * 2, "--take", "game").texts("main")[0])

    def test_a_pair_is_listed_once_with_its_exact_duplicates(self):
        mate = "6k1/5ppp/8/8/8/{}/5PPP/1R4K1 w - - bm Rb8#;"
        text = lines(mate.format("r7"), mate.format("r7"), mate.format("2r5"))
        browser = self.open(text, "--near", "2", "--symmetry", "all")
        self.assertEqual(browser.texts(".pair .why"), ["near", "1 exact duplicate"])

    def test_a_right_to_left_label_leaves_the_file_name_whole(self):
        self.write("2024 a.epd", lines(f"{ROOK} שלום", f"{ROOK} שלום"))
        browser = self.open_page(self.run_fendex("dupes", "2024 a.epd", "--format", "html").out)
        lefts = browser.value(
            "{const walk = document.createTreeWalker(document.querySelector('.place'), 4), lefts = [];"
            "while (walk.nextNode()) {const range = new Range(); range.selectNode(walk.currentNode);"
            "lefts.push(...[...range.getClientRects()].map(box => box.left))}; lefts}"
        )
        self.assertEqual(lefts, sorted(lefts))
