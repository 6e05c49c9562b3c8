/* Finds the games that start with a line of a repertoire or a book, by sorting. An entry's key is a
 * first position and moves, so a line sorts just before the games that continue it. These entries
 * share a grouping with those of copies.h. */
#pragma once

#include "sort/grouping.h"

static inline bool is_line_entry(const entry *of) {
    return entry_key(of).data[0] == 0;
}

/* A game without a result or without players stands for its moves, and not for one occasion. */
bool is_game_of_lines(const record *game, failure *error);

/* Both take two buffers to work in. The first adds a game's main line, and the second each line. */
void lines_add_game(grouping *groups, size_t worker, buffer *rooms, const record *game,
                    uint64_t order);
void lines_add_each(grouping *groups, size_t worker, buffer *rooms, const record *game,
                    uint64_t order);
