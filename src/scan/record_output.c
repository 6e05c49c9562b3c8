#include "scan/record_output.h"

void record_output_begin(record_output *to, const form_writer *writer,
                         const write_options *options) {
    to->writer = writer;
    if (!to->bytes.out || !writer || !writer->begin)
        return;
    printer header = {0};
    writer->begin(&header, options);
    if (buffer_ok(&header.text, to->bytes.out->error))
        output_write(to->bytes.out, buffer_span(&header.text));
    buffer_free(&header.text);
}

static bool is_chained(const record_output *of) {
    return of->bytes.out && of->writer && of->writer->join;
}

static bool chain_ok(const record_output *of) {
    return buffer_ok(&of->chain.ready, of->bytes.out->error) &&
           buffer_ok(&of->chain.held, of->bytes.out->error);
}

bool record_output_write(record_output *to, output_piece records, output_room *room) {
    if (is_chained(to)) {
        if (!turnstile_enter(&to->joining, records.number, to->bytes.out->error))
            return false;
        to->writer->join(&to->chain, records.bytes);
        if (!chain_ok(to))
            return false;
        buffer ready = to->chain.ready;
        to->chain.ready = room->joined;
        to->chain.ready.size = 0;
        room->joined = ready;
        records.bytes = buffer_span(&ready);
        if (!records.has_more)
            turnstile_leave(&to->joining);
    }
    return ordered_write(&to->bytes, records, &room->packed);
}

void record_output_end(record_output *to) {
    if (!is_chained(to))
        return;
    to->writer->end_chain(&to->chain);
    if (chain_ok(to))
        output_write(to->bytes.out, buffer_span(&to->chain.ready));
}

void record_output_free(record_output *freed) {
    BUFFERS_FREE(&freed->chain.ready, &freed->chain.held);
}
