#include "index/store/values.h"

#include "index/store/pages/cell.h"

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
        buffer_end_at(to, values_write(room, values, count));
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

bool values_next(database *db, sqlite3_stmt *row, sql_value *values, size_t count) {
    if (!database_step(db, row))
        return false;
    for (int i = 0; i < (int)count; i++) {
        int type = sqlite3_column_type(row, i);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            values[i] =
                (sql_value){type == SQLITE_TEXT ? VALUE_TEXT : VALUE_BLOB, 0, column_bytes(row, i)};
        else
            values[i] = (sql_value){type == SQLITE_NULL ? VALUE_NULL : VALUE_NUMBER,
                                    sqlite3_column_int64(row, i)};
    }
    return true;
}

/* Text that is not UTF-8 is bound as a blob, which no client fails to decode. */
static void bind_value(sqlite3_stmt *statement, int parameter, sql_value value) {
    span bytes = value.bytes.size ? value.bytes : span_of("");
    if (value.kind == VALUE_NUMBER)
        sqlite3_bind_int64(statement, parameter, value.number);
    else if (value.kind == VALUE_TEXT && text_is_utf8(bytes))
        sqlite3_bind_text(statement, parameter, bytes.data, (int)bytes.size, SQLITE_STATIC);
    else if (value.kind != VALUE_NULL)
        sqlite3_bind_blob64(statement, parameter, bytes.data, bytes.size, SQLITE_STATIC);
}

sqlite3_stmt *query_with(database *db, const char *sql, sql_value parameter) {
    sqlite3_stmt *query = database_statement(db, sql);
    if (query)
        bind_value(query, 1, parameter);
    return query;
}

bool values_insert(database *db, const char *sql, const sql_value *values, size_t count) {
    sqlite3_stmt *insert = database_statement(db, sql);
    if (!insert)
        return false;
    sqlite3_clear_bindings(insert);
    for (size_t i = 0; i < count; i++)
        bind_value(insert, (int)i + 1, values[i]);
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
