/* The page reader against SQL, and on damaged pages. */
#include "index/store/codec.h"
#include "index/store/pages/cell.h"
#include "index/store/table_cursor.h"
#include "properties/properties.h"

static const table_shape *const TABLES[] = {&POSITION_TABLE, &REPEAT_TABLE};

static size_t compare_range(database *db, const table_shape *table, hash_range ids) {
    table_cursor quick;
    table_cursor plain;
    table_cursor_open(&quick, db, table, ids, BY_PAGES);
    table_cursor_open(&plain, db, table, ids, BY_SQL);
    REQUIRE(quick.pages && !plain.pages);
    size_t rows = 0;
    for (; table_cursor_next(&plain); rows++) {
        REQUIRE(table_cursor_next(&quick));
        for (size_t i = 0; i < table->columns; i++)
            REQUIRE(table->text_columns >> i & 1
                        ? span_equal(quick.row[i].bytes, plain.row[i].bytes)
                        : quick.row[i].number == plain.row[i].number);
    }
    REQUIRE(!table_cursor_next(&quick) && !failed(db->error));
    table_cursor_close(&quick);
    table_cursor_close(&plain);
    return rows;
}

size_t compare_readers(database *db, size_t ranges) {
    size_t rows = 0;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (size_t part = 0; part < ranges; part++)
            rows += compare_range(db, TABLES[i], hash_part_range(part, ranges));
        /* A range that starts at a row's own id may start inside a run of that id. */
        sqlite3_stmt *ids =
            database_statement(db, "SELECT id FROM fx_position WHERE id % 5 = 0 LIMIT 20");
        while (database_step(db, ids)) {
            int64_t id = sqlite3_column_int64(ids, 0);
            compare_range(db, TABLES[i], (hash_range){id, id});
        }
    }
    return rows;
}

/* Each table has an interior page and overflow pages. */
static span sample_image(void) {
    static span image;
    if (image.size)
        return image;
    failure error = {0};
    database db;
    REQUIRE(
        database_open_memory(&db, &error) && schema_create(&db) &&
        database_run(
            &db,
            "WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 12)"
            " INSERT INTO fx_position SELECT (i - 6) << 60, 'key', 2, 1, i, 0,"
            " '', zeroblob(iif(i = 4, 9000, 400)), 0, 300, 70000 FROM n;"
            "INSERT INTO fx_repeat SELECT id, 1, source, line, cut, tail, label, step, game, ply"
            " FROM fx_position"));
    sqlite3_int64 size = 0;
    image.data = (const char *)sqlite3_serialize(db.connection, "main", &size, 0);
    image.size = (size_t)size;
    database_close(&db);
    return image;
}

/* Every three bytes of input change one byte of a page, other than the schema's. Most offsets go to
 * a page's header, where they do most. */
static void damage(unsigned char *image, size_t size, span input) {
    size_t pages = size / PAGE_SIZE_BYTES - 1;
    for (const uint8_t *at = (const uint8_t *)input.data; input.size >= 3; at += 3) {
        size_t place = (size_t)at[0] << 8 | at[1];
        size_t offset = place & 0x8000 ? place % 16 : PAGE_SIZE_BYTES - 1 - place % 2048;
        image[(1 + place / 16 % pages) * PAGE_SIZE_BYTES + offset] = at[2];
        input.size -= 3;
    }
}

size_t damage_reported;

void check_pages(span input) {
    span sample = sample_image();
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        unsigned char *image = malloc(sample.size);
        REQUIRE(image);
        memcpy(image, sample.data, sample.size);
        damage(image, sample.size, input);
        failure error = {0};
        database db;
        REQUIRE(database_open_memory(&db, &error) &&
                sqlite3_deserialize(db.connection, "main", image, (int64_t)sample.size,
                                    (int64_t)sample.size, 0) == SQLITE_OK);
        table_cursor cursor;
        table_cursor_open(&cursor, &db, TABLES[i],
                          (hash_range){input.size % 2 ? 0 : INT64_MIN, INT64_MAX}, BY_PAGES);
        const stored_value *row = cursor.row;
        buffer copied = {0};
        for (int64_t last = INT64_MIN; cursor.pages && table_cursor_next(&cursor);
             last = row[0].number) {
            REQUIRE(row[0].number >= last);
            for (size_t column = 0; column < TABLES[i]->columns; column++)
                buffer_assign(&copied, row[column].bytes);
        }
        REQUIRE(!failed(&error) || (db.is_damaged && input.size >= 3));
        damage_reported += db.is_damaged;
        buffer_free(&copied);
        table_cursor_close(&cursor);
        database_close(&db);
        free(image);
    }
}
