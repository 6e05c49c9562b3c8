import contextlib
import sqlite3
import subprocess
import unittest

from support import BAD, BUILD, E4, E4_IDLE, ROOK, SANITIZE, Case, lines


@unittest.skipIf(SANITIZE, "a program without the sanitizer cannot load it")
class Extension(Case):
    def test_from_the_shell(self):
        script = f""".load {BUILD / 'fendex_sqlite'}
            CREATE TABLE t(fen); INSERT INTO t VALUES ('{E4}'), ('{E4_IDLE} 0 1'), ('{ROOK}'), ('{BAD}'), (NULL);
            CREATE INDEX by_key ON t(fen_key(fen));
            SELECT fen_key(fen), count(*) FROM t WHERE fen_key(fen) NOT NULL GROUP BY 1 HAVING count(*) > 1;
            SELECT count(*) FROM t INDEXED BY by_key WHERE fen_key(fen) = fen_key('{ROOK} 3 9');
            SELECT fen_error(fen) FROM t WHERE fen_error(fen) NOT NULL;"""
        done = subprocess.run(["sqlite3", "-bail"], input=script, capture_output=True, text=True)
        self.assertEqual(done.stdout, lines(f"{E4}|2", "1", "rank 7 has 9 squares, not 8 [rank-width]"), done.stderr)

    def test_from_python(self):
        self.run_fendex("index", "-", "-o", "a.db", stdin=E4)
        with contextlib.closing(sqlite3.connect("a.db")) as db:
            db.enable_load_extension(True)
            db.load_extension(str(BUILD / "fendex_sqlite.so"))
            self.assertEqual(
                db.execute("SELECT key FROM positions WHERE id = fen_id(?)", [E4_IDLE]).fetchall(), [(E4,)]
            )
            self.assertEqual(
                db.execute(
                    "SELECT fen_key(?1, '--ep written'), fen_key(?1, 'ignore=turn,castling'), fen_id(?2),"
                    " fen_key(NULL)",
                    [E4_IDLE, BAD],
                ).fetchone(),
                (E4_IDLE, E4.replace("b KQkq", "w -"), None, None),
            )
            with self.assertRaisesRegex(sqlite3.OperationalError, "no key option"):
                db.execute("SELECT fen_key(?, '--colour red')", [E4])

    def test_an_index_on_fen_key_in_a_table_of_the_users_is_no_damage(self):
        self.run_fendex("index", "-", "-o", "a.db", stdin=E4)
        with contextlib.closing(sqlite3.connect("a.db")) as db:
            db.enable_load_extension(True)
            db.load_extension(str(BUILD / "fendex_sqlite.so"))
            db.create_collation("backwards", lambda a, b: (a < b) - (a > b))
            db.executescript(
                f"CREATE TABLE t(fen); INSERT INTO t VALUES ('{ROOK}'); CREATE INDEX by_key ON t(fen_key(fen));"
                "CREATE INDEX partly ON t(fen COLLATE backwards) WHERE fen_key(fen) NOT NULL"
            )
        self.run_fendex("index", "-", "-o", "a.db", "--append", stdin=ROOK)
        self.assertEqual(self.summary("verify", "a.db")["records"], 2)
