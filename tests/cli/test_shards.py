import os
import shutil

from support import E4, ROOK, START, Case, generated, lines


class Shards(Case):
    def setUp(self):
        super().setUp()
        self.inputs = [
            self.write("a.epd", generated("fen", 9000) + b"junk\n"),
            self.write("b.pgn", generated("pgn", 4000)),
        ]
        self.run_fendex("index", *self.inputs, "-o", "one.db", "--skip-bad")
        self.run_fendex("index", *self.inputs, "-o", "five", "--shards", "5", "--skip-bad")

    def test_a_folder_answers_as_one_file_does(self):
        self.run_fendex("merge", "one.db", "-o", "many", "--shards", "70")
        self.run_fendex("merge", "many", "-o", "again.db")
        self.assert_same(self.views("again.db"), self.views("one.db"))
        queries = lines(START, *self.files()["a.epd"].decode().splitlines()[:300])
        for words in [
            ["dupes", "{}"],
            ["dupes", "{}", "--limit", "4"],
            ["stats", "{}"],
            ["export", "{}"],
            ["verify", "{}"],
            ["export", "{}", "--order", "count"],
            ["lookup", "{}"],
            ["dedup", "--only", "{}"],
            ["dedup", "--exclude", "{}"],
        ]:
            outputs = {
                self.run_fendex(*(word.format(path) for word in words), stdin=queries).stdout
                for path in ["one.db", "five", "many"]
            }
            self.assertEqual(len(outputs), 1, words)

    def test_each_shard_is_an_ordinary_index(self):
        shards = [f"five/shard-{number:05}.db" for number in range(5)]
        self.assertEqual(
            sum((self.sql(shard, "SELECT * FROM positions") for shard in shards), []),
            self.sql("one.db", "SELECT * FROM positions"),
        )
        self.run_fendex("verify", shards[3])
        for words in [["merge"], ["dupes"], ["stats"], ["export"], ["lookup", E4], ["games", E4], ["compare", "b.pgn"]]:
            self.refused(words[0], shards[0], *words[1:], "-o", "out", saying="name its folder, five")
        self.refused("index", "-", "-o", shards[0], "--append", saying="one shard")

    def test_a_missing_or_foreign_part_is_refused(self):
        self.run_fendex("index", *self.inputs, "-o", "other", "--shards", "5", "--skip-bad", "--label", "none")
        shutil.copy("other/shard-00002.db", "five")
        self.refused("dupes", "five", saying="same build")
        os.remove("five/shard-00002.db")
        self.refused("lookup", "five", E4, saying="shard-00002.db is missing")
        os.remove("other/manifest.json")
        self.refused("stats", "other", saying="manifest")

    def test_the_manifest_is_read_as_json(self):
        text = self.files()["five/manifest.json"].decode().strip()
        self.write("five/manifest.json", '{"notes": {"shards": 9},\n' + text[1:])
        self.run_fendex("stats", "five")
        self.write("five/manifest.json", text.replace(",", " "))
        self.refused("stats", "five", saying="manifest")

    def test_a_shard_lists_only_the_sources_that_it_uses(self):
        for number, fen in enumerate(generated("fen", 200).splitlines()):
            self.write(f"many/{number}", fen)
        self.run_fendex("index", "many", "-o", "whole.db")
        self.run_fendex("index", "many", "-o", "cut", "--shards", "8")
        for words in [["dupes", "--format", "csv"], ["stats", "--format", "json"], ["verify"]]:
            self.assertEqual(self.run_fendex(*words, "cut").out, self.run_fendex(*words, "whole.db").out)
        shard = "cut/shard-00005.db"
        self.run_fendex("verify", shard)
        used = self.sql(shard, "SELECT source FROM occurrences ORDER BY 1")
        self.assertEqual(self.sql(shard, "SELECT path FROM sources ORDER BY 1"), used)
        self.assertEqual(len(self.sql("cut/shard-00000.db", "SELECT * FROM sources")), 200)

    def test_only_a_folder_of_shards_is_replaced(self):
        self.refused("merge", "one.db", "-o", "five", "--shards", "2", saying="--force")
        self.run_fendex("merge", "one.db", "-o", "five/", "--shards", "2", "--force")
        self.assertEqual(sorted(os.listdir("five")), ["manifest.json", "shard-00000.db", "shard-00001.db"])
        self.write("five/notes.txt", "mine")
        self.refused("merge", "one.db", "-o", "five", "--shards", "2", "--force", saying="other files")

    def test_one_half_of_a_file_does_not_pass_for_the_other(self):
        self.write("even.fen", lines(*[ROOK.ljust(63)] * 65536))
        slices = self.run_fendex("split", "even.fen", "--size", "1M").out.split()
        for number, part in enumerate(slices):
            self.run_fendex("index", "even.fen", "--slice", part, "-o", f"{number}.db")
        halves = [
            self.summary("merge", *parts, "-o", name, "--quiet")["records"]
            for name, parts in [("a.db", ["0.db", "1.db"]), ("b.db", ["3.db", "2.db"])]
        ]
        self.assertEqual(halves, [32768, 32768])
        self.refused("merge", "a.db", "b.db", "-o", "all.db", saying="--as-is")
        self.assertEqual(self.summary("merge", "a.db", "b.db", "-o", "all.db", "--as-is", "-q")["records"], 65536)

    def test_the_steps_of_a_cluster_build_give_the_same_files(self):
        fens = generated("fen", 40000).decode().splitlines()
        self.write("big.csv", lines("id,fen", *(f'"{n}\n",{fen}' for n, fen in enumerate(fens)), "x,junk"))
        self.write("big.pgn", generated("pgn", 60000).replace(b"\n\n1.", b"\n\n{" + b"x" * 3000 + b"} 1."))
        os.mkdir("parts")
        os.mkdir("built")
        for path in ["big.csv", "big.pgn"]:
            slices = self.run_fendex("split", path, "--size", "1M").out.split()
            self.assertGreater(len(slices), 1)
            for number, part in enumerate(slices):
                self.run_fendex("index", path, "--slice", part, "-o", f"parts/{path}{number}", "--skip-bad")
        for shard in range(3):
            self.refused("seal", "built", "--shards", "3", saying="missing")
            self.run_fendex("merge", "parts", "--shards", "3", "--shard", shard, "-o", f"built/shard-{shard:05}.db")
        self.run_fendex("seal", "built", "--shards", "3", "--skip-bad")
        self.run_fendex("index", "big.csv", "big.pgn", "--shards", "3", "-o", "direct", "--skip-bad")
        self.assertEqual(self.files()["built/manifest.json"], self.files()["direct/manifest.json"])
        for shard in range(3):
            self.assert_same(*(self.views(f"{folder}/shard-{shard:05}.db") for folder in ["built", "direct"]))
        os.utime("big.pgn", (0, 0))
        self.refused("index", "big.pgn", "--slice", slices[0], "-o", "x.db", saying="changed")
