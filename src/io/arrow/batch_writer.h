/* Making an Arrow stream, a batch at a time. */
#pragma once

#include "base/failure.h"

#include <fendex/arrow.h>

#define BATCH_ROWS 65536

typedef struct {
    const char *name;
    const char *format; /* "U" for text, or that of a number */
} column_shape;

typedef struct {
    int64_t rows;
    int64_t nulls;
    buffer valid;
    buffer values; /* for text, where each cell ends */
    buffer text;
} column_builder;

/* `value` has the size of the column's type. */
void column_add(column_builder *to, bool is_valid, const void *value, size_t size);

/* Empty text is null. */
void column_add_text(column_builder *to, span text);

typedef struct {
    const column_shape *columns;
    size_t count; /* a single column is no table */
    /* Adds up to BATCH_ROWS rows; none at the end. */
    void (*fill)(void *context, column_builder *columns);
    void (*release)(void *context);
    void *context;
    failure *error;
} batch_maker;

/* Releases the maker on failure. */
bool batches_export(batch_maker maker, struct ArrowArrayStream *into);
