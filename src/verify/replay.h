/* Holds each stored game to the rows of its positions. Those come in the order of their keys, so
 * they are grouped by game, and each game is then played once. */
#pragma once

#include "index/store/games.h"
#include "sort/grouping.h"

/* For an occurrence on the main line of a stored game. */
void replay_note(grouping *places, size_t worker, span key, const occurrence *found);

/* Zero it, and call reader_init() on `in` with the index's key options. */
typedef struct {
    reader in;
    buffer moves;
    /* Of the last misfit: */
    int64_t game;
    uint64_t ply;
} replayer;

/* What the next game that differs from its rows differs in. NULL at the end and on failure. */
const char *replay_next_misfit(replayer *own, database *db, sorter *places);
