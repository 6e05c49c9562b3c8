/* The cells of a table's row, and the outline of a JSON line, from masks of 64 bytes. Each vector
 * kernel includes this, and defines the functions that are only declared. */
#pragma once

#include "kernel/tidy_game.h"
#include "kernel/tidy_lines.h"

static ALWAYS_INLINE uint64_t bytes_are_digits(const char *text);

/* Writes up to 64 bytes, and returns the end of the chosen ones. */
static ALWAYS_INLINE char *append_chosen(char *to, const char *text, uint64_t chosen);

#ifndef HAS_VBMI2
static ALWAYS_INLINE char *append_chosen(char *to, const char *text, uint64_t chosen) {
    while (chosen)
        *to++ = text[take_square(&chosen)];
    return to;
}
#endif

typedef struct {
    uint64_t feeds;
    uint64_t carriages;
} line_masks;

static ALWAYS_INLINE line_masks line_masks_at(const char *text) {
    return (line_masks){bytes_equal(text, '\n'), bytes_equal(text, '\r')};
}

static ALWAYS_INLINE span find_other_cells(const char *text, const char *end, char separator,
                                           bool as_label) {
    line_masks near = line_masks_at(text);
    uint64_t ends = near.feeds | near.carriages;
    uint64_t line = ~ends & (ends - 1);
    uint64_t separators = bytes_equal(text, separator) & line;
    if (!ends || !separators)
        return (span){0};
    uint64_t odd = bytes_equal(text, '"');
    /* A space would be trimmed off a cell, and a guard too. */
    uint64_t edges = separators << 1 | (separators & (separators - 1)) >> 1 | ends >> 1;
    for (uint64_t left = as_label ? edges & line : 0; left; left &= left - 1)
        odd |= (unsigned char)text[__builtin_ctzll(left)] <= '\'';
    span found = span_between(text + __builtin_ctzll(separators) + 1, text + __builtin_ctzll(ends));
    return span_end(found) < end && !(odd & line) &&
                   !(as_label && found.size && span_end(found)[-1] == separator)
               ? found
               : (span){0};
}

/* Below these lie the spaces, both quotes, and the marks of comments. */
static ALWAYS_INLINE bool has_plain_edges(span cell) {
    return !cell.size ||
           ((unsigned char)cell.data[0] > '\'' && (unsigned char)span_end(cell)[-1] > ' ');
}

/* Takes off a space on either side, and then any quotes. */
static ALWAYS_INLINE bool strip_cell(csv_cell *cell) {
    span text = span_from(cell->text, *cell->text.data == ' ');
    text.size -= text.size && span_end(text)[-1] == ' ';
    cell->text = text;
    if (has_plain_edges(text))
        return true;
    *cell = (csv_cell){{text.data + 1, text.size - 2}, true};
    return text.size >= 2 && text.data[0] == '"' && span_end(text)[-1] == '"' &&
           has_plain_edges(cell->text) && !span_find(cell->text, '"');
}

static size_t split_row(span text, char separator, csv_cell cells[TIDY_CELLS_MAX],
                        const char **line_end) {
    const char *start = text.data;
    csv_cell *next = cells;
    for (const char *block = start; block < text.data + MIN(text.size, TIDY_LINE_MAX);
         block += 64) {
        line_masks near = line_masks_at(block);
        uint64_t ends = near.feeds | near.carriages;
        for (uint64_t marks = (bytes_equal(block, separator) | ends) & (ends ^ (ends - 1)); marks;
             marks &= marks - 1) {
            const char *end = block + __builtin_ctzll(marks);
            if (next == cells + TIDY_CELLS_MAX)
                return 0;
            *next = (csv_cell){span_between(start, end)};
            if (!has_plain_edges(next->text) && !strip_cell(next))
                return 0;
            next++;
            start = end + 1;
        }
        if (ends) {
            *line_end = start - 1;
            return start <= span_end(text) ? (size_t)(next - cells) : 0;
        }
    }
    return 0;
}

static uint64_t json_outline(span line) {
    char outline[TIDY_LINE_MAX + 64];
    char *to = outline;
    uint64_t was_inside = 0;
    uint64_t was_number = 0;
    for (size_t done = 0; done < line.size; done += 64) {
        const char *block = line.data + done;
        uint64_t in_line = ~(uint64_t)0 >> (64 - MIN(line.size - done, 64));
        if (line.size > TIDY_LINE_MAX || (bytes_equal(block, '\\') & in_line))
            return 0;
        uint64_t quotes = bytes_equal(block, '"');
        uint64_t inside = quotes;
#pragma GCC unroll 6
        for (int shift = 1; shift < 64; shift *= 2)
            inside ^= inside << shift;
        inside ^= was_inside;
        uint64_t number = (bytes_are_digits(block) | bytes_equal(block, '.')) & ~inside;
        uint64_t leads = number | bytes_equal(block, '-');
        to = append_chosen(to, block,
                           (quotes | ~inside) & ~(number & (leads << 1 | was_number)) & in_line);
        was_inside = -(inside >> 63);
        was_number = leads >> 63;
    }
    size_t size = (size_t)(to - outline);
    memset(to, 0, 64);
    for (size_t done = 0; done < size; done += 32)
        for (size_t i = done; i < done + 32; i++)
            outline[i] = (char)(is_digit(outline[i]) || outline[i] == '-' ? '0' : outline[i]);
    return XXH3_64bits(outline, size);
}
