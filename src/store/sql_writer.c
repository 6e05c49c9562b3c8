#include "store/sql_writer.h"

#include "store/pages/bulk.h"

static bool end_position(sql_writer *writer) {
    const ranked_position *position = &writer->position;
    if (!writer->has_position)
        return true;
    writer->has_position = false;
    tally_position(writer->totals, position->id, span_of(position->key), writer->count_before,
                   position->count);
    if (position->count == writer->count_stored)
        return true;
    sqlite3_stmt *update =
        database_statement(writer->db, "UPDATE fx_position SET count = ? WHERE id = ?");
    if (update)
        bind_counts(update, 1, (uint64_t[]){position->count, (uint64_t)position->id}, 2);
    return database_finish(writer->db, update);
}

static bool insert_position(sql_writer *writer, span key, const occurrence *first) {
    const row_codec *codec = writer->db->codec;
    sqlite3_stmt *insert = database_statement(writer->db, codec->positions.insertion);
    if (!insert)
        return false;
    writer->position.count = writer->count_stored = writer->next_row = 1;
    sqlite3_bind_int64(insert, 1 + POSITION_ID, writer->position.id);
    bind_bytes(insert, 1 + POSITION_KEY, key);
    sqlite3_bind_int(insert, 1 + POSITION_COUNT, 1);
    codec->bind_occurrence(insert, 1 + POSITION_OCCURRENCE, first);
    return database_finish(writer->db, insert);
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

bool sql_writer_add(sql_writer *writer, int64_t hash, span key, const occurrence *added) {
    if (!writer->has_position || !span_equal(key, span_of(writer->position.key))) {
        if (!end_position(writer))
            return false;
        if (!rows_find(writer->db, hash, key, &writer->position))
            return fail_ids_exhausted(writer->db->error);
        writer->has_position = true;
        writer->count_before = writer->count_stored = writer->position.count;
        if (!writer->position.count)
            return insert_position(writer, key, added);
        if (!find_next_row(writer))
            return false;
    }
    const row_codec *codec = writer->db->codec;
    sqlite3_stmt *insert = database_statement(writer->db, codec->repeats.insertion);
    if (!insert)
        return false;
    writer->position.count += is_record(added);
    bind_counts(insert, 1, (uint64_t[]){(uint64_t)writer->position.id, writer->next_row++}, 2);
    codec->bind_occurrence(insert, 1 + REPEAT_OCCURRENCE, added);
    return database_finish(writer->db, insert);
}

static bool insert_reject(void *context, const stored_reject *rejected) {
    database *db = context;
    sqlite3_stmt *insert = database_statement(db, "INSERT INTO fx_reject VALUES (?, ?, ?, ?, ?)");
    if (!insert)
        return false;
    bind_counts(insert, 1, (uint64_t[]){rejected->source, rejected->line}, 2);
    bind_bytes(insert, 3, rejected->code);
    bind_bytes(insert, 4, rejected->message);
    bind_bytes(insert, 5, rejected->text);
    return database_finish(db, insert);
}

bool sql_writer_finish(sql_writer *writer, const spill *rejects, const uint64_t *source_ids) {
    return end_position(writer) &&
           reject_log_replay(rejects, source_ids, insert_reject, writer->db);
}
