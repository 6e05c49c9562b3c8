#include "store/rows.h"

#include "base/text.h"

static sqlite3_stmt *with_id(database *db, int64_t id) {
    sqlite3_stmt *row = database_statement(db, "SELECT key, count FROM fx_position WHERE id = ?");
    if (row)
        sqlite3_bind_int64(row, 1, id);
    return row;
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

bool rows_has_id(database *db, int64_t id) {
    return database_step(db, with_id(db, id));
}

bool rows_id_range(database *db, hash_range *range) {
    while (range->last < INT64_MAX && rows_has_id(db, range->last + 1))
        range->last++;
    return !failed(db->error);
}

bool rows_rejects(database *db, reject_fn *call, void *context) {
    sqlite3_stmt *row = database_statement(
        db, "SELECT source, line, code, message, text FROM fx_reject ORDER BY rowid");
    while (database_step(db, row)) {
        stored_reject rejected = {column_count(row, 0), column_count(row, 1), column_bytes(row, 2),
                                  column_bytes(row, 3), column_bytes(row, 4)};
        if (!call(context, &rejected))
            return false;
    }
    return !failed(db->error);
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
    for (size_t i = 0; i < COUNT_OF(OUR_TABLES) - (db->codec->has_games ? 0 : 3); i++)
        run_check(db, OUR_TABLES[i], call, context);
    return !failed(db->error);
}
