"""The plainest command gives the right result, or stops and names the cause."""

import gzip
import json
import random
import re
import subprocess
import zipfile
from pathlib import Path

from support import BAD, E4, FENDEX, KINGS, ROOK, START, Case, generated, lines

MATES = ["1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#", "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7#"]
SICILIAN = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -"
STUDY = "1. e4 e5 (1... c5 2. Nf3 d6) 2. Nf3"
TABLE = lines("fen,score,result,depth", f"{ROOK},35,1-0,27", f"{KINGS},0,1/2-1/2,9")


def game(event, moves, result="1-0", white="Ash"):
    return f'[Event "{event}"]\n[White "{white}"]\n[Result "{result}"]\n\n{moves} {result}\n\n'


def events(done):
    return re.findall(r'Event "(\w+)"', done.out)


def keys_in(path):
    return {" ".join(line.split()[:4]) for line in Path(path).read_text().splitlines()}


class WhatIsCompared(Case):
    def test_games_that_end_alike_stay_however_they_come(self):
        text = game("a", MATES[0]) + game("b", MATES[1]) + game("a", MATES[0])
        self.write("g.pgn", text)
        with zipfile.ZipFile("g.zip", "w") as archive:
            archive.writestr("g.pgn", text)
        for inputs, piped in [(["g.pgn"], ""), (["g.zip"], ""), ([], text), ([], gzip.compress(text.encode()))]:
            done = self.run_fendex("dedup", *inputs, stdin=piped)
            self.assertEqual(events(done), ["a", "b"])
            self.assertRegex(done.err, "kept 2 of 3 games.*compared whole games.*--take start.*--take end")
        with open("g.pgn") as redirected:
            self.assertEqual(
                subprocess.run([FENDEX, "dedup", "-q"], stdin=redirected, capture_output=True).stdout.count(b"#"), 2
            )
        self.assertEqual(self.run_fendex("dedup", "g.pgn", "--to", "fen").out.count("\n"), 10)
        self.assertEqual(events(self.run_fendex("dedup", "g.pgn", "--cut", "--max-ply", 5)), ["a"])

    def test_a_long_pipe_is_read_whole_after_its_preview(self):
        text = generated("fen", 12000)
        self.assert_same(
            self.run_fendex("dedup", stdin=text).stdout, self.run_fendex("dedup", self.write("f", text)).stdout
        )

    def test_games_that_the_preview_cannot_see_stop_the_run(self):
        with zipfile.ZipFile("late.zip", "w") as archive:
            archive.writestr("a.txt", "")
            archive.writestr("b.pgn", game("a", MATES[0]))
        self.refused("dedup", "late.zip", "-o", "out", saying="add --take")

    def test_where_sees_the_whole_game(self):
        text = game("a", MATES[0]) + game("b", "1. d4") + game("c", "1. e4 e5 (1... f5 2. Qh5+)", "*")
        for command in [["convert", "--to", "pgn"], ["dedup"], ["games", "-"]]:
            self.assertEqual(events(self.run_fendex(*command, "--where", "check", stdin=text)), ["a", "c"])
            self.refused(*command, "--where", "material > 0", "--symmetry", "flip", stdin=text, saying="'material'")


class SideLines(Case):
    def count(self, text, *options, status=0):
        self.done = self.run_fendex("canon", *options, stdin=text, status=status)
        return self.done.out.count("\n")

    def test_a_game_without_a_result_is_a_study(self):
        for text, options, count in [
            (STUDY + " *", [], 7),
            (STUDY, [], 7),
            (STUDY + " *", ["--no-variations"], 4),
            (STUDY + " 1-0", [], 4),
            ('[Result "*"]\n' + STUDY + " 1-0", [], 4),
            (STUDY + " 1-0", ["--variations"], 7),
            (f"result,pgn\n1-0,{STUDY}\n", ["--moves", "pgn", "--take", "all"], 4),
            (f"result,pgn\n*,{STUDY}\n", ["--moves", "pgn", "--take", "all"], 7),
        ]:
            self.assertEqual(self.count(text, *options), count, (text, options))
        self.refused("canon", "--variations", "--no-variations", saying="not both")

    def test_an_illegal_side_line_costs_only_itself(self):
        bad = "(1... d5 {x} 2. Ke3 (2. d4) d4)"
        text = f"1. e4 e5 {bad} (1... c5 (1... e6 2. e6) 2. Nf3) 2. Nf3 *"
        self.assertEqual(self.count(text, "--rejects", "bad", status=1), 6)
        self.assertEqual(self.done.out, self.run_fendex("canon", stdin="1. e4 e5 (1... c5 2. Nf3) 2. Nf3 *").out)
        self.assertEqual(Path("bad").read_text(), lines(bad, "(1... e6 2. e6)"))
        for options in [["--to", "fen"], ["--to", "csv", "--keep", "mean"]]:
            self.assertEqual(self.summary("dedup", *options, stdin=text, status=1)["kept"], 6)
        self.assertEqual(self.count("1. e4 " + "(1. e5) " * 300 + "*", status=1), 0)

    def test_a_game_too_large_for_the_memory_is_refused(self):
        self.write("long.pgn", '[Event "x"]\n\n' + "Nf3 Nf6 Ng1 Ng8 " * 20000 + "*")
        self.refused("convert", "long.pgn", "-o", "o.fen", "--memory", "32M", saying="more need more --memory")
        self.assertEqual(self.summary("convert", "long.pgn", "-o", "o.fen", "--memory", "1G")["kept"], 80001)

    def test_a_cell_keeps_its_notes(self):
        for cell in ["1. e4 {best} e5 (1... c5 $1) 2. Nf3", '[Event "x"]\n1. e4 {best} e5 (1... c5 $1) 2. Nf3 1-0']:
            done = self.run_fendex("convert", "--moves", "pgn", "--to", "pgn", stdin=json.dumps({"pgn": cell}))
            self.assertIn("1. e4 {best} e5 ( 1... c5 $1 ) 2. Nf3 ", done.out)


class Filters(Case):
    def test_side_lines_count(self):
        self.write("f.pgn", game("f", STUDY))
        for options in [[], ["--no-variations"]]:
            self.assertEqual(
                self.run_fendex("dedup", "--exclude", "f.pgn", *options, stdin=lines(SICILIAN, ROOK)).out, lines(ROOK)
            )
        self.write("book.pgn", "1. e4 e5 (1... c5) *")
        done = self.run_fendex("dedup", "--only", "book.pgn", "--take", "end", stdin=lines(E4, SICILIAN))
        self.assertEqual(done.out, lines(SICILIAN))

    def test_lines_match_the_games_that_start_with_them(self):
        chance = random.Random(31)
        steps = [("Nf3 Nf6", "Ng1 Ng8"), ("Nc3 Nc6", "Nb1 Nb8"), ("Nh3 Nh6", "Ng1 Ng8")]

        def line(pairs):
            return " ".join(" ".join(chance.choice(steps)) for _ in range(pairs)).split()

        games = [line(chance.randrange(9)) for _ in range(300)]
        for _ in range(8):
            main = chance.choice([each for each in games if len(each) > 20])[: chance.randrange(6, 24)]
            fork = chance.randrange(len(main) // 4) * 4
            side = line(3)[: chance.randrange(5, 12)]
            self.write(
                "f.pgn", f'[Event "f"]\n{" ".join(main[: fork + 1])} ({" ".join(side)}) {" ".join(main[fork + 1 :])} *'
            )
            wanted = [
                str(n)
                for n, each in enumerate(games)
                if any(each[: len(one)] == one for one in (main, main[:fork] + side))
            ]
            text = "".join(game(n, " ".join(each), white=f"Player {n}") for n, each in enumerate(games))
            self.assertEqual(events(self.run_fendex("dedup", "--only", "f.pgn", stdin=text)), wanted)
            others = events(self.run_fendex("convert", "--to", "pgn", "--exclude", "f.pgn", stdin=text))
            self.assertEqual(sorted(others + wanted, key=int), [str(n) for n in range(300)])
        self.write("played.pgn", game("p", "1. e4 e5"))
        self.assertEqual(events(self.run_fendex("dedup", "--only", "played.pgn", stdin=game("a", MATES[0]))), [])

    def test_a_filter_that_cannot_be_trusted_stops_the_run(self):
        self.write("in.fen", lines(ROOK, KINGS, E4))
        self.write("typo.fen", lines(ROOK, BAD))
        self.write("none.fen", "# nothing\n")
        self.run_fendex("convert", "-o", "f.bf", stdin=TABLE)
        for name, options in [
            ("thin", ["--min-count", 2]),
            ("loose", ["--ignore", "castling"]),
            ("many", ["--shards", 2]),
        ]:
            self.run_fendex("index", "in.fen", *options, "-o", name)
        for name, saying in [
            ("typo.fen", "--skip-bad"),
            ("none.fen", "none.fen holds no position"),
            ("thin", "--min-count"),
            ("loose", "--ignore castling"),
            (sorted(Path("many").glob("*.db"))[0], "its folder"),
            ("f.bf", "--symmetry mover --ignore ep,castling"),
        ]:
            for option in ["--exclude", "--only"]:
                self.refused("dedup", "in.fen", option, "in.fen", option, name, "-o", "out", saying=saying)
        self.assertEqual(self.summary("dedup", "in.fen", "--exclude", "typo.fen", "--skip-bad")["kept"], 2)

    def test_an_index_with_a_stricter_key_changes_no_key(self):
        self.run_fendex("index", self.write("f.fen", ROOK), "--ep", "written", "-o", "f.db")
        text = lines(E4, E4[:-1] + "e3", ROOK.replace("Q", "-"))
        self.assertEqual(self.summary("dedup", "--exclude", "f.db", stdin=text)["kept"], 2)
        self.assertEqual(
            self.run_fendex("dedup", "--exclude", "f.db", "--ignore", "castling", stdin=text).out, lines(E4)
        )


class Holdouts(Case):
    def setUp(self):
        super().setUp()
        self.write("g.pgn", generated("lichess", 300))

    def test_whole_games_go_to_one_side_in_every_run(self):
        def held(*words):
            self.run_fendex(*words, "--holdout", "h.pgn", "--holdout-share", "30%", "-o", "m.pgn", "--force")
            return set(re.findall(r'Site "(.*)"', Path("h.pgn").read_text()))

        first = held("dedup", "g.pgn")
        self.assertTrue(60 < len(first) < 120)
        self.run_fendex("convert", "g.pgn", "--shuffle", "-o", "shuffled.pgn")
        self.assertEqual(held("convert", "shuffled.pgn"), first)

    def test_positions_of_games_and_chains_stay_apart(self):
        self.run_fendex("convert", "g.pgn", "--assume", "score=0,move=quiet", "-o", "g.binpack")
        self.run_fendex("convert", "g.pgn", "--assume", "score=0", "-o", "g.vf")
        self.run_fendex("dedup", "g.pgn", "--holdout", "h.pgn", "-o", "m.pgn")
        for side in "hm":
            self.run_fendex("convert", f"{side}.pgn", "-o", f"{side}.all.fen")
        for words in [["convert"], ["dedup"], ["dedup", "--keep", "mean"], ["convert", "--memory", "32M"]]:
            totals = self.summary(*words, "g.pgn", "--holdout", "h.fen", "-o", "m.fen", "--force")
            self.assertEqual(keys_in("m.fen"), keys_in("m.all.fen"))
            self.assertEqual(keys_in("h.fen"), keys_in("h.all.fen") - keys_in("m.all.fen"))
            self.assertGreater(totals["overlapping"], 0)
            self.assertEqual(totals["kept"] + totals["removed"], totals["records"])
        for name in ["g.binpack", "g.vf"]:
            totals = self.summary("convert", name, "--holdout", "h.fen", "-o", "m.fen", "--force")
            self.assertFalse(keys_in("h.fen") & keys_in("m.fen"))
            plies = [int(line.split()[-1]) for line in Path("h.fen").read_text().splitlines()]
            self.assertGreater(sum(0 <= b - a <= 1 for a, b in zip(plies, plies[1:])), 0.9 * totals["held_out"])

    def test_per_position_splits_by_key(self):
        self.run_fendex("dedup", "g.pgn", "--per", "position", "--holdout", "h.fen", "-o", "m.fen")
        self.run_fendex("convert", "g.pgn", "-o", "all.fen")
        self.run_fendex("dedup", "all.fen", "--holdout", "h2.fen", "-o", "m2.fen")
        self.assertEqual(keys_in("h.fen"), keys_in("h2.fen"))
        self.refused("dedup", "g.pgn", "--per", "position", "--holdout", "x", saying="add --take all")

    def test_a_held_out_value_joins_no_mean_of_the_main_output(self):
        self.run_fendex("dedup", "g.pgn", "--holdout", "h.pgn", "-o", "m.pgn")
        self.run_fendex("dedup", "g.pgn", "--keep", "mean", "--holdout", "h.csv", "-o", "m.csv")
        self.run_fendex("dedup", "m.pgn", "--keep", "mean", "-o", "alone.csv")
        self.assert_same(Path("m.csv").read_text(), Path("alone.csv").read_text())


class Stops(Case):
    def test_an_option_that_acts_on_no_input(self):
        self.write("a.fen", lines(ROOK))
        self.write("g.pgn", game("a", "1. e4"))
        for option in [["--max-ply", 3], ["--min-elo", 1], ["--column", "fen"], ["--per", "game", "--sample", 1]]:
            self.refused("dedup", "a.fen", *option, "-o", "out", saying=f"{option[0]}")
        self.refused("canon", "g.pgn", "--play", 1, saying="--play cannot act on g.pgn (pgn)")
        self.assertEqual(self.run_fendex("canon", "a.fen", "--min-elo", 1, status=2).out, "")
        self.assertEqual(self.run_fendex("canon", "a.fen", "g.pgn", "--max-ply", 0).out, lines(ROOK, START))
        self.assertEqual(self.run_fendex("canon", "a.fen", "--take", "end").err, "")
        self.refused("canon", "g.pgn", "--aligned", saying="--take start")

    def test_a_name_that_no_record_has(self):
        self.write("t.csv", TABLE)
        self.write("t.jsonl", lines(*[json.dumps({"fen": ROOK, "depth": 3})] * 2))
        for words in [
            ["dedup", "t.csv", "--where", 'not field("depht") < 12'],
            ["dedup", "t.csv", "--per", 'field("depht")', "--sample", 1],
            ["convert", "t.csv", "--columns", "depht", "--to", "csv"],
            ["convert", "t.jsonl", "--score", "depht", "--to", "csv"],
            ["convert", "t.jsonl", "--result", "depht", "--to", "csv"],
            ["index", "t.jsonl", "--label", "depht"],
            ["dupes", "t.csv", "--columns", "depht"],
        ]:
            self.refused(*words, "-o", "out", saying="the nearest is 'depth'")
        self.refused("dedup", "t.csv", "--where", 'field("result") > 0', "-o", "out", saying="for a number")
        self.refused("dedup", "t.csv", "--where", "elo > 2000", "-o", "out", saying="'elo'")

    def test_a_term_that_only_passed_over_records_have(self):
        text = lines("fen,note", f"{ROOK},", f"{KINGS},x")
        self.assertEqual(self.summary("dedup", "--where", 'pieces = 3 and field("note")', stdin=text)["kept"], 0)
        self.assertEqual(self.summary("dedup", "--where", "not mate", stdin=text)["kept"], 2)

    def test_lines_that_belong_to_their_fens(self):
        self.write("book", lines(START, "e2e4 40", "d2d4 30", E4, "e7e5 25", START))
        self.refused("dedup", "book", "-o", "out", saying="--skip-bad")
        self.assertEqual(self.run_fendex("dedup", "book", "--skip-bad").out, lines(START, E4))
        self.run_fendex("dedup", stdin=lines("title", "", "by nobody", START), status=1)

    def test_unlike_readings_share_no_file(self):
        self.write("cp", f"{ROOK} | 350 | 1.0\n")
        for name, rest in [("pawns", "| 3.5 | 1.0"), ("movers", "ce 350;"), ("signed", "| 350 | -1")]:
            self.refused("dedup", "cp", self.write(name, f"{E4} {rest}\n"), "-o", "out", saying="--to")
        for rest in ["| 0.0 | 0.5", "| 120 | 0", ""]:
            self.run_fendex("dedup", "cp", self.write("alike", f"{E4} {rest}\n"))

    def test_rights_that_a_form_cannot_hold(self):
        self.write(
            "t.csv", lines("fen,score,result,move", "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf -,20,1-0,e2e4")
        )
        for form in ["plain", "binpack", "sfbin"]:
            self.refused("convert", "t.csv", "--to", form, "-o", "out", saying="--ignore castling")
            self.assertEqual(self.summary("convert", "t.csv", "--to", form, "--ignore", "castling")["altered"], 1)


class Writing(Case):
    def test_the_name_of_the_output_picks_its_form(self):
        self.write("t.csv", TABLE)
        self.write("a.epd", f"{ROOK} bm Ra7; acd 3;\n")
        self.run_fendex("dedup", "t.csv", "-o", "o.bf")
        self.assertEqual(Path("o.bf").stat().st_size, 64)
        self.run_fendex("dedup", "-o", "o.jsonl", stdin=TABLE)
        self.assertEqual(json.loads(Path("o.jsonl").read_text().splitlines()[0])["depth"], 27)
        for source, copy in [("a.epd", "b.fen"), ("t.csv", "u.csv")]:
            self.run_fendex("dedup", source, "-o", copy)
            self.assertEqual(Path(copy).read_text(), Path(source).read_text())
        self.assertEqual(self.summary("dedup", "a.epd", "t.csv", "-o", "both.csv")["kept"], 2)
        self.refused("dedup", "t.csv", "-o", "m.csv", "--holdout", "h.bf", saying="h.bf means bullet")

    def test_bullet_under_every_symmetry(self):
        self.run_fendex("convert", "-o", "t.bf", stdin=TABLE)
        for symmetry in ["mover", "flip", "mirror", "all"]:
            self.assertEqual(self.summary("index", "t.bf", "--symmetry", symmetry, "-o", symmetry)["positions"], 2)
            self.run_fendex("verify", symmetry)

    def test_columns_are_carried_where_one_record_gives_one(self):
        epd = f"{ROOK} bm Ra7; acd 3;\n"
        for text, options, has, lacks in [
            (TABLE, ["--to", "jsonl"], '"depth":27', "1-0"),
            (TABLE, ["--to", "csv"], "label,depth\n", "1-0"),
            (TABLE, ["--to", "pgn"], '[depth "27"]', "score"),
            (TABLE, ["--to", "epd"], "ce 35;", "depth"),
            (TABLE, ["--to", "jsonl", "--columns", "none"], '"score":35', "depth"),
            (epd, ["--to", "epd"], "acd 3;", "id"),
            (epd, ["--to", "csv"], ",acd\n", ";"),
            (game("a", "1. e4"), ["--to", "csv"], "e2e4", "Event"),
            (game("a", "1. e4"), ["--to", "csv", "--take", "end"], ",Event,White\n", "e2e4"),
        ]:
            for command in ["convert", "dedup"]:
                written = self.run_fendex(command, *options, stdin=text).out
                self.assertTrue(has in written and lacks not in written, (command, options, written))

    def test_what_only_late_records_have(self):
        bare = generated("fen", 6000).decode()
        self.assertIn("acd 3;", self.run_fendex("convert", "--to", "csv", stdin=bare + f"{ROOK} acd 3;").out)
        self.assertEqual(self.json_lines("convert", "--to", "jsonl", stdin=bare + f"{ROOK} acd 3;")[-1]["acd"], 3)
        table = "fen,n,late\n" + bare.replace("\n", ",1,\n")
        rows = self.json_lines("convert", "--to", "jsonl", stdin=table + lines(f"{ROOK},x,2", f"{ROOK},3,y"))
        self.assertEqual([(row["n"], row["late"]) for row in rows[-3:]], [(1, None), ("x", 2), (3, "y")])
        self.write("ragged.csv", table + f"{ROOK},1,2,3")
        self.refused("convert", "ragged.csv", "-o", "out.csv", saying="--columns all")
        self.write("a.csv", TABLE)
        self.write("b.csv", lines("fen,theme", f"{E4},pin"))
        self.assertIn(",depth,theme\n", self.run_fendex("convert", "a.csv", "b.csv", "--to", "csv").out)

    def test_a_table_is_written_as_it_is_read(self):
        table = b"fen,depth\n" + generated("fen", 30000).replace(b"\n", b",7\n")
        for form in ["csv", "jsonl"]:
            with (
                open(form, "wb") as out,
                subprocess.Popen(
                    [FENDEX, "convert", "--to", form, "--threads", "1", "-q"], stdin=subprocess.PIPE, stdout=out
                ) as running,
            ):
                running.stdin.write(table * 3)
                # A pipe holds at most 1 MiB, so the program has read most of that by now.
                self.assertGreater(Path(form).stat().st_size, len(table))

    def test_a_quiet_move_is_assumed(self):
        only_captures = "7k/8/8/8/8/8/6q1/7K w - -"
        text = lines("fen,score,result", "4k3/P7/8/8/8/8/1p6/R3K3 w - -,1,1-0", f"{only_captures},1,1-0")
        self.refused("convert", "-o", "o.binpack", stdin=text, saying="--assume move=quiet")
        totals = self.summary("convert", "-o", "o.binpack", "--assume", "move=quiet", stdin=text)
        self.assertEqual((totals["kept"], totals["incomplete"]), (1, 1))
        self.assertEqual(self.summary("canon", "o.binpack", "--where", "not capture and not promotion")["records"], 1)
