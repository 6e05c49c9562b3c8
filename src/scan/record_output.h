/* An output of records, which are either copied or were encoded by a form's writer. */
#pragma once

#include "forms/form.h"
#include "io/ordered.h"

typedef struct {
    ordered_writer bytes;
    const form_writer *writer; /* NULL for copies */
    turnstile joining;
    form_chain chain;
} record_output;

/* A worker's. */
typedef struct {
    buffer joined;
    buffer packed;
} output_room;

static inline record_output record_output_new(output *out) {
    return (record_output){ordered_new(out), .joining = TURNSTILE_INIT};
}

/* Writes the form's header. */
void record_output_begin(record_output *to, const form_writer *writer,
                         const write_options *options);
/* As ordered_write(), for whole records. */
bool record_output_write(record_output *to, output_piece records, output_room *room);
void record_output_end(record_output *to);
void record_output_free(record_output *freed);
