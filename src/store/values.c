#include "store/values.h"

#include "store/codec.h"
#include "store/pages/cell.h"

size_t values_size_most(const sql_value *values, size_t count) {
    size_t size = 16;
    for (size_t i = 0; i < count; i++)
        size += 2 * SQL_VARINT_MAX + values[i].bytes.size;
    return size;
}

char *values_write(char *to, const sql_value *values, size_t count) {
    size_t type_bytes = count;
    for (size_t i = 0; i < count; i++)
        type_bytes += text_type_extra(values[i].bytes);
    row_writer row = row_begin(to, type_bytes);
    for (const sql_value *each = values; each < values + count; each++) {
        if (each->kind == VALUE_NULL) {
            row_null(&row);
        } else if (each->kind == VALUE_NUMBER) {
            row_integer(&row, each->number);
        } else {
            row.type = put_sql_varint(row.type,
                                      2 * each->bytes.size + 12 +
                                          (each->kind == VALUE_TEXT && text_is_utf8(each->bytes)));
            row.value = span_copy(row.value, each->bytes);
        }
    }
    return row.value;
}

void values_append(buffer *to, const sql_value *values, size_t count) {
    char *room = buffer_reserve(to, values_size_most(values, count));
    if (room)
        to->size += (size_t)(values_write(room, values, count) - room);
}

size_t values_read(span record, sql_value values[VALUES_MAX]) {
    static const uint8_t SIZES[10] = {0, 1, 2, 3, 4, 6, 8};
    const char *types = record.data + 1;
    const char *at = record.data + record.data[0];
    size_t count = 0;
    for (const char *types_end = at; types < types_end; count++) {
        uint64_t type = take_sql_varint(&types);
        size_t size = type >= 12 ? (type - 12) / 2 : SIZES[type % COUNT_OF(SIZES)];
        if (type >= 12)
            values[count] = (sql_value){type % 2 ? VALUE_TEXT : VALUE_BLOB, 0, {at, size}};
        else
            values[count] = (sql_value){type ? VALUE_NUMBER : VALUE_NULL,
                                        size ? get_big_endian(at, size) : type == 9};
        at += size;
    }
    return count;
}

void values_of_row(sqlite3_stmt *row, sql_value *values, size_t count) {
    for (int i = 0; i < (int)count; i++) {
        int type = sqlite3_column_type(row, i);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            values[i] =
                (sql_value){type == SQLITE_TEXT ? VALUE_TEXT : VALUE_BLOB, 0, column_bytes(row, i)};
        else
            values[i] = (sql_value){type == SQLITE_NULL ? VALUE_NULL : VALUE_NUMBER,
                                    sqlite3_column_int64(row, i)};
    }
}

bool values_insert(database *db, const char *sql, const sql_value *values, size_t count) {
    sqlite3_stmt *insert = database_statement(db, sql);
    if (!insert)
        return false;
    sqlite3_clear_bindings(insert);
    for (int i = 0; i < (int)count; i++) {
        span bytes = values[i].bytes;
        if (values[i].kind == VALUE_NUMBER)
            sqlite3_bind_int64(insert, i + 1, values[i].number);
        else if (values[i].kind == VALUE_TEXT)
            bind_bytes(insert, i + 1, bytes);
        else if (values[i].kind == VALUE_BLOB)
            sqlite3_bind_blob64(insert, i + 1, bytes.size ? bytes.data : "", bytes.size,
                                SQLITE_STATIC);
    }
    return database_finish(db, insert);
}

bool feed_insert(database *db, const char *sql, row_feed rows) {
    sql_value values[VALUES_MAX];
    int64_t id;
    for (span record; rows.next && !failed(db->error) && rows.next(rows.context, &id, &record);) {
        size_t count = values_read(record, values);
        values[0] = number_value((uint64_t)id);
        values_insert(db, sql, values, count);
    }
    return !failed(db->error);
}

bool values_find(database *db, const char *sql, int64_t id, sql_value *values, size_t count) {
    sqlite3_stmt *row = db->codec->has_games ? database_statement(db, sql) : NULL;
    if (row)
        sqlite3_bind_int64(row, 1, id);
    if (!database_step(db, row))
        return false;
    values_of_row(row, values, count);
    return true;
}

bool values_each(database *db, const char *sql, size_t count, values_fn *call, void *context) {
    sqlite3_stmt *row = db->codec->has_games ? database_statement(db, sql) : NULL;
    sql_value values[VALUES_MAX];
    while (database_step(db, row)) {
        values_of_row(row, values, count);
        if (!call(context, values))
            return false;
    }
    return !failed(db->error);
}
