/* The tables and the public views. The views decode the rows that layout.c writes.
 * DuckDB's ATTACH parses their text too, so a CROSS JOIN has no ON, and a truth value is no number.
 */
#include "index/store/codec.h"
#include "index/store/pages/cell.h"

#include <stdio.h>

static const char FIRST_TABLES[] =
    "CREATE TABLE fx_reject(source INTEGER, line INTEGER, code TEXT, message TEXT, text TEXT);"
    "CREATE TABLE fx_source(id INTEGER PRIMARY KEY, path TEXT, digest TEXT, records INTEGER,"
    " rejected INTEGER, ep_dropped INTEGER, castling_dropped INTEGER, chess960 INTEGER,"
    " slice INTEGER, recipe);"
    "CREATE TABLE fx_largest(id INTEGER PRIMARY KEY);"
    "CREATE TABLE fx_meta(name TEXT, value);";

static const char SECOND_TABLES[] =
    "CREATE TABLE fx_name(id INTEGER PRIMARY KEY, key TEXT, eco TEXT, name TEXT);"
    "CREATE TABLE fx_summary(position_id INTEGER, move INTEGER, games, white INTEGER, draws "
    "INTEGER,"
    " black INTEGER, rated INTEGER, ratings INTEGER, PRIMARY KEY(position_id, move)) WITHOUT "
    "ROWID;";

/* clang-format off */
#define IF_BRIEF(t, brief, full) "(CASE WHEN " t ".line < 0 THEN " brief " ELSE " full " END)"
#define GAME(t) IF_BRIEF(t, "-" t ".line >> 12", t ".game")
#define PLY(t) IF_BRIEF(t, t ".cut >> 14 & 511", t ".ply")
#define FEN(t) IF_BRIEF(t, \
    "p.key || ' ' || (" t ".cut >> 23 & 127) || ' ' || ((" t ".cut >> 15 & 255) + 1 + (" t ".cut >> 33))", \
    "substr(p.key, 1, length(p.key) - " t ".cut) || " t ".tail")
#define STEP(t) IF_BRIEF(t, \
    "CASE " t ".cut & 4095 WHEN 0 THEN 0 ELSE 2 END + (" t ".cut >> 12 & 3) * 4 + (" t ".cut & 4095) * 16" \
    " + (" t ".cut >> 30 & 7) * 65536", t ".step & 524287")
#define JOIN_GAME(t) " JOIN fx_game g ON g.id = ((" t ".source - 1) << 32) + " GAME(t)

#define OCCURRENCE(t) FEN(t) ", s.path, " IF_BRIEF(t, "g.line", t ".line") \
    ", coalesce(" t ".label, g.label), " GAME(t) ", " PLY(t)
/* Bit 1 of a source's flags says that its games are stored, and bit 19 of a step marks a side line. */
#define GAME_PLACE(t, table) "((" t ".source - 1) << 32) + " GAME(t) ", " PLY(t) " FROM " table " " t \
    " CROSS JOIN fx_source s WHERE s.id = " t ".source AND s.chess960 & 2 AND (" t ".line < 0" \
    " OR " t ".line > 0 AND " t ".game > 0 AND NOT " t ".step >> 19 & 1)"
#define FIRSTS " FROM fx_position p"
#define REPEATS " FROM fx_repeat r CROSS JOIN fx_position p"

/* One row for a position's first occurrence and one for each repeat. Unlike a UNION ALL of the two
 * tables, this lets SQLite take `position_id = ?` through a GROUP BY. */
#define EVERY_OCCURRENCE \
    " FROM fx_position p CROSS JOIN (SELECT 0 AS later UNION ALL SELECT 1) k" \
    " LEFT JOIN fx_repeat r ON r.position_id = CASE WHEN k.later THEN p.id END"
#define EITHER(column) "CASE WHEN k.later THEN " column("r") " ELSE " column("p") " END"

#define SQUARE(bits) "substr('abcdefgh', (" bits " & 7) + 1, 1) || ((" bits " >> 3 & 7) + 1)"
#define UCI \
    "CASE move WHEN 0 THEN '0000' ELSE " SQUARE("move") " || " SQUARE("move >> 6") \
    " || trim(substr(' nbrq', (move >> 12) + 1, 1)) END"
#define GAMES_WITH(result) "count(CASE step & 12 WHEN " result " THEN 1 END)"

static const char *const VIEWS[] = {
    "CREATE VIEW positions AS SELECT id, key, count FROM fx_position",

    "CREATE VIEW occurrences(position_id, fen, source, line, label, game, ply) AS"
    " SELECT p.id, " OCCURRENCE("p") FIRSTS " CROSS JOIN fx_source s"
    " LEFT" JOIN_GAME("p") " WHERE s.id = p.source"
    " UNION ALL SELECT r.position_id, " OCCURRENCE("r") REPEATS
    " CROSS JOIN fx_source s LEFT" JOIN_GAME("r")
    " WHERE p.id = r.position_id AND s.id = r.source AND r.line <> 0",

    "CREATE VIEW spellings(position_id, fen, count) AS SELECT p.id, " EITHER(FEN) ", count(*)"
    EVERY_OCCURRENCE " WHERE p.source > 0 AND (NOT k.later OR r.line <> 0) GROUP BY 1, 2",

    "CREATE VIEW duplicates(id, key, count, spellings) AS SELECT p.id, p.key, p.count,"
    " CASE WHEN p.source > 0 THEN 1 ELSE 0 END + (SELECT count(DISTINCT " FEN("r") ") FROM fx_repeat r WHERE r.position_id = p.id"
    " AND r.line <> 0 AND " FEN("r") " <> " FEN("p") ") FROM fx_position p WHERE p.count > 1",

    /* fx_summary.games has no type, which DuckDB takes for a blob. */
    "CREATE VIEW moves(position_id, uci, games, white, draws, black) AS"
    " SELECT position_id, " UCI ", CAST(CAST(games AS TEXT) AS BIGINT), white, draws, black"
    " FROM fx_summary WHERE move >= 0"
    " UNION ALL SELECT id, " UCI ", count(*), " GAMES_WITH("4") ", " GAMES_WITH("8") ", " GAMES_WITH("12")
    " FROM (SELECT id, step, step >> 4 AS move FROM (SELECT p.id, " EITHER(STEP) " AS step"
    EVERY_OCCURRENCE " WHERE NOT EXISTS (SELECT 1 FROM fx_summary WHERE position_id = p.id)))"
    " WHERE step & 2 GROUP BY id, move",

    "CREATE VIEW rejects(source, line, code, message, text) AS SELECT s.path, r.line, r.code,"
    " r.message, r.text FROM fx_reject r CROSS JOIN fx_source s WHERE s.id = r.source",

    "CREATE VIEW sources AS SELECT path, records, digest FROM fx_source WHERE path <> ''",
    "CREATE VIEW meta AS SELECT name, value FROM fx_meta",

    /* After an upgrade, a user's own table may have one of these names, and then keeps it. */
    "CREATE VIEW IF NOT EXISTS games AS SELECT g.id, s.path AS source, line, white, black, white_elo,"
    " black_elo, date, event, result, plies FROM fx_game g"
    " CROSS JOIN fx_source s WHERE s.id = (g.id >> 32) + 1",

    "CREATE VIEW IF NOT EXISTS game_positions(position_id, game_id, ply) AS"
    " SELECT p.id, " GAME_PLACE("p", "fx_position") " UNION ALL SELECT r.position_id, "
    GAME_PLACE("r", "fx_repeat"),

    "CREATE VIEW IF NOT EXISTS names AS SELECT id AS position_id, eco, name FROM fx_name"};
/* clang-format on */

static bool add_second_version(database *db) {
    db->version = NEWEST_VERSION;
    bool done = database_run(db, GAME_TABLE.definition) && database_run(db, SECOND_TABLES);
    for (size_t i = 0; done && i < COUNT_OF(VIEWS); i++)
        done = database_run(db, VIEWS[i]);
    return done && database_run(db, "PRAGMA user_version = 2");
}

bool schema_create(database *db) {
    char header[160];
    snprintf(header, sizeof header,
             "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; PRAGMA application_id = %d",
             PAGE_SIZE_BYTES, APPLICATION_ID);
    return database_run(db, header) && database_run(db, POSITION_TABLE.definition) &&
           database_run(db, REPEAT_TABLE.definition) && database_run(db, FIRST_TABLES) &&
           add_second_version(db) && database_run(db, COPY_TABLE.definition);
}

bool schema_upgrade(database *db) {
    if (db->version < NEWEST_VERSION &&
        database_run(db, "DROP VIEW IF EXISTS positions; DROP VIEW IF EXISTS occurrences;"
                         " DROP VIEW IF EXISTS spellings; DROP VIEW IF EXISTS duplicates;"
                         " DROP VIEW IF EXISTS moves; DROP VIEW IF EXISTS rejects;"
                         " DROP VIEW IF EXISTS sources; DROP VIEW IF EXISTS meta"))
        add_second_version(db);
    return table_root(db, COPY_TABLE.name) ? !failed(db->error)
                                           : database_run(db, COPY_TABLE.definition);
}

#define OUR_TABLES                                                                                 \
    "fx_position fx_repeat fx_reject fx_source fx_largest fx_meta fx_game fx_copy fx_name "        \
    "fx_summary"
#define OUR_VIEWS                                                                                  \
    "positions occurrences spellings duplicates moves rejects sources meta games game_positions "  \
    "names"

bool schema_is_all_ours(database *db) {
    int64_t is_plain = 0;
    database_number(db, "SELECT journal_mode = 'delete' FROM pragma_journal_mode", &is_plain);
    sqlite3_stmt *row = database_statement(db, "SELECT type, name, sql FROM sqlite_master");
    while (database_step(db, row)) {
        span name = column_bytes(row, 1);
        is_plain &=
            span_is(column_bytes(row, 0), "table")
                ? text_is_any(name, OUR_TABLES)
                : span_is(column_bytes(row, 0), "view") && text_is_any(name, OUR_VIEWS) &&
                      memmem(column_bytes(row, 2).data, column_bytes(row, 2).size, " fx_", 4);
    }
    return is_plain && !failed(db->error);
}

bool schema_take_rows(database *db, const char *path) {
    database_finish(db, query_with(db, "ATTACH ? AS rebuilt", string_value(span_of(path))));
    for (span left = span_of(OUR_TABLES); left.size;) {
        char sql[128];
        span name = text_take_word(&left);
        snprintf(sql, sizeof sql,
                 "DELETE FROM main.%.*s; INSERT INTO main.%.*s SELECT * FROM rebuilt.%.*s",
                 (int)name.size, name.data, (int)name.size, name.data, (int)name.size, name.data);
        database_run(db, sql);
    }
    return !failed(db->error);
}
