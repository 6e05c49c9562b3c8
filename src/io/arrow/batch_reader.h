/* Going through the batches of an Arrow stream. */
#pragma once

#include "base/failure.h"

#include <fendex/arrow.h>

/* A stream that is being read. Zero it, and fill `source`. */
typedef struct {
    struct ArrowArrayStream source;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    int64_t row; /* the next in the batch */
} batch_reader;

bool batches_begin(batch_reader *from, const char *name, failure *error);

/* Moves on to a batch that has a row left. False at the end and on failure. */
bool batches_have_row(batch_reader *from, const char *name, failure *error);
void batches_end(batch_reader *from);
