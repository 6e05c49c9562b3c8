#include "store/sql_writer.h"

#include "store/games.h"
#include "store/opening_names.h"
#include "store/pages/bulk.h"
#include "store/table_cursor.h"

bool sql_each_occurrence(database *db, int64_t id, occurrence_fn *call, void *context) {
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
            going = call(context, &found);
        }
        table_cursor_close(&rows);
    }
    return going && !failed(db->error);
}

typedef struct {
    sql_writer *writer;
    uint64_t rows;
    uint64_t records;
} row_count_so_far;

static bool summarize_row(void *context, const occurrence *found) {
    row_count_so_far *counted = context;
    sql_writer *writer = counted->writer;
    if (found->source - 1 >= catalog_source_count(writer->contents))
        return database_damaged(writer->db, "an occurrence names no source");
    summary_add(&writer->summary, writer->contents, found);
    counted->rows++;
    counted->records += is_record(found);
    return true;
}

uint64_t sql_summarize_rows(sql_writer *writer, uint64_t *records) {
    row_count_so_far counted = {writer};
    summary_reset(&writer->summary);
    sql_each_occurrence(writer->db, writer->position.id, summarize_row, &counted);
    *records = counted.records;
    return counted.rows;
}

static bool insert_position(sql_writer *writer, const occurrence *first) {
    sqlite3_stmt *insert = database_statement(writer->db, POSITION_TABLE.insertion);
    if (!insert)
        return false;
    writer->count_stored = writer->next_row = 1;
    sqlite3_bind_int64(insert, 1 + POSITION_ID, writer->position.id);
    bind_bytes(insert, 1 + POSITION_KEY, span_of(writer->position.key));
    sqlite3_bind_int(insert, 1 + POSITION_COUNT, 1);
    layout_bind_occurrence(insert, 1 + POSITION_OCCURRENCE, first);
    return database_finish(writer->db, insert);
}

static bool insert_row(void *context, const occurrence *added) {
    sql_writer *writer = context;
    writer->has_summary |= added->kind == OCCURRENCE_UNLISTED;
    summary_add(&writer->summary, writer->contents, added);
    writer->position.count += occurrence_records(added);
    if (added->kind == OCCURRENCE_UNLISTED)
        return true;
    if (!writer->next_row)
        return insert_position(writer, added);
    sqlite3_stmt *insert = database_statement(writer->db, REPEAT_TABLE.insertion);
    if (!insert)
        return false;
    bind_counts(insert, 1, (uint64_t[]){(uint64_t)writer->position.id, writer->next_row++}, 2);
    layout_bind_occurrence(insert, 1 + REPEAT_OCCURRENCE, added);
    return database_finish(writer->db, insert);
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
        writer->has_summary = sql_summarize_rows(writer, &(uint64_t){0}) >= POPULAR_ROWS;
    if (writer->has_summary && !summary_store(writer->db, position->id, &writer->summary))
        return false;
    return position->count == writer->count_stored ||
           values_insert(
               writer->db, "UPDATE fx_position SET count = ? WHERE id = ?",
               (sql_value[]){number_value(position->count), number_value((uint64_t)position->id)},
               2);
}

static bool find_next_row(sql_writer *writer) {
    sqlite3_stmt *row =
        database_statement(writer->db, "SELECT max(n) FROM fx_repeat WHERE position_id = ?");
    if (row)
        sqlite3_bind_int64(row, 1, writer->position.id);
    if (!database_step(writer->db, row))
        return false;
    writer->next_row = column_count(row, 0) + 1;
    return database_finish(writer->db, row);
}

/* A stored summary already counts the row's move, so the row no longer does. */
static bool offer_old_row(void *context, const occurrence *found) {
    sql_writer *writer = context;
    occurrence offered = *found;
    offered.counts_move &= !writer->has_summary;
    return (found->source - 1 < catalog_source_count(writer->contents) ||
            database_damaged(writer->db, "an occurrence names no source")) &&
           thinner_add(&writer->best, &offered, writer->db->error);
}

/* Under --places, the old places compete with the new, so the position is written afresh. */
static bool take_out_position(sql_writer *writer) {
    sql_value id = number_value((uint64_t)writer->position.id);
    bool done = sql_each_occurrence(writer->db, id.number, offer_old_row, writer) &&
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

static bool begin_position(sql_writer *writer, int64_t hash, span key) {
    if (!rows_find(writer->db, hash, key, &writer->position))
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
    if (!find_next_row(writer))
        return false;
    if (may_have_summary(writer->contents, writer->next_row))
        writer->has_summary = summary_read(writer->db, writer->position.id, &writer->summary);
    return !failed(writer->db->error) && (!writer->contents->places || take_out_position(writer));
}

bool sql_writer_add(sql_writer *writer, int64_t hash, span key, const occurrence *added) {
    if ((!writer->has_position || !span_equal(key, span_of(writer->position.key))) &&
        (!end_position(writer) || !begin_position(writer, hash, key)))
        return false;
    return writer->contents->places ? thinner_add(&writer->best, added, writer->db->error)
                                    : insert_row(writer, added);
}

static bool insert_reject(void *context, const stored_reject *rejected) {
    sql_value values[] = {number_value(rejected->source),
                          number_value(rejected->line),
                          {VALUE_TEXT, 0, rejected->code},
                          {VALUE_TEXT, 0, rejected->message},
                          {VALUE_TEXT, 0, rejected->text}};
    return values_insert(context, "INSERT INTO fx_reject VALUES (?, ?, ?, ?, ?)", values,
                         COUNT_OF(values));
}

bool sql_writer_finish(sql_writer *writer, const other_rows *others) {
    return end_position(writer) &&
           (!others->rejects ||
            reject_log_replay(others->rejects, others->source_ids, insert_reject, writer->db)) &&
           feed_insert(writer->db, GAME_INSERTION, others->games) &&
           feed_insert(writer->db, NAME_INSERTION, others->names);
}

void sql_writer_free(sql_writer *freed) {
    buffer_free(&freed->summary.moves);
    thinner_free(&freed->best);
}
