"""FENs among other text, and the messages that name a cause and its cure."""

import urllib.parse

from support import BLOCK, E4, KINGS, ROOK, START, Case, lines


class Text(Case):
    def test_lists_tables_and_urls_need_no_option(self):
        full = E4 + " 0 1"
        for line, label in [
            (f"King's Pawn: {full}", "King's Pawn"),
            (f"12. {full}.", "12"),
            (f"3) **{E4}** a bad move", "3) a bad move"),
            (f"| 7 | `{full}` | open |", "7 open"),
            ("https://lichess.org/editor/" + full.replace(" ", "_") + "?color=white", None),
            ("see x.org/a?fen=" + urllib.parse.quote_plus(full) + "&flip=1", None),
            ("<td>" + urllib.parse.quote(full) + "</td>", None),
        ]:
            [(number, key, found)] = self.records(lines("A title", line))
            self.assertEqual((number, key, label and found), (2, E4, label), line)

    def test_several_on_a_line_and_a_title_from_an_earlier_block(self):
        count = BLOCK // len(KINGS) + 1
        rows = self.records(lines("# Endings", *[KINGS] * count, f"{ROOK} or {E4}"), "--from", "text")
        self.assertEqual(
            rows[count - 1 :], [(count + 1, KINGS, "Endings"), (count + 2, ROOK, "or"), (count + 2, E4, "or")]
        )
        done = self.run_fendex(
            "dedup", "--from", "text", stdin=lines("Title", f"a {ROOK}", f"b {ROOK}", f"{ROOK}; {E4}")
        )
        self.assertEqual(done.out, lines("Title", f"a {ROOK}", f"; {E4}"))

    def test_a_mistyped_fen_in_prose_is_rejected(self):
        self.records(
            lines("On 1/2/2020, see a/b/c/d/e/f/g/h/i:", f"x {ROOK}", "y " + ROOK.replace("R3", "X3")), status=1
        )
        self.assertEqual(self.rejects, [(3, "piece")])

    def test_bars_moves_after_the_side_and_a_trailing_nul(self):
        self.assertEqual(self.records(lines("id | fen", "---+---", f"7 | {ROOK}")), [(3, ROOK, "7")])
        self.assertEqual(
            self.records(KINGS[:-4] + " Kd2 Kd7\n" + ROOK + "\0\n\0\0"), [(1, KINGS, "Kd2 Kd7"), (2, ROOK, None)]
        )

    def test_a_variant_column(self):
        text = lines("Variant,fen", f"Standard,{ROOK}", f"Atomic,{ROOK}", "Chess960,4k3/8/8/8/8/8/8/RK6 w Q -")
        self.assertEqual([row[1] for row in self.records(text, status=1)], [ROOK, "4k3/8/8/8/8/8/8/RK6 w A -"])
        self.run_fendex("verify", "records.db")
        self.records(f'{{"fen":"{ROOK}","variant":"standard"}}\n{{"fen":"{ROOK}","variant":"horde"}}', status=1)
        self.assertEqual(self.rejects, [(2, "variant")])
        self.assertEqual(len(self.records(lines("Variant,fen", f"Najdorf,{ROOK}"))), 1)

    def test_doubts_and_idle_options_are_named(self):
        for text, options, saying in [
            (f"{ROOK}; {E4}", [], "1 line with a second FEN"),
            (ROOK + " 1", [], "use --label 1"),
            ('["e4"]', [], "holds no position"),
            ("White,san\nA,1. e4 e5", ["--skip-bad"], "with --moves"),
            ('{"san":"e4 e5"}\n{"san":"d4"}', ["--skip-bad"], "with --moves"),
            (f"Title\n{ROOK}", ["--skip-bad"], "--from text"),
            ('[FEN "4k3/8/8/8/8/8/8/5KR1 w K -"]\n1. O-O', ["--skip-bad"], "use --chess960"),
        ]:
            self.assertIn(saying, self.run_fendex("canon", *options, stdin=text).err)
        self.assertEqual(self.records(ROOK + " 1", "--label", "1"), [(1, ROOK, "1")])
        self.assertEqual(self.done.err, "")
        self.assertIn("dropped 1 rejected", self.run_fendex("dedup", "--skip-bad", stdin=lines(START, "x")).err)

    def test_a_puzzle_file_without_a_header_has_its_names(self):
        row = f"abc,{START},e2e4 e7e5,1500,80,95,7,opening,https://lichess.org/x"
        self.assertEqual(self.records(row, "--label", "Popularity"), [(1, E4, "95")])

    def test_check_goes_by_the_records_own_move(self):
        turned = "6K1/5PPP/8/8/8/8/5ppp/1r4k1 b - -"
        for rest, codes in [("", ["upside-down"]), (" bm Rb8+;", []), (" bm Rc3;", ["upside-down", "illegal-move"])]:
            found = self.json_lines("check", "-", "--format", "json", stdin=turned + rest, status=int(bool(codes)))
            self.assertEqual([each["code"] for each in found], codes)

    def test_aligned_keys(self):
        for text, keys in [
            (lines("# a", ROOK, "", "bad", E4) + " ", ["", ROOK, "", "", E4, ""]),
            (lines("id,fen", f'"a\nb",{ROOK}', ",", f"c,{E4}"), ["", ROOK, "", E4]),
            (lines(*[KINGS, ""] * (BLOCK // 20)), [KINGS, ""] * (BLOCK // 20)),
        ]:
            self.assert_same(self.run_fendex("canon", "--aligned", "--skip-bad", stdin=text).out, lines(*keys))
