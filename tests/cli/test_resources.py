"""The same bytes for any thread count and memory budget."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support import E4, FAULTY, FENDEX, Case, generated, lines


def with_gaps(fens):
    rows = enumerate(fens.decode().splitlines())
    return lines("fen,score,note", *(f"{fen},{n % 300},{'x' * (n % 3)}" for n, fen in rows))


class SameBytes(Case):
    def result(self, words, *options, **how):
        to = [] if "-o" in words else ["-o", "out"]
        done = self.run_fendex(*words, *options, *to, "--force", "--skip-bad", status=None, **how)
        self.assertLess(done.returncode, 2, done.err)
        written = {path.name: path.read_bytes() for path in Path().glob("out*")}
        self.assertTrue(written and all(written.values()), words)
        for name in written:
            os.remove(name)
        return written, done.stdout, done.stderr

    def spilled(self, *words, **how):
        """The result, and how many bytes went into temporary files."""
        *result, err = self.result(*words, program=FAULTY, env={"FENDEX_FAULT": "watch:0"}, umask=0, **how)
        messages, size = re.fullmatch(rb"(?s)(.*)private bytes: (\d+)\n", err).groups()
        return (*result, messages), int(size)

    def test_threads(self):
        self.write("in/a.epd", generated("fen", 40000).replace(b"/8/8/", b"/8/9/", 30))
        self.write("in/b.pgn", generated("pgn", 60000))
        self.write("copies.pgn", generated("pgn", 30000) + generated("pgn", 30000, 2))
        self.write("puzzles.csv", generated("puzzles", 8000))
        self.write("scores.csv", with_gaps(generated("fen", 30000)))
        self.run_fendex("index", "in", "-o", "a.db", "--skip-bad")
        for words in [
            ["index", "in"],
            ["canon", "in"],
            ["check", "in"],
            ["stats", "in"],
            ["stats", "a.db"],
            ["merge", "a.db"],
            ["export", "a.db", "--to", "csv"],
            ["dupes", "in"],
            ["dedup", "in/a.epd"],
            ["dedup", "in/a.epd", "--keep", "last"],
            ["verify", "a.db"],
            ["export", "a.db", "--to", "epd", "--where", "not check"],
            ["export", "a.db", "--to", "polyglot"],
            ["dedup", "in/a.epd", "--shuffle", "--seed", 5],
            ["convert", "in/a.epd", "--to", "csv", "--sample", "30%", "--shuffle"],
            ["dedup", "in/a.epd", "--holdout", "out-held", "--removed", "out-removed"],
            ["dedup", "in/b.pgn", "copies.pgn", "--take", "game", "--removed", "out-removed"],
            ["dupes", "in/b.pgn", "copies.pgn", "--take", "game"],
            ["dupes", "puzzles.csv", "--near", 2, "--symmetry", "all", "--format", "json"],
            ["dedup", "in/a.epd", "-o", "out.gz"],
            ["dedup", "in/a.epd", "--shuffle", "--holdout", "out-held.gz", "-o", "out.zst"],
            ["dupes", "in", "-o", "out.zst"],
            ["dedup", "scores.csv", "--fill"],
            ["dedup", "scores.csv", "--keep", "mean"],
            ["dedup", "scores.csv", "--sample", 50, "--per", "pieces"],
            ["dedup", "in/b.pgn", "copies.pgn", "--take", "moves", "--fill"],
            ["compare", "a.db", "copies.pgn"],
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
        self.run_fendex("convert", "-o", "a.binpack", stdin=generated("plain", 250000))
        self.write("scores.csv", with_gaps(corpus))
        os.mkdir("spill")
        for words in [
            ["index", "a.epd", "b.pgn", "same.epd"],
            ["index", "b.pgn", "b.pgn", "same.epd", "--min-count", 2, "--places", 3],
            ["dupes", "a.db", "--format", "json", "--min-count", "1"],
            ["stats", "a.epd", "same.epd"],
            ["merge", "a.db"],
            ["dedup", "-", "--summary", "-"],
            ["dedup", "same.epd", "a.epd", "-", "--removed", "out-removed"],
            ["dedup", "a.epd", "--to", "csv", "--holdout", "out-held"],
            ["dedup", "a.binpack", "a.binpack", "--removed", "out-removed"],
            ["dedup", "a.binpack", "--to", "bullet", "--shuffle"],
            ["dedup", "-", "--exclude", "some.epd", "--keep", "last"],
            ["dedup", "-", "--shuffle", "--holdout", "out-held", "-o", "out.zst"],
            ["dedup", "scores.csv", "--fill", "--keep", "mean"],
        ]:
            with self.subTest(words):
                tight, spilled = self.spilled(words, "--memory", "32M", "--tmp", "spill", stdin=corpus)
                roomy, anyway = self.spilled(words, "--memory", "2G", stdin=corpus)
                self.assert_same(tight, roomy)
                self.assertGreater(spilled, anyway)
                self.assertEqual(os.listdir("spill"), [])

    def test_an_output_is_as_readable_as_the_umask_says(self):
        for command in ["dedup", "index"]:
            self.run_fendex(command, "-", "-o", command, stdin=E4, umask=0o022)
            self.assertEqual(os.stat(command).st_mode & 0o777, 0o644)

    def test_a_warning_at_once_where_tmp_is_too_small(self):
        self.write("a.epd", generated("fen", 20000))
        self.assertNotIn("temporary", self.run_fendex("dedup", "a.epd", "--memory", "32M").err)
        free = shutil.disk_usage(".").free
        os.truncate("a.epd", 8 * free)  # a hole, which takes no room
        words = [FENDEX, "dedup", "a.epd", "--memory", "32M", "-o", "out", "--skip-bad"]
        with subprocess.Popen(words, stderr=subprocess.PIPE) as child:
            warning = child.stderr.readline().decode()
            child.kill()
        self.assertRegex(warning, r"may need .* GB of temporary files, but .* has .* GB free; --tmp")

    def test_spill_files_go_to_tmp(self):
        self.write("a.epd", generated("fen", 250000))
        self.run_fendex("stats", "a.epd", env={"TMPDIR": "missing"})
        self.refused("stats", "a.epd", "--memory", "32M", env={"TMPDIR": "missing"}, saying="missing")
