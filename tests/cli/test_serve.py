"""The explorer's answers over HTTP."""

import contextlib
import http.client
import json
import os
import re
import select
import signal
import sqlite3
import subprocess
import urllib.parse
from pathlib import Path

from support import E4, FENDEX, KINGS, ROOK, SANITIZE, Case, lines
from test_openings import GAMES, NAMES, game

MARKUP = "<img src=x onerror=alert(1)>"


class Served(Case):
    def serve(self, *options, serving=()):
        self.write("g.pgn", GAMES + game("1. d4", White=MARKUP, Site=MARKUP))
        names = self.write("names.tsv", NAMES + f"A40\t{MARKUP}\t1. d4\n")
        self.run_fendex("index", "g.pgn", "--names", names, "-o", "g.db", *options)
        self.server = subprocess.Popen(
            [FENDEX, "serve", "g.db", "--port", "0", "-q", *serving], stdout=subprocess.PIPE, text=True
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
        self.assertEqual(
            self.get("/api/tree.pgn", q="e4", max_ply=2), self.run_fendex("tree", "g.db", "e4", "--max-ply", 2).out
        )
        [near] = self.json_lines("lookup", "g.db", "e3", "--near", 2, "--format", "json", status=1)
        self.assertEqual((self.get("/api/position", q="e3", near=2), len(near["near"])), (near, 1))
        self.assertEqual(self.get("/api/game.pgn", id=4), self.run_fendex("games", "g.db", ROOK).out)
        self.assertEqual(self.get("/api/duplicates")["groups"], self.json_lines("dupes", "g.db", "--format", "json"))
        self.assertEqual(len(self.get("/api/board", q="startpos")["moves"]), 20)
        self.assertEqual(self.get("/api/line", q="e4", moves="c7c5 Nf3")["line_of_play"][3]["san"], "Nf3")

    def test_a_filter_and_an_unknown_parameter(self):
        self.serve()
        plain = self.get("/api/position", q="e4")
        for where in ["result = 1", "result = 0", "result = 1"]:
            expected = self.json_lines("lookup", "g.db", "e4", "--where", where, "--format", "json")[0]
            self.assertEqual(self.get("/api/position", q="e4", where=where), expected)
            self.assertNotEqual(expected["moves"], plain["moves"])
            games = self.run_fendex("games", "g.db", "e4", "--where", where).out
            self.assertEqual(self.get("/api/games.pgn", q="e4", where=where), games)
        warning = "the parameter 'player' is unknown here, and was ignored"
        self.assertEqual(self.get("/api/position", q="e4", player="x"), {**plain, "warnings": [warning]})
        self.assertIn("column 1", self.get("/api/position", 400, q="e4", where="nonsense")["error"])
        self.assertIn("'seconds'", self.get("/api/position", q="e4", where="seconds > 1")["warnings"][0])

    def test_a_request_that_waits_holds_up_no_other(self):
        self.serve()
        with contextlib.closing(sqlite3.connect("g.db")) as writer:
            writer.execute("BEGIN EXCLUSIVE")
            waiting = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
            self.addCleanup(waiting.close)
            waiting.request("GET", "/api/position?q=e4")
            self.assertIn("<html", self.get("/"))
            self.assertEqual(select.select([waiting.sock], [], [], 0)[0], [])
        self.assertTrue(json.load(waiting.getresponse())["found"])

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

    def serve_long_replies(self):
        self.write("long.pgn", "".join(game("1. c4", Annotator=f"{n}" + "x" * 12000) for n in range(1000)))
        self.write("long.epd", lines(*(f"{KINGS} id{n}" + "x" * 12000 for n in range(1000))))
        os.mkdir("spill")
        self.serve("long.pgn", "long.epd", serving=["--memory", "32M", "--tmp", "spill"])

    def test_clients_that_stop_reading_hold_no_memory_and_no_lock(self):
        self.serve_long_replies()
        expected = {
            "/api/games.pgn?q=c4": self.run_fendex("games", "g.db", "c4").stdout,
            "/api/position?q="
            + urllib.parse.quote(KINGS): self.run_fendex(
                "lookup", "g.db", KINGS, "--format", "json", "--limit", 1000
            ).stdout,
        }
        stalled = []
        for path in [*expected] * 6:
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
            self.addCleanup(connection.close)
            connection.request("GET", path)
            stalled.append((path, connection.getresponse()))
        if not SANITIZE:
            resident = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{self.server.pid}/status").read_text())
            self.assertLess(int(resident[1]), 32 * 1024)
        self.run_fendex("index", "-", "--append", "-o", "g.db", stdin=game("1. c4", WhiteElo=2800))
        for path, response in stalled:
            self.assert_same(response.read(), expected[path])
        self.assertEqual(os.listdir("spill"), [])

    def test_a_long_reply_that_fails_is_an_error_and_not_a_part(self):
        self.serve_long_replies()
        os.rmdir("spill")
        self.assertIn("spill", self.get("/api/games.pgn", 500, q="c4")["error"])
        os.mkdir("spill")
        self.sql("g.db", "UPDATE fx_game SET plies = 9 WHERE id = (1 << 32) + 900")
        self.assertIn("has lost", self.get("/api/games.pgn", 500, q="c4")["error"])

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
