"""What is written reads back as it was meant, and --fill takes only what is true of its record."""

import csv
import io
import json
import os
import subprocess
import unittest
from pathlib import Path

from support import E4, FENDEX, KINGS, ROOK, SANITIZE, START, Case, generated, lines

WHITE = "4k3/8/8/8/8/8/P7/R3K3 w - - 0 1"
BLACK = "r3k3/p7/8/8/8/8/8/4K3 b - - 0 1"
FIELDS = ["fen", "score", "mate", "result", "move"]
ALL = ["--columns", "all"]


class Writing(Case):
    def read(self, text, form):
        return self.json_lines("convert", "--from", form, "--to", "jsonl", *ALL, stdin=text)

    def test_a_decimal_that_a_double_cannot_hold_is_text(self):
        [row] = self.read(f"fen,x,y\n{KINGS},0.123456789012345678901,0.00012345678901234567\n", "csv")
        self.assertEqual((row["x"], row["y"]), ("0.123456789012345678901", 0.00012345678901234567))

    def test_no_column_changes_what_a_record_means(self):
        values = {"Variant": "Atomic", "SetUp": "0", "FEN": E4, "epd": E4, "hmvc": "7", "fmvn": "9", "c9": "1-0"}
        values |= {name: "12" for name in ["ce", "dm", "cp", "eval", "evaluation", "score", "mate"]}
        values |= {name: "e2e4" for name in ["moves", "move", "bm", "am", "pv", "line", "solution", "movetext"]}
        values |= {"result": "1-0", "wdl": "1", "winner": "white", "status": "draw"}
        means_nothing_in = {
            "epd": "hmvc fmvn c9 ce dm bm am pv moves",
            "pgn": "Variant SetUp FEN result",
        }
        for source, meaningful in means_nothing_in.items():
            for name in set(values) - set(meaningful.split()) | ({"moves"} if source == "pgn" else set()):
                value = values[name]
                text = f'{START} id "a"; {name} "{value}";' if source == "epd" else f'[{name} "{value}"]\n\n*\n'
                for form in ["csv", "jsonl", "epd", "pgn"]:
                    with self.subTest(source=source, name=name, form=form):
                        words = ["convert", "--from", source, "--take", "all", "--to", form, "--columns", name]
                        [row] = self.read(self.run_fendex(*words, stdin=text).out, form)
                        self.assertEqual([row[field] for field in FIELDS], [START + " 0 1", None, None, None, None])
                        self.assertIn(value, map(str, row.values()))

    def test_a_column_that_had_the_meaning_keeps_its_name(self):
        frc = "1r2k1r1/8/8/8/8/8/8/1R2K1R1 w KQkq - 0 1"
        self.write("a.csv", lines("fen,Variant", f"{frc},Chess960"))
        self.assertIn('[Variant "Chess960"]', self.run_fendex("convert", "a.csv", "--to", "pgn", *ALL).out)
        self.write("b.csv", lines("fen,Variant,Variant_", f"{ROOK},Najdorf,x"))
        [row] = self.json_lines("convert", "b.csv", "--to", "jsonl", *ALL)
        self.assertEqual(list(row.items())[-2:], [("Variant__", "Najdorf"), ("Variant_", "x")])

    def test_a_puzzles_set_up_move_is_not_played_twice(self):
        self.write("a.csv", lines("PuzzleId,FEN,Moves", f"a,{START},e2e4 e7e5"))
        written = self.run_fendex("convert", "a.csv", "--to", "csv", "--columns", "PuzzleId,Moves").out
        self.assertEqual(self.run_fendex("canon", stdin=written).out, lines(E4))

    def test_games_of_a_table_read_back(self):
        for variant, tag in [("Chess960", '[FEN "'), ("Najdorf", '[Variant_ "Najdorf"]')]:
            self.write("a.csv", lines("fen,moves,Variant,SetUp", f"{START},e4,{variant},Hedgehog"))
            game = self.run_fendex("convert", "a.csv", "--moves", "moves", "--take", "end", "--to", "pgn").out
            self.assertIn(tag, game)
            self.assertIn('[SetUp_ "Hedgehog"]', game)
            self.assertEqual(self.run_fendex("canon", "--take", "end", stdin=game).out, lines(E4))

    def test_a_guarded_cell_reads_back(self):
        notes = ["+=", "'+=", "''=1", "'tis", "'-5", "-M3", "@a,b", '="x"', "'"]
        text = lines(*(json.dumps({"fen": ROOK, "=note": note}) for note in notes))
        table = self.run_fendex("convert", "--to", "csv", *ALL, stdin=text).out
        self.assertEqual({row[-1][0] for row in csv.reader(io.StringIO(table))}, {"'"})
        self.assertEqual([row["=note"] for row in self.read(table, "csv")], notes)

    def test_a_character_that_a_form_lacks_is_counted(self):
        self.write("a.jsonl", lines(*(json.dumps({"fen": ROOK, "note": note}) for note in ["a\0b", "plain"])))
        for form, shown in [("pgn", '[note "a b"]'), ("epd", 'note "a b";'), ("csv", "a\\x00b"), ("jsonl", "\\u0000")]:
            totals = self.summary("convert", "a.jsonl", "--to", form, *ALL, "-o", form)
            self.assertIn(shown, Path(form).read_text())
            self.assertEqual(totals["altered"], form != "jsonl")

    def test_trainers_text_keeps_to_their_ranges(self):
        self.write("a.csv", lines("fen,score,result,move", f"{ROOK},-40000,0.5,e1e2", f"{KINGS},5,0.8,e1e2"))
        for form, parts in [("plain", ["score -32768\n", "result 1\n"]), ("pipe", ["| -32768 | 0.5", "| 5 | 1.0"])]:
            self.assertEqual(self.summary("convert", "a.csv", "--to", form, "-o", form)["altered"], 2)
            for part in parts:
                self.assertIn(part, Path(form).read_text())

    def test_no_record_is_longer_than_fendex_reads(self):
        long = "x" * (9 << 20)
        self.write("a.csv", lines("fen,a,b", f"{ROOK},,", f"{ROOK},{long},", f"{ROOK},,{long}"))
        self.refused("dedup", "a.csv", "--fill", "-o", "out.csv", saying="16 MiB")
        self.write("b.csv", lines("fen,a", f"{ROOK},", f"{ROOK},x" + "\\" * (9 << 20)))
        self.refused("convert", "b.csv", *ALL, "-o", "out.jsonl", saying="16 MiB")

    def test_json_finds_its_fen_as_a_table_does(self):
        for row in [{"epd": ROOK, "before": E4}, {"n": 1, "position": ROOK}, {"a": {"board": ROOK}}]:
            text = lines(json.dumps(row), json.dumps(row).replace("/", "\\/"))
            self.assertEqual(self.run_fendex("dedup", stdin=text).out, lines(json.dumps(row)))
        self.assertEqual(self.run_fendex("dedup", stdin=text.split("\n")[0]).out, json.dumps(row))
        two = lines(json.dumps({"a": ROOK, "b": E4}))
        self.refused("canon", stdin=two * 2, saying="members 'a' and 'b'; pick one with --column")
        self.assertEqual(self.run_fendex("canon", stdin=two).out, lines(ROOK, E4))


class Filling(Case):
    def filled(self, text, *options):
        [row] = self.json_lines("dedup", "--fill", "--to", "jsonl", *ALL, *options, stdin=text)
        return row

    def test_a_search_belongs_to_its_score(self):
        head = "fen,score,depth,searchTime,theme,n"
        rows = [f"{ROOK},80,30,7,pin,1", f"{ROOK},10,12,,,2", f"{ROOK},10,,,,3"]
        for order, options in [(rows[::-1], []), (rows, ["--keep", "last"]), (rows, ["--keep", "max", "--label", "n"])]:
            row = self.filled(lines(head, *order), *options)
            self.assertEqual([row[name] for name in head.split(",")[1:]], [10, 12, None, "pin", 3])
        row = self.filled(lines(head, f"{ROOK},,,,,0", *rows))
        self.assertEqual([row[name] for name in head.split(",")[1:]], [80, 30, 7, "pin", 0])
        for score, rest in [(5, "pv Ra7 Kd8; ce 5; acd 9;"), (6, "ce 5;")]:
            text = lines(f"{ROOK} ce 5;", f"{ROOK} ce {score}; acd 9; pv Ra7 Kd8;")
            self.assertEqual(self.run_fendex("dedup", "--fill", stdin=text).out, f"{ROOK} bm Ra7; {rest}\n")

    def test_another_image_gives_no_moves_squares_or_scores(self):
        head = "fen,reply,target,sf_eval,verdict,theme"
        other, same = f"{BLACK},Kd2,a1,-30,0-1,pin", f"{WHITE},Kd7,a8,31,1-0,fork"
        for rows, expected in [([other], [None] * 4), ([other, same], ["Kd7", "a8", 31, "1-0"])]:
            row = self.filled(lines(head, f"{WHITE},,,,,", *rows), "--symmetry", "flip")
            self.assertEqual([row[name] for name in head.split(",")[1:]], [*expected, "pin"])

    def test_no_moves_come_from_another_written_fen(self):
        text = lines("PuzzleId,FEN,Moves,San,Themes", f"a,{E4},e7e5,,", f"b,{START},e2e4 e7e5,e4 e5,opening")
        self.assertEqual(self.run_fendex("dedup", "--fill", stdin=text).out.splitlines()[1], f"a,{E4},e7e5,,opening")

    def test_an_epd_records_id_is_its_operand(self):
        text = lines(f"{ROOK} ce 9;", f'{ROOK} ce 5; id "b";')
        done = self.run_fendex("dedup", "--fill", "--keep", "max", "--label", "ce", stdin=text)
        self.assertEqual(done.out, f'{ROOK} ce 9; id "b";\n')

    def test_a_thousand_columns_in_any_order(self):
        names = [f"c{number}" for number in range(10, 1010)]
        text = lines(ROOK, *(f"{ROOK} " + "".join(f"{name} {n};" for name in names[-1 - n :: -3]) for n in range(6)))
        row = self.filled(text)
        self.assertEqual([row[name] for name in names[::-1]], [number % 3 for number in range(1000)])

    @unittest.skipIf(SANITIZE, "a sanitizer takes memory of its own")
    def test_long_notes_stay_within_the_memory(self):
        fens = sorted({" ".join(line.split()[:2]) + " - -" for line in generated("fen", 4000).decode().splitlines()})
        with open("a.csv", "w") as table:
            table.write(lines("fen,note", *fens))
            table.writelines(f"{fen},{f'x{n:04}' * 4000}\n" for n, fen in enumerate(fens))
        for options in [[], ["--shuffle"], ["--sample", "100%"]]:
            words = ["dedup", "a.csv", "--fill", "--memory", "32M", "-o", "out.csv", "--force", "--quiet", *options]
            child = subprocess.Popen([FENDEX, *words])
            _, child.returncode, usage = os.wait4(child.pid, 0)
            self.assertEqual(child.returncode, 0)
            self.assertLess(usage.ru_maxrss, 60 * 1024, options)
            with open("out.csv") as out:
                notes = {row["fen"][:-4]: (row["note"][-5:], len(row["note"])) for row in csv.DictReader(out)}
            self.assert_same(notes, {fen: (f"x{n:04}", 20000) for n, fen in enumerate(fens)})
