"""Trees of moves: from files, from an index, and the notes of copies that --fill merges."""

import random
import re
import shutil
import subprocess
from pathlib import Path

from support import ROOK, Case, generated
from test_openings import NAMES, game
from test_questions import CLUB

CHESS960 = "rk4r1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w GAga - 0 1"
ODD_GAMES = [
    game("{Start.} 1. e4! {Best} e5 ({Or} 1... c5 $14 2. Nf3 (2. c3!? +=) ) 2. Nf3 ; to the end }\nNc6", "*"),
    game("1. e4 {Best} {by test} c5 2. Nf3 {a {b} d6 3. Bb5+ $1 Bd7"),
    game("1. Nf3 Nf6 2. Ng1 Ng8 {Again} 3. d4 -- 4. e4"),
    game("1. O-O O-O-O {960}", Variant="Chess960", FEN=CHESS960),
    game("20. O-O-O Ke7 {" + "% [long] " * 30 + "}", FEN=ROOK + " 3 20"),
    game("1. e4 e6 2. d4 {French} d5") + game("1. d4 e6 2. e4 c5"),
]


def movetext(pgn):
    return " ".join(re.sub(r"(?m)^\[\w+ \".*", "", pgn).split())


class Trees(Case):
    def tree(self, *words, **options):
        return movetext(self.run_fendex("tree", *words, **options).out)

    def of_games(self, *games, options=()):
        return self.tree(self.write("a.pgn", "".join(games)), *options)

    def moves_in(self, name):
        """Each position with each move from it."""
        self.run_fendex("index", name, "--variations", "--as-is", "-o", "moves.db", "--force")
        return set(self.sql("moves.db", "SELECT position_id, uci FROM moves"))


class FromFiles(Trees):
    def test_the_first_move_is_the_main_line_and_equal_notes_stay_once(self):
        self.assertEqual(
            self.of_games(*ODD_GAMES[:2]),
            "{Start.} 1. e4 $1 {Best} {by test} 1... e5 ({Or} 1... c5 $14 2. Nf3 {a (b} (2. c3 $5 $14) 2... d6 3. Bb5+"
            " $1 Bd7) 2. Nf3 {to the end )} 2... Nc6 *",
        )

    def test_a_line_that_transposes_goes_on_there(self):
        self.assertEqual(
            self.of_games(ODD_GAMES[5]),
            "1. e4 (1. d4 e6 2. e4 {Transposes into: 1. e4 e6 2. d4}) 1... e6 2. d4 {French} 2... d5 (2... c5) *",
        )
        self.assertEqual(
            self.of_games(ODD_GAMES[2]),
            "1. Nf3 (1. d4 -- 2. e4) 1... Nf6 2. Ng1 Ng8 {Again} {Transposes into: the first position} *",
        )

    def test_a_tree_has_the_moves_of_its_games_and_is_its_own_tree(self):
        chance = random.Random(36)
        games = ["[Event " + each for each in generated("lichess", 150).decode().split("[Event ")[1:]]
        for _ in range(4):
            self.write("a.pgn", "".join(chance.sample(games + ODD_GAMES * 9, 120)))
            self.run_fendex("tree", "a.pgn", "-o", "t.pgn", "--force", "--threads", 3)
            written = Path("t.pgn").read_text()
            self.assertEqual(self.moves_in("t.pgn"), self.moves_in("a.pgn"))
            self.assert_same(self.run_fendex("tree", "t.pgn", "a.pgn", "t.pgn").out, written)
            self.assertLess(max(map(len, written.splitlines())), 80)
            self.assertNotRegex(written, r"(?m)^%")

    def test_pgn_extract_reads_every_move_comment_and_nag(self):
        program = shutil.which("pgn-extract", path="/usr/games") or "pgn-extract"
        self.run_fendex("tree", self.write("a.pgn", "".join(ODD_GAMES[:2] + ODD_GAMES[3:])), "-o", "t.pgn")
        done = subprocess.run([program, "-s", "t.pgn"], capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        self.assertEqual(
            *(re.sub(r"\d+\.+|\s", "", movetext(text)) for text in [done.stdout, Path("t.pgn").read_text()])
        )

    def test_min_count_max_ply_and_where(self):
        self.assertEqual(self.of_games(CLUB, options=["--min-count", 2]), "1. e4 c5 2. Nf3 *")
        self.assertEqual(self.of_games(ODD_GAMES[0], options=["--max-ply", 1]), "{Start.} 1. e4 $1 {Best} *")
        self.assertEqual(self.of_games(CLUB, options=["--where", "result = 0", "--max-ply", 2]), "1. e4 c5 *")
        # The two lines that lead to 2... d5 have one game each.
        self.assertNotIn("d5", self.of_games(CLUB, options=["--min-count", 2]))
        self.run_fendex("tree", "a.pgn", "--min-count", 9, status=1)

    def test_an_illegal_side_line_is_counted_and_kept_as_text(self):
        written = self.tree(self.write("a.pgn", game("1. e4 (1. d4 Ke6 (1... d5) 2. c4) e5")), status=1)
        self.assertEqual(written, "1. e4 (1. d4 {Ke6 (1... d5) 2. c4}) 1... e5 *")

    def test_too_large_a_tree_is_refused_and_min_count_makes_room(self):
        words = ["tree", self.write("a.pgn", generated("pgn", 200000)), "--memory", "32M", "-o", "t.pgn"]
        self.refused(*words, saying="--min-count and --max-ply")
        self.run_fendex(*words, "--min-count", 3)
        self.assert_same(Path("t.pgn").read_text(), self.run_fendex("tree", "a.pgn", "--min-count", 3).out)


class FromAnIndex(Trees):
    def test_the_most_played_comes_first_with_results_and_new_names(self):
        names = self.write("names.tsv", NAMES.replace("Sicilian", "<b>Sicilian}"))
        for thinning in [[], ["--places", 1]]:
            games = self.write("a.pgn", game("1. d4 e6") + CLUB)
            self.run_fendex("index", games, "--names", names, "-o", "i.db", "--force", "--max-ply", 2, *thinning)
            self.assertEqual(
                self.tree("i.db", "--min-count", 2),
                "1. e4 {4 games: +2 =1 -1. B00 King's Pawn} (1. d4 {2 games: +2 =0 -0} 1... e6 {2 games: +2 =0 -0})"
                " 1... c5 {2 games: +1 =0 -1. B20 <b>Sicilian)} *",
            )
            bare = re.sub(r" ?{.*?}", "", self.tree("i.db", "e4", "--where", 'black_player("Alpha")', "--max-ply", 3))
            self.assertEqual(bare, "1. e4 1... c5 (1... e5 2. Nf3) 2. Nf3 *")

    def test_it_has_the_moves_of_the_index(self):
        self.run_fendex(
            "index", self.write("a.pgn", generated("lichess", 200) + "".join(ODD_GAMES).encode()), "-o", "i.db"
        )
        self.run_fendex("tree", "i.db", "-o", "t.pgn")
        self.assertEqual(self.moves_in("t.pgn"), set(self.sql("i.db", "SELECT position_id, uci FROM moves")))
        self.run_fendex("tree", "i.db", "h4 h5 Rh2 Rh7", status=1)


class Filling(Trees):
    PLAYERS = {"White": "Ann", "Black": "Bo"}

    def filled(self, *moves):
        return self.run_fendex(
            "dedup", self.write("a.pgn", "".join(game(each, **self.PLAYERS) for each in moves)), "--fill"
        ).out

    def test_the_notes_of_copies_merge_into_the_game_that_stays(self):
        merged = self.filled("1. e4 {One, at length} e5 2. Nf3", "1. e4 e5?! (1... c5 {Two}) 2. Nf3", "1. e4 e5 2. Nf3")
        self.assertEqual(movetext(merged), "1. e4 {One, at length} 1... e5 $6 (1... c5 {Two}) 2. Nf3 1-0")

    def test_a_game_that_gains_nothing_keeps_its_bytes(self):
        self.assertEqual(self.filled("1.e4! {a}  {b} e5", "1. e4 {b} e5"), game("1.e4! {a}  {b} e5", **self.PLAYERS))

    def test_a_repeated_position_does_not_cut_the_main_line(self):
        merged = self.filled("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 {long}", "1. Nf3 {b} Nf6 2. Ng1 Ng8 3. Nf3")
        self.assertEqual(movetext(merged), "1. Nf3 {b} 1... Nf6 2. Ng1 Ng8 3. Nf3 {long} 1-0")

    def test_take_end_gives_the_end_of_each_line_where_positions_are_written(self):
        self.write("a.pgn", game("1. e4 e5 (1... c5 2. Nf3) 2. Nf3", "*"))
        for words, count in [(["convert", "--to", "fen"], 2), (["canon"], 2), (["canon", "--no-variations"], 1)]:
            self.assertEqual(self.run_fendex(*words, "a.pgn", "--take", "end").out.count("\n"), count)
        self.assertEqual(self.run_fendex("dedup", "a.pgn", "--take", "end").out.count("1. e4"), 1)
