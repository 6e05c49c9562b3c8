#include "index/store/sql_writer.h"

#include "index/store/bulk.h"
#include "index/store/table_cursor.h"

/* Makes `summary` from the rows of the current position. */
static bool summarize_rows(sql_writer *writer) {
    database *db = writer->db;
    int64_t id = writer->position.id;
    summary_reset(&writer->summary);
    for (int is_later = 0; is_later < 2; is_later++) {
        table_cursor rows;
        table_cursor_open(&rows, db, is_later ? &REPEAT_TABLE : &POSITION_TABLE,
                          (hash_range){id, id}, BY_SQL);
        while (table_cursor_next(&rows)) {
            occurrence found;
            char clocks[CLOCKS_ROOM];
            layout_read_occurrence(
                rows.row + (is_later ? (int)REPEAT_OCCURRENCE : (int)POSITION_OCCURRENCE), &found,
                clocks);
            if (found.source - 1 < catalog_source_count(writer->contents))
                summary_add(&writer->summary, writer->contents, &found);
            else
                database_damaged(db, "an occurrence names no source");
        }
        table_cursor_close(&rows);
    }
    return !failed(db->error);
}

static uint64_t rows_stored(sql_writer *writer) {
    sql_value count = {0};
    sqlite3_stmt *row =
        query_with(writer->db, "SELECT 1 + count(*) FROM fx_repeat WHERE position_id = ?",
                   number_value((uint64_t)writer->position.id));
    values_next(writer->db, row, &count, 1);
    sqlite3_reset(row);
    return (uint64_t)count.number;
}

static bool insert_position(sql_writer *writer, const char *sql, const occurrence *first) {
    sql_value row[TABLE_COLUMNS_MAX] = {number_value((uint64_t)writer->position.id)};
    row[POSITION_KEY] = string_value(span_of(writer->position.key));
    row[POSITION_COUNT] = number_value(1);
    layout_occurrence_values(first, row + POSITION_OCCURRENCE);
    return values_insert(writer->db, sql, row, POSITION_TABLE.columns);
}

static bool insert_row(sql_writer *writer, const occurrence *added) {
    summary_add(&writer->summary, writer->contents, added);
    writer->position.count += is_record(added);
    sql_value row[TABLE_COLUMNS_MAX] = {number_value((uint64_t)writer->position.id)};
    if (writer->next_row) {
        row[REPEAT_NUMBER] = number_value(writer->next_row++);
        layout_occurrence_values(added, row + REPEAT_OCCURRENCE);
        return values_insert(writer->db, REPEAT_TABLE.insertion, row, REPEAT_TABLE.columns);
    }
    writer->count_stored = writer->next_row = 1;
    return writer->has_first_row || insert_position(writer, POSITION_TABLE.insertion, added);
}

static bool end_position(sql_writer *writer) {
    const ranked_position *position = &writer->position;
    if (!writer->has_position)
        return true;
    writer->has_position = false;
    tally_position(&writer->contents->totals, position->id, span_of(position->key),
                   writer->count_before, position->count);
    /* A removal by an earlier release may have left gaps among the rows' numbers. */
    if (!writer->has_summary && writer->next_row >= POPULAR_ROWS &&
        rows_stored(writer) >= POPULAR_ROWS)
        writer->has_summary = summarize_rows(writer);
    if (writer->has_summary && !summary_store(writer->db, position->id, &writer->summary))
        return false;
    return position->count == writer->count_stored ||
           values_insert(
               writer->db, "UPDATE fx_position SET count = ? WHERE id = ?",
               (sql_value[]){number_value(position->count), number_value((uint64_t)position->id)},
               2);
}

/* Most positions are new, and then this one statement does the work of a search and an insertion.
 */
static bool insert_if_new(sql_writer *writer, int64_t hash, span key, const occurrence *first) {
    writer->position.id = hash;
    writer->position.count = 0;
    *span_copy(writer->position.key, key) = '\0';
    return insert_position(writer,
                           "INSERT OR IGNORE INTO fx_position"
                           " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           first) &&
           sqlite3_changes(writer->db->connection);
}

static bool begin_position(sql_writer *writer, int64_t hash, span key, const occurrence *first) {
    writer->has_first_row = insert_if_new(writer, hash, key, first);
    if (!writer->has_first_row && !rows_find(writer->db, hash, key, &writer->position))
        return fail_ids_exhausted(writer->db->error);
    writer->has_position = true;
    writer->has_summary = false;
    writer->count_before = writer->count_stored = writer->position.count;
    writer->next_row = 0;
    summary_reset(&writer->summary);
    if (!writer->position.count)
        return true;
    sqlite3_stmt *last =
        query_with(writer->db, "SELECT max(n) FROM fx_repeat WHERE position_id = ?",
                   number_value((uint64_t)writer->position.id));
    if (!database_step(writer->db, last))
        return false;
    writer->next_row = column_count(last, 0) + 1;
    sqlite3_reset(last);
    if (may_have_summary(writer->contents, writer->next_row))
        writer->has_summary = summary_read(writer->db, writer->position.id, &writer->summary);
    return !failed(writer->db->error);
}

bool sql_writer_add(sql_writer *writer, int64_t hash, span key, const occurrence *added) {
    if ((!writer->has_position || !span_equal(key, span_of(writer->position.key))) &&
        (!end_position(writer) || !begin_position(writer, hash, key, added)))
        return false;
    return insert_row(writer, added);
}

static bool insert_reject(void *db, const sql_value *row) {
    return values_insert(db, "INSERT INTO fx_reject VALUES (?, ?, ?, ?, ?)", row, REJECT_COLUMNS);
}

bool sql_writer_finish(sql_writer *writer, const other_rows *others) {
    return end_position(writer) && reject_log_replay(others, insert_reject, writer->db) &&
           feed_insert(writer->db, "INSERT OR REPLACE INTO fx_name VALUES (?, ?, ?, ?)",
                       others->names);
}

void sql_writer_free(sql_writer *freed) {
    buffer_free(&freed->summary.moves);
}
