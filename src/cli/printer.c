#include "cli/printer.h"

#include "cli/console.h"

#include <stdarg.h>
#include <wchar.h>

#define NOT_A_CHARACTER (-1L)

static const char HEX_DIGITS[] = "0123456789abcdef";

void print_flush(printer *to) {
    if (to->output)
        fendex_output_write(to->output, to->text, to->size);
    else if (to->stream)
        console_write(fileno(to->stream), to->text, to->size);
    to->size = 0;
}

void print_bytes(printer *to, const char *data, size_t size) {
    while (size) {
        if (to->size == sizeof to->text)
            print_flush(to);
        size_t room = sizeof to->text - to->size;
        size_t taken = size < room ? size : room;
        memcpy(to->text + to->size, data, taken);
        to->size += taken;
        data += taken;
        size -= taken;
    }
}

void print_format(printer *to, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print(to, text);
}

static void print_digits(printer *to, uint64_t number, int width, bool grouped) {
    char text[32];
    char *const end = text + sizeof text;
    char *at = end;
    for (int digits = 0; number || !digits; digits++, number /= 10) {
        if (grouped && digits && digits % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + number % 10);
    }
    while (end - at < width && at > text)
        *--at = ' ';
    print_bytes(to, at, (size_t)(end - at));
}

void print_number(printer *to, uint64_t number) {
    print_digits(to, number, 0, false);
}

void print_count(printer *to, uint64_t count, int width) {
    print_digits(to, count, width, true);
}

void print_counted(printer *to, uint64_t count, const char *noun) {
    print_count(to, count, 0);
    print(to, " ");
    print(to, noun);
    print(to, count == 1 ? "" : "s");
}

void print_id(printer *to, int64_t id) {
    char text[16];
    for (int i = 0; i < 16; i++)
        text[i] = HEX_DIGITS[(uint64_t)id >> (60 - 4 * i) & 15];
    print_bytes(to, text, sizeof text);
}

/* Prints a character in its place, and returns true, if it needs an escape. */
typedef bool escape_fn(printer *to, long character, fendex_text bytes);

/* A space, ( to ;, and ? to ~ but for the backslash. A FEN changes between letters and digits at
 * random, so comparisons would branch badly. */
static bool is_ordinary(char c) {
    static const uint64_t ORDINARY[4] = {0x8FFFFF0100000000, 0x7FFFFFFFEFFFFFFF};
    return ORDINARY[(unsigned char)c / 64] >> ((unsigned char)c % 64) & 1;
}

static void print_escaped(printer *to, fendex_text text, escape_fn *escape) {
    size_t printed = 0;
    for (size_t at = 0, size; at < text.size; at += size) {
        size = 1;
        if (is_ordinary(text.data[at]))
            continue;
        long character = (unsigned char)text.data[at];
        if (character >= 0x80) {
            wchar_t wide = 0;
            size = mbrtowc(&wide, text.data + at, text.size - at, &(mbstate_t){0});
            character = size > 4 || wide > 0x10FFFF ? NOT_A_CHARACTER : (long)wide;
            size = character == NOT_A_CHARACTER ? 1 : size;
        }
        print_bytes(to, text.data + printed, at - printed);
        printed = escape(to, character, (fendex_text){text.data + at, size}) ? at + size : at;
    }
    if (text.size)
        print_bytes(to, text.data + printed, text.size - printed);
}

static bool is_control(long character) {
    bool turns_text_around = (character >= 0x2028 && character <= 0x202E) ||
                             (character >= 0x2066 && character <= 0x2069);
    return character < ' ' || (character >= 0x7F && character <= 0x9F) || turns_text_around;
}

static bool escape_visible(printer *to, long character, fendex_text bytes) {
    for (size_t i = 0; is_control(character) && i < bytes.size; i++)
        print_format(to, "\\x%02x", (unsigned char)bytes.data[i]);
    return is_control(character);
}

void print_visible(printer *to, fendex_text text) {
    print_escaped(to, text, escape_visible);
}

static bool escape_html(printer *to, long character, fendex_text bytes) {
    if (character != '<' && character != '>' && character != '&' && character != '"' &&
        character != '\'')
        return escape_visible(to, character, bytes);
    print_format(to, "&#%ld;", character);
    return true;
}

void print_html(printer *to, fendex_text text) {
    print_escaped(to, text, escape_html);
}

static bool escape_json(printer *to, long character, fendex_text bytes) {
    if (character == '"' || character == '\\')
        print_bytes(to, (char[]){'\\', bytes.data[0]}, 2);
    else if (is_control(character))
        print_format(to, "\\u%04lx",
                     character == NOT_A_CHARACTER ? 0xFFFD : (unsigned long)character);
    else
        return false;
    return true;
}

void print_json_string(printer *to, fendex_text text) {
    print(to, "\"");
    print_escaped(to, text, escape_json);
    print(to, "\"");
}

static bool escape_csv(printer *to, long character, fendex_text bytes) {
    if (character == '"')
        print(to, "\"");
    return character != '\n' && character != '\t' && escape_visible(to, character, bytes);
}

void print_csv_cell(printer *to, fendex_text text) {
    bool needs_quotes = false;
    for (size_t i = 0; i < text.size; i++)
        needs_quotes |= strchr(",;\"\n\t", text.data[i]) != NULL;
    size_t first = 0;
    while (first < text.size && text.data[first] == ' ')
        first++;
    print(to, needs_quotes ? "\"" : "");
    if (first < text.size && strchr("=+-@\t\n", text.data[first]))
        print(to, "'");
    print_escaped(to, text, escape_csv);
    print(to, needs_quotes ? "\"" : "");
}
