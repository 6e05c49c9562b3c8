#include "forms/line_text.h"

#include "chess/fen_text.h"

span take_content_line(span *text) {
    while (text->size) {
        span line = text_take_line(text);
        if (!is_blank_or_comment(line))
            return skip_gaps(line);
    }
    return *text;
}

size_t whole_lines(span text) {
    size_t size = text.size - span_ends(text, "\r");
    const char *feed = size ? memrchr(text.data, '\n', size) : NULL;
    size_t after_feed = feed ? (size_t)(feed - text.data) + 1 : 0;
    const char *carriage = size ? memrchr(text.data + after_feed, '\r', size - after_feed) : NULL;
    return carriage ? (size_t)(carriage - text.data) + 1 : after_feed;
}

size_t cut_at_line(const layout *shape, span text, bool give_up, chunk_place *place) {
    (void)shape, (void)give_up, (void)place;
    return whole_lines(text);
}

size_t skip_lines(const kernel *simd, span text, bool is_last, chunk_place *place,
                  bool (*starts_record)(span line, chunk_place *place)) {
    enum { LINE_HEAD = 256 };
    const char *end = span_end(text);
    for (const char *at = text.data; (at = simd->find_line_end(at, end)) < end;) {
        const char *line = at + text_line_end_size(at, end);
        if (!is_last && end - line < LINE_HEAD)
            return (size_t)(at - text.data);
        span head = span_head(span_between(line, end), LINE_HEAD);
        if (!starts_record || starts_record(text_take_line(&head), place)) {
            place->is_oversize = false;
            return (size_t)(line - text.data);
        }
        at = line;
    }
    return text.size;
}

size_t skip_one_line(const kernel *simd, span text, bool is_last, chunk_place *place) {
    return skip_lines(simd, text, is_last, place, NULL);
}
