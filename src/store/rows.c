#include "store/rows.h"

#include "base/text.h"
#include "chess/key.h"

#include <inttypes.h>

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

static bool check_position(database *db, const stored_position *read) {
    return (read->key.size && read->key.size <= KEY_MAX && (int64_t)read->count > 0) ||
           database_damaged(db, "position %016" PRIx64 " has no valid key and count",
                            (uint64_t)read->id);
}

#define SELECTED_POSITIONS                                                                         \
    "SELECT id, key, count FROM fx_position p WHERE id BETWEEN ? AND ? AND count >= ?"

bool rows_positions(database *db, hash_range ids, uint64_t min_count, bool conflicts,
                    position_fn *call, void *context) {
    sqlite3_stmt *rows = database_range(
        db,
        conflicts ? SELECTED_POSITIONS
            " AND (SELECT min(r.label) <> max(r.label) OR min(r.label) <> p.label FROM fx_repeat r"
            " WHERE r.position_id = p.id AND r.line > 0)"
                  : SELECTED_POSITIONS,
        ids);
    if (rows)
        bind_counts(rows, 3, &(uint64_t){MIN(min_count, INT64_MAX)}, 1);
    while (database_step(db, rows)) {
        stored_position position = {sqlite3_column_int64(rows, 0), column_bytes(rows, 1),
                                    column_count(rows, 2)};
        if (!check_position(db, &position) || !call(context, &position))
            return false;
    }
    return !failed(db->error);
}

static bool read_occurrence(database *db, const stored_value *values,
                            const stored_position *position, uint64_t sources, occurrence *read) {
    *read = (occurrence){(uint64_t)values[0].number,
                         (uint64_t)values[1].number,
                         (uint64_t)values[2].number,
                         values[3].bytes,
                         values[4].bytes,
                         (uint64_t)values[5].number,
                         (uint64_t)values[6].number,
                         (uint64_t)values[7].number};
    return (read->source - 1 < sources && read->cut <= position->key.size) ||
           database_damaged(db, "position %016" PRIx64 " has an unreadable occurrence",
                            (uint64_t)position->id);
}

static bool join_repeats(table_cursor *firsts, table_cursor *repeats, uint64_t sources,
                         occurrence_fn *call, void *context) {
    database *db = firsts->db;
    const stored_value *first = firsts->row;
    const stored_value *repeat = repeats->row;
    bool has_repeat = table_cursor_next(repeats);
    occurrence found;
    while (table_cursor_next(firsts)) {
        stored_position position = {first[0].number, first[1].bytes, (uint64_t)first[2].number};
        if (!check_position(db, &position) ||
            !read_occurrence(db, first + 3, &position, sources, &found) ||
            !call(context, &position, 0, &found))
            return false;
        for (; has_repeat && repeat[0].number == position.id;
             has_repeat = table_cursor_next(repeats))
            if (!read_occurrence(db, repeat + 2, &position, sources, &found) ||
                !call(context, &position, (uint64_t)repeat[1].number, &found))
                return false;
        if (position.id == firsts->last || (has_repeat && repeat[0].number < position.id))
            break;
    }
    if (has_repeat)
        return database_damaged(db, "position %016" PRIx64 " is missing, but has occurrences",
                                (uint64_t)repeat[0].number);
    return !failed(db->error);
}

bool rows_occurrences(database *db, hash_range ids, read_route route, uint64_t sources,
                      occurrence_fn *call, void *context) {
    table_cursor firsts;
    table_cursor repeats;
    table_cursor_open(&firsts, db, &POSITION_TABLE, ids, route);
    table_cursor_open(&repeats, db, &REPEAT_TABLE, ids, route);
    bool done = join_repeats(&firsts, &repeats, sources, call, context);
    table_cursor_close(&firsts);
    table_cursor_close(&repeats);
    return done;
}

bool rows_id_range(database *db, hash_range *range) {
    while (range->last < INT64_MAX && database_step(db, with_id(db, range->last + 1)))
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
        "PRAGMA integrity_check(fx_largest)",  "PRAGMA integrity_check(fx_meta)"};
    if (can_check_whole_file(db))
        return run_check(db, "PRAGMA integrity_check", call, context);
    for (size_t i = 0; i < COUNT_OF(OUR_TABLES); i++)
        run_check(db, OUR_TABLES[i], call, context);
    return !failed(db->error);
}

span occurrence_spelling(const occurrence *of, span key, buffer *room) {
    buffer_assign(room, span_head(key, key.size - of->cut));
    buffer_append(room, of->tail);
    return buffer_span(room);
}
