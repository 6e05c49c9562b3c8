"""Help and completion offer what a command takes, and a mistake gets its nearest cure."""

import re
import shlex
from pathlib import Path

from manual import ManualCase

GAMES = "selfplay.pgn"
# Operands and options with which each command can take any of its values.
WORDS = {
    "dedup": [GAMES, "--take", "all", "--assume", "score=0", "--label", "Result"],
    "convert": [GAMES, "--to", "epd", "--assume", "score=0"],
    "index": [GAMES, "-o", "new.db", "--force"],
    "lookup": ["all.db", "startpos"],
    "games": ["games.pgn", "--where", "pieces"],
    "compare": ["all.db", "games.pgn"],
    "export": ["all.db"],
    "verify": ["all.db"],
    "merge": ["all.db", "-o", "new.db", "--force"],
}
KEY_OPTIONS = ["--ep", "--ignore", "--symmetry"]


class Help(ManualCase):
    def offered(self, *words):
        return [line.split(":")[0] for line in self.run_fendex("--complete", *words).out.splitlines()]

    def test_the_overview_opens_with_examples_and_ends_with_the_rare_commands(self):
        text = self.run_fendex("--help").out
        self.assertEqual(re.findall(r"fendex (\w+) \w+\.\w+", text.split("Usage")[0]), ["dedup", "dupes", "index"])
        self.assertEqual(re.findall(r"^  ([a-z]+) ", text, re.M)[-2:], ["split", "seal"])
        self.assertIn("on a cluster:\n  split", text)
        self.assertIn("Parquet", text)

    def test_short_help_is_one_screen_of_what_long_help_has(self):
        for command in self.offered():
            short, whole = (self.run_fendex(command, flag).out for flag in ["-h", "--help"])
            self.assertLessEqual(short.count("\n"), 30, command)
            self.assertIn(f"Examples:\n  fendex {command} ", short)
            options = re.findall(r"^  (--[\w-]+)", whole, re.M)
            self.assertEqual(options, self.offered(command))
            self.assertLess(set(re.findall(r"^  (--[\w-]+)", short, re.M)), set(options))
        headings = re.findall(r"^(\w+):$", self.run_fendex("help", "options").out, re.M)
        self.assertEqual(headings, ["Reading", "Selecting", "Comparing", "Arranging", "Writing", "Running", "Clusters"])

    def test_every_example_in_help_is_understood(self):
        for command in self.offered():
            for example in re.findall(r"^  fendex (.*)", self.run_fendex(command, "-h").out, re.M):
                self.assertIn("(kernel:", self.run_fendex(*shlex.split(example), "--version").out)

    def words_for(self, command, option, value):
        words = WORDS.get(command, [GAMES])
        if option in KEY_OPTIONS:
            self.run_fendex("index", "games.pgn", option, value, "-o", "keyed.db", "--force")
            return ["keyed.db" if word == "all.db" else word for word in words]
        if (option, value) == ("--keep", "notes"):
            return [GAMES, "--take", "game"]
        if (command, option) == ("convert", "--take"):
            return [GAMES, "--to", "pgn"]
        return [word for word in words if word not in ["--label", "Result"] or option == "--keep"]

    def test_every_listed_value_works(self):
        self.enter_samples()
        self.run_fendex("index", "games.pgn", "-o", "all.db")
        # These two would need a browser and a cluster's shards, and have only the key options.
        for command in set(self.offered()) - {"serve", "seal"}:
            whole = self.run_fendex(command, "--help").out
            for option in self.offered(command):
                for value in self.offered(command, option) if option != "--from" else []:
                    with self.subTest(command=command, option=option, value=value):
                        self.assertRegex(whole, rf"(?s)  {option} (?:(?!\n  --).)*\b{value}\b")
                        words = self.words_for(command, option, value)
                        done = self.run_fendex(command, *words, option, value, status=None)
                        self.assertIn(done.returncode, [0, 1], done.err)

    def test_every_listed_form_is_read(self):
        self.enter_samples()
        stand_ins = {"json": "jsonl", "lines": "fen", "text": "fen"}
        for form in self.offered("stats", "--from"):
            self.run_fendex("convert", GAMES, "--to", stand_ins.get(form, form), "-o", form)
            self.assertGreater(self.summary("canon", form, "--from", form)["records"], 70, form)

    def test_what_a_command_refuses_is_not_offered(self):
        self.assertEqual(self.offered("export", "--to"), ["jsonl", "pgn", "csv", "fen", "epd", "polyglot"])
        self.assertNotIn("polyglot", self.offered("dedup", "--to"))
        for command in ["lookup", "stats", "verify", "check"]:
            self.assertEqual(self.offered(command, "--format"), ["text", "json"])
            self.assertIn("--format text|json ", self.run_fendex(command, "--help").out)

    def test_what_cannot_act_is_not_offered(self):
        for command, options in [("serve", {"--force", "--symmetry"}), ("games", {"--pov"}), ("verify", {"--ep"})]:
            self.assertEqual(options & set(self.offered(command)), set())
        self.assertIn("--symmetry", self.offered("dedup"))

    def test_a_file_that_is_written_is_described(self):
        self.enter_samples()
        totals = self.summary("index", "games.pgn", "-o", "all.db")
        said = self.run_fendex("dupes", "all.db", "--limit", 2, "-o", "a.html").err
        self.assertEqual(said, "fendex: wrote 2 duplicate groups to a.html\n")
        self.assertEqual(self.run_fendex("export", "all.db").err, f"fendex: wrote {totals['positions']} positions\n")
        said = self.run_fendex("export", "all.db", "-o", "a.bin").err
        self.assertEqual(said, f"fendex: wrote {len(Path('a.bin').read_bytes()) // 16} book moves\n")

    def test_every_listed_term_works(self):
        self.enter_samples()
        listed = re.search(r"--where EXPR.*\n((?: {20}.*\n)+)", self.run_fendex("dedup", "--help").out)[1]
        terms = re.findall(r'\w+(?:\("[^"]*"\))?', listed)
        self.assertLess({"pieces", "elo", 'endgame("KRPvKR")'}, set(terms))
        self.write("rated.pgn", '[Rating "1"]\n1. e4 {[%eval 0.3]} *')
        for term in terms:
            self.run_fendex("canon", "games.pgn", "rated.pgn", "--where", f"{term} > 0")

    def test_a_mistyped_word_gets_the_nearest(self):
        self.refused("dedpu", saying="no command dedpu; the nearest is dedup;")
        self.refused("help", "Serv", saying="the nearest is serve;")
        self.refused("xyzzy", saying="no command xyzzy; see")
        self.refused("dedup", "--shufle", saying="the nearest is --shuffle;")
        self.refused("dedup", "--where", "peices > 3", saying="a term such as pieces, found 'peices")
        self.refused("dedup", "--where", "xyzzy > 3", saying="one of: abs floor pieces")

    def test_a_second_table_of_names_among_the_inputs_is_named(self):
        self.enter_samples()
        words = ["index", "games.pgn", "-o", "a.db", "--names", "openings.tsv"]
        self.write("moves.tsv", "eco\tname\tpgn\nA00\tGrob Opening\t1. g4\n")
        self.refused(*words, "moves.tsv", saying="moves.tsv is a table of opening names, but stands among the inputs")
        self.write("fens.csv", "ECO,Name,FEN\nA00,Kings,4k3/8/8/8/8/8/8/4K3 w - -\n")
        self.refused(*words, "fens.csv", saying="put --names before each table")

    def test_a_search_of_files_shows_ten_rejections_and_their_total(self):
        self.write("bad.pgn", '[Event "?"]\n\n1. e5 *\n\n' * 30)
        messages = self.run_fendex("games", "bad.pgn", "--where", "check", status=1).err
        self.assertEqual(messages.count("[move]"), 10)
        self.assertIn("30 records rejected", messages)
