/* What is known of a table's columns. */
#pragma once

#include "forms/arrow.h"
#include "forms/table/chooser.h"
#include "io/arrow/batch_reader.h"
#include "io/arrow/cells.h"

#define DATE_NAMES "Date UTCDate EventDate"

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
    table_column *columns;
    size_t count;
    seen_names names; /* of those that are not nested */
    /* Any of these may be NULL. `start` is the position before the moves. */
    table_column *fen, *start, *moves, *label, *variant;
    cell_style label_style;
    bool ranks_by_label;
    bool has_nested;
    bool seeks_fen; /* by the content of the first rows */
};

/* Where a whole row is null, its columns may hold anything. */
static ALWAYS_INLINE const struct ArrowSchema *type_in(const table_column *column, table_row row) {
    static const struct ArrowSchema NULLS = {"n"};
    const struct ArrowArray *batch = row.batch;
    return batch->null_count && column->child >= 0 && batch->buffers[0] &&
                   !bit_at(batch->buffers[0], batch->offset + row.number)
               ? &NULLS
               : column->type;
}

/* The three arguments that the functions of cells.h share. */
#define CELL_IN(column, row)                                                                       \
    type_in(column, row),                                                                          \
        (column)->child < 0 ? (row).batch : (row).batch->children[(column)->child],                \
        (row).number + ((column)->child < 0 ? 0 : (row).batch->offset)

/* The first of this name that is not nested, or NULL. */
table_column *table_column_named(const arrow_table *table, const char *name);

typedef struct FORM_STATE {
    const void *address;
} own_pointer;
