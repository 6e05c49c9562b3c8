#include "base/printer.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void print_format(printer *to, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print(to, text);
}

void print_number(printer *to, uint64_t number) {
    char *room = buffer_reserve(&to->text, 20);
    if (room)
        to->text.size += (size_t)(text_write_count(room, number) - room);
}

void print_number_after(printer *to, const char *text, uint64_t number) {
    print(to, text);
    print_number(to, number);
}

void print_signed(printer *to, int64_t number) {
    print_span(to, (span){"-", number < 0});
    print_number(to, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void print_count(printer *to, uint64_t count, int width) {
    char text[32];
    char *const end = text + sizeof text;
    char *at = end;
    for (int digits = 0; count || !digits; digits++, count /= 10) {
        if (digits && digits % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + count % 10);
    }
    while (end - at < width && at > text)
        *--at = ' ';
    print_span(to, span_between(at, end));
}

void print_counted(printer *to, uint64_t count, const char *noun) {
    print_count(to, count, 0);
    print(to, " ");
    print(to, noun);
    print(to, count == 1 ? "" : "s");
}

void print_id(printer *to, int64_t id) {
    char text[16];
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        text[i] = "0123456789abcdef"[(uint64_t)id >> (60 - 4 * i) & 15];
    print_span(to, (span){text, sizeof text});
}

/* Prints a character in its place, and returns true, if it needs an escape. */
typedef bool escape_fn(printer *to, long character, span bytes);

typedef signed char bytes16 __attribute__((vector_size(16)));

/* Spaces, and ( to ~ but for < > and \, are what no escape changes. */
#define IS_ODD(c)                                                                                  \
    ((((c) < '(') & ((c) != ' ')) | ((c) == 0x7F) | ((c) == '<') | ((c) == '>') | ((c) == '\\'))

/* True for 8 bytes or more without an odd one. */
static ALWAYS_INLINE bool is_ordinary(span text, bool minds_separators) {
    if (text.size < 8)
        return false;
    bytes16 odd = {0};
    for (size_t at = 0; at < text.size; at += 16) {
        uint64_t words[2];
        memcpy(&words[0], text.data + MIN(at, text.size - 8), 8);
        memcpy(&words[1], text.data + MIN(at + 8, text.size - 8), 8);
        bytes16 c;
        memcpy(&c, words, 16);
        odd |= minds_separators ? IS_ODD(c) | (c == ',') | (c == ';') : IS_ODD(c);
    }
    uint64_t halves[2];
    memcpy(halves, &odd, 16);
    return !(halves[0] | halves[1]);
}

static ALWAYS_INLINE void print_escaped(printer *to, span text, escape_fn *escape) {
    for (size_t size = is_ordinary(text, false) ? text.size : 0;; size = 0) {
        while (size < text.size && !IS_ODD((signed char)text.data[size]))
            size++;
        print_span(to, span_head(text, size));
        if (!(text = span_from(text, size)).size)
            return;
        const char *begin = text.data;
        long character = text_take_character(&text);
        if (!escape(to, character, span_between(begin, text.data)))
            print_span(to, span_between(begin, text.data));
    }
}

static bool is_control(long character) {
    bool turns_text_around = (character >= 0x2028 && character <= 0x202E) ||
                             (character >= 0x2066 && character <= 0x2069);
    return character < ' ' || (character >= 0x7F && character <= 0x9F) || turns_text_around;
}

static bool escape_visible(printer *to, long character, span bytes) {
    for (size_t i = 0; is_control(character) && i < bytes.size; i++) {
        print_format(to, "\\x%02x", (unsigned char)bytes.data[i]);
        to->has_replaced = true;
    }
    return is_control(character);
}

void print_visible(printer *to, span text) {
    print_escaped(to, text, escape_visible);
}

static bool escape_json(printer *to, long character, span bytes) {
    if (character == '"' || character == '\\')
        print_span(to, (span){(char[]){'\\', bytes.data[0]}, 2});
    else if (is_control(character))
        print_format(to, "\\u%04lx",
                     character == NOT_A_CHARACTER ? 0xFFFD : (unsigned long)character);
    else
        return false;
    to->has_replaced |= character == NOT_A_CHARACTER;
    return true;
}

void print_json_string(printer *to, span text) {
    print(to, "\"");
    print_escaped(to, text, escape_json);
    print(to, "\"");
}

static bool escape_csv(printer *to, long character, span bytes) {
    if (character == '"')
        print(to, "\"");
    return character != '\n' && character != '\t' && escape_visible(to, character, bytes);
}

/* A spreadsheet reads `-35` as a number, and `-3+A1` as a formula. */
bool csv_needs_guard(span text) {
    while (span_starts(text, "'"))
        text = span_from(text, 1);
    while (span_starts(text, " "))
        text = span_from(text, 1);
    if (!text.size || !is_one_of(text.data[0], "=+-@\t\n"))
        return false;
    span digits = span_from(text, 1);
    if (!is_one_of(text.data[0], "+-") || !digits.size || !is_digit(digits.data[0]))
        return true;
    text_take_number(&digits, '.');
    return digits.size > 0;
}

void print_csv_cell(printer *to, span text) {
    bool needs_quotes = false;
    for (size_t i = is_ordinary(text, true) ? text.size : 0; i < text.size; i++)
        needs_quotes |= strchr(",;\"\n\t", text.data[i]) != NULL;
    if (needs_quotes)
        print(to, "\"");
    if (text.size && text.data[0] < 'A' && csv_needs_guard(text))
        print(to, "'");
    print_escaped(to, text, escape_csv);
    if (needs_quotes)
        print(to, "\"");
}
