"""--fill, --keep mean, --mark, --cut and --per, alone and together."""

import collections
import csv
import functools
import io
import json
import random
from fractions import Fraction
from pathlib import Path

from support import E4, KINGS, ROOK, START, Case, generated, lines

GAMES = '[Result "1-0"]\n[PlyCount "4"]\n\n1. e4 {a} e5 (1... c5) 2. Nf3 Nc6 1-0\n\n'
GAMES += "1. d4 1-0\n\n1. d4 d5 0-1\n\n1. e4 e5 2. Bc4 *\n"


def flipped(fen):
    placement, turn = fen.split()[:2]
    return f"{'/'.join(placement.swapcase().split('/')[::-1])} {'b' if turn == 'w' else 'w'} - -"


def turned(row):
    return {
        **row,
        "fen": flipped(row["fen"]),
        "score": row["score"] and -row["score"],
        "mate": row["mate"] and -row["mate"],
        "result": None if row["result"] is None else 1 - row["result"],
    }


@functools.cache
def table(count):
    """Rows with gaps, whose positions come again, also with the colours swapped."""
    chance = random.Random(count)
    fens = [" ".join(line.split()[:2]) + " - -" for line in generated("fen", count // 2).decode().splitlines()]
    rows = []
    for number in range(count):
        kind = chance.randrange(4)
        row = {
            "fen": chance.choice(fens),
            "score": chance.randrange(-99, 99) if kind < 2 else None,
            "mate": chance.choice([-3, 2]) if kind == 2 else None,
            "result": chance.choice([None, 0, 0.5, 1]),
            "n": number,
            "note": chance.choice([None, f"note {number}"]),
        }
        rows.append(turned(row) if chance.random() < 0.3 else row)
    return rows


def first(rows, name):
    return next((row[name] for row in rows if row[name] is not None), None)


def joined(group, keep, fill):
    kept = dict(group[-1] if keep == "last" else max(group, key=lambda row: row["n"]) if keep == "max" else group[0])
    group = [row if row["fen"] == kept["fen"] else turned(row) for row in group]
    if fill and kept["score"] is None and kept["mate"] is None:
        giver = next((row for row in group if row["score"] is not None or row["mate"]), kept)
        kept.update(score=giver["score"], mate=giver["mate"])
    for name in ["result", "note"] * fill:
        kept[name] = first([kept, *group], name)
    if keep == "mean":
        scores, results = ([row[name] for row in group if row[name] is not None] for name in ["score", "result"])
        mean = Fraction(sum(scores), len(scores) or 1)
        kept["score"] = int(mean + Fraction(1 if mean > 0 else -1, 2)) if scores else None
        kept["mate"] = None if scores else first(group, "mate")
        kept["result"] = sum(results) / len(results) if results else None
        kept["count"] = len(group)
    return kept


def model(rows, keep, fill, flips, is_wanted):
    groups = collections.defaultdict(list)
    for row in filter(is_wanted, rows):
        groups[min(row["fen"], flipped(row["fen"])) if flips else row["fen"]].append(row)
    return sorted((joined(group, keep, fill) for group in groups.values()), key=lambda row: row["n"])


def comparable(row):
    values = [row[name] for name in ["n", "score", "mate", "note"]]
    return [*values, row["fen"].split()[:2], row["result"] and round(row["result"], 6), row.get("count")]


def position_in(entry):
    return " ".join(entry.split()[1:5])


def pieces_of(fen):
    return sum(map(str.isalpha, fen.split()[0]))


class Joining(Case):
    def write_table(self, rows):
        text = io.StringIO()
        writer = csv.DictWriter(text, rows[0])
        writer.writeheader()
        writer.writerows(rows)
        return self.write("in.csv", text.getvalue())

    def hold_to_model(self, rows, chance, *resources):
        keep, fill = chance.choice([("mean", False), ("mean", True), ("first", True), ("last", True), ("max", True)])
        flips, filters, shuffles, splits, samples = (chance.random() < 0.5 for _ in range(5))
        words = [
            "--keep",
            keep,
            *["--label", "n"] * (keep == "max"),
            *["--fill"] * fill,
            *["--symmetry", "flip"] * flips,
        ]
        words += ["--where", "pieces > 20"] * filters + ["--shuffle"] * shuffles + ["--holdout", "held"] * splits
        words += ["--sample", 500, "--per", "pieces"] * samples
        self.write("held", "")
        common = ["--to", "jsonl", "--columns", "all", "-o", "kept", "--removed", "removed", "--force", *resources]
        totals = self.summary("dedup", "in.csv", *words, *common)
        kept, held, removed = (
            list(map(json.loads, Path(name).read_text().splitlines())) for name in ["kept", "held", "removed"]
        )
        expected = model(rows, keep, fill, flips, lambda row: not filters or pieces_of(row["fen"]) > 20)
        written = sorted(kept + held, key=lambda row: row["n"]) if shuffles or splits else kept
        self.assertEqual(len(written) + len(removed) + totals.get("unsampled", 0), len(rows), words)
        self.assertEqual((totals["kept"], totals["removed"]), (len(written), len(removed)), words)
        self.assert_same({row["n"] for row in removed}, set(range(len(rows))) - {row["n"] for row in expected})
        if samples:
            sizes = collections.Counter(pieces_of(row["fen"]) for row in expected)
            got = collections.Counter(pieces_of(row["fen"]) for row in written)
            self.assertEqual(got, {pieces: min(size, 500) for pieces, size in sizes.items()})
            chosen = {row["n"] for row in written}
            expected = [row for row in expected if row["n"] in chosen]
        for one, other in zip(written, expected, strict=True):
            self.assertEqual(comparable(one), comparable(other), words)

    def test_combinations_account_for_every_record(self):
        self.write_table(rows := table(15000))
        for seed in range(10):
            self.hold_to_model(rows, random.Random(seed), "--threads", 1 + seed % 3)

    def test_beyond_memory_the_output_is_the_same(self):
        self.write_table([{**row, "note": row["note"] and row["note"] * 60} for row in table(50000)])
        words = [
            "dedup",
            "in.csv",
            "--fill",
            "--keep",
            "mean",
            "--symmetry",
            "flip",
            "--sample",
            "90%",
            "--per",
            "pieces",
        ]
        whole = self.run_fendex(*words, "--threads", 1).stdout
        self.assert_same(self.run_fendex(*words, "--memory", "32M", "--threads", 2).stdout, whole)
        self.assert_same(self.run_fendex("dedup", *words[2:], stdin=Path("in.csv").read_bytes()).stdout, whole)

    def test_a_record_is_judged_complete_after_it_is_filled(self):
        self.write("a.csv", lines("fen,score,result", f"{START},5,", f"{E4},6,", f"{START},,1.0"))
        totals = self.summary("dedup", "a.csv", "--fill", "--to", "pipe", "-o", "out")
        self.assertEqual(Path("out").read_text(), f"{START} 0 1 | 5 | 1.0\n")
        self.assertEqual([totals[name] for name in ["kept", "removed", "incomplete"]], [1, 1, 1])
        self.write("b.csv", lines("fen,score", f"{START},5"))
        self.refused("dedup", "b.csv", "--fill", "--to", "pipe", "-o", "b", saying="no record has that")

    def test_binary_forms_are_averaged_in_their_own_form(self):
        entries = "".join(
            f"fen {START} 0 1\nmove e2e4\nscore {score}\nply 0\nresult 1\ne\n" for score in [32002, 10, 21]
        )
        for form in ["plain", "binpack", "sfbin"]:
            self.run_fendex("convert", "--to", form, "-o", form, stdin=entries)
            mean = self.run_fendex("dedup", form, "--keep", "mean", "--from", form).stdout
            self.assertEqual(
                self.run_fendex("convert", "--from", form, "--to", "pipe", stdin=mean).out, f"{START} 0 1 | 16 | 1.0\n"
            )

    def test_games_that_are_read_again_count_each_doubt_once(self):
        self.write("a.pgn", '[Result "1-0"]\n\n1. e4 (1. d4 d5) e5 0-1\n\n[Result "won"]\n\n1. e4 e5 *\n')
        words = ["dedup", "a.pgn", "--take", "all", "--variations", "--to", "csv", "--force", "-o", "out"]
        plain = self.summary(*words)
        self.assertEqual(self.summary(*words, "--keep", "mean"), plain)
        self.assertEqual([line.split(",")[-1] for line in Path("out").read_text().split("\n")[1:-1]], list("21122"))


class Arranging(Case):
    def setUp(self):
        super().setUp()
        self.write("a.plain", generated("plain", 30000))
        self.run_fendex("convert", "a.plain", "-o", "a.binpack")

    def entries(self, name, form="binpack"):
        return self.run_fendex("convert", name, "--from", form, "--to", "plain").out.split("\ne\n")[:-1]

    def test_marked_records_stay_in_their_places(self):
        every = self.entries("a.binpack")
        self.run_fendex("convert", "a.plain", "--to", "sfbin", "-o", "a.sfbin")
        self.write("test.epd", lines(*(entry.split("\n")[0][4:] for entry in every[:50])))
        for source, form in [
            ("binpack", None),
            ("plain", None),
            ("sfbin", None),
            ("plain", "binpack"),
            ("binpack", "plain"),
        ]:
            for words in [[], ["--where", "not capture", "--exclude", "test.epd"], ["--sample", 900]]:
                with self.subTest(source=source, form=form, words=words):
                    words = ["dedup", f"a.{source}", *words, *["--to", form] * bool(form), "--force", "-o"]
                    totals = self.summary(*words, "plainly")
                    self.assertEqual(
                        self.summary(*words, "marked", "--mark"), {**totals, "marked": 30000 - totals["kept"]}
                    )
                    marked = self.entries("marked", form or source)
                    self.assert_same(
                        [entry.split("\nscore")[0] for entry in marked], [entry.split("\nscore")[0] for entry in every]
                    )
                    unmarked = [entry for entry in marked if "score 32002" not in entry]
                    self.assert_same(unmarked, self.entries("plainly", form or source))

    def test_an_entry_without_a_score_can_be_marked(self):
        entry = f"fen {START}\r\nmove e2e4\r\ne\r\n"
        marked = self.run_fendex("dedup", "--mark", stdin=entry * 2).out
        self.assertEqual(marked, entry + entry.replace("\ne\r", "\nscore 32002\r\ne\r"))

    def test_each_chain_gives_its_share_and_stays_on_one_side(self):
        self.run_fendex("convert", "a.plain", "-o", "a.vf")
        games = []
        for entry in self.entries("a.binpack"):
            ply = int(entry.split("\nply ")[1].split()[0])
            games += [[]] * (not games or ply != games[-1][-1][0] + 1)
            games[-1].append((ply, entry))
        for name in ["a.binpack", "a.vf"]:
            totals = self.summary("convert", name, "--sample", 7, "--per", "game", "-o", "some.fen", "--force")
            self.assertEqual(totals["kept"], sum(min(len(game), 7) for game in games))
        words = ["convert", "a.binpack", "--per", "game", "--holdout", "held", "--to", "plain", "-o", "kept", "--force"]
        self.run_fendex(*words, "--holdout-share", "30%")
        kept, held = (self.entries(name, "plain") for name in ["kept", "held"])
        self.assertTrue(0.2 < len(held) / 30000 < 0.4)
        taken = {position_in(entry) for entry in kept}
        at, rest = 0, []
        for game in games:
            own = [entry for _, entry in game]
            if kept[at : at + len(own)] == own:
                at += len(own)
            else:
                rest += [entry for entry in own if position_in(entry) not in taken]
        self.assertEqual(at, len(kept))
        self.assert_same(held, rest)

    def test_games_are_sampled_evenly_and_the_same_on_any_threads(self):
        self.write("a.pgn", "1. e4 e5 2. Nf3 *\n\n" * 40000)
        words = ["convert", "a.pgn", "--sample", 1, "--per", "game", "--to", "fen"]
        sample = self.run_fendex(*words, "--threads", 1).out
        self.assert_same(self.run_fendex(*words, "--threads", 3).out, sample)
        counts = collections.Counter(sample.splitlines())
        self.assertEqual((sum(counts.values()), len(counts)), (40000, 4))
        self.assertLess(max(abs(count - 10000) for count in counts.values()), 400)

    def test_strata_by_text_and_without_a_value(self):
        self.write("a.csv", lines("fen,theme", f"{START},pin", f"{E4},pin", f"{ROOK},fork", f"{KINGS},"))
        done = self.run_fendex("dedup", "a.csv", "--sample", 1, "--per", 'field("theme")')
        self.assertEqual([line.split(",")[1] for line in done.out.splitlines()], ["theme", "pin", "fork", ""])
        self.refused("dedup", "a.csv", "--sample", 1, "--per", "game", saying="--per game cannot act")
        self.refused("dedup", "a.csv", "--sample", 1, "--per", "score", saying="--per asks for 'score'")

    def test_a_book_has_games_of_one_length(self):
        self.write("a.pgn", GAMES)
        totals = self.summary("dedup", "a.pgn", "--max-ply", 2, "--cut", "-o", "book.pgn", "--removed", "rest.pgn")
        self.assertEqual([totals[name] for name in ["kept", "removed", "incomplete", "altered"]], [2, 1, 1, 0])
        book = Path("book.pgn").read_text()
        telling = [line for line in book.splitlines() if line.startswith(("1.", "[Result", "[Ply"))]
        self.assertEqual(telling, ['[Result "*"]', "1. e4 e5 *", '[Result "0-1"]', "1. d4 d5 0-1"])
        self.assertTrue(Path("rest.pgn").read_text().endswith("\n1. e4 e5 *\n\n"))
        self.assertEqual(
            len(self.run_fendex("dedup", "a.pgn", "--max-ply", 2, "--cut", "--to", "epd").out.splitlines()), 2
        )

    def test_combinations_without_meaning_are_refused(self):
        self.write("a.pgn", GAMES)
        self.write("a.csv", lines("moves", "e4 e5"))
        for words, reason in [
            ("dedup a.plain --mark --to csv", "skip mark"),
            ("dedup a.pgn --mark", "skip mark"),
            ("dedup a.plain --mark --shuffle", "breaks them all"),
            ("dedup a.plain --mark --holdout h --per position", "breaks them"),
            ("dedup a.plain --mark --removed r", "would stay empty"),
            ("dedup a.plain --columns all --to bullet", "room for them"),
            ("dedup a.plain --columns a,,b", "with commas"),
            ("convert a.plain --fill --to csv", "convert has no option --fill"),
            ("dedup a.pgn --keep mean --take game", "is for positions"),
            ("dedup a.pgn --keep mean --take end", "cannot hold the means"),
            ("dedup a.pgn --cut", "needs --max-ply"),
            ("dedup a.pgn --cut --max-ply 2 --take all", "--cut is for a game that is one record"),
            ("dedup a.csv --cut --max-ply 2 --moves moves --take end", "add --to pgn"),
            ("dedup a.pgn --per game", "needs --sample or --holdout"),
            ("dedup a.pgn --per pieces --holdout h", "needs --sample"),
            ("dedup a.pgn --per peices --sample 1", "--per, column 1"),
        ]:
            self.refused(*words.split(), "-o", "out", saying=reason)
