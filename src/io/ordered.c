#include "io/ordered.h"

bool ordered_write(ordered_writer *to, output_piece piece, buffer *room) {
    if (!to->out)
        return true;
    span bytes = output_pack(to->out, piece.bytes, room);
    if (!turnstile_enter(&to->gate, piece.number, to->out->error))
        return false;
    if (bytes.size && to->line_is_open && piece.source != to->source)
        output_write(to->out, span_of("\n"));
    if (bytes.size) {
        to->source = piece.source;
        to->line_is_open = piece.source && !is_line_end(span_end(piece.bytes)[-1]);
    }
    output_claim claim = output_claim_room(to->out, bytes);
    if (!piece.has_more)
        turnstile_leave(&to->gate);
    return output_fill(to->out, claim);
}

static void write_printed(ordered_printer *own, bool has_more) {
    if (own->to->out && buffer_ok(&own->text.text, own->to->out->error))
        ordered_write(own->to,
                      (output_piece){own->number, buffer_span(&own->text.text), 0, has_more},
                      &own->packed);
    own->text.text.size = 0;
}

static void drain(printer *self) {
    write_printed(self->context, true);
}

void ordered_printer_init(ordered_printer *own, ordered_writer *to, size_t limit) {
    *own = (ordered_printer){{.drain = drain, .limit = limit, .context = own}, to};
}

void ordered_printer_end_piece(ordered_printer *own) {
    write_printed(own, false);
}

void ordered_printer_free(ordered_printer *freed) {
    buffer_free(&freed->text.text);
    buffer_free(&freed->packed);
}
