/* Makes records of what an index stores, for --where, the writers of forms and the search for
 * copies. Each record lasts until the next call. */
#pragma once

#include "forms/reader.h"

/* It must not move. */
typedef struct {
    reader in;
    board position;
    span tags[2]; /* as append_tags() gives them. The first are searched first */
    const whole_game *whole;
    record current;
} record_maker;

/* Call reader_free() on its reader at the end. */
void record_maker_init(record_maker *maker, const read_options *options);

/* A key has no clocks. NULL for text that is no key. */
const record *record_of_key(record_maker *maker, span key);

/* The game that the next records are of. Its arguments must outlast those. */
void record_maker_begin_game(record_maker *maker, const whole_game *whole, span first_tags,
                             span other_tags);

/* At that ply, which must not be before the last one asked for. */
const record *record_at_ply(record_maker *maker, uint32_t ply);

/* For an expression that looks at no position. The game need not have its moves. */
const record *record_of_tags(record_maker *maker);
