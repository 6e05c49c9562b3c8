/* The tables and public views of format version 1. docs/index-format.md explains them. */
#pragma once

#include "store/database.h"

#define APPLICATION_ID 0x46454E58 /* "FENX" */
#define FORMAT_VERSION 1
#define PAGE_SIZE_BYTES 4096

/* Both tables end in these; bulk.c writes them in this order. */
#define OCCURRENCE_COLUMNS "source, line, cut, tail, label, step, game, ply"

#define TABLE_COLUMNS_MAX 11

typedef struct {
    const char *name;
    const char *definition;  /* as sqlite_master keeps it */
    const char *range_query; /* every column, of the rows whose first lies between two values */
    bool is_index;           /* WITHOUT ROWID, and keyed by its first two columns */
    size_t columns;
    unsigned text_columns; /* a bit for each */
} table_shape;

extern const table_shape POSITION_TABLE;
extern const table_shape REPEAT_TABLE;

/* For an empty database. */
bool schema_create(database *db);
