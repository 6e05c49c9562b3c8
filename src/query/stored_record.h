/* A position of an index as a record, for --where and for the writers of forms. */
#pragma once

#include "query/games.h"

/* It must not move. */
typedef struct {
    reader in;

    board position;
    const stored_game *game;
    record current;
} record_maker;

void record_maker_init(record_maker *maker, const read_options *options);

/* Each lasts until the next call. A key has no clocks, and one that is no FEN fails the index. */
const record *record_of_key(record_maker *maker, fendex_index *index, span key);
const record *record_of_game(record_maker *maker, const stored_game *game);
