#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

span text_take_word(span *text) {
    const char *at = text->data;
    const char *end = span_end(*text);
    while (at < end && is_space(*at))
        at++;
    const char *begin = at;
    while (at < end && !is_space(*at))
        at++;
    *text = span_between(at, end);
    return span_between(begin, at);
}

bool text_is_any(span text, const char *words) {
    for (const char *word = words; *word; word += *word == ' ') {
        size_t same = 0;
        while (same < text.size && (unsigned char)word[same] > ' ' &&
               to_lower(word[same]) == to_lower(text.data[same]))
            same++;
        if (same == text.size && same && (word[same] == ' ' || !word[same]))
            return true;
        word = strchrnul(word + same, ' ');
    }
    return false;
}

span text_take_line(span *text) {
    const char *begin = text->data;
    const char *end = span_end(*text);
    const char *at = begin;
    while (at < end && !is_line_end(*at))
        at++;
    *text = span_between(at + text_line_end_size(at, end), end);
    return span_between(begin, at);
}

span text_squeezed(span text, const char *dropped, char *room, size_t room_size) {
    size_t size = 0;
    for (size_t i = 0; i < text.size && size < room_size; i++)
        if (!is_one_of(text.data[i], dropped))
            room[size++] = to_lower(text.data[i]);
    return (span){room, size};
}

bool text_to_count(span text, uint64_t *count) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i]))
            return false;
        uint64_t digit = (uint64_t)(text.data[i] - '0');
        value = value > (UINT64_MAX - digit) / 10 ? UINT64_MAX : value * 10 + digit;
    }
    if (text.size)
        *count = value;
    return text.size > 0;
}

static span take_digits(span *text) {
    span digits = span_head(*text, text_leading_digits(*text));
    *text = span_from(*text, digits.size);
    return digits;
}

static int64_t take_exponent(span *text) {
    if (text->size < 2 || to_lower(text->data[0]) != 'e')
        return 0;
    bool is_negative = text->data[1] == '-';
    span rest = span_from(*text, is_negative || text->data[1] == '+' ? 2 : 1);
    uint64_t size = 0;
    if (text_to_count(take_digits(&rest), &size))
        *text = rest;
    return (int64_t)MIN(size, INT64_MAX / 2) * (is_negative ? -1 : 1);
}

decimal text_take_decimal(span *text, char point) {
    span whole = take_digits(text);
    span fraction = span_head(*text, 0);
    if (text->size && text->data[0] == point) {
        *text = span_from(*text, 1);
        fraction = take_digits(text);
    }
    int64_t exponent = take_exponent(text);
    while (span_starts(whole, "0"))
        whole = span_from(whole, 1);
    exponent += (int64_t)whole.size;
    for (; !whole.size && span_starts(fraction, "0"); exponent--)
        fraction = span_from(fraction, 1);
    while (span_ends(fraction, "0"))
        fraction.size--;
    while (!fraction.size && span_ends(whole, "0"))
        whole.size--;
    return (decimal){whole, fraction, whole.size || fraction.size ? exponent : 0};
}

void decimal_append(buffer *to, decimal number) {
    BUFFER_PUSH(to, &(uint64_t){__builtin_bswap64((uint64_t)number.exponent ^ (uint64_t)1 << 63)});
    buffer_append(to, number.whole);
    buffer_append(to, number.fraction);
}

/* Without a point, strtod() is the same in every locale. No double needs over 768 digits. */
static __attribute__((noinline)) double take_any_number(span *text, char point) {
    decimal number = text_take_decimal(text, point);
    char digits[832] = "0";
    char *end = span_copy(digits + 1, span_head(number.whole, 800));
    end = span_copy(end, span_head(number.fraction, (size_t)(digits + 801 - end)));
    snprintf(end, 24, "e%" PRId64, number.exponent - (end - digits - 1));
    return strtod(digits, NULL);
}

/* Up to 15 digits and their power of ten are exact as doubles, so one division rounds rightly. */
double text_take_number(span *text, char point) {
    const char *at = text->data;
    const char *end = span_end(*text);
    double value = 0;
    double divisor = 1;
    for (; at < end && is_digit(*at); at++)
        value = value * 10 + (*at - '0');
    if (at < end && *at == point) {
        for (at++; at < end && is_digit(*at); at++) {
            value = value * 10 + (*at - '0');
            divisor *= 10;
        }
    }
    if (at - text->data > 15 || (at < end && to_lower(*at) == 'e'))
        return take_any_number(text, point);
    *text = span_between(at, end);
    return value / divisor;
}

char *text_write_long_count(char *to, uint64_t count) {
    static const char PAIRS[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    if (count < 10000) {
        to = text_write_count(to, count / 100);
    } else {
        to = text_write_count(to, count / 10000);
        to = span_copy(to, (span){PAIRS + 2 * (count % 10000 / 100), 2});
    }
    return span_copy(to, (span){PAIRS + 2 * (count % 100), 2});
}

static bool is_plain_ascii(span text) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t seen = 0;
    for (size_t i = 0; text.size >= 8 && i < text.size; i += 8) {
        uint64_t bytes;
        memcpy(&bytes, text.data + MIN(i, text.size - 8), 8);
        seen |= bytes | (bytes - ones);
    }
    for (size_t i = 0; text.size < 8 && i < text.size; i++)
        seen |= (uint8_t)(text.data[i] | (text.data[i] - 1));
    return !(seen & ones * 0x80);
}

int32_t text_take_character(span *text) {
    static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
    span bytes = *text;
    *text = span_from(bytes, 1);
    uint32_t code = (unsigned char)bytes.data[0];
    size_t more = (size_t)(code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0);
    if ((code & 0xC0) == 0x80 || code > 0xF4 || more >= bytes.size)
        return NOT_A_CHARACTER;
    code &= 0x7FU >> more;
    for (size_t i = 1; i <= more; i++) {
        if ((bytes.data[i] & 0xC0) != 0x80)
            return NOT_A_CHARACTER;
        code = code << 6 | (bytes.data[i] & 0x3F);
    }
    if (code < lowest[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return NOT_A_CHARACTER;
    *text = span_from(bytes, 1 + more);
    return (int32_t)code;
}

span text_head(span text, size_t most) {
    while (most && most < text.size && (text.data[most] & 0xC0) == 0x80)
        most--;
    return span_head(text, most);
}

bool text_is_utf8(span text) {
    if (is_plain_ascii(text))
        return true;
    while (text.size)
        if (text_take_character(&text) <= 0)
            return false;
    return true;
}

void text_append_code_point(buffer *to, uint32_t code_point) {
    static const uint32_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buffer_append_byte(to, (char)(lead[more] | code_point >> (6 * more)));
    while (more-- > 0)
        buffer_append_byte(to, (char)(0x80 | (code_point >> (6 * more) & 0x3F)));
}

void append_terminated(buffer *to, span text) {
    const char *terminator = span_find(text, '\0');
    buffer_append(to, terminator ? span_between(text.data, terminator) : text);
    buffer_append_byte(to, '\0');
}

span text_take_part(span *text, const char *separators) {
    bool quoted = false;
    size_t size = 0;
    for (; size < text->size; size++) {
        char c = text->data[size];
        if (!quoted && (c == separators[0] || (separators[1] && is_one_of(c, separators))))
            break;
        quoted ^= c == '"';
    }
    span part = span_head(*text, size);
    *text = span_from(*text, MIN(size + 1, text->size));
    return span_trim(part);
}

int hex_digit(char c) {
    return is_digit(c) ? c - '0' : is_one_of(to_lower(c), "abcdef") ? to_lower(c) - 'a' + 10 : -1;
}

char text_take_url_byte(span *text) {
    const char *at = text->data;
    bool is_encoded =
        *at == '%' && text->size > 2 && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0;
    *text = span_from(*text, is_encoded ? 3 : 1);
    return (char)(is_encoded ? hex_digit(at[1]) * 16 + hex_digit(at[2]) : *at);
}
