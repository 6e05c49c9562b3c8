/* What the forms that are made of lines share. */
#pragma once

#include "forms/form.h"

/* How many lines of a source's start a probe looks at. */
#define LINES_PROBED 50

/* Takes the next line off `text` as a record's raw bytes, and returns it without its line end or
 * NULs before that. */
static inline span take_raw_line(const kernel *simd, span *text, span *raw) {
    const char *end = span_end(*text);
    span line = span_between(text->data, simd->find_line_end(text->data, end));
    *raw = (span){line.data, line.size + text_line_end_size(line.data + line.size, end)};
    *text = span_from(*text, raw->size);
    while (line.size && !line.data[line.size - 1])
        line.size--;
    return line;
}

/* Takes the next line that is not blank or a comment; empty at the end. */
span take_content_line(span *text);

static inline span first_line(span text) {
    return text_take_line(&text);
}

/* The size of the whole lines that `text` starts with. A last CR may yet be half a CRLF. */
size_t whole_lines(span text);
size_t cut_at_line(const layout *shape, span text, bool give_up, chunk_place *place);

/* Skips to the first later line that `starts_record` accepts. It sees the line's first bytes. */
size_t skip_lines(const kernel *simd, span text, bool is_last, chunk_place *place,
                  bool (*starts_record)(span line, chunk_place *place));
size_t skip_one_line(const kernel *simd, span text, bool is_last, chunk_place *place);

/* ---- FENs in running text and in URLs ---- */

#define PLACEMENT_MIN 15

/* The first thing that is meant as a placement, even a mistyped one; without data where none is. */
span prose_find_placement(span text);

/* The placement that `text` starts with, and as many fields as follow it. */
span prose_take_fen(span text, size_t placement_size);

/* `text` itself, or a copy in `room` without its percent encoding. */
span prose_decode(span text, buffer *room);

/* The place in `text` of a byte of that copy. */
const char *prose_encoded_place(span text, size_t offset);
