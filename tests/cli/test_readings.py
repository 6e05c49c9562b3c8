"""The boards settle whose a value is, its unit and the rules of castling, and never turn an ordinary file."""

import collections
import functools
import itertools
import json
import random
import re
from pathlib import Path

from support import E4, KINGS, ROOK, START, Case, generated, lines

VALUES = dict(zip("PNBRQpnbrq", [1, 3, 3, 5, 9, -1, -3, -3, -5, -9]))
UNITS = {"cp": str, "pawns": lambda score: f"{score / 100:.2f}", "mean": lambda score: f"{score + 0.25}"}
SCALES = {"points": lambda points: points, "signs": lambda points: int(2 * points - 1), "halves": lambda p: int(2 * p)}
FORMS = {
    "csv": lambda rows: lines("fen,score,result", *(",".join(row) for row in rows)),
    "json": lambda rows: lines(*('{"fen":"%s","score":%s,"result":%s}' % row for row in rows)),
    "lines": lambda rows: lines(*(" | ".join(row) for row in rows)),
}


def material(fen):
    return sum(VALUES.get(letter, 0) for letter in fen.split()[0])


def mover(fen):
    return 1 if " w " in fen else -1


@functools.lru_cache
def positions():
    return [" ".join(line.split()[:6]) for line in generated("fen", 12000).decode().splitlines()]


def valued(chance, fens, score_of):
    """Each FEN with White's score and points."""
    scores = [round(score_of(fen) + chance.gauss(0, 60)) for fen in fens]
    luck = [score + chance.gauss(0, 300) for score in scores]
    return [(fen, score, 0.5 if abs(end) < 150 else float(end > 0)) for fen, score, end in zip(fens, scores, luck)]


def as_written(truth, form="csv", side="white", unit="cp", scale="points"):
    rows = []
    for fen, score, points in truth:
        sign = mover(fen) if side == "mover" else 1
        rows.append((fen, UNITS[unit](sign * score), str(SCALES[scale](points if sign > 0 else 1 - points))))
    return FORMS[form](rows)


def start_arrays():
    for order in sorted(set(itertools.permutations("rnbqkbnr"))):
        rank = "".join(order)
        if re.search("r.*k.*r", rank) and (rank.index("b") + rank.rindex("b")) % 2:
            yield f"{rank}/pppppppp/8/8/8/8/PPPPPPPP/{rank.upper()} w KQkq - 0 1"


class Readings(Case):
    def read(self, text, *options):
        """White's score and points of each record, or None for a stop."""
        self.done = self.run_fendex("convert", "--to", "jsonl", *options, stdin=text, status=None)
        self.assertIn(self.done.returncode, [0, 2], self.done.err)
        rows = map(json.loads, self.done.out.splitlines())
        return None if self.done.returncode else [(row["score"], row["result"]) for row in rows]


class Values(Readings):
    def ordinary(self, count=1500):
        return valued(random.Random(1), positions()[:count], lambda fen: 100 * material(fen))

    def test_known_values_come_back_true_or_by_convention_or_stop(self):
        chance = random.Random(32)
        seen = collections.Counter()
        for _ in range(120):
            count = chance.choice([12, 50, 150, 500, 1500])
            truth = valued(chance, chance.sample(positions(), count), lambda fen: 100 * material(fen))
            way = chance.choice(["white", "mover"]), chance.choice(list(UNITS)), chance.choice(list(SCALES))
            found = [self.read(as_written(truth, form, *way)) for form in FORMS]
            self.assert_same(found, [found[0]] * len(FORMS))
            outcomes = {"stopped"}
            if found[0]:
                scores, results = ([row[field] for row in found[0]] for field in (0, 1))
                signs = [mover(fen) if way[0] == "mover" else 1 for fen, _, _ in truth]
                by_convention = (
                    [sign * score for sign, (_, score, _) in zip(signs, truth)],
                    [points if sign > 0 else 1 - points for sign, (_, _, points) in zip(signs, truth)],
                )
                outcomes = {
                    "right" if own == [row[field] for row in truth] else "missed" if own == usual else "wrong"
                    for field, own, usual in zip((1, 2), (scores, results), by_convention)
                }
            is_plain = count >= 500 or (way[0] == "white" and way[1] != "mean")
            self.assertLessEqual(outcomes, {"right"} if is_plain else {"right", "missed", "stopped"}, (count, way))
            seen.update(outcomes)
        self.assertEqual(set(seen), {"right", "missed", "stopped"})

    def test_an_ordinary_file_is_never_turned_or_refused(self):
        chance = random.Random(7)
        sets = {
            "tactics": (lambda fen: mover(fen) * material(fen) <= 0, lambda fen: mover(fen) * 600),
            "mid-exchange": (lambda fen: -9 <= mover(fen) * material(fen) <= -2, lambda fen: 0),
            "good for Black": (lambda fen: mover(fen) * material(fen) <= 0, lambda fen: -200),
            "fortresses": (lambda fen: True, lambda fen: chance.choice([0, 0, 100 * material(fen)])),
            "drawn games": (lambda fen: True, lambda fen: 5 * material(fen)),
            "gambits": (lambda fen: -3 <= material(fen) <= -1, lambda fen: 30),
            "endgames": (lambda fen: len(re.findall("[a-z]", fen.split()[0], re.I)) < 16, lambda f: 400 * material(f)),
            "one side to move": (lambda fen: mover(fen) < 0, lambda fen: 100 * material(fen)),
            "one game": (lambda fen: material(fen) > 1, lambda fen: 100 * material(fen)),
        }
        for (name, (belongs, score_of)), count, unit in itertools.product(sets.items(), [50, 500], ["cp", "pawns"]):
            with self.subTest(name=name, count=count, unit=unit):
                truth = valued(chance, chance.choices(list(filter(belongs, positions())), k=count), score_of)
                self.assert_same(self.read(as_written(truth, unit=unit)), [row[1:] for row in truth])
                self.assertNotIn("note", self.done.err)

    def test_options_win_and_a_note_says_where_the_boards_did(self):
        truth = self.ordinary()
        text = as_written(truth, side="mover", unit="mean")
        self.assert_same(self.read(text), [row[1:] for row in truth])
        self.assertEqual(self.done.err.count("note: "), 3, self.done.err)
        scores = [score for score, _ in self.read(text, "--pov", "white", "--unit", "pawns")]
        self.assert_same(scores, [100 * mover(fen) * score + 25 for fen, score, _ in truth])
        self.assertNotIn("note", self.done.err)
        for verb in ["check", "stats"]:
            shown = self.run_fendex(verb, "-", stdin=text, status=None).out
            self.assertRegex(shown, r"score: column score, centipawns, the mover's\n.*\d+%")

    def test_each_field_is_judged_alone(self):
        truth = self.ordinary()
        text = FORMS["csv"]([(fen, str(mover(fen) * score), str(points)) for fen, score, points in truth])
        self.assert_same(self.read(text), [row[1:] for row in truth])
        text = lines(*(f"{' '.join(fen.split()[:4])} ce {score};" for fen, score, _ in truth))
        self.assert_same(self.read(text), [(score, None) for _, score, _ in truth])

    def test_what_the_boards_cannot_settle_stops(self):
        truth = self.ordinary()
        for header, value, saying in [
            ("score", lambda score, points: round(max(-3000, min(score, 3000)) / 100), "--unit"),
            ("score", lambda score, points: round(1 / (1 + 10 ** (-score / 400)), 3), "--result"),
            ("score", lambda score, points: f"{score:,}".replace(",", "."), "thousands"),
            ("result", lambda score, points: {0: 1, 0.5: 0, 1: 2}[points], "2, 1 and 0"),
        ]:
            text = lines(f"fen,{header}", *(f"{fen},{value(*rest)}" for fen, *rest in truth))
            self.refused("convert", "-o", "out.jsonl", stdin=text, saying=saying)
            self.run_fendex("dedup", stdin=text)

    def test_a_later_part_that_contradicts_the_start_stops(self):
        level = [(fen, 150, 0.5) for fen in positions() if abs(material(fen)) < 2] * 6
        self.write("a.csv", as_written(level + self.ordinary(12000), side="mover"))
        self.refused("convert", "a.csv", "-o", "out.jsonl", saying="--pov")
        self.run_fendex("convert", "a.csv", "-o", "out.jsonl", "--pov", "mover")

    def test_threads_and_slices_agree(self):
        self.write("a.csv", as_written(self.ordinary(12000) * 2, side="mover", unit="mean"))
        one, many = (self.run_fendex("convert", "a.csv", "--to", "csv", "--threads", n).out for n in (1, 4))
        self.assert_same(one, many)
        words = ["index", "a.csv", "--where", "score > 300 and result = 1"]
        whole = self.summary(*words, "-o", "whole.db", "--quiet")["records"]
        slices = self.run_fendex("split", "a.csv", "--size", "1M").out.split()
        parts = [
            self.summary(*words, "-o", "p.db", "--force", "--slice", each, "--quiet")["records"] for each in slices
        ]
        self.assertEqual((sum(parts), min(parts) > 0, len(parts)), (whole, True, 2))

    def test_cells_without_names(self):
        self.assertEqual(self.read(lines(f"{ROOK} 35", f"{E4} -20")), [(35, None), (-20, None)])
        self.assertEqual(self.read(lines(f"{ROOK} 35", f"{E4} 20")), [(None, None)] * 2)
        self.assertEqual(self.read(lines(f"{ROOK} 0 1,+35", f"{E4} 0 1,20")), [(35, None), (20, None)])
        self.assertIsNone(self.read(lines(*[f"{ROOK} 35"] * 20000, f"{E4} -20")))
        self.assertIn("--score 1", self.done.err)


class Comments(Readings):
    def games(self, comment, sign_of):
        """Games in which White stands better by ply + 100, with `comment` after each move."""
        moves = ["Nf3", "Nf6", "Ng1", "Ng8"] * 5
        game = " ".join(f"{move} {{{comment % (sign_of(n) * (n + 100) / 100)}}}" for n, move in enumerate(moves))
        return f'[Event "?"]\n\n{game} 1-0\n\n' * 4

    def test_each_kind_is_read_from_either_side(self):
        for comment in ["[%%eval %.2f]", "%+.2f/20 1s", "d=9, wv=%.2f,", "(a line) %+.2f/9 1"]:
            for pov, sign_of in [("white", lambda n: 1), ("mover", lambda n: (-1) ** n)]:
                for options in [[], ["--pov", pov]]:
                    scores = [score for score, _ in self.read(self.games(comment, sign_of), *options) if score]
                    self.assertEqual(scores, list(range(100, 120)) * 4, (comment, pov, options))
            self.assertIsNone(self.read(self.games(comment, lambda n: (-1) ** (n // 2))))
            self.assertIn("--pov", self.done.err)


class Chess960(Case):
    def test_a_book_keeps_its_rights(self):
        book = lines(*start_arrays())
        done = self.run_fendex("convert", "--to", "fen", stdin=book)
        self.assertEqual(done.out, self.run_fendex("convert", "--to", "fen", "--chess960", stdin=book).out)
        self.assertEqual((len(re.findall(r" w \w{4} ", done.out)), done.err.count("note: ")), (960, 1))
        self.assertEqual(self.run_fendex("convert", "--to", "fen", "--standard", stdin=book).out.count("KQkq"), 18)
        self.assertIn("HFhf", self.run_fendex("canon", stdin=next(start_arrays())).out)

    def test_stale_rights_are_no_chess960(self):
        stale = [re.sub(r" [KQkq-]+ ", " KQkq ", fen, count=1) for fen in positions()[:2000]]
        done = self.run_fendex("canon", stdin=lines(*stale))
        self.assertEqual(done.out, self.run_fendex("canon", "--standard", stdin=lines(*stale)).out)

    def test_a_mix_or_a_late_start_stops(self):
        arrays = list(start_arrays())
        for fens in [arrays[:30] + [KINGS.replace("w -", "w KQkq")] * 10, [KINGS] * 20000 + arrays]:
            self.refused("dedup", "--fix", "-o", "out", stdin=lines(*fens), saying="--chess960 or --standard")

    def test_a_game_goes_by_its_own_fen(self):
        game = '[FEN "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1"]\n\n1. e4 *\n\n'
        self.assertEqual(
            self.run_fendex("canon", stdin='[Event "?"]\n\n1. e4 *\n\n' + game).out.split()[2::4],
            ["KQkq"] * 2 + ["HFhf"] * 2,
        )


class Rows(Case):
    def keys(self, rows, *options):
        """The rows are read alike as CSV, as JSON Lines and as a JSON document."""
        texts = [lines(",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows))]
        texts += [lines(*map(json.dumps, rows)), json.dumps({"games": rows}, indent=1)]
        found = [self.run_fendex("canon", *options, stdin=text).out.splitlines() for text in texts]
        self.assertEqual(found, [found[0]] * 3)
        return found[0]

    def test_what_a_row_with_moves_is(self):
        mate = "6k1/5ppp/8/8/8/8/1p3PPP/R5K1 b - -"
        for name in ["pgn", "movetext", "moves"]:
            for row, wanted in [
                ({"white_id": "a", name: "1. e4"}, [START, E4]),
                ({"result": "1-0", name: "e2e4"}, [START, E4]),
                ({"white": "a", "fen": E4, name: "1. e4"}, [START, E4]),
                ({"result": "1-0", "initialFen": ROOK, name: "Ra2"}, [ROOK, "4k3/8/8/8/8/8/R7/4K3 b - -"]),
                ({"name": "King's pawn", name: "1. e4"}, [E4]),
                ({"fen": START, name: "1. e4"}, [E4]),
                ({"fen": ROOK, name: "Ra2"}, [ROOK]),
                ({"fen": ROOK, "result": "1-0", "score": 500, name: "Ra2"}, [ROOK]),
            ]:
                self.assertEqual(self.keys([row, row]), wanted * 2, row)
        self.assertEqual(self.keys([{"white": "a", "moves": "e4"}] * 2, "--take", "end"), [E4] * 2)
        self.assertEqual(self.keys([{"white": "a", "fen": ROOK, "moves": "Ra2"}] * 2, "--column", "fen"), [ROOK] * 2)
        self.assertEqual(
            self.keys([{"fen": mate, "moves": "b2b1n a1a8"}] * 2), ["6k1/5ppp/8/8/8/8/5PPP/Rn4K1 w - -"] * 2
        )

    def test_the_sites_json_gives_the_tags_of_their_pgn(self):
        lichess = {"createdAt": 1588291200000, "variant": "standard", "clock": {"initial": 300, "increment": 3}}
        lichess["players"] = {"white": {"user": {"name": "Ann"}, "rating": 2000}, "black": {"aiLevel": 3}}
        chess_com = {"end_time": 1588291200, "rules": "chess", "time_control": "300+3", "fen": E4}
        chess_com |= {"white": {"username": "Ann", "rating": 2000}, "black": {"username": "Bo"}}
        table = {"white_name": "Ann", "White Rating": 2000, "date": "2020-05-01", "time_control": "300+3"}
        for game in [lichess, chess_com, table]:
            text = json.dumps(game | {"moves": "e4"})
            tags = dict(re.findall(r'\[(\w+) "(.*)"', self.run_fendex("convert", "--to", "pgn", stdin=text).out))
            wanted = {"White": "Ann", "WhiteElo": "2000", "Date": "2020.05.01", "TimeControl": "300+3"}
            self.assertEqual({name: tags.get(name) for name in wanted}, wanted)
            self.run_fendex("index", "-", "-o", "a.db", "--force", stdin=text)
            self.assertEqual(self.sql("a.db", "SELECT white, date FROM games"), [("Ann", "2020.05.01")])
        text = lines(*(json.dumps(chess_com | {"moves": "e4", "rules": rules}) for rules in ["chess", "bughouse"]))
        self.assertIn("[variant]", self.run_fendex("canon", stdin=text, status=1).err)

    def test_a_game_without_moves_turns_no_table(self):
        rows = [{"white": "a", "fen": E4, "pgn": "1. e4"}, {"white": "b", "fen": ROOK, "pgn": ""}]
        self.assertEqual(self.keys(rows), [START, E4, ROOK])

    def test_lines_of_which_some_have_a_start_of_their_own(self):
        rows = [{"initialFen": ROOK, "moves": "Ra2"}, {"initialFen": "", "moves": "e4"}]
        self.assertEqual(self.keys(rows), ["4k3/8/8/8/8/8/R7/4K3 b - -", E4])

    def test_copies_among_rows_go_and_games_that_end_alike_stay(self):
        rows = ["white,black,moves", "a,b,Nf3 Nf6 Nc3", "a,b,Nc3 Nf6 Nf3", "a,b,Nf3 Nf6 Nc3"]
        self.run_fendex("dedup", self.write("a.csv", lines(*rows)), "-o", "b.csv")
        self.assertEqual(Path("b.csv").read_text(), lines(*rows[:3]))


class Notation(Case):
    def test_flaws_that_cost_no_game(self):
        wanted = self.run_fendex("canon", stdin="1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 *").out
        for text, options in [
            ("1. e4 e5 D 2. Nf3 Nc6 3. Bb5 a6 *", []),
            ("1. e4 e5 2. Nf3 Nc6 3. Bb5 {Spanish} 2... a6 *", []),
            ("1. e4 e5 2. Sf3 Sc6 3. Lb5 a6 *", ["--letters", "KDTLS"]),
            ("1. e4 e5 2. Cf3 Cc6 3. Fb5 a6 *", ["--letters", "RDTFC"]),
        ]:
            self.assertEqual(self.run_fendex("canon", *options, stdin='[Event "?"]\n\n' + text).out, wanted, text)

    def test_another_languages_letters(self):
        game = '[Event "?"]\n\n1. e4 e5 2. Re2 Cc6 3. Cf3 Fc5 4. Tg1 *\n'
        self.assertIn("--letters RDTFC", self.run_fendex("canon", stdin=game, status=1).err)
        self.assertIn(
            "2. Ke2 Nc6 3. Nf3 Bc5 4. Rg1",
            self.run_fendex("convert", "--to", "pgn", "--letters", "RDTFC", stdin=game).out,
        )
        for letters in ["KDT", "KKTLS", "kdtl5"]:
            self.refused("canon", "--letters", letters, stdin=game, saying="--letters")
