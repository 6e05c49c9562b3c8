"""dupes, stats, lookup and export."""

import csv
import io
import subprocess

from support import E4, E4_IDLE, FENDEX, KINGS, ROOK, START, Case, generated, lines

CASTLES = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq -"


class Dupes(Case):
    def test_text(self):
        self.write("a.epd", lines(ROOK, E4_IDLE + " 0 1 one", E4 + " 2 9", E4_IDLE + " 0 1"))
        self.assertEqual(
            self.run_fendex("dupes", "a.epd").out,
            lines(
                f"{E4}   (3 records, id 8bdfea71173f1045)",
                f"    2 x {E4_IDLE} 0 1",
                "          a.epd:2  one",
                "          a.epd:4",
                f"    1 x {E4} 2 9   differs: clocks, en-passant",
                "          a.epd:3",
                "",
                "4 records, 2 positions, 1 duplicate group",
            ),
        )

    def test_why_spellings_differ(self):
        for first, other, options, differs in [
            (CASTLES, CASTLES + " 0 1", [], ["clocks"]),
            (CASTLES, CASTLES.replace("KQkq", "HAha"), [], ["castling"]),
            (CASTLES, CASTLES.replace("/8/", "/44/", 1), [], ["notation"]),
            (E4, E4_IDLE.replace(" ", "_"), [], ["en-passant", "notation"]),
            (KINGS, KINGS.replace("w", "b"), ["--ignore", "turn"], ["turn"]),
            (ROOK, "r3k3/8/8/8/8/8/8/4K3 b q -", ["--symmetry", "flip"], ["symmetry"]),
            (E4_IDLE + " 0 1", START + " moves e2e4", [], ["en-passant", "moves"]),
        ]:
            [group] = self.json_lines("dupes", "-", "--format", "json", *options, stdin=lines(first, other))
            self.assertEqual([each["differs"] for each in group["spellings"]], [[], differs])

    def test_groups_agree_with_a_plain_count(self):
        # The two added groups lie on either side of the size that travels with its rank.
        text = generated("fen", 20000) + lines(*[ROOK] * 300, *[KINGS] * 900).encode()
        places = {}
        for number, (key, fen) in enumerate(
            zip(self.run_fendex("canon", stdin=text).out.splitlines(), text.decode().splitlines()), 1
        ):
            places.setdefault(key, {}).setdefault(fen, []).append(number)
        expected = sorted((-sum(map(len, fens.values())), key, list(fens.items())) for key, fens in places.items())
        self.run_fendex("index", "-", "-o", "a.db", stdin=text)
        for options, wanted in [
            ([], [group for group in expected if group[0] < -1]),
            (["--limit", "7"], expected[:7]),
            (["--limit", "30"], expected[:30]),
            (["--min-count", "1"], expected),
        ]:
            for source in ["-", "a.db"]:
                groups = self.json_lines("dupes", source, "--format", "json", *options, stdin=text)
                self.assert_same(
                    [
                        (
                            -group["count"],
                            group["key"],
                            [(each["fen"], [at["line"] for at in each["at"]]) for each in group["spellings"]],
                        )
                        for group in groups
                    ],
                    wanted,
                )

    def test_conflicts(self):
        text = lines(
            f"{ROOK} bm Ra8; id 1;",
            f"{ROOK} bm Ra8; id 2;",
            f"{KINGS} id 3;",
            f"{KINGS} bm Kd1;",
            f"{KINGS} bm Kd2;",
            E4,
            E4,
        )
        self.run_fendex("index", self.write("in", text), "-o", "in.db")
        for words, keys in [(["in"], [KINGS]), (["in", "--label", "id"], [ROOK]), (["in.db"], [KINGS])]:
            groups = self.json_lines("dupes", *words, "--conflicts", "--format", "json")
            self.assertEqual([group["key"] for group in groups], keys)

    def test_conflicts_go_by_the_fields_that_both_records_have(self):
        for one, other, options, differ in [
            ('bm Ra8; id "a";', 'bm a1a8; id "b";', [], False),
            ("bm Ra8; ce 5;", "bm Ra8; ce 6;", [], True),
            ('bm Ra8; ce 5; id "a";', 'bm Ra8; c9 "1-0"; id "b";', [], False),
            ("ce 5;", "dm 5;", [], True),
            ('ce 5; id "a";', 'c9 "1-0"; id "b";', [], True),
            ("bm Ra8;", "am Ra8;", [], True),
            ("bm Ra8;", "am Ra8;", ["--label", "bm"], True),
            ("bm Ra8; ce 1;", "am Ra7; ce 2;", ["--label", "bm"], False),
        ]:
            text = lines(f"{ROOK} {one}", f"{ROOK} {other}")
            totals = self.summary("dupes", "-", "--conflicts", *options, stdin=text)
            self.assertEqual(totals["conflicts"], differ, other)
        self.write("a.csv", lines("id,fen,score", f"1,{ROOK},35", f"2,{KINGS},0"))
        self.write("b.epd", lines(f'{ROOK} ce 35; id "x";', f'{KINGS} ce 1; id "y";'))
        [group] = self.json_lines("dupes", "a.csv", "b.epd", "--conflicts", "--format", "json")
        self.assertEqual(
            (group["key"], sorted(group["spellings"][0]["at"][0])), (KINGS, ["label", "line", "score", "source"])
        )

    def test_a_shortened_report_still_shows_what_is_new(self):
        self.write("same", lines(*[f"{ROOK} 0 1 win"] * 30, f"{ROOK} 0 1 loss", *[f"{ROOK} 0 1 win"] * 4))
        self.write("clocks", lines(*(f"{ROOK} 0 {n} {'loss' if n == 60 else 'win'}" for n in range(1, 71))))
        self.write("other", lines(f"{ROOK} 0 1 name"))
        for inputs, expected in [
            (["same", "other"], ["same:31  loss", "other:1  name", "24 more places"]),
            (["clocks"], ["0 60 ", "clocks:60  loss", "19 more records"]),
        ]:
            out = self.run_fendex("dupes", *inputs, "--conflicts").out
            for text in expected:
                self.assertIn(text, out)

    def test_the_output_name_picks_the_format(self):
        self.write("a", lines(ROOK, ROOK))
        for name, form in [("r.HTML", "html"), ("r.jsonl", "json"), ("r.csv", "csv"), ("csv", "text")]:
            self.run_fendex("dupes", "a", "-o", name)
            self.assertEqual(self.files()[name], self.run_fendex("dupes", "a", "--format", form).stdout)
        self.run_fendex("dupes", "a", "-o", "r.csv", "--force", "--format", "text")
        self.assertEqual(self.files()["r.csv"], self.files()["csv"])

    def test_labels_and_paths_stay_text(self):
        path = self.write(
            "=a\x1b[2J.epd", lines(ROOK + ' =1+1,"x"', ROOK + " \x1b]0;t\x07\u202e").encode() + ROOK.encode() + b" \xff"
        )
        text = self.run_fendex("dupes", path).stdout.decode()
        self.assertNotRegex(text, "[\x1b\x07\u202e]")
        self.assertIn("\\x1b]0;t\\x07", text)
        rows = list(csv.DictReader(io.StringIO(self.run_fendex("dupes", path, "--format", "csv").stdout.decode())))
        self.assertEqual((rows[0]["source"], rows[0]["label"]), ("'=a\\x1b[2J.epd", '\'=1+1,"x"'))
        [group] = self.json_lines("dupes", path, "--format", "json")
        self.assertEqual(
            [at["label"] for at in group["spellings"][0]["at"]], ['=1+1,"x"', "\x1b]0;t\x07\u202e", "\ufffd"]
        )

    def test_an_index_refuses_other_options(self):
        self.run_fendex("index", "-", "-o", "a.db", stdin=ROOK)
        self.refused("dupes", "a.db", "--symmetry", "all", saying="--symmetry none")
        self.refused("dupes", "a.db", "--label", "bm", saying="original files")
        self.run_fendex("dupes", "a.db", "--ep", "legal")


class Stats(Case):
    def test_each_rung_and_the_overlap(self):
        taking = "r3k3/8/8/3pP3/8/8/8/4K3 w q d6"
        self.write(
            "a", lines(taking + " 0 1", taking + " 0 1", taking + " 0 2", taking.replace("q d", "qq d"), E4_IDLE)
        )
        self.write("b", lines(taking[:-2] + "-", taking[:-4] + "- -", taking[:-6] + "b - -", E4))
        self.run_fendex("index", "a", "b", "-o", "x.db")
        for inputs in [["a", "b"], ["x.db"]]:
            [stats] = self.json_lines("stats", *inputs, "--format", "json")
            names = (
                "records strings without_clocks positions without_ep without_castling boards black_to_move ep_dropped"
            )
            self.assertEqual([stats[name] for name in names.split()], [9, 8, 7, 5, 4, 3, 2, 3, 1])
            self.assertEqual(
                stats["sources"],
                [
                    {"path": "a", "records": 5, "positions": 2, "shared": 1, "overlap": [2, 1]},
                    {"path": "b", "records": 4, "positions": 4, "shared": 1, "overlap": [1, 4]},
                ],
            )
        self.assertRegex(self.run_fendex("stats", "x.db").out, r"(?s)8  whole strings.*2  boards alone.* 1  b\n")

    def test_the_ladder_agrees_with_ignore_under_symmetry(self):
        self.write(
            "a",
            generated("fen", 3000) + lines(ROOK, "r3k3/8/8/8/8/8/8/4K3 w - -", "3k4/8/8/8/8/8/8/3K3R w - -").encode(),
        )
        stats = self.summary("stats", "a", "--symmetry", "all")
        for name, ignored in [("without_ep", "ep"), ("without_castling", "ep,castling"), ("boards", "castling,turn")]:
            self.assertEqual(
                stats[name], self.summary("canon", "a", "--symmetry", "all", "--ignore", ignored)["positions"]
            )


class Queries(Case):
    def setUp(self):
        super().setUp()
        self.run_fendex(
            "index", self.write("g.pgn", "1. e4 e5 1-0\n1. e4 e5 0-1\n1. e4 Nf6 1/2-1/2\n1. d4 *"), "-o", "a.db"
        )

    def test_lookup_by_any_spelling_or_by_moves(self):
        shown = {
            self.run_fendex("lookup", "a.db", query).out
            for query in ["1. e4", "e2e4", E4_IDLE.replace(" ", "_"), "position startpos moves e2e4"]
        }
        [text] = shown
        self.assertIn("  4  . . . . P . . .\n", text)
        self.assertRegex(text, r"e5 +2 +1 +0 +1  ░{10}█{10}\n  Nf6 +1 +0 +1 +0  ▒{20}\n")
        self.assertIn("g.pgn:3 (game 3, ply 1)", text)

    def test_many_queries(self):
        answers = self.json_lines(
            "lookup", "a.db", "--format", "json", stdin=f"{START}\r\n\r\n{KINGS}\n1. e5\n1. d4", status=1
        )
        self.assertEqual(
            [(each["found"], each.get("count")) for each in answers], [(True, 4), (False, 0), (False, None), (True, 1)]
        )
        self.assertEqual(
            answers[0]["moves"][0],
            dict(uci="e2e4", san="e4", games=3, white=1, draws=1, black=1, rating=None, eco=None, name=None),
        )

    def test_an_answer_comes_before_the_next_query(self):
        with subprocess.Popen(
            [FENDEX, "lookup", "a.db", "--format", "json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        ) as child:
            child.stdin.write(b"1. e4\n")
            self.assertIn(b'"count":3', child.stdout.readline())

    def test_export(self):
        self.assertEqual(
            self.run_fendex("export", "a.db", "--min-count", "3", "--order", "count").out, lines(START, E4)
        )
        self.assertEqual(
            self.run_fendex("export", "a.db").out.splitlines(),
            [key for key, in self.sql("a.db", "SELECT key FROM positions ORDER BY id")],
        )
