/* What the explorer shows beside a position. Each answer reads many games, so it is asked for
 * separately. */
#pragma once

#include "index/query/games.h"

#define NAMES_LISTED 200

typedef struct {
    buffer name;
    uint64_t games;
} player_count;

/* Fills an array of player_count with the first NAMES_LISTED names that `player()` would find,
 * those with the most games first. */
bool index_count_players(fendex_index *index, span asked, buffer *into);
void player_counts_free(buffer *freed);

/* The latest games that reach a position and pass the filter, the latest first. Those without a
 * date are left out. Returns how many there are. */
size_t index_recent_games(fendex_index *index, const fendex_position *position,
                          top_game into[TOP_GAMES]);
