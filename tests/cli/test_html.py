from support import BAD, E4, E4_IDLE, ROOK, START, Case, generated, lines

LABEL = "<img src=x onerror=alert(1)></script>"


class Rendered(Case):
    def page(self, text, *options):
        return self.run_fendex("dupes", "-", "--format", "html", *options, stdin=text).out


class Html(Rendered):
    def test_marks_escapes_and_no_network(self):
        page = self.page(lines(E4 + " 0 1", f"{E4_IDLE} 0 12 {LABEL}"))
        self.assertIn("KQkq <mark>e3</mark> 0 1<mark>2</mark></code>", page)
        self.assertNotIn("<img", page)
        self.assertNotRegex(page, r"https?:|@import")

    def test_it_says_how_many_groups_it_left_out(self):
        text = generated("fen", 9000)
        groups = self.summary("dupes", "-", stdin=text)["groups"]
        for options, shown in [([], 500), (["--limit", "20"], 20)]:
            page = self.page(text, *options)
            self.assertEqual(page.count('<section class="group">'), shown)
            self.assertIn(f"{groups - shown:,} left out", page)

    def test_no_duplicates_in_a_sentence(self):
        self.assertIn("There are no duplicates.", self.page(lines(E4, ROOK)))

    def test_it_says_what_it_covers(self):
        text = lines(E4, E4, E4, ROOK, ROOK)
        self.assertIn("cover 2 groups, and none is left out.", self.page(text))
        self.assertIn("cover 1 group. The options above leave out 1 other group.", self.page(text, "--min-count", "3"))
        self.assertIn("In the largest 1 group of 2.", self.page(text, "--limit", "1"))
        page = self.page(lines(E4, *[BAD] * 30), "--skip-bad")
        self.assertIn("among the 1 record that could be read. <b>30 records could not be read", page)
        self.run_fendex("index", "-", "--symmetry", "flip", "--places", 2, "-o", "i.db", stdin=text)
        page = self.run_fendex("dupes", "i.db", "--format", "html").out
        self.assertIn("It was made with<code> --symmetry flip --places 2</code>.", page)

    def test_a_lichess_puzzle_starts_with_its_id(self):
        text = lines("PuzzleId,FEN,Moves", f"f2p5F,{START} 0 1,e2e4 e7e5", f"other,{START} 0 9,e2e4 e7e5")
        page = self.page(text, "--take", "start")
        self.assertIn('<span class="label name">f2p5F</span> -:2 <span class="fact">written', page)
        self.assertNotIn('<span class="why">moves', page)
        self.assertIn('<span class="why">moves', self.page(text + f"third,{E4} 0 5,\n", "--take", "start"))

    def test_columns_are_in_every_format(self):
        text = lines("id,fen,Rating,Themes", f"a,{E4},900,=pin", f"b,{E4},,")
        words = ["dupes", "-", "--columns", "Rating,Themes", "--format"]
        places = self.json_lines(*words, "json", stdin=text)[0]["spellings"][0]["at"]
        self.assertEqual([each.get("columns") for each in places], [{"Rating": "900", "Themes": "=pin"}, None])
        done = self.run_fendex(*words, "csv", stdin=text)
        self.assertEqual(
            [row.split(",")[-2:] for row in done.out.splitlines()],
            [["Rating", "Themes"], ["900", "'=pin"], [""] * 2],
        )
        self.refused("dupes", "-", "--columns", "Rating,Typo", stdin=text, saying="a value in 'Typo'")
        self.assertIn("a   Rating: 900   Themes: =pin\n", self.run_fendex(*words, "text", stdin=text).out)
        self.refused("dupes", "-", "--columns", "all", saying="names of its --columns")
