#include "index/store/pages/page_cursor.h"

#include "index/store/pages/cell.h"

#include <stdlib.h>

/* SQLite's own limit. */
#define DEPTH_MAX 20
/* Lets a cell's varints be read before their end is checked. */
#define PAGE_SLACK 32
/* Leaves that follow each other in the file are read this many at once. */
#define PAGES_AHEAD 16

typedef struct {
    int type;
    size_t cells;
    /* On a leaf, the next cell. Above, 2i stands for child i, and 2i + 1 for cell i. */
    size_t step;
    char bytes[PAGE_SIZE_BYTES + PAGE_SLACK];
} open_page;

struct page_cursor {
    database *db;
    sqlite3_file *file;
    const table_shape *table;
    sqlite3_int64 file_size;
    buffer long_record;
    int64_t last_read;
    int64_t first_ahead;
    int64_t count_ahead;
    char ahead[PAGES_AHEAD * PAGE_SIZE_BYTES];
    size_t depth;
    open_page path[DEPTH_MAX];
};

static bool fail_damaged(page_cursor *cursor) {
    return database_damaged(cursor->db, "a page of %s is malformed", cursor->table->name);
}

static bool check_io(page_cursor *cursor, int result) {
    return result == SQLITE_OK || fail(cursor->db->error, FENDEX_IO_ERROR, "%s: %s",
                                       cursor->db->path, sqlite3_errstr(result));
}

static bool read_bytes(page_cursor *cursor, int64_t offset, int size, char *into) {
    if (offset < 0 || offset > cursor->file_size - size)
        return fail_damaged(cursor);
    return check_io(cursor, cursor->file->pMethods->xRead(cursor->file, into, size, offset));
}

static bool read_page(page_cursor *cursor, int64_t number, char *into) {
    int64_t offset = (number - 1) * PAGE_SIZE_BYTES;
    bool is_ahead =
        number >= cursor->first_ahead && number < cursor->first_ahead + cursor->count_ahead;
    bool follows = number == cursor->last_read + 1;
    cursor->last_read = number;
    if (!is_ahead) {
        if (!follows || offset + (int64_t)sizeof cursor->ahead > cursor->file_size)
            return read_bytes(cursor, offset, PAGE_SIZE_BYTES, into);
        if (!read_bytes(cursor, offset, sizeof cursor->ahead, cursor->ahead))
            return false;
        cursor->first_ahead = number;
        cursor->count_ahead = PAGES_AHEAD;
    }
    memcpy(into, cursor->ahead + (number - cursor->first_ahead) * PAGE_SIZE_BYTES, PAGE_SIZE_BYTES);
    return true;
}

static size_t two_bytes(const char *from) {
    return (size_t)(uint8_t)from[0] << 8 | (uint8_t)from[1];
}

static bool is_leaf(const open_page *page) {
    return page->type >= INDEX_LEAF;
}

static bool descend(page_cursor *cursor, uint32_t number) {
    if (cursor->depth == DEPTH_MAX)
        return fail_damaged(cursor);
    open_page *page = &cursor->path[cursor->depth++];
    if (!read_page(cursor, number, page->bytes))
        return false;
    page->type = (uint8_t)page->bytes[0];
    page->cells = two_bytes(page->bytes + 3);
    page->step = 0;
    return (page->type == page_type(cursor->table->is_index, !is_leaf(page)) &&
            (page->cells || (cursor->depth == 1 && is_leaf(page))) &&
            header_size(page->type) + 2 * page->cells <= PAGE_SIZE_BYTES) ||
           fail_damaged(cursor);
}

/* A cell that lies outside the page is read from the slack, whose zeros are no page or record. */
static const char *cell_at(const open_page *page, size_t number) {
    size_t offset = two_bytes(page->bytes + header_size(page->type) + 2 * number);
    return page->bytes + MIN(offset, PAGE_SIZE_BYTES);
}

static bool descend_to_child(page_cursor *cursor, const open_page *page, size_t child) {
    return descend(cursor,
                   get_page_number(child < page->cells ? cell_at(page, child) : page->bytes + 8));
}

/* `local` is followed by the number of the first overflow page. */
static bool join_overflow(page_cursor *cursor, span local, size_t size) {
    buffer *record = &cursor->long_record;
    if (size > (uint64_t)cursor->file_size)
        return fail_damaged(cursor);
    buffer_reset(record);
    buffer_append(record, local);
    char page[PAGE_SIZE_BYTES] = {0};
    for (uint32_t next = get_page_number(span_end(local)); record->size < size && !record->failed;
         next = get_page_number(page)) {
        if (!read_page(cursor, next, page))
            return false;
        buffer_append(record, (span){page + POINTER_SIZE, MIN(OVERFLOW_ROOM, size - record->size)});
    }
    return buffer_ok(record, cursor->db->error);
}

/* A record may stop early, which leaves its other columns NULL. */
static bool decode(span record, stored_value *row, size_t columns, bool is_all) {
    static const uint8_t NUMBER_SIZES[12] = {0, 1, 2, 3, 4, 6, 8, 8};
    const char *types = record.data;
    size_t used = take_sql_varint(&types);
    if (!used || used > record.size)
        return false;
    const char *types_end = record.data + used;
    for (stored_value *value = row; value < row + columns; value++) {
        uint64_t type = types < types_end ? take_sql_varint(&types) : 0;
        size_t size = type < 12 ? NUMBER_SIZES[type] : (type - 12) / 2;
        if (size > record.size - used)
            return false;
        const char *bytes = record.data + used;
        value->number = type >= 1 && type <= 6 ? get_big_endian(bytes, size) : type == 9;
        value->bytes = (span){bytes, type < 12 ? 0 : size};
        value->is_null = !type;
        used += size;
    }
    return !is_all || (types == types_end && used == record.size);
}

static bool read_row(page_cursor *cursor, const open_page *page, size_t number, stored_value *row,
                     size_t columns) {
    const table_shape *table = cursor->table;
    const char *at = cell_at(page, number) + (is_leaf(page) ? 0 : POINTER_SIZE);
    size_t size = take_sql_varint(&at);
    uint64_t rowid = table->is_index ? 0 : take_sql_varint(&at);
    span record = {at, local_size(table->is_index, size)};
    bool overflows = record.size < size;
    if ((size_t)(at - page->bytes) + record.size + overflows * POINTER_SIZE > PAGE_SIZE_BYTES)
        return fail_damaged(cursor);
    if (overflows && !join_overflow(cursor, record, size))
        return false;
    if (!decode(overflows ? buffer_span(&cursor->long_record) : record, row, columns,
                columns == table->columns))
        return fail_damaged(cursor);
    if (!table->is_index)
        row[0].number = (int64_t)rowid;
    return true;
}

static bool read_key(page_cursor *cursor, const open_page *page, size_t number, int64_t *key) {
    stored_value row[TABLE_COLUMNS_MAX] = {{0}};
    if (page->type == TABLE_INTERIOR) {
        const char *at = cell_at(page, number) + POINTER_SIZE;
        row[0].number = (int64_t)take_sql_varint(&at);
    } else if (!read_row(cursor, page, number, row, 1)) {
        return false;
    }
    *key = row[0].number;
    return true;
}

static bool seek(page_cursor *cursor, uint32_t root, int64_t first) {
    for (bool going = descend(cursor, root); going;) {
        open_page *page = &cursor->path[cursor->depth - 1];
        size_t low = 0;
        for (size_t high = page->cells; low < high;) {
            size_t middle = (low + high) / 2;
            int64_t key = 0;
            if (!read_key(cursor, page, middle, &key))
                return false;
            if (key < first)
                low = middle + 1;
            else
                high = middle;
        }
        page->step = is_leaf(page) ? low : 2 * low + 1;
        if (is_leaf(page))
            return true;
        going = descend_to_child(cursor, page, low);
    }
    return false;
}

/* Pages of our size with no reserved bytes, text in UTF-8, and no write-ahead log. */
static bool has_plain_pages(const char *header) {
    return two_bytes(header + 16) == PAGE_SIZE_BYTES && header[19] == 1 && header[20] == 0 &&
           get_page_number(header + 56) == SQLITE_UTF8;
}

page_cursor *page_cursor_open(database *db, const table_shape *table, int64_t first) {
    uint32_t root = table_root(db, table->definition);
    page_cursor *cursor = root ? allocate(1, sizeof *cursor, db->error) : NULL;
    if (!cursor)
        return NULL;
    cursor->db = db;
    cursor->table = table;
    cursor->file = database_file(db->connection);
    char header[100] = {0};
    if (check_io(cursor, cursor->file->pMethods->xFileSize(cursor->file, &cursor->file_size)) &&
        read_bytes(cursor, 0, sizeof header, header) && has_plain_pages(header) &&
        seek(cursor, root, first))
        return cursor;
    page_cursor_close(cursor);
    return NULL;
}

bool page_cursor_next(page_cursor *cursor, stored_value *row, size_t columns) {
    while (cursor->depth && !failed(cursor->db->error)) {
        open_page *page = &cursor->path[cursor->depth - 1];
        size_t step = page->step++;
        if (step >= (is_leaf(page) ? page->cells : 2 * page->cells + 1))
            cursor->depth--;
        else if (!is_leaf(page) && step % 2 == 0)
            descend_to_child(cursor, page, step / 2);
        else if (page->type != TABLE_INTERIOR)
            return read_row(cursor, page, is_leaf(page) ? step : step / 2, row, columns);
    }
    return false;
}

void page_cursor_close(page_cursor *cursor) {
    if (cursor)
        buffer_free(&cursor->long_record);
    free(cursor);
}
