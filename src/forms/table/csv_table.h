/* Finds a table's separator, header and columns from its first rows. */
#pragma once

#include "forms/field_map.h"

/* The layout's `names` are those of the columns, each with a terminator. */
typedef struct FORM_STATE {
    const kernel *simd; /* for the cut */
    char separator;
    size_t fen_column;
    size_t label_column;
    size_t moves_column;
    size_t start_column; /* of a game's first position, where it has a column beside the FEN's */
    uint64_t header;     /* a hash of its names, or 0 */
} csv_layout;

_Static_assert(sizeof(csv_layout) <= sizeof((layout *)0)->own, "a layout has room for it");

fit csv_probe(const source_start *start, layout *shape);

/* By name or by number. */
size_t csv_find_column(const layout *shape, const char *name);

/* Rows and cells by RFC 4180. Spaces may stand around a quoted cell, and a quote inside an unquoted
 * one is text. Written here because an unclosed quote must cost one line, not the rest of the file.
 */

#define CELLS_MAX 16384

typedef enum { ROW_WHOLE, ROW_UNCLOSED, ROW_TOO_WIDE, ROW_NEEDS_MORE } row_status;

typedef struct {
    row_status status;
    span raw;
    const char *fault;
    bool spans_lines;
    const csv_cell *cells;
    size_t count;
} csv_row;

/* Takes a row off `text`. Unless `is_all`, a quote still open at the end is ROW_NEEDS_MORE. */
csv_row csv_take_row(const kernel *simd, span *text, char separator, bool is_all, buffer *cells);

/* The same for a tidy row, by the kernel. Returns the number of cells; 0 leaves `text` as it is. */
static inline size_t csv_take_tidy_row(const kernel *simd, span *text, char separator,
                                       csv_cell cells[TIDY_CELLS_MAX], span *raw) {
    const char *line_end;
    char first = *text->data;
    size_t count =
        simd->split_row && (is_letter(first) || is_digit(first) || first == '"' || first == '-')
            ? simd->split_row(*text, separator, cells, &line_end)
            : 0;
    if (!count)
        return 0;
    *raw = span_between(text->data, line_end + text_line_end_size(line_end, span_end(*text)));
    *text = span_between(span_end(*raw), span_end(*text));
    return count;
}

static inline span csv_cell_text(const csv_row *row, size_t column) {
    return column < row->count ? row->cells[column].text : (span){0};
}

/* How many cells hold anything. */
size_t csv_filled_cells(const csv_row *row);

/* The line under the header of a table with bars, such as `---|---` or `---+---`. */
bool csv_is_rule(span line);

/* Never 0; the same in any letter case and quoting. */
uint64_t csv_header_hash(const csv_row *row);
