"""What --keep max, --keep min and --conflicts make of labels."""

import json
import random
from decimal import Decimal

from support import E4, KINGS, ROOK, Case, generated, lines

WHITE = "4k3/8/8/8/8/8/P7/R3K3 w - - 0 1"
BLACK = "r3k3/p7/8/8/8/8/8/4K3 b - - 0 1"


def spelled(chance, number):
    sign, digits, exponent = number.as_tuple()
    digits = "".join(map(str, digits))
    point = chance.randint(1, len(digits))
    return f"{'-' * sign}{digits[:point]}.{digits[point:]}0e{exponent + len(digits) - point}"


class Labels(Case):
    def best(self, text, *options, rule="max"):
        return self.run_fendex("dedup", "--keep", rule, *options, stdin=text).out.splitlines()[-1]

    def assert_ranks(self, head, low, high, *options):
        for rows in [(low, high), (high, low)]:
            self.assertEqual(self.best(head + lines(*rows), *options), high)
            self.assertEqual(self.best(head + lines(*rows), *options, rule="min"), low)

    def test_numbers_rank_and_compare_exactly(self):
        chance = random.Random(1)
        fens = sorted({" ".join(line.split()[:2]) for line in generated("fen", 600).decode().splitlines()})
        groups = {}
        for fen in fens:
            stem = chance.randrange(10 ** chance.choice([1, 14, 15, 16, 19, 40]))
            sign, exponent = chance.choice("+-"), chance.choice([0, -1, -40, -300, -400, 400, -2020, 1980, 9000])
            groups[fen] = [Decimal(f"{sign}{stem + chance.randrange(2)}e{exponent}") for _ in range(2)]
            groups[fen].append(chance.choice([groups[fen][0], Decimal(f"{stem}e{exponent + chance.randint(-1, 1)}")]))
        self.write("a", lines("fen,n", *(f"{fen},{spelled(chance, n)}" for fen in fens for n in groups[fen])))
        for rule in [max, min]:
            kept = self.run_fendex("dedup", "a", "--label", "n", "--keep", rule.__name__).out.splitlines()[1:]
            self.assertEqual([Decimal(row.split(",")[1]) for row in kept], [rule(groups[fen]) for fen in fens])
        self.run_fendex("index", "a", "--label", "n", "-o", "a.db")
        for words in [["a", "--label", "n"], ["a.db"]]:
            found = self.json_lines("dupes", *words, "--conflicts", "--format", "json")
            self.assertEqual({group["key"][:-4] for group in found}, {fen for fen in fens if len(set(groups[fen])) > 1})

    def test_a_filter_reads_numbers_exactly(self):
        text = lines("fen,n", f"{ROOK},3e-1", f"{KINGS},1e-300", f"{E4},1e-400")
        for test, fen in [("== 0.3", ROOK), ("== 1e-300", KINGS), ("== 0", E4)]:
            self.assertEqual(self.run_fendex("canon", "--where", f'field("n") {test}', stdin=text).out, lines(fen))

    def test_a_label_with_one_meaning_needs_no_choice(self):
        for head, low, high in [
            ("", ' ce 5; id "pos 9";', ' ce 7; id "pos 1"; hmvc 3; c0 "game 2";'),
            ("", ' ce -8; bm 0-0-0; id "99";', " ce -7; pv 1. Ra7 Kd8;"),
            ("", " ce 900;", " ce 32762; dm 3;"),
            ("", " cp -42", " cp 7"),
            ("", " cp 900", " mate 3"),
            ("", " +0.31/25", " +0.32/15"),
            ("", " 3 #9", " 4 #1"),
            ("fen,id,score\n", ",9,5", ",1,7"),
            ("fen,game_id,n\n", ",9,5", ",1,7"),
            ("fen,score,day\n", ",5,2024-03-02", ",7,2021-01-01"),
            ("fen,score,mate\n", ",900,0", ",0,3"),
            ("fen,day\n", ",2024-03-02 09:00:00", ",2024-03-02 15:30:00"),
            ("fen,day\n", ",2024.03.??", ",2024.11.02"),
        ]:
            with self.subTest(high):
                self.assert_ranks(head, ROOK + " 0 1" + low, ROOK + " 0 1" + high)

    def test_several_numbers_need_a_choice(self):
        for label in ["| 12 | 0.5", "1-0 35", 'ce 5; c9 "1-0";', "dm 3; acd 20;", "depth 30 nodes 10"]:
            done = self.run_fendex("dedup", "--keep", "max", stdin=f"{ROOK} 0 1 {label}", status=None)
            self.assertIn("--label", done.err, label)

    def test_under_a_flip_the_mover_ranks(self):
        for head, low, high, *options in [
            ("fen,score\n", ",500", ",-900"),
            ("fen,score\n", ",0.311", ",-0.312"),
            ("fen,score\n", ",500", ",900", "--pov", "mover"),
            ("fen,score,mate\n", ",500,", ",,-3", "--label", "score"),
            ("fen,mate\n", ",5", ",-3"),
            ("fen,result\n", ",0.5", ",0"),
            ("fen,result\n", ",0", ",-1"),
            ("fen,depth\n", ",-9", ",5"),
            ("fen,score,depth\n", ",0,-9", ",0,5", "--label", "depth"),
            ("", " ce 5;", " ce 9;"),
            ("", " ce 5; acd 1;", " ce 9; acd 1;", "--label", "ce"),
            ("", " | 5 | 1.0", " | -9 | 1.0", "--label", "1"),
            ("", " | 5 | 0.5", " | 9 | 0.0", "--label", "2"),
            ("", " [0.5]", " [0.0]"),
            ("", " 1/2-1/2", " 0-1"),
            ("", " cp 5", " cp -9"),
        ]:
            for symmetry in ["flip", "mover"]:
                with self.subTest(high, symmetry=symmetry):
                    self.assert_ranks(head, WHITE + low, BLACK + high, "--symmetry", symmetry, *options)

    def test_scores_of_other_units_rank_together(self):
        self.write("a.csv", lines("fen,score", f"{ROOK},30"))
        self.write("b.csv", lines("fen,score", f"{ROOK},0.5"))
        [row] = self.json_lines("dedup", "a.csv", "b.csv", "--keep", "max", "--to", "jsonl")
        self.assertEqual(row["score"], 50)

    def conflicts(self, *words):
        done = self.run_fendex("dupes", *words, "--conflicts", "--format", "json", status=None)
        if done.returncode == 2:
            self.assertIn("--label", done.err)
            return None
        return [json.loads(line)["key"] for line in done.out.splitlines()]

    def test_an_index_has_the_conflicts_of_its_files(self):
        chance = random.Random(2)
        fens = [f"4k3/{rank}/8/8/8/8/{own}/R3K3 w - - 0 1" for rank in ["8", "7p", "6p1"] for own in ["8", "7P", "6P1"]]
        fens += [f"r3k3/{own}/8/8/8/8/{rank}/4K3 b - - 0 1" for rank in ["8", "7P"] for own in ["8", "7p", "6p1"]]
        for head, labels, is_told in [
            ("", [' bm Ra5; id "a";', ' bm Ra5 Ra4; id "b";', " am Ra4;", " pv Ra4;", " ce 5;", " ce -5; acd 3;"], 1),
            ("", [" dm 2;", " ce 32764;", " bm #2;", ' c9 "1-0";', ' c9 "0-1"; id "c";', ' c9 "1-0"; dm 2;'], 1),
            ("", [" | 5 | 1.0", " | -5 | 0.0", " | 5 | 1.0 | a1a5", " | 5 | 1.0 | | x"], 1),
            ("", [" [1.0] 5", " [0.0] -5", " [1.0]", " [0.5]"], 1),
            ("", [" win", " loss", " name 5"], 1),
            ("fen,score,depth\n", [",0.311,9", ",0.312,8", ",-0.31,9", ",,9"], 1),
            ("fen,id,score\n", [",a,5", ",b,5", ",a,6"], 0),
            ("", [" 35 0.5", " 35 1.0", " -35 0.0"], 0),
        ]:
            for symmetry in ["none", "flip"] * 3:
                self.write("in", head + lines(*(chance.choice(fens) + chance.choice(labels) for _ in range(24))))
                options = ["--symmetry", "flip"] * (symmetry == "flip")
                self.run_fendex("index", "in", "-o", "in.db", "--force", *options)
                expected = self.conflicts("in", *options)
                self.assertIsNotNone(expected)
                self.assertEqual(self.conflicts("in.db"), expected if is_told else None, (labels, symmetry))

    def test_conflicts_need_something_to_compare(self):
        for text, expected in [(lines(ROOK, ROOK, E4), None), (lines(ROOK, ROOK, f"{E4} name"), [])]:
            self.run_fendex("index", self.write("in", text), "-o", "in.db", "--force")
            self.assertEqual([self.conflicts("in"), self.conflicts("in.db")], [expected] * 2)
