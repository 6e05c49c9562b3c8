/* Buffered printing, with one escape for each place that users' text can land in. */
#pragma once

#include <fendex/fendex.h>

#include <stdio.h>
#include <string.h>

/* With neither `output` nor `stream`, the text is dropped. */
typedef struct {
    fendex_output *output;
    FILE *stream;
    size_t size;
    char text[8192];
} printer;

static inline fendex_text text_of(const char *text) {
    return (fendex_text){text, strlen(text)};
}

void print_bytes(printer *to, const char *data, size_t size);

static inline void print(printer *to, const char *text) {
    print_bytes(to, text, strlen(text));
}

/* For our own words and numbers: the result is cut at 512 bytes. */
__attribute__((format(printf, 2, 3))) void print_format(printer *to, const char *format, ...);
void print_number(printer *to, uint64_t number);
void print_id(printer *to, int64_t id);

/* With commas between the thousands, and padded on the left. */
void print_count(printer *to, uint64_t count, int width);

/* "1 record", "2 records". */
void print_counted(printer *to, uint64_t count, const char *noun);

/* Control characters and bytes that are not UTF-8 become \xNN. */
void print_visible(printer *to, fendex_text text);
void print_html(printer *to, fendex_text text);
void print_json_string(printer *to, fendex_text text);

/* Quoted where needed, and never a formula. */
void print_csv_cell(printer *to, fendex_text text);

/* Hands the text to the output or stream, which may buffer it further. */
void print_flush(printer *to);
