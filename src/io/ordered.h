/* The one way in which workers share an output. Each piece of it has a number, from 0, and every
 * number must come. Workers compress and write their pieces side by side, and take turns only to
 * claim a place in the file. */
#pragma once

#include "base/printer.h"
#include "base/workers.h"
#include "io/output.h"

typedef struct {
    output *out; /* NULL where the pieces go nowhere */
    turnstile gate;
    uint64_t source;
    bool line_is_open;
} ordered_writer;

typedef struct {
    uint64_t number;
    span bytes;
    /* For text that is copied from inputs, their number. A source's last line may lack its end, and
     * then gets one before the text of another. Else 0. */
    uint64_t source;
    bool has_more; /* another part of this piece follows, from the same worker */
} output_piece;

static inline ordered_writer ordered_new(output *out) {
    return (ordered_writer){out, .gate = TURNSTILE_INIT};
}

/* `room` is the worker's. */
bool ordered_write(ordered_writer *to, output_piece piece, buffer *room);

/* A worker's printer for such pieces. Set `number` before printing one. It must not move. */
typedef struct {
    printer text;
    ordered_writer *to;
    uint64_t number;
    buffer packed;
} ordered_printer;

/* Text past `limit` waits for its piece's turn. */
void ordered_printer_init(ordered_printer *own, ordered_writer *to, size_t limit);
void ordered_printer_end_piece(ordered_printer *own);
void ordered_printer_free(ordered_printer *freed);
