/* Rows of the tables that have few of them: all but positions and repeats. The page writer
 * makes SQLite records of them, and the SQL writer binds them. */
#pragma once

#include "io/database/database.h"

#define VALUES_MAX 14

typedef struct {
    enum { VALUE_NULL, VALUE_NUMBER, VALUE_TEXT, VALUE_BLOB } kind;
    int64_t number;
    span bytes;
} sql_value;

static inline sql_value number_value(uint64_t number) {
    return (sql_value){VALUE_NUMBER, (int64_t)number};
}

static inline sql_value string_value(span text) {
    return (sql_value){VALUE_TEXT, 0, text};
}

/* NULL where it is empty. */
static inline sql_value text_value(span text) {
    return (sql_value){text.size ? VALUE_TEXT : VALUE_NULL, 0, text};
}

static inline sql_value blob_value(span bytes) {
    return (sql_value){VALUE_BLOB, 0, bytes};
}

/* The room that values_write() needs. */
size_t values_size_most(const sql_value *values, size_t count);
char *values_write(char *to, const sql_value *values, size_t count);
void values_append(buffer *to, const sql_value *values, size_t count);

/* Of a record that values_write() made. Returns their number. */
size_t values_read(span record, sql_value values[VALUES_MAX]);

/* As database_statement(), with its one parameter, which is not NULL. */
sqlite3_stmt *query_with(database *db, const char *sql, sql_value parameter);

/* As database_step(). The values are valid until the next step. */
bool values_next(database *db, sqlite3_stmt *row, sql_value *values, size_t count);

/* Runs an insertion. Its parameters past `count` are NULL. */
bool values_insert(database *db, const char *sql, const sql_value *values, size_t count);

/* Rows in the order of their ids. A record's first value is NULL, in the id's place. */
typedef struct {
    bool (*next)(void *context, int64_t *id, span *record);
    void *context;
} row_feed;

bool feed_insert(database *db, const char *sql, row_feed rows);
