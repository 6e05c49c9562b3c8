/* Reading the cells of Arrow's columns. A row counts from the start of its array. */
#pragma once

#include "base/buffer.h"

#include <fendex/arrow.h>

typedef enum {
    CELLS_TEXT,
    CELLS_BYTES,
    CELLS_WHOLE,
    CELLS_FRACTIONAL,
    CELLS_PRINTED, /* truth values, decimals, dates, times, and lists of plain items */
    CELLS_NESTED   /* these print as JSON */
} cell_kind;

/* A dictionary is what its items are. A column of nulls is text. */
cell_kind cells_of(const struct ArrowSchema *column);

static inline bool is_text_kind(cell_kind kind) {
    return kind == CELLS_TEXT || kind == CELLS_BYTES;
}

static inline bool is_number_kind(cell_kind kind) {
    return kind == CELLS_WHOLE || kind == CELLS_FRACTIONAL;
}

static inline bool bit_at(const void *bits, int64_t at) {
    return ((const uint8_t *)bits)[at >> 3] >> (at & 7) & 1;
}

/* For text or bytes. No data for a null. */
span cell_text(const struct ArrowSchema *column, const struct ArrowArray *cells, int64_t row);

/* For numbers. NaN for a null. A narrow float gives the shortest decimal that it stands for. */
double cell_number(const struct ArrowSchema *column, const struct ArrowArray *cells, int64_t row);

typedef enum {
    AS_IT_IS,
    AS_WORDS, /* to be parsed: bytes are text, and a list is its items with spaces between them */
    AS_SCORE, /* a whole fraction keeps its point, which tells pawns from centipawns */
    AS_DATE,  /* a timestamp is a date as PGN has it, and then its time unless that is midnight */
    AS_RANK,  /* a date or time is one number */
    AS_JSON   /* within a nested cell: so is every list */
} cell_style;

typedef enum { PRINTED_NOTHING, PRINTED_ATOM, PRINTED_TEXT, PRINTED_JSON } printed_kind;

/* Every type has a text that keeps all of its value. A null and NaN print nothing. */
printed_kind cell_print(buffer *to, const struct ArrowSchema *column,
                        const struct ArrowArray *cells, int64_t row, cell_style style);
