/* Reading the cells of Arrow's columns. A row counts from the start of its array. */
#pragma once

#include "base/printer.h"

#include <fendex/arrow.h>

typedef enum { CELLS_OTHER, CELLS_TEXT, CELLS_BYTES, CELLS_VALUES } cell_kind;

/* Dictionaries and lists are what their items are. A column of nulls is text. */
cell_kind cells_of(const struct ArrowSchema *column);

/* For text or bytes, and not for a list of them. No data for a null. */
span cell_text(const struct ArrowSchema *column, const struct ArrowArray *cells, int64_t row);

/* As a JSON value. A list is one string, with spaces between its items. */
void cell_print_json(printer *to, const struct ArrowSchema *column, const struct ArrowArray *cells,
                     int64_t row);

/* A stream that is being read. Zero it, and fill `source`. */
typedef struct {
    struct ArrowArrayStream source;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    int64_t row; /* the next in the batch */
} batch_reader;

bool batches_begin(batch_reader *from, const char *name, failure *error);

/* Moves on to a batch that has a row left. False at the end and on failure. */
bool batches_have_row(batch_reader *from, const char *name, failure *error);
void batches_end(batch_reader *from);
