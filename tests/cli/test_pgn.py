from support import E4, START, Case, generated, lines


class Pgn(Case):
    def moves(self, key):
        return self.sql(
            "records.db",
            "SELECT uci, games, white, draws, black FROM moves JOIN positions ON id = position_id"
            " WHERE key = ? ORDER BY uci",
            key,
        )

    def test_games_as_they_are_really_written(self):
        clean = [row[1] for row in self.records("1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. O-O *")]
        self.assertEqual(len(clean), 8)
        for text in [
            '\ufeff[Event "a "quoted" name"]\r\n\r\n1.e4 e5 2.Ng1f3 Ng8-f6 3.Bc4!? Bc5 $1 4.0–0 1/2',
            '{intro}\n[Event "x"]\n1. e4 {a\n[Event "no"]\n} 1... e5 (1... c5 (1... e6) 2. d4) 2. Nf3 ; rest )\n'
            "% escape\n2... Nf6 3. Bc4 +/- Bc5 4. 0-0+ 1–0 {end}",
            '[Event "x"]\n\n[Site "y"]\n\ne2e4 e7e5 g1f3 g8f6 f1c4 f8c5 e1g1',
        ]:
            self.assertEqual([row[1] for row in self.records(text)], clean, text)

    def test_where_games_end_without_tags_or_results(self):
        self.records(lines("1. e4 e5", "", "1. d4 1-0 1. c4", '[Event "a"]', '[Event "b"]', "1. g3"))
        self.assertEqual(
            self.sql("records.db", "SELECT game, line, count(*) FROM occurrences GROUP BY game"),
            [(1, 1, 3), (2, 3, 2), (3, 3, 2), (4, 4, 1), (5, 5, 2)],
        )

    def test_a_bad_game_is_one_rejection(self):
        text = lines(
            '[Event "a"]',
            "1. e4 e5",
            "2. Ke3 *",
            '[Variant "Atomic"]',
            "1. e4 *",
            '[Event "c"]',
            "1. e4 {open",
            '[Event "d"]',
            "1. e4 {shut} *",
            '[Event "e"]',
            "1. e4 " + "(1. d4 " * 300,
            '[Event "f"]',
            "1. e4 (1. d4 *",
        )
        self.assertEqual(self.records(text, status=1), [(8, START, None), (8, E4, None)])
        self.assertEqual(self.rejects, [(1, "move"), (4, "variant"), (6, "syntax"), (10, "too-long"), (12, "syntax")])
        self.assertIn("input:3:4: error: 2. Ke3 is illegal [move]", self.done.err)

    def test_transpositions_merge_and_a_game_counts_once(self):
        self.assertEqual(self.summary("dupes", "-", stdin="1.c4 e6 2.d4 *\n\n1.d4 e6 2.c4 *")["positions"], 6)
        rows = self.records("1.Nf3 Nf6 2.Ng1 Ng8 3.Nf3 1-0\n1. Nf3 *\n1. e4 -- 1/2-1/2")
        self.assertEqual([row[0] for row in rows if row[1] == START], [1, 1, 2, 3])
        self.assertEqual(self.moves(START), [("e2e4", 1, 0, 1, 0), ("g1f3", 2, 1, 0, 0)])
        self.assertEqual(self.moves(E4), [("0000", 1, 0, 1, 0)])

    def test_variations_and_depth(self):
        text = "1. e4 (1. d4 d5 (1... Nf6)) e5 2. Nf3 0-1"
        self.assertEqual(len(self.records(text)), 4)
        self.assertEqual(len(self.records(text, "--max-ply", "1")), 2)
        self.assertEqual(len(self.records(text, "--max-ply", "1", "--variations")), 3)
        self.assertEqual(len(self.records(text, "--variations")), 7)
        self.assertEqual(self.moves(START), [("d2d4", 1, 0, 0, 0), ("e2e4", 1, 0, 0, 1)])
        self.run_fendex("verify", "records.db")
        self.assertEqual(self.json_lines("dupes", "input", "--variations", "--format", "json"), [])

    def test_castling_promotion_and_symmetry_in_the_moves_view(self):
        self.records(
            '[FEN "4k3/P7/8/8/8/8/8/4K2R w K -"]\n1. O-O (1. a8=N) 1-0\n'
            '[Variant "Chess960"]\n[FEN "4k3/8/8/8/8/8/8/1K4R1 w K -"]\n1. O-O *',
            "--variations",
        )
        self.assertEqual([row[0] for row in self.moves("4k3/P7/8/8/8/8/8/4K2R w K -")], ["a7a8n", "e1g1"])
        self.assertEqual([row[0] for row in self.moves("4k3/8/8/8/8/8/8/1K4R1 w G -")], ["b1g1"])
        self.run_fendex("verify", "records.db")
        self.records("1. e4 1-0", "--symmetry", "flip")
        self.assertEqual(self.moves(START.replace(" w ", " b ")), [("e7e5", 1, 0, 0, 1)])

    def test_labels_and_ratings(self):
        text = (
            b'[GameId "g1"]\n[Site "https://a/b"]\n[WhiteElo "2500"]\n[BlackElo "2400"]\n*\n'
            b'[Site "https://a/c"]\n[WhiteElo "2500"]\n*\n[White "R\xe9ti"]\n[Black "O\\"K"]\n[Date "1924.??.??"]\n*\n'
        )
        self.assertEqual([row[2] for row in self.records(text)], ["g1", "https://a/c", 'Réti - O"K, 1924.??.??'])
        self.assertEqual([row[2] for row in self.records(text, "--min-elo", "2400", "--label", "blackelo")], ["2400"])

    def test_games_keep_their_numbers_and_lines_across_blocks(self):
        text = generated("pgn", 90000)
        self.records(text)
        starts = [n for n, line in enumerate(text.splitlines(), 1) if line.startswith(b"[Event")]
        self.assertEqual(
            self.sql("records.db", "SELECT game, line FROM occurrences WHERE ply = 0 ORDER BY game"),
            list(enumerate(starts, 1)),
        )
