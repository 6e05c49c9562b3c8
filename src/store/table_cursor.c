#include "store/table_cursor.h"

void table_cursor_open(table_cursor *cursor, database *db, const table_shape *table, hash_range ids,
                       read_route route) {
    *cursor = (table_cursor){.db = db, .table = table, .last = ids.last};
    if (route == BY_PAGES)
        cursor->pages = page_cursor_open(db, table, ids.first);
    if (!cursor->pages)
        cursor->statement = database_range(db, table->range_query, ids);
}

bool table_cursor_next(table_cursor *cursor) {
    if (cursor->pages)
        return page_cursor_next(cursor->pages, cursor->row) &&
               cursor->row[0].number <= cursor->last;
    if (!database_step(cursor->db, cursor->statement))
        return false;
    for (int i = 0; i < (int)cursor->table->columns; i++) {
        if (cursor->table->text_columns >> i & 1)
            cursor->row[i].bytes = column_bytes(cursor->statement, i);
        else
            cursor->row[i].number = sqlite3_column_int64(cursor->statement, i);
    }
    return true;
}

void table_cursor_close(table_cursor *cursor) {
    page_cursor_close(cursor->pages);
}
