"""The same bytes for any thread count and memory budget."""

import os
import resource
import subprocess
import unittest

from support import E4, FENDEX, KINGS, ROOK, SANITIZE, Case, generated, lines


class SameBytes(Case):
    def result(self, words, *options, stdin=b""):
        done = self.run_fendex(*words, *options, "-o", "out", "--force", "--skip-bad", stdin=stdin, status=None)
        self.assertLess(done.returncode, 2, done.err)
        with open("out", "rb") as file:
            return file.read(), done.stdout, done.stderr

    def test_threads(self):
        self.write("in/a.epd", generated("fen", 40000).replace(b"/8/8/", b"/8/9/", 30))
        self.write("in/b.pgn", generated("pgn", 60000))
        self.run_fendex("index", "in", "-o", "a.db", "--skip-bad")
        for words in [
            ["index", "in"],
            ["canon", "in"],
            ["check", "in"],
            ["stats", "in"],
            ["stats", "a.db"],
            ["merge", "a.db"],
            ["dupes", "in"],
            ["dedup", "in/a.epd"],
            ["dedup", "in/a.epd", "--keep", "last"],
        ]:
            expected = self.result(words, "--threads", 1)
            for threads in [2, 3, 7, 64]:
                with self.subTest(words, threads=threads):
                    self.assert_same(self.result(words, "--threads", threads, "--memory", "2G"), expected)

    def test_spilling(self):
        corpus = generated("fen", 250000)
        self.write("a.epd", corpus)
        self.write("b.pgn", generated("pgn", 120000))
        self.write("same.epd", lines(*(f"{E4} {n % 7} 9 label" for n in range(200000))))
        self.write("some.epd", corpus[:3000000])
        self.run_fendex("index", "a.epd", "same.epd", "-o", "a.db")
        os.mkdir("spill")
        for words in [
            ["index", "a.epd", "b.pgn", "same.epd"],
            ["dupes", "a.db", "--format", "json", "--min-count", "1"],
            ["stats", "a.epd", "same.epd"],
            ["merge", "a.db"],
            ["dedup", "-", "--summary", "-"],
            ["dedup", "-", "--exclude", "some.epd", "--keep", "last"],
        ]:
            with self.subTest(words):
                self.assert_same(
                    self.result(words, "--memory", "32M", "--tmp", "spill", stdin=corpus),
                    self.result(words, stdin=corpus),
                )
                self.assertEqual(os.listdir("spill"), [])

    def test_spill_files_go_to_tmp(self):
        self.write("a.epd", generated("fen", 250000))
        self.run_fendex("stats", "a.epd", env={"TMPDIR": "missing"})
        self.refused("stats", "a.epd", "--memory", "32M", env={"TMPDIR": "missing"}, saying="missing")

    @unittest.skipIf(SANITIZE, "a sanitizer needs more address space than the cap")
    def test_a_10_gb_line_and_endless_nesting_under_a_memory_cap(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (512 * 2**20, 512 * 2**20))

        with open("huge", "wb") as file:
            file.write(lines(*[ROOK] * 200).encode())
            file.seek(10 * 10**9)
            file.write(lines("", KINGS).encode())
        self.write("deep", "[" * 40000000)
        for path, keys in [("huge", lines(*[ROOK] * 200, KINGS)), ("deep", "")]:
            done = subprocess.run(
                [FENDEX, "canon", path, "--threads", "2"], capture_output=True, text=True, preexec_fn=cap
            )
            self.assertEqual((done.returncode, done.stdout), (1, keys), done.stderr)
            self.assertIn("[too-long]", done.stderr)

    @unittest.skipIf(SANITIZE, "a sanitizer needs more address space than the cap")
    def test_many_threads_under_a_cap_on_address_space(self):
        self.write("a.epd", generated("fen", 250000))
        for memory in [[], ["--memory", "2G"]]:
            capped = self.run_fendex(
                *["dupes", "a.epd", "--threads", 64, *memory],
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (400000 * 1024,) * 2),
            )
            self.assert_same(capped.stdout, self.run_fendex("dupes", "a.epd").stdout)

    @unittest.skipIf(SANITIZE, "a sanitizer needs more address space than the cap")
    def test_many_long_labels_of_one_position_stay_in_the_budget(self):
        with open("a.epd", "w") as file:
            file.writelines(f"{ROOK} id {number}{'x' * 2**20}\n" for number in range(300))
        self.run_fendex(
            *["index", "a.epd", "-o", "a.db", "--memory", "32M", "--threads", 1, "--quiet"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (64 * 2**20,) * 2),
        )
        self.assertEqual(
            self.sql("a.db", "SELECT substr(label, 1, instr(label, 'x') - 1) FROM occurrences"),
            [(f"id {number}",) for number in range(300)],
        )
