#include "store/rows.h"

#include "base/text.h"
#include "chess/key.h"
#include "store/schema.h"

#include <inttypes.h>

static sqlite3_stmt *in_range(database *db, const char *sql, hash_range ids) {
    sqlite3_stmt *rows = database_statement(db, sql);
    if (rows) {
        sqlite3_bind_int64(rows, 1, ids.first);
        sqlite3_bind_int64(rows, 2, ids.last);
    }
    return rows;
}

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

static bool read_position(database *db, sqlite3_stmt *row, stored_position *read) {
    *read =
        (stored_position){sqlite3_column_int64(row, 0), column_bytes(row, 1), column_count(row, 2)};
    return (read->key.size && read->key.size <= KEY_MAX && (int64_t)read->count > 0) ||
           database_damaged(db, "position %016" PRIx64 " has no valid key and count",
                            (uint64_t)read->id);
}

#define SELECTED_POSITIONS                                                                         \
    "SELECT id, key, count FROM fx_position p WHERE id BETWEEN ? AND ? AND count >= ?"

bool rows_positions(database *db, hash_range ids, uint64_t min_count, bool conflicts,
                    position_fn *call, void *context) {
    sqlite3_stmt *rows = in_range(
        db,
        conflicts ? SELECTED_POSITIONS
            " AND (SELECT min(r.label) <> max(r.label) OR min(r.label) <> p.label FROM fx_repeat r"
            " WHERE r.position_id = p.id AND r.line > 0)"
                  : SELECTED_POSITIONS,
        ids);
    if (rows)
        bind_counts(rows, 3, &(uint64_t){MIN(min_count, INT64_MAX)}, 1);
    stored_position position;
    while (database_step(db, rows))
        if (!read_position(db, rows, &position) || !call(context, &position))
            return false;
    return !failed(db->error);
}

static bool read_occurrence(database *db, sqlite3_stmt *row, int column,
                            const stored_position *position, uint64_t sources, occurrence *read) {
    *read = (occurrence){column_count(row, column),     column_count(row, column + 1),
                         column_count(row, column + 2), column_bytes(row, column + 3),
                         column_bytes(row, column + 4), column_count(row, column + 5),
                         column_count(row, column + 6), column_count(row, column + 7)};
    return (read->source - 1 < sources && read->cut <= position->key.size) ||
           database_damaged(db, "position %016" PRIx64 " has an unreadable occurrence",
                            (uint64_t)position->id);
}

bool rows_occurrences(database *db, hash_range ids, uint64_t sources, occurrence_fn *call,
                      void *context) {
    sqlite3_stmt *firsts = in_range(db,
                                    "SELECT id, key, count, " OCCURRENCE_COLUMNS
                                    " FROM fx_position WHERE id BETWEEN ? AND ?",
                                    ids);
    sqlite3_stmt *repeats = in_range(db,
                                     "SELECT position_id, n, " OCCURRENCE_COLUMNS
                                     " FROM fx_repeat WHERE position_id BETWEEN ? AND ?",
                                     ids);
    bool has_repeat = database_step(db, repeats);
    stored_position position;
    occurrence found;
    while (database_step(db, firsts)) {
        if (!read_position(db, firsts, &position) ||
            !read_occurrence(db, firsts, 3, &position, sources, &found) ||
            !call(context, &position, 0, &found))
            return false;
        for (; has_repeat && sqlite3_column_int64(repeats, 0) == position.id;
             has_repeat = database_step(db, repeats))
            if (!read_occurrence(db, repeats, 2, &position, sources, &found) ||
                !call(context, &position, column_count(repeats, 1), &found))
                return false;
        if (position.id == ids.last ||
            (has_repeat && sqlite3_column_int64(repeats, 0) < position.id))
            break;
    }
    if (has_repeat)
        return database_damaged(db, "position %016" PRIx64 " is missing, but has occurrences",
                                column_count(repeats, 0));
    return !failed(db->error);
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

bool rows_check_file(database *db, void (*call)(void *context, span line), void *context) {
    sqlite3_stmt *row = database_statement(db, "PRAGMA integrity_check");
    while (database_step(db, row)) {
        for (span text = column_bytes(row, 0); text.size;) {
            span line = text_take_line(&text);
            if (!span_is(line, "ok") && !span_starts(line, "***"))
                call(context, line);
        }
    }
    return !failed(db->error);
}

span occurrence_spelling(const occurrence *of, span key, buffer *room) {
    buffer_assign(room, span_head(key, key.size - of->cut));
    buffer_append(room, of->tail);
    return buffer_span(room);
}
