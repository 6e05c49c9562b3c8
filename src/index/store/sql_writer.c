#include "index/store/sql_writer.h"

#include "index/store/bulk.h"
#include "index/store/table_cursor.h"

/* Calls back with each stored occurrence of the current position, and counts them. */
static bool each_occurrence(sql_writer *writer, occurrence_fn *call) {
    database *db = writer->db;
    int64_t id = writer->position.id;
    writer->rows_read = writer->records_read = 0;
    bool going = true;
    for (int is_later = 0; is_later < 2; is_later++) {
        table_cursor rows;
        table_cursor_open(&rows, db, is_later ? &REPEAT_TABLE : &POSITION_TABLE,
                          (hash_range){id, id}, BY_SQL);
        while (going && table_cursor_next(&rows)) {
            occurrence found;
            char clocks[CLOCKS_ROOM];
            layout_read_occurrence(
                rows.row + (is_later ? (int)REPEAT_OCCURRENCE : (int)POSITION_OCCURRENCE), &found,
                clocks);
            going = (found.source - 1 < catalog_source_count(writer->contents) ||
                     database_damaged(db, "an occurrence names no source")) &&
                    call(writer, &found);
            writer->rows_read += going;
            writer->records_read += going && is_record(&found);
        }
        table_cursor_close(&rows);
    }
    return going && !failed(db->error);
}

static bool summarize_row(void *context, const occurrence *found) {
    sql_writer *writer = context;
    summary_add(&writer->summary, writer->contents, found);
    return true;
}

bool sql_summarize_rows(sql_writer *writer) {
    summary_reset(&writer->summary);
    return each_occurrence(writer, summarize_row) && writer->rows_read >= POPULAR_ROWS;
}

static bool insert_position(sql_writer *writer, const char *sql, const occurrence *first) {
    sql_value row[TABLE_COLUMNS_MAX] = {number_value((uint64_t)writer->position.id)};
    row[POSITION_KEY] = string_value(span_of(writer->position.key));
    row[POSITION_COUNT] = number_value(1);
    layout_occurrence_values(first, row + POSITION_OCCURRENCE);
    return values_insert(writer->db, sql, row, POSITION_TABLE.columns);
}

static bool insert_row(void *context, const occurrence *added) {
    sql_writer *writer = context;
    writer->has_summary |= added->kind == OCCURRENCE_UNLISTED;
    summary_add(&writer->summary, writer->contents, added);
    writer->position.count += occurrence_records(added);
    if (added->kind == OCCURRENCE_UNLISTED)
        return true;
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
    if (writer->contents->places && !thinner_end_position(&writer->best, writer->db->error))
        return false;
    tally_position(&writer->contents->totals, position->id, span_of(position->key),
                   writer->count_before, position->count);
    if (!writer->has_summary && writer->next_row >= POPULAR_ROWS)
        writer->has_summary = sql_summarize_rows(writer);
    if (writer->has_summary && !summary_store(writer->db, position->id, &writer->summary))
        return false;
    return position->count == writer->count_stored ||
           values_insert(
               writer->db, "UPDATE fx_position SET count = ? WHERE id = ?",
               (sql_value[]){number_value(position->count), number_value((uint64_t)position->id)},
               2);
}

/* A stored summary already counts the row's move, so the row no longer does. */
static bool offer_old_row(void *context, const occurrence *found) {
    sql_writer *writer = context;
    occurrence offered = *found;
    offered.counts_move &= !writer->has_summary;
    return thinner_add(&writer->best, &offered, writer->db->error);
}

/* Under --places, the old places compete with the new, so the position is written afresh. */
static bool take_out_position(sql_writer *writer) {
    sql_value id = number_value((uint64_t)writer->position.id);
    bool done = each_occurrence(writer, offer_old_row) &&
                (!writer->has_summary ||
                 thinner_add(&writer->best,
                             (occurrence[]){summary_as_unlisted(
                                 &writer->summary, writer->position.count - writer->best.records)},
                             writer->db->error)) &&
                values_insert(writer->db, "DELETE FROM fx_position WHERE id = ?", &id, 1) &&
                values_insert(writer->db, "DELETE FROM fx_repeat WHERE position_id = ?", &id, 1);
    summary_reset(&writer->summary);
    writer->position.count = writer->next_row = 0;
    return done;
}

/* Most positions are new, and then this one statement does the work of a search and an insertion.
 */
static bool insert_if_new(sql_writer *writer, int64_t hash, span key, const occurrence *first) {
    writer->position.id = hash;
    writer->position.count = 0;
    *span_copy(writer->position.key, key) = '\0';
    return !writer->contents->places &&
           insert_position(writer,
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
    writer->best.places = writer->contents->places;
    writer->best.pass_on = insert_row;
    writer->best.context = writer;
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
    return !failed(writer->db->error) && (!writer->contents->places || take_out_position(writer));
}

bool sql_writer_add(sql_writer *writer, int64_t hash, span key, const occurrence *added) {
    if ((!writer->has_position || !span_equal(key, span_of(writer->position.key))) &&
        (!end_position(writer) || !begin_position(writer, hash, key, added)))
        return false;
    return writer->contents->places ? thinner_add(&writer->best, added, writer->db->error)
                                    : insert_row(writer, added);
}

static bool insert_reject(void *db, const sql_value *row) {
    return values_insert(db, "INSERT INTO fx_reject VALUES (?, ?, ?, ?, ?)", row, REJECT_COLUMNS);
}

bool sql_writer_finish(sql_writer *writer, const other_rows *others) {
    return end_position(writer) && reject_log_replay(others, insert_reject, writer->db) &&
           feed_insert(writer->db,
                       "INSERT INTO fx_game VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       others->games) &&
           feed_insert(writer->db, "INSERT OR REPLACE INTO fx_name VALUES (?, ?, ?, ?)",
                       others->names);
}

void sql_writer_free(sql_writer *freed) {
    buffer_free(&freed->summary.moves);
    thinner_free(&freed->best);
}
