"""The lines form, and what all forms share: compression, folders and limits."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import zipfile

from support import BLOCK, E4, KINGS, ROOK, START, Case, generated, lines


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "bzip2": bz2.compress,
    "zip": lambda data: zipped({"a": data}),
    "zstd": lambda data: subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout,
}


class Lines(Case):
    def test_line_ends_comments_and_marks(self):
        for end in ["\n", "\r\n", "\r"]:
            text = end.join(["\ufeff# a book", "", ROOK + " 0 1 [1.0] ", "// more", " \t", KINGS])
            self.assertEqual(self.records(text), [(3, ROOK, "[1.0]"), (6, KINGS, None)])

    def test_a_crlf_across_two_blocks_is_one_line_end(self):
        for shift in range(3):
            text = ROOK + "\r\n#" + "x" * (BLOCK - len(ROOK) - 5 + shift) + "\r\n" + KINGS
            self.assertEqual([line for line, _, _ in self.records(text)], [1, 3])

    def test_labels(self):
        text = lines(f'{ROOK} bm Ra8+; id "a; 1";', f"{KINGS} 0 1 | 12 | 0.5")
        for label, expected in [
            ("id", ["a; 1", None]),
            ("bm", ["Ra8+", None]),
            ("2", ['id "a; 1"', "0.5"]),
            ("none", [None, None]),
        ]:
            self.assertEqual([row[2] for row in self.records(text, "--label", label)], expected)
        self.refused("index", "input", "-o", "x.db", "--label", "ce", saying="has a value in 'ce' for --label")

    def test_operations_after_missing_fields(self):
        text = lines("4k3/8/8/8/8/8/8/R3K3 w Q bm Ra8;", "4k3/8/8/8/8/8/8/4K3 w ce 5;", "4k3/8/8/8/8/8/8/4K3 w - zz")
        self.assertEqual(self.records(text, status=1), [(1, ROOK, "bm Ra8;"), (2, KINGS, "ce 5;")])
        self.assertEqual(self.rejects, [(3, "en-passant")])

    def test_bytes_that_are_not_utf8_stay_as_they_are(self):
        self.assertEqual(self.records(ROOK.encode() + b" caf\xe9"), [(1, ROOK, b"caf\xe9")])

    def test_plain_entries(self):
        text = lines(
            f"fen {ROOK} 0 1",
            "move a1a8",
            "score 31",
            "ply 0",
            "result -1",
            "e",
            f"fen {E4} 0 1",
            "result 0",
            f"fen {KINGS} 0 1",
            "score 7",
            "result 1",
            "e",
        )
        self.assertEqual(self.records(text, status=1), [(1, ROOK, "-1"), (9, KINGS, "1")])
        self.assertEqual(self.rejects, [(7, "syntax")])
        self.assertEqual([row[2] for row in self.records(text, "--label", "score", status=1)], ["31", "7"])
        entry = lines(f"fen {START} 0 1", "move e2e4", "result 0", "e")
        self.assertEqual([row[0] for row in self.records(entry * 9000)], list(range(1, 36000, 4)))

    def test_what_is_not_text_stops_the_run(self):
        for content, saying in [
            (ROOK.encode("utf-16"), "iconv"),
            (ROOK.encode("utf-16-be"), "UTF-16"),
            (bytes(range(256)) * 9, "binary"),
            (zipped({"xl/workbook.xml": "<a/>"}), "save it as CSV"),
        ]:
            self.refused("index", self.write("input", content), "-o", "x.db", "--skip-bad", saying=saying)


class Containers(Case):
    def test_compressed_input_reads_as_plain(self):
        text = generated("fen", 12000)
        keys = self.run_fendex("canon", stdin=text).stdout
        for name, pack in PACKERS.items():
            with self.subTest(name):
                self.assert_same(self.run_fendex("canon", self.write("input", pack(text))).stdout, keys)
                self.assertEqual(self.run_fendex("canon", stdin=pack(b"")).stdout, b"")
                if name != "zip":
                    joined = pack(text[:99999]) + pack(text[99999:])
                    self.assert_same(self.run_fendex("canon", stdin=joined).stdout, keys)

    def test_truncated_or_corrupt_input_is_not_done(self):
        for name, pack in PACKERS.items():
            whole = pack(generated("fen", 12000))
            checksum = {"gzip": -6, "zstd": -2, "zip": 15, "xz": -30, "bzip2": -3}[name]
            damaged = [whole[: len(whole) // 2], whole[:20], whole[: -80 if name == "zip" else -1]]
            for at in [len(whole) // 2, checksum]:
                changed = bytearray(whole)
                changed[at] ^= 0x55
                damaged.append(changed)
            for number, content in enumerate(damaged):
                with self.subTest(name, number=number):
                    self.refused("index", self.write("input", content), "-o", "x.db", "--skip-bad", saying="input")

    def test_folders_and_members_are_read_by_name(self):
        self.write("d/b.zip", zipped({"x.epd": ROOK, "sub/y.gz": gzip.compress(KINGS.encode()), "__MACOSX/._x": "\0"}))
        self.write("d/a/c.epd", E4)
        self.write("d/.hidden", "junk")
        os.symlink("..", "d/a/loop")
        self.run_fendex("index", "d", "-o", "x.db")
        self.assertEqual(
            self.sql("x.db", "SELECT path, records FROM sources"),
            [("d/a/c.epd", 1), ("d/b.zip/x.epd", 1), ("d/b.zip/sub/y.gz", 1)],
        )

    def test_the_longest_record_and_one_longer(self):
        longest = ROOK + " " + "x" * (16 * 2**20 - len(ROOK) - 1)
        for excess in [1, 3 * BLOCK]:
            too_long = longest + "x" * excess + "\r\n"
            rows = self.records(longest + "\r\n" + too_long + KINGS, "--rejects", "bad", status=1)
            self.assertEqual([row[:2] for row in rows], [(1, ROOK), (3, KINGS)])
            self.assertEqual(self.rejects, [(2, "too-long")])
            self.assertEqual(self.sql("records.db", "SELECT text FROM rejects"), [(longest[:1024],)])
            self.assert_same(self.files()["bad"].decode(), too_long)
            self.assert_same(self.run_fendex("dedup", "input", status=1).stdout, self.files()["input"])
