"""The explorer: its answers over HTTP, and its page in a browser."""

import http.client
import json
import os
import signal
import subprocess
import urllib.parse

from browser import Browser, needs_browser
from support import E4, FENDEX, KINGS, ROOK, START, Case, generated
from test_openings import GAMES, NAMES, game

MARKUP = "<img src=x onerror=alert(1)>"
PROMOTING = "4k3/1P6/8/8/8/8/8/R3K3 w Q - 0 1"


class Served(Case):
    def serve(self, *options):
        self.write("g.pgn", GAMES + game("1. d4", White=MARKUP, Site=MARKUP))
        names = self.write("names.tsv", NAMES + f"A40\t{MARKUP}\t1. d4\n")
        self.run_fendex("index", "g.pgn", "--names", names, "-o", "g.db", *options)
        self.server = subprocess.Popen(
            [FENDEX, "serve", "g.db", "--port", "0", "-q"], stdout=subprocess.PIPE, text=True
        )
        self.addCleanup(self.stop)
        self.url = self.server.stdout.readline().strip()
        self.port = urllib.parse.urlsplit(self.url).port

    def stop(self):
        self.server.send_signal(signal.SIGTERM)
        self.server.communicate(timeout=60)
        self.assertEqual(self.server.returncode, 0)

    def get(self, path, status=200, method="GET", headers=None, **parameters):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        self.addCleanup(connection.close)
        connection.request(method, f"{path}?{urllib.parse.urlencode(parameters)}", headers=headers or {})
        response = connection.getresponse()
        body = response.read()
        self.assertEqual(response.status, status, body)
        return json.loads(body) if response.getheader("Content-Type") == "application/json" else body.decode()


class Answers(Served):
    def test_they_are_those_of_the_commands(self):
        self.serve()
        self.assertEqual(self.url, f"http://127.0.0.1:{self.port}/")
        for query, status in [("1. e4", 200), (ROOK, 200), (KINGS, 200), ("junk", 400)]:
            expected = self.json_lines("lookup", "g.db", query, "--format", "json", status=None)[0]
            self.assertEqual(self.get("/api/position", status, q=query), expected)
        self.assertEqual(self.get("/api/games.pgn", q="e4"), self.run_fendex("games", "g.db", "e4").out)
        self.assertEqual(self.get("/api/game.pgn", id=4), self.run_fendex("games", "g.db", ROOK).out)
        self.assertEqual(self.get("/api/duplicates")["groups"], self.json_lines("dupes", "g.db", "--format", "json"))
        self.assertEqual(len(self.get("/api/board", q="startpos")["moves"]), 20)
        self.assertEqual(self.get("/api/line", q="e4", moves="c7c5 Nf3")["line_of_play"][3]["san"], "Nf3")

    def test_refusals(self):
        self.serve()
        self.get("/", 403, headers={"Host": f"example.invalid:{self.port}"})
        self.get("/", 403, headers={"Host": "localhost.example.invalid"})
        self.get("/", headers={"Host": "localhost:9000"})
        self.get("/api/position", 405, "POST", q="e4")
        self.get("/../g.db", 404)
        self.get("/api/game", 404, id=99)
        self.get("/api/line", 400, q="e4", moves="e4")
        self.get("/api/board", 404, q="0123456789abcdef")
        self.assertIn("10000", self.get("/api/position", 400, q="e4", limit=10001)["error"])
        self.get("/api/position", 414, q="e" * 33000)
        self.assertEqual(self.get("/api/duplicates", page=9)["groups"], [])
        self.refused("serve", "g.db", "--port", self.port, saying="--port 0")
        self.refused("serve", "g.pgn", "--port", 0, saying="g.pgn")

    def test_a_changed_index_is_picked_up(self):
        self.serve()
        groups = self.get("/api/duplicates")["total"]
        self.run_fendex("index", "-", "--append", "-o", "g.db", stdin=f"{E4}\n{KINGS}\n{KINGS}")
        self.assertEqual(
            (self.get("/api/position", q=E4)["count"], self.get("/api/duplicates")["total"]), (4, groups + 1)
        )
        self.write("g.db", "no index")
        self.get("/api/position", 500, q=E4)
        self.run_fendex("index", "-", "-o", "new.db", stdin=E4)
        os.replace("new.db", "g.db")
        self.assertEqual((self.get("/api/position", q=E4)["count"], self.get("/api/duplicates")["total"]), (1, 0))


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

    def test_playing_and_stepping(self):
        self.open()
        self.tap("e2", "e4")
        self.shows(E4)
        self.assertEqual(self.page.texts("#name, #moves a"), ["B00 King's Pawn", "c5", "e5"])
        self.page.click("#moves .results")
        self.line_is("1. e4 c5")
        self.mouse(("mousePressed", "b1"), ("mouseReleased", "c3"))
        self.line_is("1. e4 c5 2. Nc3")
        self.assertEqual(self.page.texts("#name, #count"), ["B20 Sicilian", "Black to move. Not in the index"])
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
        self.assertEqual(
            [MARKUP in text for text in self.page.texts("#name, #games a, .label")], [True, True, False, True]
        )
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
        self.page.wait("pager.innerText.includes('Page 2 of')")
        self.find(E4[:-1] + "e3 5 9")
        self.page.wait("document.querySelectorAll('.group').length", 1)
        self.page.click(".group a")
        self.shows(E4)
