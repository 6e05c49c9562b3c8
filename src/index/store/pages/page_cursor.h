/* Reads a table's rows straight from its pages, at a fraction of what SQL costs for each column.
 * It trusts no byte of the file. table_cursor.h has the reference for this reader. */
#pragma once

#include "io/database/database.h"

#define TABLE_COLUMNS_MAX 14

typedef struct {
    int64_t number; /* 0 for anything but an integer */
    span bytes;     /* empty for anything but text or a blob */
    bool is_null;
} stored_value;

typedef struct {
    const char *name;
    const char *definition;  /* as sqlite_master keeps it */
    const char *range_query; /* every column, of the rows whose first lies between two values */
    const char *insertion;
    bool is_index; /* WITHOUT ROWID, and keyed by its first two columns */
    size_t columns;
    unsigned text_columns; /* a bit for each */
} table_shape;

typedef struct page_cursor page_cursor;

/* Starts before the first row whose first column is at least `first`. `db` must be in a transaction
 * that has not written. NULL on failure, and where another client has changed the table's columns,
 * the page size or the journal mode. */
page_cursor *page_cursor_open(database *db, const table_shape *table, int64_t first);

/* Fills the first `columns` of `row`, which is valid until the next call. False at the end, and on
 * failure. The caller checks that rows rise, or a damaged file could be walked without end. */
bool page_cursor_next(page_cursor *cursor, stored_value *row, size_t columns);

void page_cursor_close(page_cursor *cursor);
