import gzip
import json
import random
import subprocess

from support import BAD, E4, E4_IDLE, KINGS, ROOK, START, Case, generated, lines


class Dedup(Case):
    def test_bytes_order_and_comments_are_kept(self):
        text = f"\ufeff# book\r\n{E4_IDLE} 0 1 é \r\n\r\n{BAD}\r\n{E4}\r\n{ROOK}"
        kept = text.replace(f"{E4}\r\n", "")
        self.assertEqual(self.run_fendex("dedup", stdin=text, status=1).out, kept)
        self.assertEqual(self.run_fendex("dedup", "--skip-bad", stdin=text).out, kept.replace(f"{BAD}\r\n", ""))

    def test_every_record_lands_in_exactly_one_file(self):
        chance = random.Random(5)
        fens = generated("fen", 12000).decode().splitlines()
        keys = self.run_fendex("canon", stdin=lines(*fens)).out.splitlines()
        rows = [
            (None, 0, f"junk #{n}") if chance.random() < 0.02 else (key, score, f"{fen} | {score} #{n}")
            for n, (fen, key) in enumerate(zip(fens, keys))
            for score in [chance.randint(-3, 3)]
        ]
        self.write("in", lines(*(row[2] for row in rows)))
        excluded, only = set(chance.sample(keys, 2000)), set(chance.sample(keys, 7000))
        self.write("excluded", lines(*excluded))
        self.run_fendex("index", "-", "-o", "only.db", stdin=lines(*only))
        orders = {
            "first": rows,
            "last": rows[::-1],
            "max": sorted(rows, key=lambda row: -row[1]),
            "min": sorted(rows, key=lambda row: row[1]),
        }
        for keep, ordered in orders.items():
            for filters in [[], ["--exclude", "excluded", "--only", "only.db"]]:
                best = {}
                for key, _, text in ordered:
                    if key and (not filters or key in only and key not in excluded):
                        best.setdefault(key, text)
                totals = self.summary(
                    "dedup",
                    "in",
                    "-o",
                    "kept",
                    "--removed",
                    "removed",
                    "--rejects",
                    "bad",
                    "--force",
                    "--keep",
                    keep,
                    *filters,
                    status=1,
                )
                files = self.files()
                self.assert_same(
                    files["kept"].decode(), lines(*(text for key, _, text in rows if best.get(key) == text))
                )
                self.assert_same(
                    files["removed"].decode(), lines(*(text for key, _, text in rows if key and best.get(key) != text))
                )
                self.assert_same(files["bad"].decode(), lines(*(text for key, _, text in rows if not key)))
                self.assertEqual((totals["kept"], totals["positions"]), (len(best), len({row[0] for row in rows}) - 1))

    def test_numbers_as_people_write_them(self):
        for low, high in [
            ("0,25", "0,75"),
            ("1,5", "1,75"),
            ("1234,500", "1234,6"),
            ("\u221250", "20"),
            ("-.5", "-0,125"),
            ("9", "1e1"),
            ("e7e5 10", "e2e4 30"),
            ("none", "-3"),
        ]:
            for rows in [(low, high), (high, low)]:
                table = lines("fen;eval", *(f"{ROOK};{cell}" for cell in rows))
                done = self.run_fendex("dedup", "--label", "eval", "--keep", "max", "--quiet", stdin=table)
                self.assertEqual((done.out, done.err), (lines("fen;eval", f"{ROOK};{high}"), ""))
        for unclear in ["18,768", "1,234,567", "1.234,5", "1,234.5"]:
            self.write("t", lines("fen;eval", f"{ROOK};{unclear}"))
            self.refused("dedup", "t", "--label", "eval", "--keep", "min", "-o", "out", saying="t:2: the comma")
        table = lines("fen,a,b", f"{ROOK},1,900", f"{ROOK},2,100")
        self.refused("dedup", "--keep", "max", stdin=table, saying="several numbers; say with --label")

    def test_options_that_find_nothing_are_named(self):
        self.write("t.csv", lines("fen,pv", f"{START},e2e4"))
        self.write("t.jsonl", lines(*[json.dumps({"fen": START, "pv": "e2e4"})] * 2))
        self.write("names.json", json.dumps({START: "start"}))
        self.refused("dedup", "t.csv", "--column", "fen", "--exclude", "names.json", "-o", "out", saying="--column")
        self.refused("dedup", "t.csv", "--play", "1", "-o", "out", saying="name their column with --moves")
        self.refused("dedup", "t.jsonl", "--moves", "line", "-o", "out", saying="in 'line' for --moves")
        for options in [["--moves", "pv"], ["--moves", "pv", "--play", "0"], ["--play", "0"]]:
            self.assertEqual(self.run_fendex("dedup", "t.jsonl", "--quiet", *options).err, "")
        self.assertIn("stale castling rights", self.run_fendex("dedup", "--fix", stdin="4k3/8/8/8/8/8/8/RK6 w Q -").err)

    def test_tables_keep_one_header(self):
        self.write("a.csv", f"Title\nid,fen\n1,{ROOK}\nid,fen\n2,{KINGS}")
        self.write("b.csv", lines('"ID","FEN"', f"3,{ROOK} 0 1", f"4,{E4}"))
        out = self.run_fendex("dedup", self.write("empty", ""), "a.csv", "b.csv", "--removed", "removed").out
        self.assertEqual(out, lines("Title", "id,fen", f"1,{ROOK}", f"2,{KINGS}", f"4,{E4}"))
        self.assertEqual(self.files()["removed"].decode(), lines("Title", "id,fen", f"3,{ROOK} 0 1"))

    def test_what_cannot_be_joined_is_refused(self):
        self.write("a.csv", lines("id,fen", f"1,{ROOK}"))
        for content, saying in [
            (lines("name,fen", f"1,{ROOK}"), "headers"),
            (ROOK, "one form"),
            (json.dumps([ROOK]), "JSON document"),
        ]:
            self.refused("dedup", "a.csv", self.write("b", content), "-o", "out", saying=saying)
        self.refused("dedup", "a.csv", "-o", "a.csv", "--force", saying="also an input")
        self.refused("dedup", "-", "--keep", "max", "-o", "out", stdin=ROOK, saying="--label")

    def test_fix_touches_only_the_first_four_fields(self):
        dirty = "4k3/44/8/8/8/8/8/R3K3 w KQ e6"
        for form in [
            "fen {}  3 9 bm  Ra8;\r\n",
            'id,fen\n1,"{} 3 9"\n',
            '{{"fen": "{}", "a": 1}}\n',
            "fen {} 3 9\nresult 1\ne\n",
            '[FEN "{} 3 9"]\n\n9. Ra8+ *\n',
        ]:
            for keep in ["first", "last"]:
                self.assertEqual(
                    self.run_fendex(
                        "dedup", "--fix", "--keep", keep, "--symmetry", "all", stdin=form.format(dirty)
                    ).out,
                    form.format(ROOK),
                )
        escaped = '{"fen": "%s 3 9"}' % dirty.replace("/", "\\/")
        self.assertEqual(json.loads(self.run_fendex("dedup", "--fix", stdin=escaped).out), {"fen": ROOK + " 3 9"})

    def test_games_are_kept_whole(self):
        games = [
            f'[Event "{n}"]\n\n{moves} *\n\n'
            for n, moves in enumerate(["1.c4 e6 2.d4", "1.d4 e6 2.c4", "1.d4 e6 2.e4"])
        ]
        self.assertEqual(self.run_fendex("dedup", stdin="".join(games)).out, "".join(games))
        for options, kept in [([], games[2]), (["--max-ply", "2"], games[1])]:
            done = self.run_fendex("dedup", "--take", "end", *options, stdin="".join(games))
            self.assertEqual(done.out, games[0] + kept)
        self.assertEqual(
            self.run_fendex("dedup", "--exclude", self.write("g.pgn", "1. e4 e5 *"), stdin=lines(START, E4, ROOK)).out,
            lines(ROOK),
        )

    def test_max_ply_does_not_shorten_a_filter(self):
        self.write("g.pgn", "1. e4 e5 *")
        table = self.run_fendex("dedup", "--exclude", "g.pgn", "--max-ply", "1", "--to", "fen", stdin="1. d4 *").out
        self.assertEqual(table.count("\n"), 1)
        self.assertEqual(
            self.run_fendex("dedup", "--exclude", "g.pgn", "--take", "end", "--max-ply", 1, stdin=E4).out, ""
        )
        self.refused("dedup", "--exclude", "g.pgn", "--max-ply", "0", stdin=E4, saying="--max-ply cannot act")

    def test_compressed_output(self):
        self.refused("dedup", "-o", "out.xz", stdin=ROOK, saying=".gz or .zst")
        for text in [generated("fen", 12000), b""]:
            plain = self.run_fendex("dedup", stdin=text).stdout
            self.run_fendex("dedup", "-o", "out.gz", "--force", stdin=text)
            self.run_fendex("dedup", "-o", "out.zst", "--force", stdin=text)
            self.assert_same(gzip.decompress(self.files()["out.gz"]), plain)
            self.assert_same(subprocess.run(["zstd", "-dc", "out.zst"], capture_output=True, check=True).stdout, plain)
