/* Items that workers print side by side, and of which --limit lets the first few through. */
#pragma once

#include "scan/scan.h"

/* One worker's, for its current chunk. */
typedef struct {
    printer text;
    buffer ends;
} printed_items;

static inline void items_end_one(printed_items *of) {
    BUFFER_ADD(size_t, &of->ends, of->text.text.size);
}

typedef struct {
    fendex_job *job;
    printer *to;
    uint64_t written; /* the items of all chunks */
} limited_output;

/* In input order. */
void items_pass_on(printed_items *from, limited_output *out);

/* As scan_inputs(), for inputs that must be games. The sink's context starts with `out`. */
bool scan_games_for(limited_output *out, scan *state, const read_options *reading, scan_sink sink);
