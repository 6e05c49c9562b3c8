/* Buffered printing, with one escape for each place that users' text can land in. */
#pragma once

#include "base/failure.h"

typedef struct printer printer;

struct printer {
    buffer text;
    /* Takes all of `text` away. Where it is NULL, the text stays. */
    void (*drain)(printer *self);
    size_t limit; /* the size at which printer_relieve() drains */
    void *context;
    bool has_replaced; /* a character, by one that does not read back as it */
};

static inline void printer_flush(printer *to) {
    if (to->drain)
        to->drain(to);
}

/* For loops whose text has no bound. */
static inline void printer_relieve(printer *to) {
    if (to->text.size >= to->limit)
        printer_flush(to);
}

static ALWAYS_INLINE void print_span(printer *to, span text) {
    char *room = buffer_extend(&to->text, text.size);
    if (room)
        span_copy(room, text);
}

static ALWAYS_INLINE void print(printer *to, const char *text) {
    buffer_append(&to->text, span_of(text));
}

/* For our own words and numbers: the result is cut at 512 bytes. */
PRINTF_LIKE(2) void print_format(printer *to, const char *format, ...);
void print_number(printer *to, uint64_t number);
void print_number_after(printer *to, const char *text, uint64_t number);
void print_signed(printer *to, int64_t number);
void print_id(printer *to, int64_t id);

/* With commas between the thousands, and padded on the left. */
void print_count(printer *to, uint64_t count, int width);

/* "1 record", "2 records". */
void print_counted(printer *to, uint64_t count, const char *noun);

/* Control characters and bytes that are not UTF-8 become \xNN. */
void print_visible(printer *to, span text);
void print_json_string(printer *to, span text);

/* Whether a cell is written with a ' before it: it could run as a formula, or it looks like one
 * that has that guard already. */
bool csv_needs_guard(span text);

/* Quoted where needed, and never a formula. */
void print_csv_cell(printer *to, span text);
