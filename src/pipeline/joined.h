/* An output that holds bytes of several sources, with a line end added where one lacked its last.
 */
#pragma once

#include "io/output.h"

typedef struct {
    output *out; /* may be NULL */
    bool is_binary;
    uint64_t source;
    bool line_is_open;
} joined_output;

/* `number` is the source's; `packed` is `text` after output_pack(). */
static inline bool joined_write(joined_output *to, uint64_t number, span text, span packed) {
    if (!to->out || !text.size)
        return true;
    if (to->line_is_open && number != to->source && !output_write(to->out, span_of("\n")))
        return false;
    to->source = number;
    to->line_is_open = !to->is_binary && !is_line_end(text.data[text.size - 1]);
    return output_write_packed(to->out, packed);
}
