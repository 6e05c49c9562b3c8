/* Making an Arrow stream, a batch at a time. */
#pragma once

#include "base/printer.h"

#include <fendex/arrow.h>

#define BATCH_ROWS 65536

typedef struct {
    const char *name;
    const char *format; /* "U" for text, or that of a number */
} column_shape;

typedef struct {
    const column_shape *shapes;
    size_t count; /* a single column is no table */
} column_list;

typedef struct {
    int64_t rows;
    int64_t nulls;
    buffer valid;
    buffer values; /* for text, where each cell ends */
    buffer text;
} column_builder;

/* Empty text is null. */
void column_add_text(column_builder *to, span text);
void column_free(column_builder *freed);

/* A packed row is a row as one run of bytes, which can be sampled and shuffled like any record.
 * Each cell has its size in four bytes and then its value. A null has no value. A line feed ends
 * the row, so that no output adds one. */
static ALWAYS_INLINE void pack_cell(buffer *to, span value) {
    char *room = buffer_extend(to, sizeof(uint32_t) + value.size);
    if (room) {
        memcpy(room, &(uint32_t){(uint32_t)value.size}, sizeof(uint32_t));
        span_copy(room + sizeof(uint32_t), value);
    }
}

#define PACK_VALUE(to, value) pack_cell((to), (span){(const char *)&(value), sizeof(value)})

/* For a cell whose text is appended between these two. */
static inline size_t pack_begin(buffer *to) {
    buffer_extend(to, sizeof(uint32_t));
    return to->size;
}

static inline void pack_end(buffer *to, size_t start) {
    if (!to->failed)
        memcpy(to->data + start - sizeof(uint32_t), &(uint32_t){(uint32_t)(to->size - start)},
               sizeof(uint32_t));
}

/* Adds the whole packed rows at the start of `rows` until the columns have `most`, and returns the
 * size of those. */
size_t columns_unpack(column_builder *to, column_list columns, span rows, int64_t most);

typedef struct {
    column_list columns;
    /* Adds about BATCH_ROWS rows; none at the end. */
    void (*fill)(void *context, column_builder *columns);
    void (*release)(void *context);
    void *context;
    failure *error;
    printer message; /* starts empty */
} batch_maker;

/* Releases the maker on failure. */
bool batches_export(batch_maker maker, struct ArrowArrayStream *into);
