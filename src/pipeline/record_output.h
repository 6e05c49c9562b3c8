/* An output of records, which are either copied or were encoded by a form's writer. */
#pragma once

#include "formats/form.h"
#include "pipeline/joined.h"

typedef struct {
    joined_output bytes;
    const form_writer *writer; /* NULL for copies */
    form_chain chain;
} record_output;

/* Writes the form's header. */
void record_output_begin(record_output *to, const form_writer *writer, bool is_binary,
                         const write_options *options);

/* As joined_write(). A chained form ignores `packed`. */
bool record_output_write(record_output *to, uint64_t source, span records, span packed);

/* The same for few bytes at a time. Text must end its lines. */
bool record_output_add(record_output *to, span records);

void record_output_end(record_output *to);
void record_output_free(record_output *freed);
