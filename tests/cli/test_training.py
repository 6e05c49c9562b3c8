"""Fields, and the forms that hold them."""

import pickle
import random
import re
from pathlib import Path

from support import E4, FIXTURES, KINGS, ROOK, START, Case, generated, lines

BINARY = ["binpack", "sfbin", "marlin", "viri", "bullet"]
# The worked example of the formats: three plies of a game that White wins.
EXAMPLE = lines(
    "r3k3/8/8/8/3p4/8/4P3/4K2R w Kq - 3 20 | 25 | 1.0 | e2e4",
    "r3k3/8/8/8/3pP3/8/8/4K2R b Kq e3 0 20 | 30 | 1.0 | d4e3",
    "r3k3/8/8/8/8/4p3/8/4K2R w Kq - 0 21 | -10 | 1.0 | e1g1",
)
ZEROS = "00" * 13
BYTES = {
    "binpack": f"42494E5025000000 1100000008001090 DA10BE{ZEROS} 0C70 0032 8026 0003 0002 295F90",
    "sfbin": f"09FE0200000088010000C0C9144001{ZEROS}00000000 E2FFD4862700FFFF",
    "marlin": f"9000001800000011 6508DE{ZEROS} 94 00 1400 1E00 02 00",
    "viri": f"9010000800000011 6580DE{ZEROS} 4003140000000200 0C071900 1B451E00 C481F6FF 00000000",
    "bullet": f"1100000018000090 5380BD{ZEROS} E2FF 00 04 04 000000",
}


class Training(Case):
    def convert(self, content, form, *options, status=0):
        self.done = self.run_fendex("convert", "--to", form, *options, stdin=content, status=status)
        return self.done.stdout

    def fields(self, content, *options, names="fen score mate result move", status=0):
        rows = self.json_lines("convert", "--to", "jsonl", *options, stdin=content, status=status)
        return [tuple(row[name] for name in names.split()) for row in rows]

    def test_the_bytes_of_each_form(self):
        for form, digits in BYTES.items():
            self.assertIn(bytes.fromhex(digits), self.convert(EXAMPLE, form), form)
        made_by_stockfish = (FIXTURES / "binary/edge.binpack").read_bytes()
        self.assert_same(self.convert(self.convert(made_by_stockfish, "plain"), "binpack"), made_by_stockfish)

    def test_scores_and_results_are_whites_with_black_to_move(self):
        for text, options, wanted in [
            (f"{E4} | 30 | 1.0 | e7e5", [], (30, None, 1, "e7e5")),
            (f"{E4} | 30 | 1.0", ["--pov", "mover"], (-30, None, 0, None)),
            (f"{E4} [0.0]", [], (None, None, 0, None)),
            (f'{E4} bm e5; ce 30; c9 "1-0";', [], (-30, None, 1, "e7e5")),
            (f"{E4} dm 3;", [], (None, -3, None, None)),
            (f"fen,eval,wdl\n{E4},0.3,0.5", [], (30, None, 0.5, None)),
            (f"```\nfen,score\n{E4},30.0\n```", [], (30, None, None, None)),
            (f"fen,x\n{E4},#-2", ["--score", "x"], (None, -2, None, None)),
            (
                f'{{"fen":"{E4}","evals":[{{"pvs":[{{"cp":1}}],"depth":9}},'
                '{"pvs":[{"cp":30,"line":"e7e5"}],"depth":20}]}',
                [],
                (30, None, None, "e7e5"),
            ),
            (f"fen {E4}\nmove e7e5\nscore 30\nply 1\nresult 1\ne\n", [], (-30, None, 0, "e7e5")),
            ("1. e4 {[%eval 0.3]} e5 1-0", [], (30, None, 1, "e7e5")),
            ("1. e4 {[%eval 30,20]} e5 *", [], (30, None, None, "e7e5")),
            ("1. e4 {+9.00/9} e5 {+0.30/15 0.1s} *", [], (-30, None, None, "e7e5")),
            ("1. e4 e5 {-M10/20} *", [], (None, 5, None, "e7e5")),
            ("1. e4 e5 {d=9, wv=0.30, R50=50} *", [], (30, None, None, "e7e5")),
            ("1. e4 e5 {book 1/2} *", [], (None, None, None, "e7e5")),
        ]:
            found = self.fields(text, "--where", "not white", *options)
            self.assertEqual([row[1:] for row in found], [wanted], text)

    def test_records_survive_each_form(self):
        chess960 = (FIXTURES / "binary/edge.vf").read_bytes()
        plain = generated("plain", 12000)
        for form, names in [
            ("fen", "fen"),
            ("texel", "fen result"),
            ("pipe", "fen score result"),
            ("marlin", "fen score result"),
            ("epd", "result move"),
            *((form, "fen score result move") for form in ["csv", "jsonl", "pgn", "plain", "binpack", "sfbin", "viri"]),
        ]:
            for content in [plain] if form in ["plain", "binpack", "sfbin"] else [plain, chess960]:
                back = self.fields(self.convert(content, form), *["--take", "start"] * (form == "pgn"), names=names)
                self.assert_same(back, self.fields(content, names=names))
        self.assert_same(self.fields(self.convert(plain, "epd"), names="score"), self.fields(plain, names="score"))
        bullet = self.convert(plain, "bullet")
        self.assert_same(self.convert(self.convert(bullet, "pipe"), "bullet"), bullet)

    def test_a_long_chain_keeps_every_board(self):
        game = "1. e4 e5 " + "Nf3 Nf6 Ng1 Ng8 " * 300 + "d4 exd4 c4 dxc3 1-0"
        assumed = ["--assume", "score=1"]
        chain = self.convert(game, "binpack", *assumed)
        wanted = [(fen.split()[:4], move) for fen, move in self.fields(game, *assumed, names="fen move")]
        read = [(fen.split()[:4], move) for fen, move in self.fields(chain, names="fen move")]
        self.assert_same(read, wanted[:-1])  # the last position has no move
        self.assertEqual(int.from_bytes(chain[40:42], "big"), 1205)  # the steps after the first stem

    def test_dedup_rebuilds_chains_whatever_the_memory(self):
        plain = generated("plain", 20000) + generated("plain", 200000)
        clean = self.run_fendex("dedup", "--removed", "removed.plain", stdin=plain).stdout
        for form in ["binpack", "viri", "sfbin"]:
            self.write("in", self.convert(plain, form))
            for options in [
                ["--threads", "1"],
                ["--memory", "32M"],
                ["--threads", "3", "--exclude", self.write("none.epd", KINGS)],
            ]:
                done = self.run_fendex("dedup", "in", "--removed", "removed", "--force", *options)
                self.assert_same(done.stdout, self.convert(clean, form))
                self.assert_same(
                    self.convert(Path("removed").read_bytes(), "plain"), Path("removed.plain").read_bytes()
                )

    def test_slices_of_binary_forms(self):
        for form, copies in [("binpack", 9), ("viri", 5), ("sfbin", 1)]:
            self.write("in", self.convert(generated("plain", 60000), form) * copies)
            slices = self.run_fendex("split", "in", "--size", "1M").out.split()
            self.assertGreater(len(slices), 1)
            options = ["--where", "ply = 9 and score > 60", "--force"]
            for number, part in enumerate(slices):
                self.run_fendex("index", "in", "--slice", part, "-o", f"{form}{number}.db", *options)
            self.run_fendex(
                "merge", *(f"{form}{number}.db" for number in range(len(slices))), "-o", "parts.db", "--force"
            )
            self.run_fendex("index", "in", "-o", "whole.db", *options)
            self.assert_same(self.views("parts.db", ["occurrences"]), self.views("whole.db", ["occurrences"]))

    def test_a_cut_or_damaged_file_is_located(self):
        chance = random.Random(15)
        for form in BINARY:
            content = self.convert(generated("plain", 1500), form)
            whole = self.fields(content)
            for size in [len(content) - 1, chance.randrange(len(content) // 2, len(content)) | 1]:
                self.assertRegex(
                    self.run_fendex("canon", stdin=content[:size], status=1).err, r"-:\d+:1: error: .*\[damaged\]"
                )
                found = self.fields(content[:size], status=1)
                self.assertEqual(found, whole[: len(found)])
            middle = len(content) // 2
            found = self.fields(content[:middle] + b"\xff" * 80 + content[middle + 80 :], status=1)
            self.assertLessEqual({row[0] for row in found}, {row[0] for row in whole})
        self.write("in", self.convert(EXAMPLE, "binpack") + b"BINP\xff\xff\xff\x7f")
        self.refused("dedup", "in", "-o", "out", saying="in:4: expected BINP")

    def test_a_record_without_its_end_spoils_no_later_one(self):
        plain = generated("plain", 300)
        for form in ["bullet", "marlin", "sfbin"]:
            self.write("whole", self.convert(plain, form))
            self.write("cut", self.convert(EXAMPLE, form) + b"1234567")
            done = self.run_fendex("dedup", "cut", "whole", status=1)
            self.assert_same(done.stdout, self.run_fendex("dedup", "--skip-bad", "cut", "whole").stdout)
            self.assertIn("dropped 1 rejected", done.err)
        for cut, whole in [
            (f'fen,x\n{ROOK},"a\n', f'fen,x\n{KINGS},b\n{E4},5"\n'),
            ("1. e4 {a\n", "1. d4 *\n\n1. c4 *\n"),
            ("1. e4 (1. a3\n", "1. d4 *\n\n1. c4 *\n"),
        ]:
            files = [self.write("cut", cut), self.write("whole", whole)]
            self.assertEqual(self.run_fendex("dedup", *files, status=1).out, whole)
            self.assertEqual(self.run_fendex("dedup", stdin=cut, status=1).out, cut)

    def test_fens_inside_an_unknown_binary_form_are_refused(self):
        fens = generated("fen", 40).splitlines()
        for content in [
            b"".join(len(fen).to_bytes(2, "little") + fen + b"\xa8\xfd" for fen in fens),
            b"".join(fen + b"\x00\x11\x22" for fen in fens),
            pickle.dumps([fen.decode() for fen in fens], protocol=4),
        ]:
            self.refused("dedup", self.write("in", content), "-o", "out", saying="is binary")
        for text in [b"".join(b"7\x01" + fen + b"\x01x\n" for fen in fens), b"\x00\n\x1b[1m ".join(fens)]:
            self.assertEqual(self.summary("canon", "--skip-bad", "--from", "text", stdin=text)["records"], 40)
            self.run_fendex("canon", "--skip-bad", stdin=text)

    def test_a_loss_is_named_by_its_cause(self):
        rights = "4k3/8/8/8/8/8/8/RK6 w A - 3 9 | 1 | 0.5 | "
        for form in ["plain", "binpack", "sfbin"]:
            self.refused("convert", "--to", form, stdin=rights + "a1a2", saying="--ignore castling")
            stripped = self.convert(rights + "a1a2", form, "--ignore", "castling")
            self.assertEqual(self.fields(stripped)[0][0], "4k3/8/8/8/8/8/8/RK6 w - - 3 9")
            self.assertEqual(self.convert(rights + "b1a1", form, "--ignore", "castling"), b"")
            self.assertIn("cannot hold Chess960 castling as a move: wrote 0 records", self.done.err)
        self.convert(f"{ROOK} 300 400 | 40000 | 0.5 | a1a2", "binpack")
        self.assertIn("cannot hold a score that large, or a halfmove clock that large: wrote 1 ", self.done.err)

    def test_nothing_is_invented(self):
        text = lines(f"{E4} | 1 | 0.5", ROOK, f"{ROOK} | 40000 | 0.5 | a1a2", "8/8/8/8/8/8/8/8 w - - | 1 | 0.5")
        for words, expected in [
            (["sfbin"], [2, 1, 1, 1]),
            (["binpack"], [1, 3, 1, 0]),
            (["binpack", "--assume", "move=quiet"], [2, 2, 1, 0]),
        ]:
            totals = self.summary("convert", "--to", *words, stdin=text)
            self.assertEqual([totals[name] for name in ["kept", "incomplete", "altered", "unfit"]], expected)
        self.refused("convert", "-o", "a.bf", stdin=ROOK, saying="needs a score and a result")
        self.refused("convert", "-o", "a.txt", stdin=ROOK, saying="--to")
        self.assertEqual(
            self.run_fendex("dedup", "--to", "texel", stdin=lines(ROOK, ROOK + " 1-0")).out, ROOK + " 0 1 [1.0]\n"
        )
        self.assertEqual(self.fields(self.convert(f'{E4} dm 2; c9 "0-1";', "pipe"))[0][1], -31997)

    def test_castling_letters(self):
        inner = "rk2r3/8/8/8/8/8/8/RK2R2R w {} - 0 1\n"
        for style, letters in [("key", "EAea"), ("xfen", "EQkq"), ("shredder", "EAea")]:
            self.assertEqual(
                self.convert(inner.format("AEae"), "fen", "--castling", style).decode(), inner.format(letters)
            )
        self.assertEqual(
            self.run_fendex("dedup", "--fix", "--castling", "shredder", stdin=START).out, START.replace("KQkq", "HAha")
        )

    def test_the_skip_mark(self):
        entry = f"fen {E4} 0 1\nmove e7e5\nscore {{}}\nply 1\nresult 0\ne\n".format
        for form in ["plain", "binpack", "sfbin"]:
            self.assertEqual(self.convert(self.convert(entry(32002), form), "plain").decode(), entry(32002))
            self.assertEqual(self.summary("convert", "--to", form, stdin=entry(32002))["altered"], 0)
            for rule, scores in [("first", [32002, 5]), ("last", [5, 32002]), ("max", [32002, 5])]:
                content = self.convert("".join(map(entry, scores)), form)
                self.assertEqual(self.run_fendex("dedup", "--keep", rule, "--to", "plain", stdin=content).out, entry(5))
        self.assertEqual(self.fields(entry(32002))[0][1], None)

    def test_beside_bullet_everything_is_compared_as_it_stores_it(self):
        self.write("a.bf", self.convert(f"{E4} | 1 | 0.5", "bullet"))
        self.write("a.epd", E4)
        self.run_fendex("index", "a.epd", "-o", "a.db")
        self.assertEqual(self.summary("dupes", "a.epd", "a.bf")["positions"], 1)
        for kept, other in [("a.bf", "a.epd"), ("a.bf", "a.db")]:
            done = self.run_fendex("dedup", kept, "--exclude", other)
            self.assertEqual(done.out, "")
            self.assertIn("as bullet would store it", done.err)
        loose = ["--symmetry", "mover", "--ignore", "ep,castling"]
        self.refused("dedup", "a.epd", "--exclude", "a.bf", saying=" ".join(loose))
        self.assertEqual(self.run_fendex("dedup", "a.epd", "--exclude", "a.bf", *loose).out, "")
        self.refused("dupes", "a.epd", "-", stdin=Path("a.bf").read_bytes(), saying="--symmetry mover")

    def test_labels_by_meaning(self):
        flipped = "4k2r/8/8/8/8/8/8/4K3 b - -"
        for one, other, differ in [
            ("1-0", "[1.0]", False),
            ("1", "1.0", False),
            ("bm Rh8+;", "bm h1h8 Rh7;", False),
            ("bm Rh8;", "bm Rh7;", True),
            ("bm Rh8 Rh7;", "am Rh7;", True),
            ("bm Rh8;", "am Rh7;", False),
            ("| 12 | 1.0", f"{flipped} | -12 | 0.0", False),
            ("| 12 | 1.0", f"{flipped} | 12 | 1.0", True),
            ("ce 12; bm Rh8;", f"{flipped} ce 12; bm Rh1;", False),
        ]:
            own = "4k3/8/8/8/8/8/8/4K2R w - - 0 1 "
            self.write("in", lines(own + one, other if other.startswith(flipped) else own + other))
            self.run_fendex("index", "in", "-o", "in.db", "--force", "--symmetry", "flip")
            for source in ["in", "in.db"]:
                self.assertEqual(
                    self.summary("dupes", source, "--conflicts", "--symmetry", "flip")["conflicts"], differ, other
                )
        for labels, highest, lowest in [("+56 #+9 #+3 #-9 #-2 -900", "#+3", "#-2"), ("1/2-1/2 1-0 0-1", "1-0", "0-1")]:
            text = lines("fen,x", *(f"{ROOK},{label}" for label in labels.split()))
            for rule, label in [("max", highest), ("min", lowest)]:
                self.assertEqual(
                    self.run_fendex("dedup", "--keep", rule, stdin=text).out, lines("fen,x", f"{ROOK},{label}")
                )

    def test_stats_for_a_trainer(self):
        [totals] = self.json_lines("stats", "-", "--format", "json", stdin=EXAMPLE)
        self.assertEqual((totals["white_wins"], totals["draws"]), (3, 0))
        found = {name: [tuple(each.values()) for each in buckets] for name, buckets in totals["histograms"].items()}
        self.assertEqual(
            found, {"pieces": [(5, 5, 1), (6, 6, 2)], "ply": [(30, 39, 2), (40, 59, 1)], "score": [(-49, 49, 3)]}
        )
        self.assertTrue(
            re.search("3  won by White.*2  30 to 39 ", self.run_fendex("stats", "-", stdin=EXAMPLE).out, re.S)
        )
