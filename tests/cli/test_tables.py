"""CSV, JSON Lines, JSON documents, and puzzles in each."""

import csv
import io
import itertools
import json

from support import E4, KINGS, ROOK, START, Case, generated, lines

TABLE = [["id", "note", "fen"], ["é1", 'a, "b"; c', ROOK + " 0 1"], ["#2", "two\nlines", KINGS], ["3", "", E4]]
PUZZLES = [
    ["aaaaa", "7k/5ppp/8/8/8/8/8/R3K3 b - - 0 1", "h8g8 a1a8"],
    ["bbbbb", "5k2/5ppp/8/8/8/8/8/R3K3 b - - 0 1", "f8g8 a1a8"],
]
PUZZLE = "6k1/5ppp/8/8/8/8/8/R3K3 w - -"


def saved(rows, **style):
    text = io.StringIO()
    csv.writer(text, **style).writerows(rows)
    return text.getvalue()


class Csv(Case):
    def test_one_table_saved_in_many_ways(self):
        tops = [[], [["My table"], []], [["Title, with commas", "", ""], ["", "", ""]]]
        for separator, quoting, end, top, case in itertools.product(
            ",;\t", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL], ["\n", "\r\n"], tops, [str.lower, str.upper]
        ):
            text = saved(
                [*top, map(case, TABLE[0]), *TABLE[1:]], delimiter=separator, quoting=quoting, lineterminator=end
            )
            first = len(top) + 2
            self.assertEqual(
                self.records(text), [(first, ROOK, "é1"), (first + 1, KINGS, "#2"), (first + 3, E4, "3")], text
            )

    def test_columns_without_names_that_we_know(self):
        self.assertEqual(self.records(lines(f"{ROOK},1.0,x", f"{KINGS},0.5,")), [(1, ROOK, "1.0,x"), (2, KINGS, "0.5")])
        self.assertEqual(self.records(lines(f"{ROOK}\t35\t1")), [(1, ROOK, "35,1")])
        self.assertEqual(self.records(lines("score;board", f"1,5;{ROOK}")), [(2, ROOK, "1,5")])
        self.assertEqual(self.records(lines("FEN", ROOK)), [(2, ROOK, None)])

    def test_a_bad_first_row_is_no_header(self):
        self.assertEqual(
            self.records(lines("1,4k3/9/8/8/8/8/8/4K3 w - -", "2,", f"3,{ROOK}"), status=1), [(3, ROOK, "3")]
        )
        self.assertEqual(self.rejects, [(1, "rank-width"), (2, "not-fen")])

    def test_two_fen_columns_need_a_choice(self):
        text = lines("before,after,move", f"{START},{E4},e4")
        self.refused("canon", self.write("input", text), saying="--column")
        self.assertEqual(self.records(text, "--column", "AFTER", "--label", "3"), [(2, E4, "e4")])
        self.refused("canon", "input", "--column", "board", saying="before,after,move")

    def test_an_unclosed_quote_costs_one_line(self):
        for last in [f'3,{E4},"z"', f"3,{E4},z"]:
            self.assertEqual(
                self.records(lines("id,fen,x", f'1,{ROOK},"oops', f"2,{KINGS},y", last), status=1),
                [(3, KINGS, "2"), (4, E4, "3")],
            )
            self.assertEqual(self.rejects, [(2, "syntax")])

    def test_line_breaks_in_cells_across_blocks(self):
        fens = generated("fen", 9000).decode().splitlines()
        rows = self.records(saved([TABLE[0], *([n, f"x\n{n},,{KINGS}\n", fen] for n, fen in enumerate(fens))]))
        self.assertEqual([(line, label) for line, _, label in rows], [(2 + 3 * n, str(n)) for n in range(9000)])

    def test_a_column_of_moves(self):
        text = lines("name\tpgn", "King's Pawn\t1. e4", "Wrong\t1. e5")
        self.assertEqual(self.records(text, "--moves", "pgn", status=1), [(2, E4, "King's Pawn")])
        self.assertEqual(self.records(text, "--moves", "2", "--play", "0")[0], (2, START, "King's Pawn"))
        self.assertEqual(self.records(text, status=1), [(2, E4, "King's Pawn")])
        self.write("input", text.replace("pgn", "opening"))
        self.refused("index", "input", "-o", "x.db", saying="--moves")


class Json(Case):
    def test_lines(self):
        text = lines(
            json.dumps({"id": "é😀", "deep": {"FEN": ROOK}}).replace("/", "\\/"),
            "",
            json.dumps({"evals": [{"depth": 30, "fen": E4}], "fen": KINGS, "id": 7}),
            '{"fen": "%s",}' % E4,
            '{"id": 1}',
            '{"a":' + "[" * 300 + "]" * 300 + "}",
        )
        self.assertEqual(self.records(text, status=1), [(1, ROOK, "é😀"), (3, KINGS, "7")])
        self.assertEqual(self.rejects, [(4, "syntax"), (5, "not-fen"), (6, "too-long")])
        self.assertEqual(self.records(text, "--label", "depth", status=1)[1], (3, KINGS, "30"))

    def test_documents(self):
        document = {
            ROOK: {"id": "named"},
            "list": [{"at": {"board": KINGS}, "id": 5}, E4],
            "url": "https://a.b/c/d/e/f",
        }
        for indent in [None, 1]:
            self.assertEqual(
                {row[1:] for row in self.records(json.dumps(document, indent=indent))},
                {(ROOK, "named"), (KINGS, "5"), (E4, None)},
            )

    def test_a_document_of_many_blocks(self):
        items = [{"fen": fen, "id": n} for n, fen in enumerate(generated("fen", 9000).decode().splitlines())]
        text = json.dumps({"about": "x", "items": items}, indent=1)
        self.assertEqual(
            [(line, label) for line, _, label in self.records(text)], [(5 + 4 * n, str(n)) for n in range(9000)]
        )
        self.assertEqual(len(self.records(text[:-5], status=1)), 9000)
        self.assertEqual([code for _, code in self.rejects], ["syntax"])


class Puzzles(Case):
    def test_every_shape_is_taken_after_the_set_up_move(self):
        names = ["PuzzleId", "FEN", "Moves"]
        objects = [dict(zip(names, row)) for row in PUZZLES]
        shapes = [saved([names, *PUZZLES]), lines(*map(json.dumps, objects)), json.dumps(objects, indent=1)]
        shapes += [
            saved([row + [1500, 80, 90, 100, "mate", "url", "", ""][:extra] for row in PUZZLES]) for extra in (6, 7, 8)
        ]
        shapes += [shapes[0].replace("PuzzleId", "Puzzle ID"), shapes[1].replace("PuzzleId", "puzzle_id")]
        shapes += [shapes[-3].replace("1500", "1 500.0")]
        for text in shapes:
            self.assertEqual([row[1:] for row in self.records(text)], [(PUZZLE, "aaaaa"), (PUZZLE, "bbbbb")])
            self.assertIn("--play 0", self.done.err)
        self.assertEqual(len({row[1] for row in self.records(shapes[0], "--play", "0")}), 2)
        self.assertEqual(
            {row[1] for row in self.records(shapes[0], "--play", "all")}, {"R5k1/5ppp/8/8/8/8/8/4K3 b - -"}
        )

    def test_the_report_says_that_puzzles_match_by_symmetry(self):
        mirrored = ["ccccc", "k7/ppp5/8/8/8/8/8/3K3R b - - 0 1", "a8b8 h1h8"]
        text = saved([["PuzzleId", "FEN", "Moves"], PUZZLES[0], mirrored])
        [group] = self.json_lines("dupes", "-", "--symmetry", "mirror", "--format", "json", stdin=text)
        self.assertEqual(
            [(each["at"][0]["label"], each["differs"]) for each in group["spellings"]],
            [("aaaaa", []), ("ccccc", ["symmetry", "moves"])],
        )

    def test_a_quoted_cell_whose_lines_start_with_fens(self):
        for separator, header, order, count, rest in itertools.product(
            ",;\t|", [[], [["fen", "note"]], [["board", "note"]]], [1, -1], [2, 300], ["", ",x"]
        ):
            note = '"see\n' + f"{E4} 0 1{rest}\n" * count + 'the end"'
            text = lines(*(separator.join(row[::order]) for row in [*header, [ROOK, note], [KINGS, note]]))
            self.assertEqual(self.run_fendex("canon", stdin=text).out, lines(ROOK, KINGS), text[:200])
