#include "io/arrow/cells.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A view of this many bytes or fewer holds them itself. */
#define VIEW_INLINE_MAX 12
#define SECONDS_A_DAY 86400

static bool is_list(const struct ArrowSchema *column) {
    return column->format[0] == '+' && is_one_of(column->format[1], "lL");
}

cell_kind cells_of(const struct ArrowSchema *column) {
    const char *format = column->format;
    if (column->dictionary)
        return cells_of(column->dictionary);
    if (is_list(column))
        return cells_of(column->children[0]) == CELLS_OTHER ? CELLS_OTHER : CELLS_VALUES;
    char letter = format[format[0] == 'v'];
    if (is_one_of(letter, "uUn"))
        return CELLS_TEXT;
    if (is_one_of(letter, "zZ"))
        return CELLS_BYTES;
    /* A decimal's third number is its width, where that is not 128 bits. */
    bool is_decimal = letter == 'd' && (strchr(format, ',') == strrchr(format, ',') ||
                                        span_ends(span_of(format), ",128"));
    return is_decimal || is_one_of(letter, "bcCsSiIlLfg") ||
                   (letter == 't' && is_one_of(format[1], "dts"))
               ? CELLS_VALUES
               : CELLS_OTHER;
}

static bool bit_at(const void *bits, int64_t at) {
    return ((const uint8_t *)bits)[at >> 3] >> (at & 7) & 1;
}

static ALWAYS_INLINE int64_t integer_at(char format, const void *values, int64_t at) {
    switch (format) {
    case 'c':
        return ((const int8_t *)values)[at];
    case 'C':
        return ((const uint8_t *)values)[at];
    case 's':
        return ((const int16_t *)values)[at];
    case 'S':
        return ((const uint16_t *)values)[at];
    case 'i':
        return ((const int32_t *)values)[at];
    case 'I':
        return ((const uint32_t *)values)[at];
    default:
        return ((const int64_t *)values)[at];
    }
}

typedef struct {
    const struct ArrowSchema *column; /* NULL for a null */
    const struct ArrowArray *cells;
    int64_t at; /* in the buffers */
} cell;

static ALWAYS_INLINE cell find_cell(const struct ArrowSchema *column,
                                    const struct ArrowArray *cells, int64_t row) {
    for (;; column = column->dictionary, cells = cells->dictionary) {
        int64_t at = cells->offset + row;
        if (column->format[0] == 'n' ||
            (cells->null_count && cells->buffers[0] && !bit_at(cells->buffers[0], at)))
            return (cell){0};
        if (!column->dictionary)
            return (cell){column, cells, at};
        row = integer_at(column->format[0], cells->buffers[1], at);
    }
}

static ALWAYS_INLINE span text_of(cell found) {
    const void **buffers = found.cells->buffers;
    char format = found.column->format[0];
    if (format == 'v') {
        const int32_t *view = (const int32_t *)buffers[1] + 4 * found.at;
        return (span){view[0] <= VIEW_INLINE_MAX ? (const char *)(view + 1)
                                                 : (const char *)buffers[2 + view[2]] + view[3],
                      (size_t)view[0]};
    }
    char width = format < 'a' ? 'l' : 'i';
    int64_t start = integer_at(width, buffers[1], found.at);
    int64_t end = integer_at(width, buffers[1], found.at + 1);
    return end > start ? (span){(const char *)buffers[2] + start, (size_t)(end - start)}
                       : span_of("");
}

span cell_text(const struct ArrowSchema *column, const struct ArrowArray *cells, int64_t row) {
    cell found = find_cell(column, cells, row);
    return found.column ? text_of(found) : (span){0};
}

/* With the fewest digits, from `digits` up, that still tell it from its neighbours. */
static void print_real(printer *to, double number, int digits, cell_style style) {
    char text[40];
    bool is_single = digits < DBL_DIG;
    do
        snprintf(text, sizeof text, "%.*g", digits++, number);
    while (digits <= DBL_DECIMAL_DIG &&
           (is_single ? strtof(text, NULL) : strtod(text, NULL)) != number);
    char *comma = strchr(text, ','); /* in the locale of the program that embeds us */
    if (comma)
        *comma = '.';
    print(to, isfinite(number) ? text : "null");
    print(to, style == AS_SCORE && !strpbrk(text, ".en") ? ".0" : "");
}

static void print_decimal(printer *to, cell found) {
    const uint64_t *halves = (const uint64_t *)found.cells->buffers[1] + 2 * found.at;
    double number = (double)((long double)(int64_t)halves[1] * 0x1p64L + (long double)halves[0]);
    for (long scale = strtol(strchr(found.column->format, ',') + 1, NULL, 10); scale;
         scale += scale > 0 ? -1 : 1)
        number = scale > 0 ? number / 10 : number * 10;
    print_real(to, number, DBL_DIG, AS_IT_IS);
}

/* Dates and times of day as PGN's tags have them. A timestamp stays a number, which can be ranked.
 */
static void print_time(printer *to, cell found, cell_style style) {
    const char *format = found.column->format;
    bool is_narrow = format[2] == 'D' || (format[1] == 't' && is_one_of(format[2], "sm"));
    int64_t number = integer_at(is_narrow ? 'i' : 'l', found.cells->buffers[1], found.at);
    time_t seconds = format[2] == 'D'   ? number * SECONDS_A_DAY
                     : format[2] == 's' ? number
                     : format[2] == 'm' ? number / 1000
                     : format[2] == 'u' ? number / 1000000
                                        : number / 1000000000;
    struct tm parts;
    char text[64];
    if (format[1] == 's' || style == AS_RANK || !gmtime_r(&seconds, &parts))
        print_signed(to, number);
    else if (format[1] == 'd')
        print_span(to, (span){text, strftime(text, sizeof text, "\"%Y.%m.%d\"", &parts)});
    else
        print_span(to, (span){text, strftime(text, sizeof text, "\"%H:%M:%S\"", &parts)});
}

static void print_list(printer *to, cell found) {
    char width = found.column->format[1] == 'L' ? 'l' : 'i';
    int64_t start = integer_at(width, found.cells->buffers[1], found.at);
    print(to, "\"");
    for (int64_t row = start; row < integer_at(width, found.cells->buffers[1], found.at + 1);
         row++) {
        print(to, row > start ? " " : "");
        size_t before = to->text.size;
        cell_print_json(to, found.column->children[0], found.cells->children[0], row, AS_IT_IS);
        if (!to->text.failed && to->text.data[before] == '"') {
            to->text.size -= 2;
            memmove(to->text.data + before, to->text.data + before + 1, to->text.size - before);
        }
    }
    print(to, "\"");
}

void cell_print_json(printer *to, const struct ArrowSchema *column, const struct ArrowArray *cells,
                     int64_t row, cell_style style) {
    cell found = find_cell(column, cells, row);
    if (!found.column) {
        print(to, "null");
        return;
    }
    const void *values = found.cells->buffers[1];
    char format = found.column->format[0];
    switch (format) {
    case 'u':
    case 'U':
    case 'v':
    case 'z':
    case 'Z':
        print_json_string(to, text_of(found));
        break;
    case 'b':
        print(to, bit_at(values, found.at) ? "true" : "false");
        break;
    case 'f':
        print_real(to, (double)((const float *)values)[found.at], FLT_DIG, style);
        break;
    case 'g':
        print_real(to, ((const double *)values)[found.at], DBL_DIG, style);
        break;
    case 'd':
        print_decimal(to, found);
        break;
    case 't':
        print_time(to, found, style);
        break;
    case '+':
        print_list(to, found);
        break;
    case 'L':
        print_number(to, ((const uint64_t *)values)[found.at]);
        break;
    default:
        print_signed(to, integer_at(format, values, found.at));
    }
}
