/* Words, numbers, lines and UTF-8 in spans. */
#pragma once

#include "base/buffer.h"

#define UTF8_BOM "\xEF\xBB\xBF"

/* `words` is a list with single spaces; the match is in any letter case. */
bool text_is_any(span text, const char *words);

/* Takes the next word off `text`; empty at the end. */
span text_take_word(span *text);

/* Takes text up to one of the separators that is outside double quotes, and trims it. */
span text_take_part(span *text, const char *separators);

/* Takes the next line off `text`, and returns it without its LF, CRLF or CR. */
span text_take_line(span *text);

/* A copy in lower case, without the `dropped` characters, and cut to its room. */
span text_squeezed(span text, const char *dropped, char *room, size_t room_size);

/* The size of the LF, CRLF or CR at `at`, or 0. */
static inline size_t text_line_end_size(const char *at, const char *end) {
    if (at == end || !is_line_end(*at))
        return 0;
    return *at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
}

static inline size_t text_leading_digits(span text) {
    size_t count = 0;
    while (count < text.size && is_digit(text.data[count]))
        count++;
    return count;
}

/* The start of `text`, before any of the `ends`. */
static inline span text_up_to(span text, const char *ends) {
    size_t size = 0;
    while (size < text.size && !is_one_of(text.data[size], ends))
        size++;
    return span_head(text, size);
}

static inline span text_first_word(span text) {
    return text_take_word(&text);
}

/* False unless `text` is all digits. Saturates. */
bool text_to_count(span text, uint64_t *count);

/* Takes an unsigned decimal number off the start of `text`; 0 where there is none. */
double text_take_number(span *text, char point);

/* The same number exactly: 0.DIGITS times ten to the exponent. The digits lie in two runs, and
 * neither start nor end with a zero. */
typedef struct {
    span whole;
    span fraction;
    int64_t exponent;
} decimal;

decimal text_take_decimal(span *text, char point);

/* Appends bytes that are equal for equal numbers, and that sort as numbers above 0 do. */
void decimal_append(buffer *to, decimal number);

/* Writes at most 20 digits; returns their end. */
char *text_write_long_count(char *to, uint64_t count);

static inline char *text_write_count(char *to, uint64_t count) {
    if (count >= 100)
        return text_write_long_count(to, count);
    *to = (char)('0' + count / 10);
    to += count >= 10;
    *to = (char)('0' + count % 10);
    return to + 1;
}

/* -1 for any other character. */
int hex_digit(char c);

/* Takes a byte off `text`, which may be written as %2F. */
char text_take_url_byte(span *text);

#define NOT_A_CHARACTER (-1)

/* Takes a UTF-8 character off `text`, or else one byte. mbrtowc() would follow the locale of the
 * program that embeds us. */
int32_t text_take_character(span *text);

/* As span_head(), without half a character at the end. */
span text_head(span text, size_t most);

/* True for valid UTF-8 without NUL. */
bool text_is_utf8(span text);

void text_append_code_point(buffer *to, uint32_t code_point);

/* Appends text up to its first NUL, and a terminator. */
void append_terminated(buffer *to, span text);

/* Takes the first of such texts off `texts`, which must not be empty. */
static inline span take_terminated(span *texts) {
    span first = span_of(texts->data);
    *texts = span_between(span_end(first) + 1, span_end(*texts));
    return first;
}
