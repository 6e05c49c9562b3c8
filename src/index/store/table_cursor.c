#include "index/store/table_cursor.h"

void table_cursor_open(table_cursor *cursor, database *db, const table_shape *table, hash_range ids,
                       read_route route) {
    *cursor = (table_cursor){.db = db, .table = table, .last = ids.last, .columns = table->columns};
    if (route == BY_PAGES)
        cursor->pages = page_cursor_open(db, table, ids.first);
    if (!cursor->pages && (cursor->statement = database_lend(db, table->range_query))) {
        sqlite3_bind_int64(cursor->statement, 1, ids.first);
        sqlite3_bind_int64(cursor->statement, 2, ids.last);
    }
}

/* Rows that only ever rise also mean that no page is reached twice. */
static bool check_order(table_cursor *cursor) {
    int64_t id = cursor->row[0].number;
    int64_t number = cursor->table->is_index ? cursor->row[1].number : 0;
    bool rises = !cursor->has_row || id > cursor->previous[0] ||
                 (id == cursor->previous[0] && number > cursor->previous[1]);
    cursor->has_row = true;
    cursor->previous[0] = id;
    cursor->previous[1] = number;
    return rises ||
           database_damaged(cursor->db, "the rows of %s are out of order", cursor->table->name);
}

bool table_cursor_next(table_cursor *cursor) {
    if (cursor->pages)
        return page_cursor_next(cursor->pages, cursor->row, cursor->columns) &&
               check_order(cursor) && cursor->row[0].number <= cursor->last;
    if (!database_step(cursor->db, cursor->statement))
        return false;
    for (int i = 0; i < (int)cursor->columns; i++) {
        cursor->row[i].is_null = sqlite3_column_type(cursor->statement, i) == SQLITE_NULL;
        if (cursor->table->text_columns >> i & 1)
            cursor->row[i].bytes = column_bytes(cursor->statement, i);
        else
            cursor->row[i].number = sqlite3_column_int64(cursor->statement, i);
    }
    return check_order(cursor);
}

void table_cursor_close(table_cursor *cursor) {
    page_cursor_close(cursor->pages);
    if (cursor->statement)
        database_take_back(cursor->db, cursor->statement);
    cursor->pages = NULL;
    cursor->statement = NULL;
}
