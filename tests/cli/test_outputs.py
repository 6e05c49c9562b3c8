"""Where outputs go: descriptors, links and folders, and what they leave as it was."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
import unittest

from support import BAD, FENDEX, KINGS, ROOK, Case, generated, lines


class Names(Case):
    def setUp(self):
        super().setUp()
        self.write("k.fen", lines(ROOK, ROOK, KINGS))
        self.keys = lines(ROOK, ROOK, KINGS).encode()

    def shell(self, words, status=0):
        return self.run_fendex("-c", f'"$0" {words}', FENDEX, program="bash", status=status)

    def test_the_name_of_a_descriptor_means_that_descriptor(self):
        os.symlink("/dev/stdout", "link")
        for words in ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/7 7>>", "/proc/self/fd/1 >>", "link >>"]:
            self.write("log", "earlier\n")
            self.shell(f"canon k.fen --force -o {words}log")
            self.assertEqual(self.files()["log"], b"earlier\n" + self.keys)
        self.shell("canon k.fen --force --summary /dev/stderr 2>>log")
        self.assertEqual(json.loads(self.files()["log"].splitlines()[4])["records"], 3)
        before = self.files()
        for words in [
            "index k.fen -o /dev/stdout --force >>log",
            "canon k.fen -o /dev/stdout --force >>k.fen",
            "canon k.fen -o log --force --summary /dev/stdout >>log",
            "canon k.fen -o /dev/stdout --force --summary log >>log",
            "canon k.fen -o /dev/fd/3 --summary new 3>&-",
        ]:
            self.shell(words, status=2)
            self.assertEqual(self.files(), before, words)

    def test_closed_standard_descriptors(self):
        self.write("bad.fen", lines(BAD, ROOK))
        self.shell("canon bad.fen -o out 2>&-", status=1)
        self.assertEqual(self.files()["out"], lines(ROOK).encode())
        self.assertIn("standard output", self.shell("canon k.fen --summary summary >&-", status=2).err)
        self.assertIn("standard input", self.shell("canon -o new <&-", status=2).err)
        self.assertEqual(sorted(self.files()), ["bad.fen", "k.fen", "out"])

    def test_a_dangling_link_is_followed(self):
        os.mkdir("far")
        for name, words in [("a", ["canon"]), ("b", ["index", "--force"]), ("c", ["index", "--shards", 2])]:
            os.symlink(f"far/{name}", name)
            self.run_fendex(*words, "k.fen", "-o", name)
            self.assertTrue(os.path.islink(name) and os.path.exists(f"far/{name}"))

    def test_a_name_that_cannot_be_made_changes_nothing(self):
        self.run_fendex("index", "-", "-o", "a.db", stdin=KINGS)
        os.symlink("missing/file", "dangling")
        os.symlink("loop", "loop")
        for name in ["x" * 260, "dangling", "loop"]:
            for words in [
                ["dedup", "-o", "a.db", "--force", "--removed"],
                ["index", "-o", "a.db", "--append", "--summary"],
            ]:
                before = os.stat("a.db").st_mtime_ns
                self.assertIn("cannot create", self.run_fendex(*words, name, "k.fen", status=2).err)
                self.assertEqual((os.stat("a.db").st_mtime_ns, len(os.listdir())), (before, 4))

    def test_what_is_replaced_keeps_its_owner_and_mode(self):
        owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
        for name, words in [("a", ["canon"]), ("b", ["index"]), ("c", ["index", "--shards", 2])]:
            self.run_fendex(*words, "k.fen", "-o", name)
            modes = {name: 0o700, **{f"c/{part}": 0o640 for part in (os.listdir("c") if name == "c" else [])}}
            for path, mode in modes.items():
                os.chown(path, *owner)
                os.chmod(path, mode)
            self.run_fendex(*words, "k.fen", "-o", name, "--force")
            for path, mode in modes.items():
                status = os.stat(path)
                self.assertEqual((status.st_uid, status.st_gid, status.st_mode & 0o777), (*owner, mode), path)

    def test_only_a_folder_that_is_provably_an_index_is_replaced(self):
        self.run_fendex("index", "k.fen", "-o", "ours", "--shards", 2)
        self.sql("other.db", "CREATE TABLE t(x)")
        for name, content in [
            ("shard-1.fen", ROOK),
            (".notes", "mine"),
            ("manifest.json", '{"name": "my app"}'),
            ("shard-00001.db", self.files()["other.db"]),
            ("shard-00002.db", self.files()["ours/shard-00000.db"]),
        ]:
            for folder, start in [("alone", os.mkdir), ("mixed", lambda to: shutil.copytree("ours", to))]:
                start(folder)
                self.write(f"{folder}/{name}", content)
                self.refused("index", "k.fen", "-o", folder, "--shards", 2, "--force", saying="other files")
                shutil.rmtree(folder)
        self.run_fendex("index", "k.fen", "-o", "lone", "--shards", 1)
        self.refused("merge", "lone/shard-00000.db", "-o", "lone", "--shards", 2, "--force", saying="also an input")

    def test_a_manifest_that_a_json_tool_rewrote_is_read(self):
        self.run_fendex("index", "k.fen", "-o", "ours", "--shards", 2)
        manifest = json.loads(self.files()["ours/manifest.json"])
        self.write("ours/manifest.json", json.dumps(manifest, indent=2, sort_keys=True))
        self.run_fendex("verify", "ours")


class Pipes(Case):
    def setUp(self):
        super().setUp()
        self.write("a.epd", generated("fen", 60000))

    def start(self, *words, **options):
        child = subprocess.Popen([FENDEX, *words, "--threads", "3"], **options)
        self.addCleanup(child.__exit__, None, None, None)
        self.addCleanup(child.kill)
        return child

    def test_a_standard_output_that_does_not_block(self):
        for command in ["canon", "dupes"]:
            for make in [os.pipe, lambda: [end.detach() for end in socket.socketpair()]]:
                reading, writing = make()
                os.set_blocking(writing, False)
                child = self.start(command, "a.epd", stdout=writing)
                os.close(writing)
                time.sleep(0.2)
                with open(reading, "rb") as pipe:
                    self.assert_same(pipe.read(), self.run_fendex(command, "a.epd").stdout)
                self.assertEqual(child.wait(), 0)

    def wait_until_catching(self, child):
        while True:
            with open(f"/proc/{child.pid}/status") as status:
                caught = next(line for line in status if line.startswith("SigCgt"))
            if int(caught.split()[1], 16) >> signal.SIGHUP - 1 & 1:
                return
            time.sleep(0.01)

    @unittest.skipIf(os.environ.get("FENDEX_SANITIZE") == "thread", "this sanitizer holds signals back")
    def test_sigterm_ends_a_run_that_waits_for_a_pipe(self):
        os.mkfifo("fifo")
        self.write("bad.epd", lines(BAD) * 60000)
        self.run_fendex("index", "a.epd", "-o", "a.db")
        before = self.files()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            for words, options in [
                (["canon", "a.epd", "fifo", "-o", "out"], {}),
                (["canon", "a.epd", "-", "-o", "out"], {"stdin": subprocess.PIPE}),
                (["lookup", "a.db", "-o", "out"], {"stdin": subprocess.PIPE}),
                (["dedup", "a.epd", "-o", "out", "--removed", "fifo"], {}),
                (["dedup", "a.epd", "-o", "out", "--removed", "-"], {"stdout": subprocess.PIPE}),
                (["dedup", "a.epd", "-o", "out", "--removed", "-"], {"stdout": theirs}),
                (["canon", "bad.epd", "-o", "out", "--rejects", "/dev/stderr"], {"stderr": subprocess.PIPE}),
            ]:
                child = self.start(*words, **{"stderr": subprocess.DEVNULL, **options})
                self.wait_until_catching(child)
                time.sleep(0.3)
                child.terminate()
                self.assertEqual(child.wait(timeout=60), -signal.SIGTERM, words)
                self.assertTrue(self.files() == before, words)
