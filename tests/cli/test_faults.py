"""Whatever goes wrong, each file is the old one or the complete new one."""

import contextlib
import gzip
import itertools
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

from support import BAD, E4, FAULTY, FENDEX, KINGS, ROOK, Case, generated, lines

WRITERS = [
    ["index", "new.epd", "-o", "target.db", "--force"],
    ["index", "new.epd", "-o", "target.db", "--append"],
    ["merge", "one.db", "two.db", "-o", "target.db", "--force"],
    ["dedup", "new.epd", "-o", "target.epd", "--force"],
]


class Faults(Case):
    def prepare(self, size):
        self.write("new.epd", generated("fen", size) + lines(E4, E4 + " 0 1 label", BAD).encode())
        self.write("target.epd", "old")
        self.run_fendex("index", "-", "-o", "one.db", stdin=lines(ROOK, E4))
        self.run_fendex("index", "new.epd", "-o", "two.db", "--skip-bad")
        shutil.copy("one.db", "target.db")
        self.run_fendex("merge", "one.db", "-o", "target", "--shards", "3")
        self.before = self.files()

    def restore(self):
        for name in self.files():
            if name not in self.before:
                os.remove(name)
        for name, content in self.before.items() - self.files().items():
            self.write(name, content)

    def outcome(self, words):
        done = self.run_fendex(*words, "--skip-bad", "--quiet")
        after = self.files()
        self.restore()
        return after, done.stdout

    def fail_in_turn(self, words, kind, step=1, growth=1, threads=1):
        """Returns the first number at which no call was left to fail."""
        after, out = self.outcome(words)
        has_stopped = False
        for number in itertools.accumulate(itertools.repeat(step), lambda n, more: int(n * growth) + more, initial=1):
            done = self.run_fendex(
                *words,
                "--skip-bad",
                "--quiet",
                "--threads",
                threads,
                program=FAULTY,
                env={"FENDEX_FAULT": f"{kind}:{number}"},
                status=None,
            )
            context = f"{words} {kind}:{number}: {done.err}"
            self.assertIn(done.returncode, [0, 2], context)
            if done.returncode == 2:
                has_stopped = True
                self.assertIn("fendex: error: ", done.err, context)
                self.assertTrue(self.files() == self.before, context)
            else:
                self.assertTrue((self.files(), done.stdout) == (after, out), context)
                self.restore()
            if "fault struck" not in done.err:
                self.assertTrue(number > 1 and (has_stopped or kind == "thread"), f"no fault had effect: {context}")
                return number

    def test_each_allocation_and_write_fails_in_turn(self):
        self.prepare(40)
        self.write("mixed/a.csv", lines("id,fen", f'1,"{ROOK}"'))
        self.write("mixed/b.jsonl", '{"fen": "%s", "id": "\\n"}' % ROOK.replace("/", "\\/"))
        self.write("mixed/c.pgn", '[White "a"]\n1. e4 (1. d4) *')
        self.before = self.files()
        others = [
            ["dupes", "mixed", "--variations"],
            ["stats", "two.db"],
            ["lookup", "two.db", E4],
            ["verify", "two.db"],
            ["index", "new.epd", "--shards", "2", "-o", "shards"],
            ["dedup", "new.epd", "--keep", "last", "--fix", "--exclude", "one.db", "-o", "out.gz", "--rejects", "bad"],
        ]
        for words in WRITERS + others:
            for kind in ["alloc"] if words[0] == "verify" else ["alloc", "write", "full"]:
                self.fail_in_turn(words, kind)
            if words[0] == "index" or any(word.endswith(".db") for word in words):
                self.fail_in_turn(words, "sqlite", step=int(os.environ.get("FENDEX_FAULT_STEP", 53)))

    def test_faults_beyond_memory_and_in_unpacking(self):
        corpus = generated("fen", 180000)
        self.write("a.epd", corpus)
        self.write("a.csv", b"fen,score\n" + corpus.replace(b"\n", b",5\n", 90000))
        self.write("b.pgn", generated("pgn", 110000))
        for number in range(3):
            self.write(f"in/{number}.gz", gzip.compress(generated("fen", 50, number + 1)))
        self.run_fendex("dedup", "-o", "frames.zst", stdin=generated("fen", 30000))
        self.before = self.files()
        for words, threads in [
            (["dedup", "a.epd", "--shuffle", "--memory", "32M", "-o", "out"], 2),
            (["index", "b.pgn", "--min-count", "2", "--memory", "32M", "-o", "out"], 2),
            (["dedup", "a.csv", "--fill", "--keep", "mean", "--memory", "32M", "-o", "out"], 2),
            (["canon", "in", "frames.zst", "-o", "out"], 3),
        ]:
            for kind in ["alloc", "write"]:
                self.assertGreater(self.fail_in_turn(words, kind, growth=1.5, threads=threads), 2)
        self.fail_in_turn(words, "thread", threads=3)

    def test_faults_while_repeats_are_joined(self):
        self.write("a.epd", lines(f"{E4} ce 1; acd 2;", f'{E4} bm e5; c0 "x";', f"{ROOK} ce 2;"))
        self.write("a.pgn", '[White "A"]\n\n1. e4 *\n\n[ECO "B00"]\n\n1. e4 1-0\n')
        self.before = self.files()
        for options in ["--fill", "--keep mean", "--sample 1 --per pieces"]:
            for kind in ["alloc", "write", "full"]:
                self.fail_in_turn(["dedup", "a.epd", *options.split(), "-o", "out"], kind)
        for words in ["a.epd --keep mean --sample 1 --per pieces --to csv --columns acd,c0", "a.pgn --take moves"]:
            self.assertGreater(self.fail_in_turn(["dedup", *words.split(), "--fill", "-o", "out"], "alloc"), 20)

    def test_faults_while_games_are_compared(self):
        self.run_fendex("index", "-", "-o", "a.db", stdin="1. e4 e5 2. Nf3 1-0\n\n1. e4 c5 0-1\n\n1. d4 d5 1-0")
        self.write("a.pgn", "1. e4 e5 (1... e6 2. d4) 2. Bc4 *")
        self.before = self.files()
        for options in [[], ["--side", "white"]]:
            for kind, step in [("alloc", 1), ("write", 1), ("full", 1), ("sqlite", 53)]:
                self.fail_in_turn(["compare", "a.db", "a.pgn", *options, "-o", "out"], kind, step)

    def test_a_name_that_cannot_be_given_takes_back_the_others(self):
        self.prepare(40)
        self.write("summary", "old")
        self.before = self.files()
        for words in WRITERS + [["index", "new.epd", "--shards", "2", "-o", "target", "--force"]]:
            more = [
                "--summary",
                "summary" if "--force" in words else "new",
                *["--rejects", "bad"] * ("new.epd" in words),
            ]
            self.assertGreater(self.fail_in_turn(words + more, "name"), 2)

    def test_a_signal_at_each_write_rolls_the_work_back(self):
        self.prepare(6000)
        for words in WRITERS:
            after, _ = self.outcome(words)
            rolled_back = 0
            for number in [1, 2, 3, 5, 8, 13, 50, 200]:
                done = self.run_fendex(
                    *words, "--skip-bad", program=FAULTY, env={"FENDEX_FAULT": f"signal:{number}"}, status=None
                )
                self.assertIn(done.returncode, [0, -signal.SIGTERM], done.err)
                self.assert_same(self.files(), self.before if done.returncode else after)
                rolled_back += done.returncode != 0 and "fault struck" in done.err and "interrupted" in done.err
                self.restore()
            self.assertGreater(rolled_back, 0, words)

    def test_threads_that_cannot_start_are_done_without(self):
        self.prepare(20000)
        for words in [WRITERS[0], WRITERS[3]]:
            after, _ = self.outcome(words)
            for number in [1, 2, 5]:
                done = self.run_fendex(
                    *words, "--skip-bad", "--threads", 8, program=FAULTY, env={"FENDEX_FAULT": f"thread:{number}"}
                )
                self.assertIn("fault struck", done.err)
                self.assert_same(self.files(), after)
                self.restore()

    def test_signals_at_many_moments(self):
        self.prepare(60000)
        for words in WRITERS:
            start = time.monotonic()
            after, _ = self.outcome(words)
            duration, interrupted = time.monotonic() - start, 0
            for step, number in zip(range(18), itertools.cycle([signal.SIGKILL, signal.SIGINT, signal.SIGTERM])):
                with subprocess.Popen(
                    [FENDEX, *words, "--memory", "32M", "--skip-bad", "-q"], stderr=subprocess.PIPE
                ) as child:
                    time.sleep(duration * step / 18)
                    child.send_signal(number)
                    interrupted += b"interrupted" in child.stderr.read()
                if number == signal.SIGKILL:
                    self.run_fendex("verify", "target.db")
                # A kill may catch a complete new file just before its rename, or an empty journal.
                left = {
                    name: content
                    for name, content in self.files().items()
                    if number != signal.SIGKILL or name in after or (content not in after.values() and any(content[:8]))
                }
                if "--append" in words and left["target.db"] != self.before["target.db"]:
                    self.assertEqual(self.summary("verify", "target.db")["records"], 60004)
                    left["target.db"] = after["target.db"]
                self.assertTrue(left in [self.before, after], f"{words}, signal {number} at step {step}")
                self.restore()
            self.assertGreater(interrupted, 0, words)

    def test_a_file_size_limit_is_a_full_disk(self):
        self.prepare(20000)
        for words in WRITERS:
            self.refused(
                *words, saying="target.", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200000, 200000))
            )

    def test_a_file_system_without_unnamed_files(self):
        self.prepare(20000)
        for words in [WRITERS[0], WRITERS[3], ["index", "new.epd", "--shards", "2", "-o", "target", "--force"]]:
            words = [*words, "--summary", "one.db"]
            after, _ = self.outcome(words)
            done = self.run_fendex(*words, "--skip-bad", program=FAULTY, env={"FENDEX_FAULT": "unnamed:0"})
            self.assertIn("fault struck", done.err)
            self.assert_same(self.files(), after)
            self.restore()

    def test_an_input_that_shrinks(self):
        self.write("a.epd", generated("fen", 60000))
        with subprocess.Popen(
            [FENDEX, "canon", "a.epd", "--threads", "2"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as child:
            child.stdout.read(1)
            os.truncate("a.epd", 1000)
            _, err = child.communicate()
        self.assertEqual((child.returncode, err), (2, b"fendex: error: a.epd changed while it was being read\n"))

    def test_an_input_that_changes_between_its_two_readings(self):
        corpus = generated("fen", 20000)
        os.mkfifo("later")
        for keeps_stamp in [False, True]:
            self.write("a.epd", corpus)
            stamp = os.stat("a.epd")
            words = [FENDEX, "dedup", "a.epd", "later", "--keep", "last", "-o", "out.epd", "--threads", "1"]
            with subprocess.Popen(words, stderr=subprocess.PIPE) as child:
                with open("later", "wb") as later:  # which opens once the first file has been read
                    self.write("a.epd", corpus.replace(b" w ", b" b ", 1))
                    if keeps_stamp:
                        os.utime("a.epd", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
                    later.write(lines(E4).encode())
                _, err = child.communicate()
            self.assertEqual((child.returncode, err), (2, b"fendex: error: a.epd changed while it was being read\n"))
            self.assertFalse(os.path.exists("out.epd"))

    def test_a_closed_pipe_ends_the_run_quietly(self):
        self.write("a.epd", generated("fen", 60000))
        for command in ["canon", "dedup", "dupes"]:
            with subprocess.Popen([FENDEX, command, "a.epd"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
                child.stdout.read(1)
                child.stdout.close()
                self.assertEqual((child.stderr.read(), child.wait()), (b"", 2))

    def test_a_read_only_folder(self):
        self.prepare(40)
        program = shutil.copy(FENDEX, "fendex")
        os.chmod("target.db", 0o666)
        os.chmod(".", 0o555)
        self.addCleanup(os.chmod, Path.cwd(), 0o755)
        user = {"user": 65534} if os.geteuid() == 0 else {}
        for words in WRITERS:
            self.refused(*words, saying="error", program=f"./{program}", **user)
        self.run_fendex("lookup", "one.db", ROOK, program=f"./{program}", **user)

    def test_a_stale_journal_is_not_replayed_over_a_new_index(self):
        for mode, suffix in [("WAL", "-wal"), ("DELETE", "-journal")]:
            with contextlib.closing(sqlite3.connect(mode, isolation_level=None)) as db:
                db.executescript(
                    f"PRAGMA journal_mode = {mode}; PRAGMA cache_size = 1; CREATE TABLE t(x); BEGIN;"
                    "INSERT INTO t VALUES (zeroblob(500000))"
                )
                stale = Path(mode + suffix).read_bytes()
            for _ in ["without an old index", "beside one"]:
                self.write(f"{mode}.db{suffix}", stale)
                self.run_fendex("index", "-", "-o", f"{mode}.db", "--force", stdin=KINGS)
                self.assertEqual(self.sql(f"{mode}.db", "SELECT key FROM positions"), [(KINGS,)])
                self.run_fendex("verify", f"{mode}.db")
