"""Scores, results and moves are read rightly, or counted as unread."""

import csv
import io
import json
import random
import re
from pathlib import Path

from support import E4, KINGS, ROOK, START, Case, generated, lines

STOP = object()
ODDS = START.replace("RNBQ", "R1BQ")
LADDER = '[FEN "8/8/8/7k/R7/1R6/8/K7 w - - 0 1"]\n'
LADDER_MOVES = "Rb5+ Kg6 Ra6+ Kf7 Rb7+ Ke8 Ra8#".split()
SCALES = {"points": ["0", "0.5", "1"], "signs": ["-1", "0", "1"], "halves": ["0", "1", "2"]}
SCALES |= {"decimals": ["0.0", "0.5", "1.0"], "pgn": ["0-1", "1/2-1/2", "1-0"], "sides": ["black", "draw", "white"]}


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


class Fields(Case):
    def read(self, content, names, *options):
        words = ["convert", "--to", "jsonl", "--summary", "totals", "--force", *options]
        self.done = self.run_fendex(*words, stdin=content)
        self.totals = json.loads(Path("totals").read_text())
        rows = [[json.loads(line)[name] for name in names.split()] for line in self.done.out.splitlines()]
        return [tuple(row) if " " in names else row[0] for row in rows]

    def cells(self, name, values, wanted, *options, saying=None):
        """The values are read alike as a column, as a member, and on lines."""
        for text in [
            table([["fen", name], *([ROOK, value] for value in values)], ";"),
            lines(*(json.dumps({"fen": ROOK, name: value}) for value in values)),
            lines(*(f"{ROOK} | {value} | 1-0" if name == "score" else f"{ROOK} | 70 | {value}" for value in values)),
        ]:
            if wanted is STOP:
                self.assertRegex(self.run_fendex("convert", "--to", "csv", *options, stdin=text, status=2).err, saying)
                continue
            self.assertEqual(self.read(text, name, *options), wanted, text[:200])
            warnings = re.findall("warning: .*", self.done.err)
            self.assertEqual(len(warnings), saying is not None, warnings)
            self.assertRegex("".join(warnings), saying or "^$")

    def test_a_random_table_reads_back_in_every_dialect(self):
        chance = random.Random(21)
        positions = self.read(generated("plain", 400), "fen move")
        for _ in range(150):
            pawns, movers = chance.randrange(2), chance.randrange(2)
            scale = chance.choice(list(SCALES))
            rows, wanted, spoilt = [], [], 0
            for number, (fen, move) in enumerate(chance.sample(positions, 30)):
                sign = -1 if movers and " b " in fen else 1
                score, mate, halves = chance.randrange(-900, 900) | 1, None, number % 3
                cells = [f"{sign * score / 100:+.2f}" if pawns else str(sign * score), None, move]
                if chance.random() < 0.1:
                    score, mate = None, chance.choice([-3, 2, 11])
                    cells[0] = chance.choice(["#{}", "mate {}", "#{:+}"]).format(sign * mate)
                cells[1] = SCALES[scale][halves]
                halves = halves if sign == 1 or scale in ("sides", "pgn") else 2 - halves
                values = [(score, mate), halves / 2, move]
                if number > 2 and chance.random() < 0.15:
                    column, is_spoilt = chance.randrange(3), chance.randrange(2)
                    cells[column] = ["unclear", "adjourned", "a1a1"][column] if is_spoilt else chance.choice(["NA", ""])
                    values[column] = None if column else (None, None)
                    spoilt += is_spoilt
                rows.append([fen, *cells])
                wanted.append((fen, *values[0], *values[1:]))
            header = chance.choice([["fen", "score", "result", "move"], ["FEN", "Eval", "WDL", "BM"]])
            order = chance.sample(range(4), 4)
            text = chance.choice(
                [
                    table(([row[n] for n in order] for row in [header, *rows]), chance.choice(",;\t|")),
                    lines(*(json.dumps(dict(zip(header, row))) for row in rows)),
                    json.dumps([{"position": dict(zip(header, row))} for row in rows], indent=chance.choice([None, 1])),
                    lines(*(" | ".join(row) for row in rows)),
                ]
            )
            found = self.read(text, "fen score mate result move", "--pov", "mover" if movers else "white")
            self.assertEqual((found, self.totals["unread"]), (wanted, spoilt), text)

    def test_units(self):
        self.cells("score", ["0.35", "-1", "cp 42"], [35, -100, 42])
        self.cells("score", ["35.0", "-1.0", "6.66E+02", "1.13e2"], [35, -1, 666, 113])
        self.cells("score", ["3", "-1"], [300, -100], "--unit", "pawns")
        self.cells("score", ["12.5", "-1.0"], [13, -1], "--unit", "cp")
        self.cells("score", ["0,35", "inf", "\\N", "NaN"], [35, 10**9, None, None])
        self.cells("score", ["0.5", "250"], STOP, saying="pawns or centipawns.*--unit")
        self.cells("score", ["1,250", "35"], STOP, saying="'1,250'.*thousands.*--unit")
        self.cells("score", ["1,250"], [1250], "--unit", "cp")
        self.cells("score", ["e4", "1", "1"], [None, 1, 1], saying="1 score is unread, namely 'e4'")
        late = [""] * 12000 + ["1.5", "1.0", "35"]
        self.cells("score", late, STOP, saying=":1200.*'1.5'.*--unit")
        self.assertEqual(self.read(f"fen,cp\n{ROOK},3", "score", "--unit", "pawns"), [300])
        self.assertEqual(self.read(f"{ROOK} ce 0.35;", "score", "--unit", "pawns"), [35])
        text = lines("fen,score", f"{ROOK},5", f"{ROOK},inf", f"{ROOK},1e12")
        self.assertEqual(self.run_fendex("dedup", "--keep", "max", stdin=text).out, lines("fen,score", f"{ROOK},inf"))

    def test_results(self):
        self.cells("result", ["1", "0"], [1, 0])
        self.cells("result", ["½-½", "White"], [0.5, 1])
        self.cells("result", ["0.62", "1", "*"], [0.62, 1, None])
        self.cells("result", ["0.62", "1", "35"], [None, 1, None], saying="2 results are unread")
        self.cells("result", ["1", "0"] * 5000 + ["-1"], STOP, saying="another scale")
        self.assertEqual(self.read(f"{E4} [0.62]", "result", "--pov", "mover"), [0.38])
        for form, back, altered in [("texel", 0.8, 0), ("csv", 0.8, 0), ("marlin", 1, 1), ("epd", 1, 1)]:
            done = self.run_fendex("convert", "--to", form, stdin=f"{ROOK} | 1 | 0.8")
            self.assertEqual(self.read(done.stdout, "result"), [back])
            self.assertEqual(done.err.count("cannot hold a result that is a fraction"), altered)
        games = [{"winner": "black", "status": "mate"}, {"status": "outoftime"}, {"status": "aborted"}]
        text = lines(*(json.dumps({"moves": "e4", **game}) for game in games))
        for options in [[], ["--result", "winner"]]:
            self.assertEqual(self.read(text, "result", "--take", "end", *options), [0, 0.5, None])
        for text in [f'{ROOK} c9 "a1a8 a1a7";', f"fen,winner\n{ROOK},Ann", f"{ROOK} [mate in 3]"]:
            self.assertEqual((self.read(text, "result"), self.totals["unread"]), ([None], 0))
        self.assertEqual((self.read('[Result "1-O"]\n1. e4', "result"), self.totals["unread"]), ([None] * 2, 1))

    def test_cells_without_names(self):
        for shape in [" | {1} | {0}", " | {0} | {1}", " {1} {0}", ";{0};{1}", ",{1},{0}", " [{1}] {0}"]:
            for results in [["1", "0.5", "0"], ["1-0", "1/2-1/2", "0-1"]]:
                text = lines(*(f"{ROOK} 0 1" + shape.format(*pair) for pair in zip([48, -7, 1], results)))
                self.assertEqual(self.read(text, "score result"), [(48, 1), (-7, 0.5), (1, 0)], text)
        self.assertEqual(self.read(lines(f"{ROOK} | a1a8 | 45 | 1"), "move score result"), [("a1a8", 45, 1)])
        self.assertEqual(self.read(lines(f"{ROOK} 0 1 0.5", f"{ROOK} 0 1 -2.5"), "result"), [None, None])
        self.refused("convert", "--to", "csv", stdin=lines(f"{ROOK} | 1.0", f"{ROOK} | 0.0"), saying="--result 1")
        self.assertEqual(self.read(f"{ROOK} | 1.0", "score result", "--result", "1"), [(None, 1)])

    def test_moves(self):
        text = lines("fen,move", f"{ROOK},a1a8", f"{ROOK},a1b8", f"{ROOK},Kd2", f"{ROOK},(none)")
        self.assertEqual((self.read(text, "move"), self.totals["unread"]), (["a1a8", None, "e1d2", None], 1))
        text = lines("fen,move", f"{ROOK},a1a8", f"{E4},e4", f"{KINGS},Kd7")
        self.assertEqual((self.read(text, "move"), self.totals["unread"]), ([None] * 3, 3))
        self.assertIn("no column of moves", self.done.err)
        self.assertEqual(self.run_fendex("check", "-", stdin=text, status=1).out.count("[illegal-move]"), 2)
        text = lines(f"{ROOK} bm Ra8 Rb8; am Ra7 Qa1;", f"{ROOK} am Ra7; pv Ra8+ Ke7 Rh1;")
        self.assertEqual(self.summary("convert", "--to", "epd", stdin=text)["unread"], 3)

    def test_json_takes_nothing_from_other_positions(self):
        evals = [{"pvs": [{"cp": 1}], "knodes": 5, "depth": 9}]
        evals += [{"pvs": [{"mate": 4}, {"cp": 3}], "knodes": 7, "depth": 20}]
        for value, wanted in [
            ({"puzzle": {"fen": ROOK}, "game": {"analysis": [{"eval": 18}]}, "score": 5}, (5, None)),
            ({"steps": [{"score": 1}, {"fen": ROOK, "info": {"cp": 2}}, {"mate": 3}]}, (2, None)),
            ({"fen": ROOK, "pvs": [{"cp": 6}, {"cp": 1}]}, (6, None)),
            ({"fen": ROOK, "evals": evals}, (None, 4)),
        ]:
            self.assertEqual(self.read(json.dumps(value), "score mate"), [wanted], value)
        for separators in [(",", ":"), (", ", ": ")]:
            text = json.dumps({"fen": ROOK, "evals": evals}, separators=separators)
            for name, label in [("depth", "20"), ("knodes", "7")]:
                self.assertEqual(self.read(text, "label", "--label", name, "--where", 'field("knodes") = 7'), [label])

    def test_epd(self):
        text = lines(f"{E4} ce 32764; hmvc 12; fmvn 40;", f"{E4} ce -32763;", f"{ROOK} bm #3;", f"{ROOK} ce 32000;")
        self.assertEqual(self.read(text, "score mate"), [(None, -2), (None, 2), (None, 3), (32000, None)])
        self.assertEqual(self.read(text, "fen", "--where", "ply >= 0"), [f"{E4} 12 40"])
        self.refused("canon", "--where", "ply < 9", stdin=ROOK, saying="'ply', which has no value")
        text = lines("id,fen,score", f",{ROOK},#-2", f",{ROOK},#2", f",{E4},40000", f"{'é' * 200},{KINGS},")
        done = self.run_fendex("convert", "--to", "epd", stdin=text)
        self.assertEqual(
            done.out, lines(f"{ROOK} ce -32763;", f"{ROOK} dm 2;", f"{E4} ce -32000;", f'{KINGS} id "{"é" * 127}";')
        )
        self.assertIn("wrote 2 records with the nearest", done.err)

    def test_two_values_for_one_field(self):
        rows = [["fen", "cp", "mate"], [ROOK, 0, -2], [ROOK, 35, 0], [ROOK, 0, 0], [ROOK, 900, 3]]
        self.assertEqual(self.read(table(rows), "score mate"), [(None, -2), (35, None), (0, None), (900, None)])
        self.assertIn(":5: 1 score is unread, namely '3': it is a mate beside a score", self.done.err)
        self.assertEqual(self.read('[Result "1-0"]\n\n1. e4 0-1\n', "result"), [1, 1])
        self.assertIn("1 result is unread, namely '0-1'", self.done.err)

    def test_numbers_that_nothing_explains_are_named(self):
        self.assertEqual(self.read(lines(f"{ROOK},327,2", f"{START},-4,0"), "score"), [327, -4])
        self.assertEqual(self.read(lines(f"{ROOK},327,2", f"{START},4,0"), "score"), [None, None])
        self.assertRegex(self.done.err, "2 scores are unread, the first '327': .*--score")
        self.cells("score", ["35", "12", "0.5", "-20"], STOP, saying="--unit")
        self.assertEqual(self.read(lines(f"{ROOK} | 1 | 7", f"{ROOK} | 480 | 9"), "result", "--score", 2), [None] * 2)

    def test_comments_with_a_clock_or_a_decimal_comma(self):
        self.assertEqual(self.read("1. e4 {[%clk 0:01:00] +3.00/1} e5 {-0,50/9} *", "score"), [300, 50, None])

    def test_assume(self):
        text = lines(f"{E4} | #2", f"{E4} | | 1-0", f"{E4} | 5 | 0-1")
        found = self.read(text, "score mate result", "--assume", "result=0.5,score=-10")
        self.assertEqual((found, self.totals["assumed"]), ([(None, 2, 0.5), (-10, None, 1), (5, None, 0)], 2))
        for wrong in ["result=2", "move=e2e4", "score=0.5", "result"]:
            self.refused("convert", "--to", "csv", "--assume", wrong, stdin=text, saying="--assume takes")

    def test_mates_in_comments_have_their_true_distance(self):
        def game(comment):
            plies = range(len(LADDER_MOVES), 0, -1)
            return LADDER + " ".join(
                f"{move} {{{comment.format(sign='-+'[left % 2], plies=left, moves=(left + 1) // 2)}}}"
                for move, left in zip(LADDER_MOVES, plies)
            )

        for comment, options in [
            ("{sign}M{plies}/20 0.1s", []),
            ("{sign}M{plies} 14/22 410 90210", []),
            ("(a line) {sign}M{moves}/9 1", []),
            ("{sign}#{moves}/9", []),
            ("d=9, wv=M{plies}, R50=50", ["--unit", "cp"]),
            ("{sign}M{moves}/20", []),
            ("(a line) {sign}M{plies}/20", []),
            ("+M{plies}/20", ["--pov", "white"]),
            ("{sign}M{plies}", ["--unit", "pawns"]),
        ]:
            self.assertEqual(self.read(game(comment), "mate", *options), [4, 3, 3, 2, 2, 1, 1, None], comment)
            self.assertNotIn("warning", self.done.err)

    def test_scores_in_comments(self):
        for text, options, wanted in [
            ("1. e4 {[%eval 0.21/14]} e6 {[%eval #-3/15]}", [], [None, 21, None]),
            ("1. e4 {[%eval 21]} e6 {[%eval 30]}", ["--pov", "mover", "--unit", "cp"], [None, 21, -30]),
            ("1. e4 {0.60} e6 {24/12}", [], [None, None, None]),
            ("1. e4 {0.60} e6 {1/2-1/2}", ["--unit", "pawns"], [60, None, None]),
            ("1. e4 {24/12} e6 {-31/9 1s}", ["--unit", "cp"], [24, 31, None]),
            ("1. e4 {+0.30/9} e5 {-0.40/9} 2. Nf3 {+0.50/9}", ["--max-ply", "1"], [30, 40]),
            ("1. e4 {+0.30/9} e5 2. Nf3 {+0.50/9}", ["--max-ply", "1", "--take", "end"], [None]),
        ]:
            self.assertEqual(self.read(text, "score", *options), wanted, text)
        self.read("1. e4 {[%eval high]}", "score")
        self.assertIn("1 score is unread, namely 'high'", self.done.err)

    def test_every_row_with_moves_is_a_game(self):
        games = [{"id": n, "moves": "e4", "lastFen": E4} for n in range(6000)]
        games[-1] |= {"initialFen": ODDS, "moves": "Rb1"}
        wanted = [E4] * 5999 + [ODDS.replace("R1BQ", "1RBQ").replace("w KQ", "b K")]
        rows = [[game.get(name, "NA") for name in games[-1]] for game in games]
        for text in [
            lines(*map(json.dumps, games)),
            json.dumps(games),
            json.dumps({"games": games}, indent=1),
            table([games[-1], *rows]),
            table([["id", "moves", "lastFen", "FEN"], *rows]),
        ]:
            for options in [[], ["--take", "end"]]:
                done = self.run_fendex("canon", "--moves", "moves", *options, stdin=text)
                self.assert_same(done.out.splitlines(), wanted)
        self.write("in", json.dumps(games))
        self.run_fendex("index", "in", "--moves", "moves", "--take", "all", "-o", "in.db")
        self.assertEqual(self.sql("in.db", "SELECT count(*) FROM games"), [(6000,)])
        huge = json.dumps([{"moves": "e4", **{str(n): "x" * 99 for n in range(9000)}}, {"moves": "e4"}])
        done = self.run_fendex("canon", "--moves", "moves", stdin=huge, status=1)
        self.assertEqual((done.out, done.err.count("[too-long]")), (lines(E4), 1))

    def test_a_game_in_json_starts_from_its_own_position(self):
        games = [{name: ODDS, "moves": "Rb1"} for name in ["start_fen", "initial_setup", "board"]]
        games += [{"initialFen": "startpos", "moves": "e4"}, {"finalFen": E4, "moves": "e4"}]
        done = self.run_fendex("canon", "--moves", "moves", stdin=lines(*map(json.dumps, games)))
        self.assertEqual(done.out, lines(*[ODDS.replace("R1BQ", "1RBQ").replace("w KQ", "b K")] * 3, E4, E4))
        game = {"black": {"result": 1, "score": 7}, "fen": ROOK, "result": 0}
        self.assertEqual(self.read(json.dumps(game), "score result"), [(None, 0)])

    def test_a_cell_with_tags_is_a_whole_game(self):
        pgn = f'[White "Ann"]\n[Result "0-1"]\n[FEN "{ODDS} 0 1"]\n\n1. Rb1 {{[%eval 0.5]}} 0-1\n'
        row = {"fen": E4, "pgn": pgn, "White": "Bob", "Result": "1-0", "url": "u"}
        for text in [json.dumps(row), json.dumps({"games": [row]}), table([row, row.values()])]:
            self.assertEqual(self.read(text, "score result", "--moves", "pgn", "--take", "all"), [(None, 0), (50, 0)])
            [(fen, result)] = self.read(text, "fen result", "--take", "end")
            self.assertEqual((fen[35:], result), ("1RBQKBNR b Kkq - 1 1", 0))
            written = self.run_fendex("convert", "--moves", "pgn", "--to", "pgn", stdin=text).out
            self.assertEqual(re.findall(r'(?:White|url) "(\w+)"', written), ["Ann", "u"])
        text = lines("moves,outcome", "e4,2", "d4,1")
        options = ["--moves", "moves", "--result", "outcome", "--take", "end"]
        self.assertEqual(self.read(text, "result", *options), [1, 0.5])

    def test_check_and_stats_show_the_reading(self):
        self.write("a.csv", lines("FEN,Eval,wdl", f"{ROOK},0.35,-1"))
        reading = lines(
            "a.csv is read as csv:",
            "  FEN: column FEN",
            "  score: column Eval, pawns, White's",
            "  result: column wdl, 1, 0 and -1, White's",
        )
        for verb in ["check", "stats"]:
            self.assertIn(reading, self.run_fendex(verb, "a.csv").out)
            self.assertIn("the mover's, mates in plies", self.run_fendex(verb, "-", stdin="1. e4 {+0.3/9}").out)
