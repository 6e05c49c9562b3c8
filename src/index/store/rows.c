#include "index/store/rows.h"

#include "base/text.h"
#include "index/store/games.h"

#include <inttypes.h>

static sqlite3_stmt *with_id(database *db, int64_t id) {
    return query_with(db, "SELECT key, count FROM fx_position WHERE id = ?",
                      number_value((uint64_t)id));
}

bool rows_find(database *db, int64_t hash, span key, ranked_position *found) {
    found->count = 0;
    *span_copy(found->key, key) = '\0';
    for (found->id = hash;; found->id++) {
        sqlite3_stmt *row = with_id(db, found->id);
        if (!database_step(db, row))
            return !failed(db->error);
        bool matches = span_equal(column_bytes(row, 0), key);
        found->count = matches ? column_count(row, 1) : 0;
        sqlite3_reset(row);
        if (matches || found->id == INT64_MAX)
            return matches;
    }
}

bool rows_find_id(database *db, int64_t id, ranked_position *found) {
    sqlite3_stmt *row = with_id(db, id);
    if (!database_step(db, row))
        return false;
    *found = (ranked_position){id, column_count(row, 1)};
    span_copy(found->key, span_head(column_bytes(row, 0), sizeof found->key - 1));
    sqlite3_reset(row);
    return true;
}

bool rows_id_range(database *db, hash_range *range) {
    while (range->last < INT64_MAX && database_step(db, with_id(db, range->last + 1)))
        range->last++;
    return !failed(db->error);
}

/* Calls it damage where a row's id is not its key's hash, or it has no text. */
static bool name_check(database *db, const sql_value *row) {
    return (row[NAME_ID].number == hash_of(row[NAME_KEY].bytes) &&
            (row[NAME_ECO].bytes.size || row[NAME_NAME].bytes.size)) ||
           database_damaged(db, "the opening name %016" PRIx64 " has lost its key or its text",
                            (uint64_t)row[NAME_ID].number);
}

bool name_read(database *db, span key, sql_value row[NAME_COLUMNS]) {
    sql_value id = number_value((uint64_t)hash_of(key));
    return db->version > 1 &&
           values_next(db, query_with(db, "SELECT * FROM fx_name WHERE id = ?", id), row,
                       NAME_COLUMNS) &&
           name_check(db, row) && span_equal(row[NAME_KEY].bytes, key);
}

bool names_exist(database *db) {
    int64_t has_any = 0;
    return db->version > 1 &&
           database_number(db, "SELECT EXISTS (SELECT 1 FROM fx_name)", &has_any) && has_any;
}

row_cursor rows_of(database *db, const catalog *contents, other_table table) {
    static const char *const QUERIES[] = {
        "SELECT source, line, code, message, text FROM fx_reject ORDER BY rowid",
        "SELECT * FROM fx_name ORDER BY id", "SELECT * FROM fx_game ORDER BY id",
        ("SELECT c.* FROM fx_copy c CROSS JOIN fx_source s"
         " WHERE s.id = (c.id >> 32) + 1 AND path <> ''")};
    bool exists = table == COPY_ROWS ? table_root(db, COPY_TABLE.name)
                                     : table == REJECT_ROWS || db->version > 1;
    return (row_cursor){db, contents, table,
                        exists ? database_statement(db, QUERIES[table]) : NULL};
}

bool rows_next(row_cursor *cursor) {
    static const size_t COLUMNS[] = {REJECT_COLUMNS, NAME_COLUMNS, GAME_COLUMNS, GAME_COLUMNS};
    database *db = cursor->db;
    if (!values_next(db, cursor->query, cursor->row, COLUMNS[cursor->table]))
        return false;
    if (cursor->table == NAME_ROWS)
        return name_check(db, cursor->row);
    if (cursor->table >= GAME_ROWS)
        return game_check_heading(db, cursor->contents, cursor->row);
    return (uint64_t)cursor->row[REJECT_SOURCE].number - 1 <
               catalog_source_count(cursor->contents) ||
           database_damaged(db, "a reject names no source");
}

/* SQLite cannot check an index of the user's whose function or collation it lacks here. */
static bool can_check_whole_file(database *db) {
    sqlite3_stmt *tried = NULL;
    int result = sqlite3_prepare_v2(db->connection, "PRAGMA integrity_check", -1, &tried, NULL);
    sqlite3_finalize(tried);
    return result != SQLITE_ERROR;
}

static bool run_check(database *db, const char *sql, void (*call)(void *context, span line),
                      void *context) {
    sqlite3_stmt *row = database_statement(db, sql);
    while (database_step(db, row)) {
        for (span text = column_bytes(row, 0); text.size;) {
            span line = text_take_line(&text);
            if (!span_is(line, "ok") && !span_starts(line, "***"))
                call(context, line);
        }
    }
    return !failed(db->error);
}

bool rows_check_file(database *db, void (*call)(void *context, span line), void *context) {
    static const char *const OUR_TABLES[] = {
        "PRAGMA integrity_check(fx_position)", "PRAGMA integrity_check(fx_repeat)",
        "PRAGMA integrity_check(fx_reject)",   "PRAGMA integrity_check(fx_source)",
        "PRAGMA integrity_check(fx_largest)",  "PRAGMA integrity_check(fx_meta)",
        "PRAGMA integrity_check(fx_game)",     "PRAGMA integrity_check(fx_name)",
        "PRAGMA integrity_check(fx_summary)"};
    if (can_check_whole_file(db))
        return run_check(db, "PRAGMA integrity_check", call, context);
    for (size_t i = 0; i < COUNT_OF(OUR_TABLES) - (db->version > 1 ? 0 : 3); i++)
        run_check(db, OUR_TABLES[i], call, context);
    return !failed(db->error);
}
