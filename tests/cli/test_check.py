from support import BAD, E4, E4_IDLE, ROOK, START, Case, lines

ITALIAN = "r1bqk1nr/pppp1ppp/2n5/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQK2R"

MISTAKES = {
    BAD: ["rank-width"],
    "/".join(reversed(ITALIAN.split("/"))) + " w - -": ["upside-down"],
    E4_IDLE.replace(" b ", " w "): ["wrong-turn"],
    "4k3/8/8/8/8/8/4R3/4K3 w - -": ["opponent-in-check"],
    "4k3/8/8/8/8/8/8/R2K4 w Q -": ["stale-castling"],
    "4k3/8/8/8/8/8/8/8 w - -": ["kings"],
    "P3k3/8/8/8/8/8/8/4K3 w - -": ["pawn-rank"],
    "4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - -": ["material"],
    "4k3/8/8/8/8/8/PPPPPPPP/B1B1K3 w - -": ["material"],
    "4k3/8/8/8/8/3n1n2/8/4K3 w - -": ["impossible-check"],
    "4k3/8/8/8/8/8/8/r3K2r w - -": ["impossible-check"],
    "4k3/8/8/3p4/8/8/8/r3K3 w - d6": ["impossible-check"],
    "4k3/8/8/8/8/8/8/4K3 w - d6": ["impossible-ep"],
    ROOK + " 0 0": ["clock"],
    ROOK + " 40 3": ["clock"],
    ROOK + " -1 3": ["clock"],
    ROOK[:-2]: ["missing-field"],
}
FINE = [
    START + " 0 1",
    E4_IDLE + " 0 1",
    ITALIAN + " w KQkq - 4 4",
    "8/8/8/8/3pP3/8/R6k/4K3 b - e3",
    "4k3/8/8/8/8/5n2/8/r3K3 w - -",
    "8/1K6/P7/8/8/p7/1k6/8 w - -",
]


class Check(Case):
    def test_each_mistake_has_its_code(self):
        found = self.json_lines("check", "-", "--format", "json", stdin=lines(*MISTAKES), status=1)
        self.assertEqual(
            [(each["line"], each["code"]) for each in found],
            [(line, code) for line, codes in enumerate(MISTAKES.values(), 1) for code in codes],
        )
        self.assertIn(f"did you mean {ITALIAN} w - -", found[1]["message"])
        self.assertTrue(all(each["hint"] for each in found))

    def test_valid_positions_pass_and_idle_squares_are_counted(self):
        out = self.run_fendex("check", "-", stdin=lines(*FINE)).out
        self.assertIn("0 errors, 0 warnings\n2 en passant squares", out)

    def test_text_is_compiler_style(self):
        self.write("t.csv", lines("id,fen", "17,4k3/8/8/8/8/8/8/R2K4 w Q -"))
        self.assertRegex(
            self.run_fendex("check", "t.csv", status=1).out,
            r"(?s)^t.csv:2:27: warning: castling is Q.*\[stale-castling\]\n  hint: .* 1  stale-castling\n",
        )

    def test_strict_rejects_the_errors_alone(self):
        text = lines(E4, "4k3/8/8/8/8/8/8/8 w - -", ROOK + " 0 0")
        self.assertEqual(len(self.records(text)), 3)
        self.assertEqual(len(self.records(text, "--strict", status=1)), 2)
        self.assertEqual(self.rejects, [(2, "kings")])
