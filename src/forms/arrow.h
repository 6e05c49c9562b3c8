/* An Arrow table as a form. Its chunk is some runs of rows of shared batches, whose cells are read
 * where they lie. The chunk's text has a line for each row: a copy of its FEN, since a kernel reads
 * past the end of one, or under `needs_bytes` the whole row as JSON. */
#pragma once

#include "forms/form.h"
#include "io/arrow/batch_writer.h"

typedef struct arrow_table arrow_table;

/* The rows of one chunk. It starts zeroed. */
typedef struct {
    buffer runs;
    uint64_t first_line;
    size_t weight; /* about the bytes of the cells that must be read */
    bool are_last;
    printer text;
    buffer places; /* of its lines */
    buffer cell_room;
} table_rows;

/* Whether a row's position, or an option, depends on the column of this name. */
bool table_depends_on(span name, const read_options *options);

/* Takes `source` over, also on failure, where it gives NULL. */
arrow_table *table_open(struct ArrowArrayStream source, const char *name,
                        const read_options *options, bool ranks_by_label, failure *error);

/* Takes rows, in order, until they have this weight. Where the batches end does not matter. */
bool table_take_rows(arrow_table *from, size_t weight, table_rows *into);

/* Finds the columns by their names and the first rows, before any chunk is made. */
bool table_lay_out(arrow_table *table, table_rows *first, layout *shape);

/* Whether it has a column of moves that are not known to be those of puzzles. */
bool table_may_have_games(const arrow_table *table);

/* The layout that its first batch suggests. No row is taken. */
bool table_peek(arrow_table *table, layout *shape);

/* Hands a table that was only peeked at to its reader. */
arrow_table *table_adopt(arrow_table *table, const char *name, const read_options *options);

/* For any thread. The chunk lasts as long as the rows. */
bool table_make_chunk(const arrow_table *table, table_rows *rows, chunk *made);

void table_rows_clear(table_rows *cleared);
void table_rows_free(table_rows *freed);
void table_close(arrow_table *closed);

/* ---- Writing ---- */

/* The columns of a stream of records, and one record as a packed row of those. */
extern const column_list RECORD_COLUMNS;
void pack_record_with_ply(printer *to, const record *of, const read_options *reading);

/* These write a line of JSON with each column's name and format, and then packed rows: with the
 * columns of JSON Lines, or with those above. They are in no row of the table of forms, since only
 * the Python package can make anything of that. */
extern const form PACKED_ROWS, PACKED_ROWS_WITH_PLY;
