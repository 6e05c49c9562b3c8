/* How one format version lays out its tables and rows. Nothing outside a codec knows a column.
 * docs/index-format.md explains them. */
#pragma once

#include "store/database.h"
#include "store/occurrence.h"

#define APPLICATION_ID 0x46454E58 /* "FENX" */
#define PAGE_SIZE_BYTES 4096
#define TABLE_COLUMNS_MAX 11

typedef struct {
    int64_t number; /* 0 for anything but an integer */
    span bytes;     /* empty for anything but text or a blob */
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

/* A position's row starts with these, and a repeat's with those. An occurrence follows. */
enum { POSITION_ID, POSITION_KEY, POSITION_COUNT, POSITION_OCCURRENCE };
enum { REPEAT_ID, REPEAT_NUMBER, REPEAT_OCCURRENCE };

struct row_codec {
    int64_t version;
    table_shape positions;
    table_shape repeats;
    const char *other_tables;
    const char *views;

    /* These write an SQLite record, and return its end. */
    char *(*write_position)(char *to, span key, uint64_t count, const occurrence *first);
    char *(*write_repeat)(char *to, int64_t id, uint64_t number, const occurrence *repeat);

    void (*bind_occurrence)(sqlite3_stmt *insertion, int first_parameter, const occurrence *bound);
    void (*read_occurrence)(const stored_value *values, occurrence *read);
};

extern const row_codec LAYOUT_1;

/* What new indexes are written in. */
#define NEWEST_CODEC (&LAYOUT_1)

/* NULL for a version that this release does not know. */
const row_codec *codec_of(int64_t version);

/* For an empty database. */
bool schema_create(database *db, const row_codec *codec);
