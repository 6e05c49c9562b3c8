"""--columns, and the columns that --fill joins."""

import csv
import io
import json

from support import E4, KINGS, ROOK, START, Case, lines

PUZZLE = "r5k1/pp3p1p/2b2qp1/3pr3/8/4P2P/R1PN1PP1/Q3K2R w K - 0 19,a2a7 e5e3"
PUZZLE_HEADER = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl"


class Columns(Case):
    def rows(self, *words):
        return list(csv.DictReader(io.StringIO(self.run_fendex(*words).out)))

    def test_every_form_gives_its_columns_to_every_other(self):
        sources = {
            "a.csv": lines("fen,score,depth,theme", f'{START},12,30,"fork, pin"'),
            "a.jsonl": lines(json.dumps({"fen": START, "score": 12, "depth": 30, "theme": "fork, pin"})),
            "a.json": json.dumps([{"fen": START, "score": 12, "depth": 30, "theme": "fork, pin"}], indent=1),
            "a.epd": lines(f'{START} ce 12; depth 30; theme "fork, pin";'),
            "a.pgn": '[depth "30"]\n[theme "fork, pin"]\n\n{[%eval 0.12]} *\n',
        }
        for name, content in sources.items():
            for form in ["csv", "jsonl", "epd", "pgn"]:
                with self.subTest(name=name, form=form):
                    words = ["convert", self.write(name, content), "--to", form, "--take", "all"]
                    carried = self.run_fendex(*words, "--columns", "all")
                    again = ["convert", "--to", "jsonl", "--columns", "theme,depth", "--from", form]
                    [row] = self.json_lines(*again, stdin=carried.stdout)
                    self.assertEqual(
                        (row["score"], list(row.items())[-2:]), (12, [("theme", "fork, pin"), ("depth", 30)])
                    )
                    is_carried = name != "a.pgn" and (form != "epd" or name == "a.epd")
                    words += ["--label", "none"]
                    self.assertEqual("fork, pin" in self.run_fendex(*words).out, is_carried)
                    self.assertNotIn("fork, pin", self.run_fendex(*words, "--columns", "none").out)

    def test_nothing_is_said_where_nothing_is_dropped(self):
        self.write("a.csv", lines("fen,score,depth,empty", f"{START},1,30,"))
        self.write("a.epd", lines(f'{START} bm e4; id "a"; hmvc 3; fmvn 9;'))
        for words in ["a.csv --to csv", "a.csv --to fen", "a.csv --to epd --label depth", "a.epd --to csv --label id"]:
            self.assertNotIn("warning", self.run_fendex("convert", *words.split()).err, words)

    def test_a_late_column_is_in_the_header(self):
        self.write("a.epd", f"{START} acd 1;\n" * 20000 + f'{E4} c0 "late";\n')
        rows = self.rows("convert", "a.epd", "--to", "csv", "--threads", 2)
        self.assertEqual([(row["acd"], row["c0"]) for row in rows[-2:]], [("1", ""), ("", "late")])
        self.assertEqual(self.run_fendex("convert", "a.epd", "--to", "epd").stdout, self.files()["a.epd"])

    def test_a_column_is_numbers_only_if_all_of_it_is(self):
        self.write("a.csv", lines("fen,n,code,Round,x", f"{START},1,12,1.10,1.5", f"{E4},NA,007,2,2"))
        self.write("b.jsonl", lines(json.dumps({"fen": ROOK, "text": "12", "deep": {"a": [1]}, "flag": True})))
        rows = self.json_lines("convert", "a.csv", "b.jsonl", "--to", "jsonl", "--columns", "all")
        self.assertEqual(
            [list(row.values())[6:] for row in rows],
            [
                [1, "12", "1.10", 1.5, None, None, None],
                [None, "007", "2", 2, None, None, None],
                [None, None, None, None, "12", {"a": [1]}, True],
            ],
        )

    def test_a_name_that_is_taken_gets_an_underscore(self):
        self.write("a.csv", lines("fen,eval,score,x,x,,count", f"{START},5,6,7,8,9,10"))
        [row] = self.rows("dedup", "a.csv", "--score", "eval", "--keep", "mean")
        self.assertEqual(
            {name: value for name, value in row.items() if value and name != "fen"},
            {"score": "5", "score_": "6", "x": "7", "x_": "8", "column_6": "9", "count_": "10", "count": "1"},
        )

    def test_text_stays_text(self):
        self.write("a.jsonl", lines(json.dumps({"fen": START, '=a"]\n': '=1+1";\n] bm e4;', "long": "x" * 300})))
        words = ["convert", "a.jsonl", "--columns", "all", "--to"]
        self.assertEqual(self.rows(*words, "csv")[0]["'=a\"]\n"], "'=1+1\";\n] bm e4;")
        epd = self.run_fendex(*words, "epd")
        self.assertEqual(epd.out, f'{START} Xa___ "=1+1\'; ] bm e4;"; long "{"x" * 255}";\n')
        self.assertIn("over 255 bytes", epd.err)
        self.assertIn('\n[Xa___ "=1+1\\"; ] bm e4;"]\n', self.run_fendex(*words, "pgn").out)

    def test_named_columns_may_be_nested_or_missing(self):
        evals = [{"depth": 9, "pvs": [{"cp": 1, "line": "e2e4"}]}, {"depth": 20, "pvs": [{"cp": 2, "line": "d2d4"}]}]
        self.write("a.jsonl", lines(json.dumps({"fen": START, "evals": evals})))
        done = self.run_fendex("convert", "a.jsonl", "--to", "csv", "--columns", "depth")
        self.assertEqual(done.out.splitlines()[1], f"{START} 0 1,2,,,d2d4,,20")
        self.refused("convert", "a.jsonl", "-o", "a.csv", "--columns", "depth,dpeth", saying="'dpeth'")

    def test_too_many_columns_are_refused(self):
        self.write("a.epd", lines(*(f"{START} c{number} 1;" for number in range(10, 1100))))
        self.refused("convert", "a.epd", "-o", "a.csv", "--columns", "all", saying="over 1,024")
        self.assertEqual(len(self.rows("convert", "a.epd", "--to", "csv", "--columns", "none")), 1090)

    def test_lichess_files_with_other_last_columns_merge_into_their_own_layout(self):
        other = f"{START} 0 1,e2e4 e7e5"
        self.write("old.csv", lines(PUZZLE_HEADER, f"00001,{PUZZLE},1500,75,-5,9,fork,url"))
        new = [f"b,{PUZZLE},1600,75,90,9,pin,url,Polish,2024-01-01", f"c,{other},900,75,90,9,pin,url,,"]
        self.write("new.csv", lines(PUZZLE_HEADER + ",OpeningTags,DailyDate", *new))
        first = f"00001,{PUZZLE},1500,75,-5,9,fork,url,"
        header = PUZZLE_HEADER + ",OpeningTags,DailyDate"
        self.assertEqual(self.run_fendex("dedup", "old.csv", "new.csv").out, lines(header, first + ",", new[1]))
        filled = self.run_fendex("dedup", "old.csv", "new.csv", "--fill")
        self.assertEqual(filled.out, lines(header, first + "Polish,2024-01-01", new[1]))
        self.write("plain.csv", lines("fen,x", f"{START},1"))
        self.refused("dedup", "old.csv", "plain.csv", "--fill", "-o", "out.csv", saying="holds Lichess puzzles and")

    def test_suites_join_their_operations(self):
        self.write(
            "a.epd", lines(f'{START} c9 "e4 d4"; resign; hmvc 4;', f'{START} bm e4 d4; am f3; id "b"; c0 "x y";')
        )
        expected = f'{START} bm e4 d4; am f3; id "b"; c9 "e4 d4"; resign; hmvc 4; c0 "x y";\n'
        self.assertEqual(self.run_fendex("dedup", "a.epd", "--fill").out, expected)

    def test_moves_turn_with_the_board(self):
        image = "3k3r/8/8/8/8/8/1p6/3K4 b - -"
        self.write(
            "a.epd", lines("4k3/6P1/8/8/8/8/8/R3K3 w - - acd 1;", f"{image} bm Rh2 b1=B; am Rf8; ce 5; pv Rh2 Ke1;")
        )
        filled = self.run_fendex("dedup", "a.epd", "--fill", "--symmetry", "all")
        self.assertEqual(filled.out, "4k3/6P1/8/8/8/8/8/R3K3 w - - bm Ra7 g8=B; am Rc1; pv Ra7 Kd8; ce 5; acd 1;\n")
        [row] = self.rows("dedup", "a.epd", "--fill", "--symmetry", "all", "--to", "csv", "--columns", "all")
        self.assertEqual([row[name] for name in ["move", "bm", "am", "pv"]], ["a1a7", "", "", ""])

    def test_a_gift_gives_no_illegal_move_and_beats_an_assumption(self):
        self.write("a.csv", lines("fen,move,result", f"{ROOK[:-3]}- -,,", f"{ROOK},e1c1,0.0", f"{KINGS},,"))
        rows = self.rows("dedup", "a.csv", "--fill", "--ignore", "castling", "--assume", "result=0.5")
        self.assertEqual([(row["move"], row["result"]) for row in rows], [("", "0.0"), ("", "0.5")])

    def test_lines_keep_their_own_form(self):
        for own, expected in [
            ([" | 10 | 1.0 | 7 | x", " | 21 | 0.5 | 8"], " | 16 | 0.5 | 7 | x"),
            ([" [1.0] 10", " [0.5] 21"], " [0.75] 16"),
            ([" ce 10; acd 3;", " ce 21;"], " ce 16; acd 3;"),
        ]:
            text = lines(*(f"{START} 3 9{rest}" for rest in own))
            self.assertEqual(self.run_fendex("dedup", "--keep", "mean", stdin=text).out, f"{START} 3 9{expected}\n")

    def test_a_game_takes_tags_and_result_from_its_copies(self):
        moves = "1. Nf3 {kept} Nf6 2. Ng1 Ng8 " + " ".join(["Nf3 Nf6 Ng1 Ng8"] * 5)
        bare = moves.replace("{kept}", "")
        players = '[White "Ann"]\n[Black "Bob"]\n'
        self.write(
            "a.pgn",
            f'[Event "?"]\n{players}\n{moves} *\n\n'
            f'[Event "Cup"]\n{players}[PlyCount "24"]\n[ECO "A05"]\n\n{bare} 1-0\n\n'
            f'{players}[ECO "A04"]\n[WhiteElo "2000"]\n\n{bare} *\n\n[Event "Alone"]\n\n1. e4 *\n',
        )
        expected = (
            f'[Event "Cup"]\n[Site "?"]\n[Date "????.??.??"]\n[Round "?"]\n{players}[Result "1-0"]\n'
            f'[ECO "A05"]\n[WhiteElo "2000"]\n\n{moves} 1-0\n\n[Event "Alone"]\n\n1. e4 *\n\n'
        )
        for take in ["game", "moves", "end"]:
            self.assertEqual(self.run_fendex("dedup", "a.pgn", "--fill", "--take", take).out, expected, take)
