"""Positions whose hashes are equal stay apart."""

import itertools
from pathlib import Path

from support import FIXTURES, Case, generated, lines

# dedup hashes a position's board, and its text under --holdout or where a filter is an index.
BY_BOARD = (FIXTURES / "board-collision.fen").read_text().splitlines()
BY_TEXT = (FIXTURES / "collision.fen").read_text().splitlines()[:2]


class Collisions(Case):
    def test_in_the_set_and_in_the_sort(self):
        for twins in [BY_BOARD, BY_TEXT]:
            text = lines(*twins, *reversed(twins))
            self.assertEqual(self.run_fendex("dedup", stdin=text).out, lines(*twins))
            self.assertEqual(self.run_fendex("dedup", "--keep", "last", stdin=text).out, lines(*reversed(twins)))
            self.run_fendex("dedup", "-o", "main", "--holdout", "held", "--force", stdin=text)
            self.assertCountEqual((Path("main").read_text() + Path("held").read_text()).splitlines(), twins)

    def test_where_the_set_fills_up_between_them(self):
        filler = generated("fen", 500000).decode()
        text = lines(*BY_BOARD[:2]) + filler + lines(*BY_BOARD * 2)
        kept = self.run_fendex("dedup", "--memory", "32M", stdin=text).out.splitlines()
        self.assertEqual(kept[:2] + kept[-3:], BY_BOARD)
        self.assertEqual(sum(map(kept.count, BY_BOARD)), len(BY_BOARD))

    def test_a_filter_matches_only_its_own(self):
        for twins, chosen in itertools.product([BY_BOARD, BY_TEXT], [0, 1]):
            self.run_fendex("index", self.write("one", twins[chosen]), "-o", "one.db", "--force")
            self.write("all", lines(*twins))
            for name in ["one", "one.db"]:
                found = [self.run_fendex("dedup", "all", how, name).out for how in ["--only", "--exclude"]]
                self.assertEqual(found, [lines(twins[chosen]), lines(*(fen for fen in twins if fen != twins[chosen]))])
