#include "io/arrow/cells.h"

#include "base/printer.h"
#include "base/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A view of this many bytes or fewer holds them itself. */
#define VIEW_INLINE_MAX 12
#define SECONDS_A_DAY 86400
#define DECIMAL_WORDS_MAX 8

static bool is_list(const struct ArrowSchema *column) {
    return column->format[0] == '+' && is_one_of(column->format[1], "lLwv");
}

cell_kind cells_of(const struct ArrowSchema *column) {
    const char *format = column->format;
    if (column->dictionary)
        return cells_of(column->dictionary);
    if (is_list(column)) {
        const struct ArrowSchema *item = column->children[0];
        return is_list(item) || cells_of(item) == CELLS_NESTED ? CELLS_NESTED : CELLS_PRINTED;
    }
    if (format[0] == '+')
        return format[1] != 'r' || cells_of(column->children[1]) == CELLS_NESTED ? CELLS_NESTED
                                                                                 : CELLS_PRINTED;
    char letter = format[format[0] == 'v'];
    return is_one_of(letter, "uUn")        ? CELLS_TEXT
           : is_one_of(letter, "zZ")       ? CELLS_BYTES
           : is_one_of(letter, "cCsSiIlL") ? CELLS_WHOLE
           : is_one_of(letter, "efg")      ? CELLS_FRACTIONAL
                                           : CELLS_PRINTED;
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

/* Unions and runs leave that to their children. */
static ALWAYS_INLINE bool has_validity(const struct ArrowSchema *column) {
    return column->format[0] != '+' || !is_one_of(column->format[1], "ur");
}

static ALWAYS_INLINE cell find_cell(const struct ArrowSchema *column,
                                    const struct ArrowArray *cells, int64_t row) {
    for (;; column = column->dictionary, cells = cells->dictionary) {
        int64_t at = cells->offset + row;
        if (column->format[0] == 'n' || (cells->null_count && has_validity(column) &&
                                         cells->buffers[0] && !bit_at(cells->buffers[0], at)))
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

/* The number with the fewest decimals that is nearer to `exact` than `reach`. */
static double shortest_near(double exact, double reach) {
    double scale = 1;
    for (int decimals = 0; decimals < 10 && fabs(exact) < 1e9; decimals++, scale *= 10) {
        double near = (double)(int64_t)(exact * scale + (exact < 0 ? -0.5 : 0.5)) / scale;
        if (fabs(near - exact) < reach)
            return near;
    }
    return exact;
}

/* From the bits of an IEEE float of 16 or 32. */
static double narrow_float(uint32_t bits, int exponent_bits, int fraction_bits) {
    int all_ones = (1 << exponent_bits) - 1;
    int exponent = (int)(bits >> fraction_bits) & all_ones;
    uint32_t fraction = bits % (1U << fraction_bits);
    double sign = bits >> (exponent_bits + fraction_bits) ? -1 : 1;
    if (exponent == all_ones)
        return fraction ? (double)NAN : sign * (double)INFINITY;
    double step = ldexp(1, MAX(exponent, 1) - all_ones / 2 - fraction_bits);
    return shortest_near(sign * step * (fraction + (exponent ? 1U << fraction_bits : 0)), step / 2);
}

static double number_of(cell found) {
    const void *values = found.cells->buffers[1];
    switch (found.column->format[0]) {
    case 'e':
        return narrow_float(((const uint16_t *)values)[found.at], 5, 10);
    case 'f':
        return narrow_float(((const uint32_t *)values)[found.at], 8, 23);
    case 'g':
        return ((const double *)values)[found.at];
    case 'L':
        return (double)((const uint64_t *)values)[found.at];
    default:
        return (double)integer_at(found.column->format[0], values, found.at);
    }
}

double cell_number(const struct ArrowSchema *column, const struct ArrowArray *cells, int64_t row) {
    cell found = find_cell(column, cells, row);
    return found.column ? number_of(found) : (double)NAN;
}

/* With the fewest digits that still tell it from its neighbours. */
static printed_kind print_real(buffer *to, cell found, cell_style style) {
    char format = found.column->format[0];
    bool is_single = format == 'f';
    double number =
        is_single ? (double)((const float *)found.cells->buffers[1])[found.at] : number_of(found);
    if (isnan(number))
        return PRINTED_NOTHING;
    char text[40];
    int digits = is_single ? FLT_DIG : DBL_DIG;
    do
        snprintf(text, sizeof text, "%.*g", digits++, number);
    while (digits <= DBL_DECIMAL_DIG &&
           (is_single ? strtof(text, NULL) : strtod(text, NULL)) != number);
    char *comma = strchr(text, ','); /* in the locale of the program that embeds us */
    if (comma)
        *comma = '.';
    buffer_append(to, span_of(text));
    if (style == AS_SCORE && !strpbrk(text, ".en"))
        buffer_append(to, span_of(".0"));
    return isinf(number) ? PRINTED_TEXT : PRINTED_ATOM;
}

static printed_kind print_whole(buffer *to, int64_t number, bool is_signed) {
    bool is_negative = is_signed && number < 0;
    char *room = buffer_reserve(to, 24);
    if (room) {
        *room = '-';
        room = text_write_count(room + is_negative,
                                is_negative ? 0 - (uint64_t)number : (uint64_t)number);
        buffer_end_at(to, room);
    }
    return PRINTED_ATOM;
}

/* A decimal's format has its precision, its scale, and its bits where those are not 128. One with
 * more digits than a double holds is text, so that nobody rounds it. */
static printed_kind print_decimal(buffer *to, cell found, cell_style style) {
    char *rest = NULL;
    long scale = strtol(strchr(found.column->format, ',') + 1, &rest, 10);
    size_t words = *rest ? MIN(strtoul(rest + 1, NULL, 10) / 32, DECIMAL_WORDS_MAX) : 4;
    const uint32_t *own = (const uint32_t *)found.cells->buffers[1] + words * (size_t)found.at;
    bool is_negative = own[words - 1] >> 31;
    uint32_t parts[DECIMAL_WORDS_MAX];
    for (uint64_t i = 0, carry = is_negative; i < words; i++, carry >>= 32)
        parts[i] = (uint32_t)(carry += is_negative ? ~own[i] : own[i]);
    char digits[10 * DECIMAL_WORDS_MAX]; /* from the last */
    long count = 0;
    long zeros = 0;
    for (;; count++) {
        while (words && !parts[words - 1])
            words--;
        if (!words)
            break;
        uint64_t left = 0;
        for (size_t i = words; i--; left %= 10)
            parts[i] = (uint32_t)((left = left << 32 | parts[i]) / 10);
        digits[count] = (char)('0' + left);
        zeros += zeros == count && !left;
    }
    long point = count ? scale : 0;
    long last = MIN(zeros, point - (style == AS_SCORE && scale > 0));
    buffer_append(to, (span){"-", is_negative});
    for (long place = MAX(count - 1, point); place >= last; place--) {
        buffer_append(to, (span){".", place == point - 1});
        buffer_append_byte(to, (char)(place >= 0 && place < count ? digits[place] : '0'));
    }
    return scale > 0 && count - zeros > DBL_DIG ? PRINTED_TEXT : PRINTED_ATOM;
}

/* ---- Times ---- */

static int64_t ticks_a_second(char unit) {
    return unit == 'm' ? 1000 : unit == 'u' ? 1000000 : unit == 'n' ? 1000000000 : 1;
}

static void print_fraction(buffer *to, int64_t ticks, int64_t whole) {
    buffer_append(to, (span){".", ticks != 0});
    for (; ticks; ticks = ticks * 10 % whole)
        buffer_append_byte(to, (char)('0' + ticks * 10 / whole));
}

static printed_kind print_seconds(buffer *to, int64_t ticks, char unit) {
    int64_t second = ticks_a_second(unit);
    buffer_append(to, (span){"-", ticks < 0 && ticks > -second});
    print_whole(to, ticks / second, true);
    print_fraction(to, llabs(ticks % second), second);
    return PRINTED_ATOM;
}

/* As in ISO 8601. Its format says which parts it has. */
static printed_kind print_interval(buffer *to, cell found) {
    char parts = found.column->format[2];
    const int32_t *own = (const int32_t *)found.cells->buffers[1] + found.at * (parts == 'M'   ? 1
                                                                                : parts == 'D' ? 2
                                                                                               : 4);
    char text[40];
    snprintf(text, sizeof text, "P%" PRId32 "M%" PRId32 "DT", parts == 'D' ? 0 : own[0],
             parts == 'M' ? 0 : own[parts == 'n']);
    buffer_append(to, span_of(text));
    print_seconds(to, parts == 'M' ? 0 : integer_at(parts == 'D' ? 'i' : 'l', own, 1),
                  parts == 'D' ? 'm' : 'n');
    buffer_append_byte(to, 'S');
    return PRINTED_TEXT;
}

/* Three numbers, of which the last two have two digits. */
static void print_triple(buffer *to, int first, int width, char separator, int second, int third) {
    for (int bound = 10; --width; bound *= 10)
        buffer_append(to, (span){"0", first >= 0 && first < bound});
    print_whole(to, first, true);
    buffer_append(to,
                  (span){(char[]){separator, (char)('0' + second / 10), (char)('0' + second % 10),
                                  separator, (char)('0' + third / 10), (char)('0' + third % 10)},
                         6});
}

/* Dates and times of day as PGN's tags have them, timestamps as in ISO 8601, and durations in
 * seconds. A timestamp with a zone is stored in UTC. */
static printed_kind print_time(buffer *to, cell found, cell_style style) {
    const char *format = found.column->format;
    char kind = format[1];
    if (kind == 'i')
        return print_interval(to, found);
    bool is_narrow = format[2] == 'D' || (kind == 't' && is_one_of(format[2], "sm"));
    int64_t number = integer_at(is_narrow ? 'i' : 'l', found.cells->buffers[1], found.at);
    if (kind == 'D')
        return print_seconds(to, number, format[2]);
    int64_t second = ticks_a_second(format[2]);
    int64_t ticks = (number % second + second) % second;
    time_t seconds =
        format[2] == 'D' ? number * SECONDS_A_DAY : number / second - (number % second < 0);
    struct tm parts;
    if (style == AS_RANK || !gmtime_r(&seconds, &parts) || parts.tm_year > INT32_MAX - 1900)
        return print_whole(to, number, true);
    bool is_iso = kind == 's' && style != AS_DATE;
    if (kind != 't')
        print_triple(to, parts.tm_year + 1900, 4, is_iso ? '-' : '.', parts.tm_mon + 1,
                     parts.tm_mday);
    if (kind == 't' || is_iso || ticks || seconds % SECONDS_A_DAY) {
        buffer_append(to, (span){is_iso ? "T" : " ", kind != 't'});
        print_triple(to, parts.tm_hour, 2, ':', parts.tm_min, parts.tm_sec);
        print_fraction(to, ticks, second);
        buffer_append(to, (span){"Z", is_iso && format[4]});
    }
    return PRINTED_TEXT;
}

/* ---- Bytes ---- */

static void print_hex(buffer *to, span bytes, bool is_uuid) {
    buffer_append(to, span_of(is_uuid ? "" : "\\x"));
    for (size_t i = 0; i < bytes.size; i++) {
        buffer_append(to, (span){"-", is_uuid && i >= 4 && i <= 10 && i % 2 == 0});
        buffer_append_byte(to, "0123456789abcdef"[(unsigned char)bytes.data[i] >> 4]);
        buffer_append_byte(to, "0123456789abcdef"[bytes.data[i] & 15]);
    }
}

/* Older writers store all their text as bytes. */
static printed_kind print_bytes(buffer *to, cell found, cell_style style) {
    if (found.column->format[0] == 'w') {
        size_t size = strtoul(found.column->format + 2, NULL, 10);
        print_hex(to, (span){(const char *)found.cells->buffers[1] + size * (size_t)found.at, size},
                  size == 16);
    } else if (style == AS_WORDS ||
               (text_is_utf8(text_of(found)) && !span_starts(text_of(found), "\\x"))) {
        buffer_append(to, text_of(found));
    } else {
        print_hex(to, text_of(found), false);
    }
    return PRINTED_TEXT;
}

/* ---- Cells that hold cells ---- */

typedef struct {
    int64_t first;
    int64_t end;
} item_range;

/* Of a list or a map. */
static item_range items_of(cell found) {
    const char *format = found.column->format;
    const void **buffers = found.cells->buffers;
    if (format[1] == 'w') {
        int64_t size = strtol(format + 3, NULL, 10);
        return (item_range){found.at * size, (found.at + 1) * size};
    }
    char width = format[1 + (format[1] == 'v')] == 'L' ? 'l' : 'i';
    int64_t first = integer_at(width, buffers[1], found.at);
    return (item_range){first, format[1] == 'v' ? first + integer_at(width, buffers[2], found.at)
                                                : integer_at(width, buffers[1], found.at + 1)};
}

static printed_kind print_child(buffer *to, cell parent, int64_t child, int64_t row,
                                cell_style style) {
    return cell_print(to, parent.column->children[child], parent.cells->children[child], row,
                      style);
}

/* Makes a JSON string of the text from `start` on. */
static void quote(buffer *to, size_t start) {
    printer quoted = {0};
    print_json_string(&quoted, span_from(buffer_span(to), start));
    to->size = start;
    buffer_append(to, buffer_span(&quoted.text));
    to->failed |= quoted.text.failed;
    buffer_free(&quoted.text);
}

static void end_name(buffer *to, size_t start) {
    quote(to, start);
    buffer_append_byte(to, ':');
}

static void print_child_as_json(buffer *to, cell parent, int64_t child, int64_t row) {
    size_t start = to->size;
    printed_kind kind = print_child(to, parent, child, row, AS_JSON);
    if (kind == PRINTED_TEXT)
        quote(to, start);
    buffer_append(to, span_of(kind ? "" : "null"));
}

/* False, with nothing printed, where the spaces would not tell the items apart. */
static bool print_words(buffer *to, cell found, cell_style style) {
    item_range items = items_of(found);
    size_t start = to->size;
    for (int64_t row = items.first; row < items.end; row++) {
        buffer_append(to, (span){" ", row > items.first});
        size_t word_start = to->size;
        if (!print_child(to, found, 0, row, style == AS_WORDS ? style : AS_IT_IS))
            buffer_append(to, span_of("null"));
        span word = span_from(buffer_span(to), word_start);
        if (style != AS_WORDS && (!word.size || span_find(word, ' '))) {
            to->size = start;
            return false;
        }
    }
    return true;
}

/* A list, a struct or a map, as JSON. */
static void print_nested(buffer *to, cell found) {
    bool is_struct = found.column->format[1] == 's';
    bool is_object = !is_list(found.column);
    item_range items = is_struct ? (item_range){0, found.column->n_children} : items_of(found);
    buffer_append_byte(to, is_object ? '{' : '[');
    for (int64_t i = items.first; i < items.end; i++) {
        buffer_append(to, (span){",", i > items.first});
        size_t start = to->size;
        if (is_struct) {
            const char *name = found.column->children[i]->name;
            buffer_append(to, span_of(name ? name : ""));
            end_name(to, start);
            print_child_as_json(to, found, i, found.at);
        } else if (is_object) {
            cell entries = {found.column->children[0], found.cells->children[0]};
            print_child(to, entries, 0, entries.cells->offset + i, AS_JSON);
            end_name(to, start);
            print_child_as_json(to, entries, 1, entries.cells->offset + i);
        } else {
            print_child_as_json(to, found, 0, i);
        }
    }
    buffer_append_byte(to, is_object ? '}' : ']');
}

/* The format lists the number that stands for each child. */
static printed_kind print_union(buffer *to, cell found, cell_style style) {
    const void **buffers = found.cells->buffers;
    const char *format = found.column->format;
    int64_t child = 0;
    for (char *at = strchr(format, ':');
         strtol(at + 1, &at, 10) != integer_at('c', buffers[0], found.at) && *at;)
        child++;
    return print_child(to, found, child,
                       format[2] == 'd' ? integer_at('i', buffers[1], found.at) : found.at, style);
}

/* The first child has where each run of equal cells ends. */
static printed_kind print_run(buffer *to, cell found, cell_style style) {
    const struct ArrowArray *ends = found.cells->children[0];
    char width = found.column->children[0]->format[0];
    int64_t low = 0;
    for (int64_t high = ends->length - 1; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (integer_at(width, ends->buffers[1], ends->offset + middle) > found.at)
            high = middle;
        else
            low = middle + 1;
    }
    return print_child(to, found, 1, low, style);
}

static printed_kind print_parent(buffer *to, cell found, cell_style style) {
    char kind = found.column->format[1];
    if (kind == 'u' || kind == 'r')
        return (kind == 'u' ? print_union : print_run)(to, found, style);
    bool is_plain = style != AS_JSON && cells_of(found.column) != CELLS_NESTED;
    if (!is_plain || !print_words(to, found, style))
        print_nested(to, found);
    return is_plain ? PRINTED_TEXT : PRINTED_JSON;
}

printed_kind cell_print(buffer *to, const struct ArrowSchema *column,
                        const struct ArrowArray *cells, int64_t row, cell_style style) {
    cell found = find_cell(column, cells, row);
    if (!found.column)
        return PRINTED_NOTHING;
    const char *format = found.column->format;
    switch (format[format[0] == 'v']) {
    case 'u':
    case 'U':
        buffer_append(to, text_of(found));
        return PRINTED_TEXT;
    case 'w':
    case 'z':
    case 'Z':
        return print_bytes(to, found, style);
    case 'b':
        buffer_append(to, span_of(bit_at(found.cells->buffers[1], found.at) ? "true" : "false"));
        return PRINTED_ATOM;
    case 'd':
        return print_decimal(to, found, style);
    case 'e':
    case 'f':
    case 'g':
        return print_real(to, found, style);
    case 't':
        return print_time(to, found, style);
    case '+':
        return print_parent(to, found, style);
    default:
        return print_whole(to, integer_at(format[0], found.cells->buffers[1], found.at),
                           format[0] != 'L');
    }
}
