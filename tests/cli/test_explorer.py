"""The explorer in Chromium. All of this file is skipped without it."""

import contextlib
import sqlite3
import urllib.parse
from pathlib import Path

from browser import Browser, needs_browser
from support import E4, START, generated
from test_openings import game
from test_serve import MARKUP, Served

PROMOTING = "4k3/1P6/8/8/8/8/8/R3K3 w Q - 0 1"
LATE = [("a6", "2020.??.??"), ("b6", "2021.01.01"), ("c6", "2020.12.31")]


@needs_browser
class Page(Served):
    def open(self, *options):
        self.serve(*options)
        self.page = Browser(self)
        self.addCleanup(lambda: self.assertEqual(self.page.errors, []))
        self.page.open(self.url)
        self.shows(START)

    def shows(self, fen):
        self.page.wait(f"document.body.dataset.shows == location.hash && fen.innerText.startsWith({fen!r})")

    def line_is(self, text):
        self.page.wait("document.body.dataset.shows == location.hash && line.innerText.trim()", text)

    def mouse(self, *events):
        left, top, size = self.page.value("{const b = board.getBoundingClientRect(); [b.x, b.y, b.width / 8]}")
        for kind, square in events:
            x, y = left + size * (ord(square[0]) - 96.5), top + size * (8.5 - int(square[1]))
            self.page.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def tap(self, *squares):
        self.mouse(*((kind, square) for square in squares for kind in ["mousePressed", "mouseReleased"]))

    def find(self, text):
        self.page.type("#query", text)
        self.page.press("Enter")

    def visit(self, fragment):
        self.page.open("about:blank")
        self.page.open(f"{self.url}#{fragment}")
        self.page.wait("document.body.dataset.shows == location.hash")

    def type_move(self, text):
        self.page.type("#move", text)
        self.page.press("Enter")

    def in_view(self, selector):
        return self.page.value(
            f"{{const box = document.querySelector({selector!r}).getBoundingClientRect();"
            "box.top >= -1 && box.bottom <= innerHeight + 1}"
        )

    def test_a_found_line_goes_on_from_any_of_its_plies(self):
        self.open()
        self.find("1. e4 c5")
        self.line_is("1. e4 c5")
        self.tap("g1", "f3")
        self.line_is("1. e4 c5 2. Nf3")
        self.visit(self.page.value("location.hash")[1:])
        self.assertEqual(self.page.texts("#name"), ["B20 Sicilian"])
        self.page.press("Home")
        self.shows(START)
        self.tap("d2", "d4")
        self.line_is("1. d4")
        self.find("1. e4 c5")
        self.line_is("1. e4 c5")
        self.visit("q=1.+e4&moves=c7c5&ply=1")
        self.shows(E4)
        self.line_is("1. e4 c5")

    def test_it_can_be_used_without_a_mouse(self):
        self.open()
        self.assertEqual(self.page.texts(".figures")[0], "1 / 1 / 1")
        self.type_move("f3 e5")
        self.line_is("1. f3 e5")
        self.type_move("Qh5")
        self.page.wait("!error.hidden && !explore.hidden")
        self.type_move("g4 Qh4#")
        self.line_is("1. f3 e5 2. g4 Qh4#")
        self.assertEqual(self.page.texts("#name, #error"), ["Checkmate, Black has won"])
        self.page.press("Home")
        self.shows(START)

    def test_what_people_paste(self):
        self.open()
        for text, fen in [
            ('[Event "?"] [White "A"] 1. e4 {best} (1. d4) *', E4),
            ("https://lichess.org/analysis/standard/" + PROMOTING.replace(" ", "_") + "?color=white", PROMOTING),
            ("https://lichess.org/analysis/pgn/e4#1", E4),
            (f'[FEN "{PROMOTING}"] 1. b8=Q+ *', "1Q2k3"),
            ("https://example.invalid/?fen=" + urllib.parse.quote_plus(E4), E4),
        ]:
            self.find(text)
            self.shows(fen)
        self.find("https://lichess.org/abcd1234")
        self.page.wait("error.innerText.includes('paste its PGN') && !explore.hidden")
        self.visit("moves=nonsense")
        self.assertEqual(self.page.value("[error.hidden, explore.hidden]"), [False, False])

    def test_every_fen_that_a_page_prints_finds_its_position(self):
        frc = game(
            "1. e4 e5 2. Ng3", Variant="Chess960", FEN="rbbqnnkr/pppppppp/8/8/8/8/PPPPPPPP/RBBQNNKR w KQkq - 0 1"
        )
        self.open(self.write("frc.pgn", frc * 2), "--ep", "written")
        self.tap("e2", "e4")
        self.shows(E4[:-1] + "e3")
        self.assertIn("records", self.page.texts("#count")[0])
        fens = {
            each["fen"] for number in [1, 2, 2**32 + 1] for each in self.get("/api/game", id=number)["line_of_play"]
        }
        self.visit("page=1")
        fens |= set(self.page.texts(".spelling code"))
        self.write("report.html", self.run_fendex("dupes", "g.db", "--format", "html").stdout)
        self.page.open(Path("report.html").resolve().as_uri())
        printed = set(self.page.texts(".fen"))
        self.assertIn(frc.split('"')[3], printed)
        for fen in printed:
            self.page.type("#filter", fen)
            self.assertTrue(self.page.texts(".hit"), fen)
        for fen in fens | printed:
            self.assertTrue(self.get("/api/position", q=fen)["found"], fen)

    def test_the_board_stays_in_view(self):
        self.open(self.write("more.pgn", generated("lichess", 200)))
        for width, height in [(360, 640), (1100, 641)]:
            self.page.resize(width, height)
            self.visit("")
            self.assertTrue(self.in_view("#board") and self.in_view("#moves tbody:nth-of-type(2) tr"), width)
            self.page.click("#games tbody:last-child a")
            self.page.wait("playing.innerText != '' && document.body.dataset.shows == location.hash")
            self.assertTrue(self.in_view("#board"), width)
            self.find(PROMOTING)
            self.shows(PROMOTING)
            self.tap("b7", "b8")
            self.assertTrue(self.in_view("#promotion button"), width)

    def test_a_piece_dropped_beside_the_board_goes_back(self):
        self.open()
        self.mouse(("mousePressed", "g1"), ("mouseReleased", "i3"), ("mousePressed", "e2"), ("mouseReleased", "e4"))
        self.line_is("1. e4")

    def test_a_changing_index(self):
        self.open()
        self.page.click("#games a")
        self.line_is("1. e4 e5 2. Nf3")
        bookmark = self.page.value("location.hash")[1:]
        self.find("d4")
        self.page.wait("count.innerText.includes('1 record,')")
        self.run_fendex("index", self.write("g.pgn", game("1. d4") * 2), "--append", "--replace", "-o", "g.db")
        with contextlib.closing(sqlite3.connect("g.db")) as writer:
            writer.execute("BEGIN EXCLUSIVE")
            self.find("d4")
            self.page.wait("!waiting.hidden")
        self.page.wait("waiting.hidden && count.innerText.includes('2 records')")
        self.visit(bookmark)
        self.line_is("1. e4 e5 2. Nf3")
        self.assertIn("no longer has this game", self.page.texts("#playing")[0])

    def test_the_filter_is_kept_in_the_address(self):
        self.open()
        self.page.click("#filter-summary")
        self.page.type("[name=player]", "bo")
        self.page.press("Enter")
        self.page.wait("count.innerText.includes('The filter leaves 1 game.')")
        self.tap("e2", "e4")
        self.shows(E4)
        self.assertEqual(self.page.texts("#moves a"), ["c5"])
        self.assertEqual(self.page.value("fetch(download.href).then(each => each.text())").count("[White "), 1)
        for fields, moves in [
            ("player=bo&colour=white", []),
            ("from=2001&to=2001", ["c5"]),
            ("rating=2500", ["e5"]),
            ("speed=blitz", []),
        ]:
            self.visit(f"moves=e2e4&{fields}")
            self.assertEqual(self.page.texts("#moves a"), moves, fields)
        self.assertIn("'seconds', which has no value", self.page.texts("#doubts")[0])

    def test_a_thinned_index_says_what_it_lacks_and_takes_a_filter(self):
        self.open("--places", 2)
        self.visit("")
        self.assertIn("Only 2 of the 5 records", self.page.texts(".sample")[0])
        self.visit("moves=e2e4&player=bo")
        self.assertEqual(self.page.texts("#moves a"), ["c5"])

    def test_playing_and_stepping(self):
        self.open()
        self.tap("e2", "e4")
        self.shows(E4)
        self.assertEqual(self.page.texts("#name, #moves a"), ["B00 King's Pawn", "c5", "e5"])
        self.page.click("#moves .results")
        self.line_is("1. e4 c5")
        self.mouse(("mousePressed", "b1"), ("mouseReleased", "c3"))
        self.line_is("1. e4 c5 2. Nc3")
        self.assertEqual(self.page.texts("#name, #count"), ["B20 Sicilian", "Black to move. Not in the index."])
        self.page.press("ArrowLeft")
        self.page.press("ArrowLeft")
        self.shows(E4)
        self.page.press("Home")
        self.shows(START)
        self.page.value("history.back()")
        self.shows(E4)
        self.page.press("f")
        self.page.wait("board.querySelector('text').textContent", "hgfedcba")
        bookmark = self.page.value("location.href")
        self.page.open("about:blank")
        self.page.open(bookmark)
        self.shows(E4)
        self.tap("d2", "d4")  # e7 and e5, from Black's side
        self.line_is("1. e4 e5")

    def test_pasting_castling_and_promoting(self):
        self.open()
        self.find("1. e4 e4")
        self.page.wait("!error.hidden")
        self.find(PROMOTING.replace(" ", "_"))
        self.shows(PROMOTING)
        self.tap("e1", "c1")
        self.line_is("1. O-O-O")
        self.tap("e8", "f7")
        self.line_is("1. O-O-O Kf7")
        self.tap("b7", "b8")
        self.assertCountEqual(self.page.texts("#promotion button"), ["b8=Q", "b8=R", "b8=B", "b8=N"])
        self.page.click("#promotion button")
        self.page.wait("line.innerText.includes('2. b8=')")

    def test_games_and_text(self):
        self.open()
        self.page.click("#games td")
        self.line_is("1. e4 e5 2. Nf3")
        self.assertIn("Cy (2600) – Di (2600) 1/2-1/2", self.page.texts("#playing")[0])
        self.page.click("#forward")
        self.shows(E4)
        self.assertEqual(self.page.value("fetch(download.href).then(each => each.text())").count("[White "), 3)
        self.find("d4")
        self.line_is("1. d4")
        self.assertEqual([MARKUP in text for text in self.page.texts("#name, #games td a, .label")], [True, True, True])
        self.assertEqual(self.page.value("document.images.length"), 0)
        self.page.resize(360, 700, "dark")
        self.assertEqual(self.page.value("document.documentElement.scrollWidth <= innerWidth"), True)

    def test_moves_follow_the_board_under_symmetry(self):
        self.open("--symmetry", "all")
        self.find("rnbqkbnr/pppp1ppp/8/4p3/8/8/PPPPPPPP/RNBQKBNR w KQkq -")
        self.shows("rnbqkbnr/pppp1ppp")
        self.assertCountEqual(self.page.texts("#moves a"), ["c4", "e4"])
        self.find("e4")
        self.shows(E4)
        self.assertCountEqual(self.page.texts("#moves a"), ["c5", "e5"])

    def test_duplicates(self):
        self.open(self.write("more.fen", generated("fen", 1000)))
        self.page.click("#duplicates-tab")
        self.page.wait("document.querySelectorAll('.group').length", 20)
        self.page.click("#pager a")
        self.page.wait("pager.elements.page.value", "2")
        self.page.type("#pager input", "3")
        self.page.press("Enter")
        self.page.wait("document.body.dataset.shows", "#page=3")
        self.visit("page=99999")
        self.assertEqual(
            self.page.value("[location.hash, pager.elements.page.value == pager.elements.page.max]")[1], True
        )
        self.assertNotIn("99999", self.page.value("location.hash"))
        self.find(E4[:-1] + "e3 5 9")
        self.page.wait("document.querySelectorAll('.group').length", 1)
        self.page.click(".group a")
        self.shows(E4)

    def hold_positions(self):
        """Answers of /api/position wait until the page calls release()."""
        self.page.value(
            "{const plain = fetch, gate = new Promise(open => window.release = open);"
            "window.fetch = async path => (path.startsWith('api/position') && await gate, plain(path))}"
        )

    def filter_by(self, name):
        self.page.value("document.getElementById('filter-bar').open = true")
        self.page.type("[name=player]", name)
        self.page.press("Enter")

    def settle(self):
        self.page.wait("document.body.dataset.shows == location.hash")

    def test_a_slow_filter_loses_nothing(self):
        self.open()
        for move in [lambda: self.tap("e2", "e4"), lambda: self.page.click("#moves a")]:
            self.visit("")
            self.hold_positions()
            self.filter_by("bo")
            self.page.wait("location.hash.includes('player=bo')")
            move()
            self.page.type("[name=from]", "20")
            self.page.value("release()")
            self.shows(E4)
            self.page.call("Input.insertText", text="01")
            self.page.press("Enter")
            self.page.wait("document.getElementById('filter-summary').innerText", "Filter: bo, from 2001")

    def test_the_filter_follows_back_and_the_duplicates(self):
        self.open()
        for name in ["bo", "cy"]:
            self.filter_by(name)
            self.page.wait(f"document.body.dataset.shows == '#player={name}'")
        self.page.value("history.back()")
        self.page.wait("filter.elements.player.value", "bo")
        self.page.click("#duplicates-tab")
        self.page.click(".group a")
        self.page.wait("!explore.hidden && count.innerText.includes('The filter leaves')")

    def test_a_name_can_be_picked(self):
        self.open(self.write("more.pgn", game("1. a3", White="Cy, A") + game("1. h3", White="Cy, A", Black="Ed")))
        self.filter_by("cy")
        self.page.wait("document.querySelectorAll('#names a').length", 3)
        self.assertEqual(self.page.texts("#names a"), ["all", "Cy, A (2)", "Cy (1)"])
        self.page.click("#names a:nth-of-type(2)")
        self.page.wait("count.innerText.includes('leaves 2 games')")
        self.filter_by("?!")
        self.page.wait("error.innerText", "The filter is not applied: “?!” names no player.")

    def test_its_own_address_is_found(self):
        self.open()
        self.visit("moves=e2e4+c7c5&ply=1&player=bo")
        pasted = self.page.value("location.href")
        self.visit("from=1990")
        self.find(pasted)
        self.line_is("1. e4 c5")
        self.assertEqual(self.page.value("location.href"), pasted)

    def test_moves_by_keyboard_and_mouse(self):
        self.open(self.write("more.pgn", generated("lichess", 300)))
        self.page.resize(1100, 500)
        self.page.value("document.querySelector('#moves tbody:last-child a').focus()")
        self.page.press("Enter")
        self.page.wait("line.innerText != ''")
        self.assertTrue(self.page.value("!!document.activeElement.closest('#moves')") and self.in_view("#name"))
        self.page.resize(1100, 800)
        self.visit("")
        self.page.value("scrollTo(0, 500)")
        self.type_move("Ke5")
        self.page.wait("!error.hidden")
        self.assertTrue(self.in_view("#error"))
        self.type_move("nf3 b6 e4 bb7 be2 e6 o-o")
        self.line_is("1. Nf3 b6 2. e4 Bb7 3. Be2 e6 4. O-O")
        self.visit("")
        self.page.click("#moves a")
        self.page.wait("line.innerText != ''")
        before = self.page.value("location.hash")
        self.page.value(
            "moves.querySelector('a').dispatchEvent(new MouseEvent('click', {detail: 2, cancelable: true}))"
        )
        self.assertEqual(self.page.value("location.hash"), before)
        self.find(PROMOTING)
        self.shows(PROMOTING)
        self.tap("b7", "b8")
        self.page.press("Escape")
        self.assertEqual(self.page.texts("#promotion button"), [])

    def test_on_a_phone_an_opened_game_is_named_and_pages_turn_below(self):
        self.open(self.write("more.pgn", generated("lichess", 300)))
        self.page.resize(360, 640)
        self.page.click("#games tbody:last-child a")
        self.page.wait("playing.innerText != ''")
        self.assertTrue(self.in_view("#playing"))
        self.visit("page=1")
        self.page.click("#pager-below a")
        self.page.wait("document.body.dataset.shows", "#page=2")
        self.assertTrue(self.in_view("#pager"))
        self.assertEqual(self.page.value("document.activeElement.innerText"), "Next")

    def check_recent_games_and_the_tree(self, *options):
        more = "".join(game(f"1. e4 {move}", White=move, Date=date) for move, date in LATE)
        self.open(self.write("more.pgn", more), *options)
        self.visit("moves=e2e4&from=2010")
        if options:
            self.page.click("#recent button")
        self.page.wait("recent.querySelectorAll('a').length", 3)
        self.assertEqual([text[:2] for text in self.page.texts("#recent a")], ["b6", "c6", "a6"])
        tree = self.page.value("fetch(document.getElementById('download-tree').href).then(each => each.text())")
        self.assertEqual([move in tree for move in ["a6 {", "c6 {", "c5 {"]], [True, True, False])

    def test_recent_games_and_the_tree(self):
        self.check_recent_games_and_the_tree()

    def test_a_thinned_index_finds_recent_games_on_request(self):
        self.check_recent_games_and_the_tree("--places", 1)
