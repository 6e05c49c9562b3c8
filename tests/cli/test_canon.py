import csv
import os
import pty
import subprocess
import time

from support import BAD, E4, E4_IDLE, FENDEX, FIXTURES, KINGS, ROOK, START, Case, generated, lines


class Canon(Case):
    def kernels(self):
        names = ["scalar", "avx2", "avx512", "neon"]
        return [
            name
            for name in names
            if f"kernel: {name}" in self.run_fendex("--version", env={"FENDEX_KERNEL": name}, status=None).out
        ]

    def test_worked_cases(self):
        with open(FIXTURES / "keys.tsv", encoding="utf-8") as file:
            cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        for case in cases:
            with self.subTest(case["what"]):
                rejected = case["expected"].startswith("!")
                done = self.run_fendex("canon", *case["options"].split(), stdin=case["input"] + "\n", status=rejected)
                if rejected:
                    self.assertIn(f"[{case['expected'][1:]}]", done.err)
                else:
                    self.assertEqual(done.out, case["expected"] + "\n")

    def test_every_kernel_gives_the_same_keys_and_errors(self):
        text = generated("fen", 20000).replace(b"/8/8/", b"/8/9/", 7)
        runs = [self.run_fendex("canon", stdin=text, status=1, env={"FENDEX_KERNEL": name}) for name in self.kernels()]
        self.assertEqual(len({(done.stdout, done.stderr) for done in runs}), 1)
        self.refused("canon", saying="FENDEX_KERNEL=mmx", env={"FENDEX_KERNEL": "mmx"})

    def test_batched_rows_give_what_records_give(self):
        """The scalar kernel splits no rows and encodes no keys, and a --where keeps every row from the batch."""
        fens = generated("fen", 12000).decode().splitlines() + ["8/8/8/8/8/8/8/8 w - -", BAD]
        values = [(fen, n * 37 % 900 - 450, ["1", "0", "0.5", "1-0"][n % 7 % 4], n % 23) for n, fen in enumerate(fens)]
        self.write("a.csv", lines("fen,score,result,depth", *(",".join(map(str, row)) for row in values)))
        self.write("a.txt", lines(*(" | ".join(map(str, row[:3])) for row in values)))
        for words in [
            "convert a.csv --to bullet --pov mover",
            "dedup a.txt --to bullet --pov white",
            "dedup a.csv --label depth --keep max",
            "dedup a.csv --label score --keep min --strict",
            "dupes a.csv --format json",
        ]:
            plain = self.run_fendex(*words.split(), "--where", "pieces >= 0", "--skip-bad").stdout
            self.assertGreater(len(plain), 100000)
            for name in self.kernels():
                self.assert_same(
                    self.run_fendex(*words.split(), "--skip-bad", env={"FENDEX_KERNEL": name}).stdout, plain
                )

    def test_hash(self):
        self.assertEqual(self.run_fendex("canon", "--hash", stdin=E4_IDLE).out, f"8bdfea71173f1045\t{E4}\n")

    def test_moves_after_a_fen(self):
        self.assertEqual(self.run_fendex("canon", stdin=f"position fen {START} 0 1 moves e2e4").out, lines(E4))
        self.assertEqual(self.run_fendex("canon", "--ep", "written", stdin=f"{START} moves e4").out, lines(E4_IDLE))
        self.assertIn("1. e2e5 is illegal [move]", self.run_fendex("canon", stdin=f"{START} moves e2e5", status=1).err)

    def test_rejections_are_located_counted_and_kept(self):
        text = lines(ROOK, *[BAD] * 12, KINGS)
        done = self.run_fendex("canon", self.write("book.epd", text), "--rejects", "bad", status=1)
        self.assertEqual(done.out, lines(ROOK, KINGS))
        self.assertIn("book.epd:2:5: error: rank 7 has 9 squares, not 8 [rank-width]\n", done.err)
        self.assertEqual(done.err.count("[rank-width]"), 10)
        self.assertIn("12 records rejected", done.err)
        self.assertEqual(self.files()["bad"].decode(), lines(*[BAD] * 12))
        self.run_fendex("canon", "book.epd", "--skip-bad")

    def test_one_warning_names_chess960(self):
        text = lines(*["4k3/8/8/8/8/8/8/R2K3R w KQ -"] * 2)
        self.assertRegex(self.run_fendex("canon", stdin=text).err, r"^fendex: warning: 2 records .*--chess960.*\n$")
        self.assertEqual(self.run_fendex("canon", "--chess960", stdin=text).err, "")

    def test_a_summary_takes_standard_output_for_itself(self):
        self.assertEqual(
            self.summary("canon", stdin=lines(E4, E4_IDLE, KINGS.replace("- -", "K -"))),
            {
                "records": 3,
                "positions": 2,
                "duplicates": 1,
                "groups": 1,
                "rejected": 0,
                "ep_dropped": 1,
                "castling_dropped": 1,
            },
        )

    def test_bad_usage(self):
        for words, saying in [
            (["frobnicate"], "no command"),
            (["canon", "--keep", "last"], "no option --keep"),
            (["canon", "--nope"], "--nope"),
            (["canon", "--ep", "x"], "legal, pseudo or written"),
            (["canon", "--memory", "1M"], "at least 32M"),
            (["canon", "--threads", "0"], "at least 1"),
            (["canon", "missing"], "cannot read missing"),
            (["index", "-"], "-o"),
        ]:
            self.refused(*words, saying=saying)

    def test_progress_shows_only_on_a_terminal(self):
        reader, terminal = pty.openpty()
        with subprocess.Popen(
            [FENDEX, "canon"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=terminal
        ) as child:
            child.stdin.write(generated("fen", 60000))
            time.sleep(0.7)
        os.close(terminal)
        self.assertRegex(os.read(reader, 4096), rb"reading: \d+ MB, [\d.]+ MB/s")
        os.close(reader)
