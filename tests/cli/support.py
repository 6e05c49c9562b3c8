"""What the end-to-end tests share: a scratch folder, the program, and sample data."""

import contextlib
import functools
import json
import os
import sqlite3
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["FENDEX_BUILD"])
SANITIZE = os.environ.get("FENDEX_SANITIZE", "")
FENDEX = BUILD / "fendex"
FAULTY = BUILD / "tests/fendex_faulty"
FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
BLOCK = 256 * 1024
VIEWS = ["positions", "occurrences", "spellings", "duplicates", "moves", "rejects", "sources", "meta"]

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
E4_IDLE = E4[:-1] + "e3"
ROOK = "4k3/8/8/8/8/8/8/R3K3 w Q -"
KINGS = "4k3/8/8/8/8/8/8/4K3 w - -"
BAD = "4k3/9/8/8/8/8/8/4K3 w - -"


@functools.lru_cache
def generated(kind, count, seed=1):
    return subprocess.run(
        [BUILD / "bench/generate", kind, str(count), str(seed)], check=True, capture_output=True
    ).stdout


def lines(*texts):
    return "".join(text + "\n" for text in texts)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


class Case(unittest.TestCase):
    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def write(self, name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(as_bytes(content))
        return name

    def run_fendex(self, *words, stdin=b"", status=0, env=None, program=FENDEX, **options):
        done = subprocess.run(
            [program, *map(str, words)],
            input=as_bytes(stdin),
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=600,
            **options,
        )
        done.out = done.stdout.decode(errors="replace")
        done.err = done.stderr.decode(errors="replace")
        self.assertNotIn("Sanitizer", done.err, done.err)
        self.assertNotIn("runtime error", done.err, done.err)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{words}: {done.err}")
        return done

    def refused(self, *words, saying, **options):
        before = self.files()
        self.assertIn(saying, self.run_fendex(*words, status=2, **options).err)
        self.assertEqual(self.files(), before)

    def json_lines(self, *words, **options):
        return [json.loads(line) for line in self.run_fendex(*words, **options).stdout.splitlines()]

    def summary(self, *words, **options):
        return self.json_lines(*words, "--summary", "-", **options)[0]

    def files(self):
        return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def sql(self, path, query, *values):
        with contextlib.closing(sqlite3.connect(path)) as db, db:
            return db.execute(query, values).fetchall()

    def views(self, path, names=VIEWS):
        return {view: sorted(self.sql(path, f"SELECT * FROM {view}"), key=repr) for view in names}

    def records(self, content, *options, status=0):
        """(line, key, label) of each record, and the rejects as (line, code)."""
        self.done = self.run_fendex(
            "index", self.write("input", content), "-o", "records.db", "--force", *options, status=status
        )
        self.rejects = self.sql("records.db", "SELECT line, code FROM rejects")
        return self.sql(
            "records.db",
            "SELECT line, key, label FROM occurrences JOIN positions ON id = position_id"
            " ORDER BY line, game, ply, key",
        )

    def assert_same(self, one, other):
        """For values too large to diff."""
        self.assertTrue(one == other, "the two results differ")
