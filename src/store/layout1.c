/* Format version 1. */
#include "store/codec.h"
#include "store/pages/cell.h"

#define OCCURRENCE_COLUMNS "source, line, cut, tail, label, step, game, ply"
enum { SOURCE, LINE, CUT, TAIL, LABEL, STEP, GAME, PLY };

/* The bits of `step`, which the view `moves` decodes too. A branch has the line 0. */
enum { STEP_PLAYED = 1, STEP_COUNTS_MOVE = 2, STEP_RESULT_SHIFT = 2, STEP_MOVE_SHIFT = 4 };

#define OCCURRENCE_TYPES                                                                           \
    "source INTEGER, line INTEGER, cut INTEGER, tail TEXT, label TEXT, step INTEGER,"              \
    " game INTEGER, ply INTEGER"

/* One row for a position's first occurrence and one for each repeat. Unlike a UNION ALL of the two
 * tables, this lets SQLite take `position_id = ?` through a GROUP BY. */
#define EVERY_OCCURRENCE                                                                           \
    " FROM fx_position p CROSS JOIN (SELECT 0 AS later UNION ALL SELECT 1) k"                      \
    " LEFT JOIN fx_repeat r ON r.position_id = CASE WHEN k.later THEN p.id END"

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

static ALWAYS_INLINE uint64_t step_of(const occurrence *of) {
    uint64_t move = STEP_COUNTS_MOVE | (uint64_t)of->result << STEP_RESULT_SHIFT |
                    (uint64_t)of->next << STEP_MOVE_SHIFT;
    return (of->played ? STEP_PLAYED : 0) | (of->counts_move ? move : 0);
}

static ALWAYS_INLINE uint64_t line_of(const occurrence *of) {
    return is_record(of) ? of->line : 0;
}

/* A record may stop early; SQLite reads its other columns as NULL. */
static ALWAYS_INLINE size_t columns_of(const occurrence *of) {
    return 1 + (size_t)(of->game ? PLY : step_of(of) ? STEP : of->label.size ? LABEL : TAIL);
}

static ALWAYS_INLINE size_t type_bytes(const occurrence *of) {
    return columns_of(of) + text_type_extra(of->tail) + text_type_extra(of->label);
}

static ALWAYS_INLINE char *write_occurrence(row_writer *row, const occurrence *of) {
    size_t columns = columns_of(of);
    row_count(row, of->source);
    row_count(row, line_of(of));
    row_count(row, of->cut);
    row_text(row, of->tail);
    if (of->label.size)
        row_bytes(row, of->label);
    else if (columns > LABEL)
        row_null(row);
    if (columns > STEP)
        row_count(row, step_of(of));
    if (columns > GAME) {
        row_count(row, of->game);
        row_count(row, of->ply);
    }
    return row->value;
}

static char *write_position(char *to, span key, uint64_t count, const occurrence *first) {
    row_writer row = row_begin(to, POSITION_OCCURRENCE + text_type_extra(key) + type_bytes(first));
    row_null(&row);
    row_text(&row, key);
    row_count(&row, count);
    return write_occurrence(&row, first);
}

static char *write_repeat(char *to, int64_t id, uint64_t number, const occurrence *repeat) {
    row_writer row = row_begin(to, REPEAT_OCCURRENCE + type_bytes(repeat));
    row_integer(&row, id);
    row_count(&row, number);
    return write_occurrence(&row, repeat);
}

static void bind_occurrence(sqlite3_stmt *insertion, int first, const occurrence *of) {
    bind_counts(insertion, first + SOURCE, (uint64_t[]){of->source, line_of(of), of->cut}, 3);
    bind_bytes(insertion, first + TAIL, of->tail);
    for (int column = LABEL; column <= PLY; column++)
        sqlite3_bind_null(insertion, first + column);
    if (of->label.size)
        bind_bytes(insertion, first + LABEL, of->label);
    bind_counts(insertion, first + STEP, (uint64_t[]){step_of(of), of->game, of->ply},
                MAX(columns_of(of), STEP) - STEP);
}

static void read_occurrence(const stored_value *values, occurrence *read) {
    uint64_t step = (uint64_t)values[STEP].number;
    *read = (occurrence){.source = (uint64_t)values[SOURCE].number,
                         .line = (uint64_t)values[LINE].number,
                         .cut = (uint64_t)values[CUT].number,
                         .tail = values[TAIL].bytes,
                         .label = values[LABEL].bytes,
                         .game = (uint64_t)values[GAME].number,
                         .ply = (uint64_t)values[PLY].number,
                         .kind = values[LINE].number ? OCCURRENCE_RECORD : OCCURRENCE_BRANCH,
                         .played = step & STEP_PLAYED,
                         .counts_move = step & STEP_COUNTS_MOVE,
                         .result = step >> STEP_RESULT_SHIFT & 3,
                         .next = step >> STEP_MOVE_SHIFT & 0x7FFF};
}

#define TEXT_COLUMNS (1U << TAIL | 1U << LABEL)

const row_codec LAYOUT_1 = {
    .version = 1,
    .positions = {.name = "fx_position",
                  .definition = "CREATE TABLE fx_position(id INTEGER PRIMARY KEY, key TEXT,"
                                " count INTEGER, " OCCURRENCE_TYPES ")",
                  .range_query = "SELECT id, key, count, " OCCURRENCE_COLUMNS
                                 " FROM fx_position WHERE id BETWEEN ? AND ?",
                  .insertion = "INSERT INTO fx_position VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  .columns = POSITION_OCCURRENCE + PLY + 1,
                  .text_columns = 1U << POSITION_KEY | TEXT_COLUMNS << POSITION_OCCURRENCE},
    .repeats = {.name = "fx_repeat",
                .definition =
                    "CREATE TABLE fx_repeat(position_id INTEGER, n INTEGER, " OCCURRENCE_TYPES
                    ", PRIMARY KEY(position_id, n)) WITHOUT ROWID",
                .range_query = "SELECT position_id, n, " OCCURRENCE_COLUMNS
                               " FROM fx_repeat WHERE position_id BETWEEN ? AND ?",
                .insertion = "INSERT INTO fx_repeat VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                .is_index = true,
                .columns = REPEAT_OCCURRENCE + PLY + 1,
                .text_columns = TEXT_COLUMNS << REPEAT_OCCURRENCE},
    .other_tables = OTHER_TABLES,
    .views = VIEWS,
    .write_position = write_position,
    .write_repeat = write_repeat,
    .bind_occurrence = bind_occurrence,
    .read_occurrence = read_occurrence};
