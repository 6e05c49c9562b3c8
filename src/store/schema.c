#include "store/schema.h"

#define TEXT_OF(value) #value

#define OCCURRENCE_TYPES                                                                           \
    "source INTEGER, line INTEGER, cut INTEGER, tail TEXT, label TEXT, step INTEGER,"              \
    " game INTEGER, ply INTEGER"

/* One row for a position's first occurrence and one for each repeat. Unlike a UNION ALL of the two
 * tables, this lets SQLite take `position_id = ?` through a GROUP BY. */
#define EVERY_OCCURRENCE                                                                           \
    " FROM fx_position p CROSS JOIN (SELECT 0 AS later UNION ALL SELECT 1) k"                      \
    " LEFT JOIN fx_repeat r ON r.position_id = CASE WHEN k.later THEN p.id END"

/* `tail` and `label`, of the occurrence that starts at a column. */
#define OCCURRENCE_TEXTS(first) (3U << ((first) + 3))

const table_shape POSITION_TABLE = {.name = "fx_position",
                                    .definition =
                                        "CREATE TABLE fx_position(id INTEGER PRIMARY KEY, key "
                                        "TEXT, count INTEGER, " OCCURRENCE_TYPES ")",
                                    .range_query = "SELECT id, key, count, " OCCURRENCE_COLUMNS
                                                   " FROM fx_position WHERE id BETWEEN ? AND ?",
                                    .columns = 11,
                                    .text_columns = 1U << 1 | OCCURRENCE_TEXTS(3)};

const table_shape REPEAT_TABLE = {
    .name = "fx_repeat",
    .definition = "CREATE TABLE fx_repeat(position_id INTEGER, n INTEGER, " OCCURRENCE_TYPES
                  ", PRIMARY KEY(position_id, n)) WITHOUT ROWID",
    .range_query = "SELECT position_id, n, " OCCURRENCE_COLUMNS
                   " FROM fx_repeat WHERE position_id BETWEEN ? AND ?",
    .is_index = true,
    .columns = 10,
    .text_columns = OCCURRENCE_TEXTS(2)};

static const char OTHER_TABLES[] =
    "CREATE TABLE fx_reject(source INTEGER, line INTEGER, code TEXT, message TEXT, text TEXT);"
    "CREATE TABLE fx_source(id INTEGER PRIMARY KEY, path TEXT, digest TEXT, records INTEGER,"
    " rejected INTEGER, ep_dropped INTEGER, castling_dropped INTEGER, chess960 INTEGER,"
    " slice INTEGER, recipe INTEGER);"
    "CREATE TABLE fx_largest(id INTEGER PRIMARY KEY);"
    "CREATE TABLE fx_meta(name TEXT, value);";

static const char VIEWS[] =
    "CREATE VIEW positions AS SELECT id, key, count FROM fx_position;"

    "CREATE VIEW occurrences(position_id, fen, source, line, label, game, ply) AS"
    " SELECT p.id, substr(p.key, 1, length(p.key) - p.cut) || p.tail, s.path, p.line, p.label,"
    " p.game, p.ply FROM fx_position p CROSS JOIN fx_source s ON s.id = p.source"
    " UNION ALL SELECT r.position_id, substr(p.key, 1, length(p.key) - r.cut) || r.tail, s.path,"
    " r.line, r.label, r.game, r.ply FROM fx_repeat r CROSS JOIN fx_position p"
    " ON p.id = r.position_id CROSS JOIN fx_source s ON s.id = r.source WHERE r.line > 0;"

    "CREATE VIEW spellings(position_id, fen, count) AS SELECT p.id,"
    " substr(p.key, 1, length(p.key) - coalesce(r.cut, p.cut)) || coalesce(r.tail, p.tail),"
    " count(*)" EVERY_OCCURRENCE " WHERE NOT k.later OR r.line > 0 GROUP BY 1, 2;"

    "CREATE VIEW duplicates(id, key, count, spellings) AS SELECT p.id, p.key, p.count,"
    " 1 + (SELECT count(DISTINCT r.cut || ':' || r.tail) FROM fx_repeat r"
    " WHERE r.position_id = p.id AND r.line > 0 AND (r.cut <> p.cut OR r.tail <> p.tail))"
    " FROM fx_position p WHERE p.count > 1;"

    "CREATE VIEW moves(position_id, uci, games, white, draws, black) AS SELECT id,"
    " CASE step >> 4 WHEN 0 THEN '0000' ELSE char(97 + (step >> 4 & 7), 49 + (step >> 7 & 7),"
    " 97 + (step >> 10 & 7), 49 + (step >> 13 & 7)) || trim(substr(' nbrq', (step >> 16) + 1, 1))"
    " END, count(*), sum(step & 12 = 4), sum(step & 12 = 8), sum(step & 12 = 12)"
    " FROM (SELECT p.id, CASE WHEN k.later THEN r.step ELSE p.step END AS step" EVERY_OCCURRENCE
    ") WHERE step & 2 GROUP BY id, step >> 4;"

    "CREATE VIEW rejects(source, line, code, message, text) AS SELECT s.path, r.line, r.code,"
    " r.message, r.text FROM fx_reject r CROSS JOIN fx_source s ON s.id = r.source;"

    "CREATE VIEW sources AS SELECT path, records, digest FROM fx_source;"
    "CREATE VIEW meta AS SELECT name, value FROM fx_meta;";

#define SET_PRAGMA(name, value) "PRAGMA " name " = " TEXT_OF(value) ";"

static const char HEADER[] =
    SET_PRAGMA("page_size", PAGE_SIZE_BYTES) SET_PRAGMA("auto_vacuum", NONE)
        SET_PRAGMA("application_id", APPLICATION_ID) SET_PRAGMA("user_version", FORMAT_VERSION);

bool schema_create(database *db) {
    return database_run(db, HEADER) && database_run(db, POSITION_TABLE.definition) &&
           database_run(db, REPEAT_TABLE.definition) && database_run(db, OTHER_TABLES) &&
           database_run(db, VIEWS);
}
