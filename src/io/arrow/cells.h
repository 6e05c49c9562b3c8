/* Reading the cells of Arrow's columns. A row counts from the start of its array. */
#pragma once

#include "base/printer.h"

#include <fendex/arrow.h>

typedef enum { CELLS_OTHER, CELLS_TEXT, CELLS_BYTES, CELLS_VALUES } cell_kind;

/* Dictionaries and lists are what their items are. A column of nulls is text. */
cell_kind cells_of(const struct ArrowSchema *column);

/* For text or bytes, and not for a list of them. No data for a null. */
span cell_text(const struct ArrowSchema *column, const struct ArrowArray *cells, int64_t row);

typedef enum {
    AS_IT_IS,
    AS_SCORE, /* a whole float keeps its point, which tells pawns from centipawns */
    AS_RANK   /* a date or time is one number */
} cell_style;

/* As a JSON value. A list is one string, with spaces between its items. */
void cell_print_json(printer *to, const struct ArrowSchema *column, const struct ArrowArray *cells,
                     int64_t row, cell_style style);
