/* What is known of a table's columns. */
#pragma once

#include "formats/arrow.h"
#include "formats/reading.h"
#include "io/arrow/batch_reader.h"
#include "io/arrow/cells.h"

typedef struct {
    const struct ArrowSchema *type;
    span name;
    int64_t child; /* of a batch; -1 where the batch is the column */
    cell_kind kind;
    cell_style style;
    field_role role;
    bool is_weighed;
} table_column;

struct arrow_table {
    batch_reader batches;
    const char *name;
    const read_options *options;
    failure *error;
    uint64_t rows_taken;
    table_column *columns; /* those that can be read */
    size_t count;
    /* Any of these may be NULL. `start` is the position before the moves. */
    table_column *fen, *start, *moves, *label;
    const char *unreadable_column;
    bool seeks_fen; /* by the content of the first rows */
};

/* The three arguments that the functions of cells.h share. */
#define CELL_IN(column, row)                                                                       \
    (column)->type, (column)->child < 0 ? (row).batch : (row).batch->children[(column)->child],    \
        (row).number + ((column)->child < 0 ? 0 : (row).batch->offset)

/* The first of this name, or NULL. */
table_column *table_column_named(const arrow_table *table, const char *name);

typedef struct FORM_STATE {
    const void *address;
} own_pointer;
