#include "forms/line_text.h"

#include "chess/fen_text.h"

static bool is_alphanumeric(char c) {
    return is_letter(c) || is_digit(c);
}

static span first_parts(span run, int count) {
    size_t size = 0;
    while (size < run.size && (run.data[size] != '/' || --count))
        size++;
    return span_head(run, size);
}

/* Of the parts of a URL's path, the first eight that make a board, or else the last eight. */
static span placement_in_path(span run) {
    for (;;) {
        span eight = first_parts(run, 8);
        problem found;
        if (eight.size + 1 >= run.size || placement_parse(eight, &(board){0}, &found))
            return eight;
        run = span_from(run, first_parts(run, 1).size + 1);
    }
}

static size_t count_slashes(span text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '/';
    return count;
}

span prose_find_placement(span text) {
    const char *end = span_end(text);
    for (const char *at = text.data; (at = span_find(span_between(at, end), '/'));) {
        const char *begin = at;
        while (begin > text.data && is_alphanumeric(begin[-1]))
            begin--;
        while (at < end && (is_alphanumeric(*at) || *at == '/' || *at == '~'))
            at++;
        span run = span_between(begin, at);
        if (run.size < PLACEMENT_MIN || count_slashes(run) < 6)
            continue;
        bool follows_host =
            begin - text.data > 1 && is_one_of(begin[-1], ".:") && is_letter(begin[-2]);
        if (follows_host || *begin == '/')
            run = placement_in_path(run);
        if (starts_like_placement(run))
            return run;
    }
    return (span){0};
}

/* A gap, which may be a plus sign, and the word after it. */
static span next_field(const char *at, const char *end) {
    span left = span_between(at, end);
    for (size_t before = 0; before != left.size;) {
        before = left.size;
        left = skip_gaps(left);
        left = span_from(left, span_starts(left, "+"));
    }
    size_t size = left.data > at ? dash_size(left) : 0;
    if (!size && left.data > at)
        while (size < left.size && is_alphanumeric(left.data[size]))
            size++;
    return span_head(left, size);
}

static bool consists_of(span field, const char *letters, size_t most) {
    for (size_t i = 0; i < field.size; i++)
        if (!is_one_of(field.data[i], letters))
            return false;
    return field.size && field.size <= most;
}

static bool is_square(span field) {
    return field.size == 2 && is_one_of(to_lower(field.data[0]), "abcdefgh") &&
           is_digit(field.data[1]);
}

/* File letters are also words, such as "a" and "bad". They count where an en passant field follows.
 */
static bool is_castling(span field, const char *end) {
    span next = next_field(span_end(field), end);
    return dash_size(field) || consists_of(field, "KQkq", 4) ||
           (field.size && !is_square(field) && (dash_size(next) || is_square(next)) &&
            (consists_of(field, "KQkqABCDEFGHabcdefgh", 4) ||
             consists_of(span_head(field, 2), "KQkq", 2)));
}

span prose_take_fen(span text, size_t placement_size) {
    const char *end = span_end(text);
    span field = next_field(text.data + placement_size, end);
    if (!consists_of(field, "wbWB", 1))
        return span_head(text, placement_size);
    const char *at = span_end(field);
    if (is_castling(field = next_field(at, end), end))
        at = span_end(field);
    if (dash_size(field = next_field(at, end)) ||
        (is_square(field) && is_one_of(field.data[1], "36")))
        at = span_end(field);
    field = next_field(at, end);
    span second = next_field(span_end(field), end);
    if (consists_of(field, "0123456789", 9) && consists_of(second, "0123456789", 9))
        at = span_end(second);
    return span_between(text.data, at);
}

span prose_decode(span text, buffer *room) {
    if (!span_find(text, '%'))
        return text;
    for (room->size = 0; text.size;)
        buffer_append_byte(room, text_take_url_byte(&text));
    return buffer_span(room);
}

const char *prose_encoded_place(span text, size_t offset) {
    for (; offset && text.size; offset--)
        text_take_url_byte(&text);
    return text.data;
}
