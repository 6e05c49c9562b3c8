#include "pipeline/record_output.h"

#define READY_MAX (256 * KIB)

void record_output_begin(record_output *to, const form_writer *writer, bool is_binary,
                         const write_options *options) {
    to->writer = writer;
    to->bytes.is_binary = is_binary;
    if (!to->bytes.out || !writer || !writer->begin)
        return;
    printer header = {0};
    writer->begin(&header, options);
    if (buffer_ok(&header.text, to->bytes.out->error))
        output_write(to->bytes.out, buffer_span(&header.text));
    buffer_free(&header.text);
}

static bool write_ready(record_output *to) {
    output *out = to->bytes.out;
    bool done = buffer_ok(&to->chain.ready, out->error) && buffer_ok(&to->chain.held, out->error) &&
                output_write(out, buffer_span(&to->chain.ready));
    to->chain.ready.size = 0;
    return done;
}

bool record_output_add(record_output *to, span records) {
    if (!to->bytes.out)
        return true;
    if (!to->writer || !to->writer->join)
        return output_write(to->bytes.out, records);
    to->writer->join(&to->chain, records);
    return to->chain.ready.size < READY_MAX || write_ready(to);
}

bool record_output_write(record_output *to, uint64_t source, span records, span packed) {
    return to->writer && to->writer->join ? record_output_add(to, records)
                                          : joined_write(&to->bytes, source, records, packed);
}

void record_output_end(record_output *to) {
    if (!to->bytes.out || !to->writer || !to->writer->join)
        return;
    to->writer->end_chain(&to->chain);
    write_ready(to);
}

void record_output_free(record_output *freed) {
    buffer_free(&freed->chain.ready);
    buffer_free(&freed->chain.held);
}
