/* The rows of a table whose first column lies in a range, in order. */
#pragma once

#include "base/hash.h"
#include "index/store/pages/page_cursor.h"

/* Pages are faster for many rows. Where they cannot be read directly, SQL takes over. */
typedef enum { BY_SQL, BY_PAGES } read_route;

typedef struct {
    database *db;
    const table_shape *table;
    int64_t last;
    size_t columns; /* the first so many are read; all, unless this is lowered */
    bool has_row;
    int64_t previous[2];
    page_cursor *pages;
    sqlite3_stmt *statement;
    stored_value row[TABLE_COLUMNS_MAX];
} table_cursor;

/* A failure shows in table_cursor_next(). */
void table_cursor_open(table_cursor *cursor, database *db, const table_shape *table, hash_range ids,
                       read_route route);

/* Fills `row`. False at the end, and on failure. */
bool table_cursor_next(table_cursor *cursor);

void table_cursor_close(table_cursor *cursor);
