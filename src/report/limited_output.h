/* Items that workers print side by side, and of which --limit lets the first few through. */
#pragma once

#include "base/printer.h"

/* One worker's, for its current chunk. */
typedef struct {
    printer text;
    buffer ends;
} printed_items;

static inline void items_end_one(printed_items *of) {
    BUFFER_ADD(size_t, &of->ends, of->text.text.size);
}

/* In input order. `*written` counts the items of all chunks. */
static inline void items_pass_on(printed_items *from, printer *to, uint64_t limit,
                                 uint64_t *written, failure *error) {
    size_t count = MIN(BUFFER_COUNT(size_t, &from->ends), limit - *written);
    if (buffer_ok(&from->text.text, error) && buffer_ok(&from->ends, error) && count)
        print_span(to, span_head(buffer_span(&from->text.text),
                                 BUFFER_ITEMS(size_t, &from->ends)[count - 1]));
    printer_relieve(to);
    *written += count;
    buffer_reset(&from->text.text);
    from->ends.size = 0;
}

static inline void items_free(printed_items *freed) {
    buffer_free(&freed->text.text);
    buffer_free(&freed->ends);
}
