"""Damage to an archive, and a record past the limit, never cost other records in silence."""

import bz2
import gzip
import io
import itertools
import json
import lzma
import struct
import subprocess
import zipfile

from support import E4, KINGS, ROOK, Case, generated, lines

LONG = "x" * 17 * 2**20


def zipped(members, **options):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", **options) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


class Archives(Case):
    def refused_both_ways(self, content, saying):
        self.refused("canon", self.write("damaged", content), "-o", "out", saying=saying)
        self.refused("canon", "-o", "out", stdin=content, saying=saying)

    def read_both_ways(self, content, keys):
        self.assertEqual(self.run_fendex("canon", self.write("whole", content)).out, keys)
        self.assertEqual(self.run_fendex("canon", stdin=content).out, keys)

    def test_a_zip_with_a_damaged_header_or_end(self):
        for compression in [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]:
            whole = zipped({"a": ROOK, "folder/": "", "b": KINGS, "c": E4}, compression=compression)
            self.read_both_ways(whole, lines(ROOK, KINGS, E4))
            headers = [at for at in range(1, len(whole)) if whole.startswith(b"PK\3\4", at)]
            self.assertEqual(len(headers), 3)
            for at in headers:
                self.refused_both_ways(whole[:at] + b"XX" + whole[at + 2 :], "zip data")
                self.refused_both_ways(whole[:at] + b"PK\1\2" + whole[at + 4 :], "zip data")
                self.refused_both_ways(whole[:at], "zip data")
            self.refused_both_ways(whole[:-10], "zip data")

    def test_a_zip_with_a_long_comment_or_more_members_than_16_bits_count(self):
        self.read_both_ways(zipped({"a": ROOK})[:-2] + b"\xff\xff" + b"c" * 65535, lines(ROOK))
        self.read_both_ways(zipped({"a": ROOK, **{f".{n}": "" for n in range(66000)}}), lines(ROOK))

    def test_hidden_folders_in_a_zip_are_left_out_as_on_disk(self):
        self.read_both_ways(
            zipped({"./a": ROOK, ".git/HEAD": "junk", "in/.cache/b": E4, "in/__MACOSX/c": "junk", "in/d": KINGS}),
            lines(ROOK, KINGS),
        )

    def test_a_members_name_keeps_its_accents(self):
        marked = zipped({"Réti.epd": lines(ROOK, ROOK), "__MACOSX/._Réti.epd": "\0\5\x16\7", "._Réti.epd": "\0\5"})
        unmarked = [
            zipped({"?" * len(name): lines(ROOK, ROOK)}).replace(b"?" * len(name), name)
            for name in ["Réti.epd".encode("cp437"), "Réti.epd".encode()]
        ]
        for content, language in itertools.product([marked, *unmarked], ["C", "C.UTF-8"]):
            for name in [self.write("a.zip", content), "-"]:
                done = self.run_fendex("dupes", name, stdin=content, env={"LC_ALL": language}, status=None)
                self.assertIn(f"{name}/Réti.epd:", done.out, done.err)
            self.read_both_ways(content, lines(ROOK, ROOK))

    def test_what_macos_and_spark_leave_in_a_folder_is_no_data(self):
        for name in ["__MACOSX/a", "._a", "_temporary/0/part-0", "_SUCCESS"]:
            self.write(f"in/{name}", E4)
        self.write("in/_mine", ROOK)
        self.assertEqual(self.run_fendex("canon", "in").out, lines(ROOK))
        self.assertEqual(self.run_fendex("canon", "in/_temporary").out, lines(E4))

    def test_zeros_may_follow_a_stream(self):
        def zstd(text):
            return subprocess.run(["zstd"], input=text, capture_output=True).stdout

        for compress in [zstd, gzip.compress, bz2.compress, lzma.compress, lambda text: zipped({"a": text})]:
            for count in [1, 3, 512, 10240]:
                self.read_both_ways(compress(lines(ROOK).encode()) + bytes(count), lines(ROOK))
        frame = zstd(lines(ROOK).encode())
        padded = (frame * 3 + bytes(300000)) * 2
        self.assertEqual(self.run_fendex("canon", "--threads", 3, stdin=padded).out, lines(ROOK) * 6)
        self.refused_both_ways(padded + b"junk", "zstd data")

    def test_a_later_stream_that_is_damaged(self):
        for compress, name in [(bz2.compress, "bzip2"), (lzma.compress, "xz")]:
            first, second = compress(lines(ROOK).encode()), compress(lines(KINGS).encode())
            self.read_both_ways(first + compress(b"") + second + b"\0" * 8, lines(ROOK, KINGS))
            for rest in [second[:1], second[:10], second[:-3], b"X" + second[1:], second[:4] + b"X" + second[5:]]:
                for start in [first, compress(b"")]:
                    self.refused_both_ways(start + rest, f"{name} data")

    def test_reading_goes_on_after_a_record_that_is_too_long(self):
        for content in [
            json.dumps([{"fen": ROOK}, {"note": [LONG + '\\",' + E4]}, {"fen": KINGS}]),
            json.dumps({"a": ROOK, LONG: {"b": 1}, "c": [KINGS]}),
            json.dumps([ROOK, LONG, KINGS], indent=1),
            "".join(
                f'[FEN "{fen}"]\n[Site "?"]\n\n{{{note}}} *\n\n' for fen, note in [(ROOK, ""), (E4, LONG), (KINGS, "")]
            ),
            "".join(f"FEN {fen}\nscore {note}\ne\n" for fen, note in [(ROOK, 1), (E4, LONG), (KINGS, 1)]),
        ]:
            done = self.run_fendex("canon", self.write("long", content), status=1)
            self.assertEqual((done.out, done.err.count("error:")), (lines(ROOK, KINGS), 1), done.err)

    def test_zstd_frames_side_by_side(self):
        text = generated("fen", 150000)
        wanted = self.run_fendex("canon", stdin=text).stdout

        def frames(*sizes):
            ends = list(itertools.accumulate(sizes))
            parts = [text[begin:end] for begin, end in zip([0, *ends], [*ends, None])]
            packed = [subprocess.run(["zstd", "-1"], input=part, capture_output=True).stdout for part in parts]
            return b"".join(struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame for frame in packed)

        even = frames(*[300000] * 29)
        for packed in [even, frames(1000, 0, 9000, 3000000, 500, 400000, 400000, 2500000), frames(5000000, 99)]:
            for options in [["--threads", 5], ["--threads", 2, "--memory", "32M"]]:
                self.assertTrue(self.run_fendex("canon", *options, stdin=packed).stdout == wanted, options)
        middle = len(even) // 2
        for damaged in [even[:-9], even + b"junk", even[:middle] + b"\xff" * 8 + even[middle:][8:]]:
            self.refused("canon", "--threads", 3, "-o", "out", stdin=damaged, saying="cannot read the zstd data")

    def test_several_files_are_unpacked_ahead(self):
        texts = [generated("fen", count, seed) for seed, count in enumerate([9000, 1, 0, 40000, 300, 20000, 7, 50], 1)]

        def zstd(text):
            return subprocess.run(["zstd"], input=text, capture_output=True).stdout

        packers = [gzip.compress, zstd, lzma.compress, gzip.compress, bytes, zstd, bz2.compress]
        for number, (pack, text) in enumerate(zip(packers, texts)):
            self.write(f"in/{number}", pack(text))
        self.write("in/7", zipped({"a": texts[7], "b": ROOK}))
        self.write("in/8", zipped({}))
        self.write("in/9", gzip.compress(KINGS.encode()))
        wanted = self.run_fendex("canon", stdin=b"".join(texts) + lines(ROOK, KINGS).encode()).stdout
        for options in [["--threads", 1], ["--threads", 3], ["--threads", 20], ["--threads", 2, "--memory", "32M"]]:
            self.assert_same(self.run_fendex("canon", "in", *options).stdout, wanted)
        self.write("in/5", zstd(texts[5])[:-9])
        self.write("in/3", gzip.compress(texts[3])[:-9])
        for memory in ["32M", "1G"]:
            self.refused("canon", "in", "--threads", 8, "--memory", memory, "-o", "out", saying="in/3: cannot read")

    def test_gzip_members_may_end_anywhere_in_a_read(self):
        fens = generated("fen", 12000).splitlines(keepends=True)
        members = []
        for number, fen in enumerate(fens):
            member = gzip.compress(fen)
            extra = b"x" * (number % 40)
            header = member[:3] + b"\x1c" + member[4:10] + bytes([len(extra), 0]) + extra + extra + b"\0note\0"
            members.append(header + member[10:] + b"\0" * (number % 3))
        expected = self.run_fendex("canon", stdin=b"".join(fens)).out
        for shift in range(0, 120, 7):
            packed = members[0] + b"\0" * shift + b"".join(members[1:])
            self.assert_same(self.run_fendex("canon", stdin=packed).out, expected)
