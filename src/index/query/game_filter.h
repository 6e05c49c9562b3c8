/* --where, for the games that an index stores. An expression that reads only tags has one answer
 * for each game. At a popular position those answers are found for all games in one pass over
 * their table, on all threads, and are kept for the next positions. Any other expression sees a
 * game where it first reaches the position.
 *
 * Where a thinned index lacks a position's rows, the same pass finds them by replaying its games.
 */
#pragma once

#include "index/store/game_player.h"
#include "index/store/index_set.h"
#include "io/spill.h"
#include "scan/occurrence.h"

typedef struct {
    int64_t first; /* an id, and a multiple of 64 */
    uint64_t bits;
} id_run;

/* It starts zeroed, and must not move. */
typedef struct {
    bool is_on;
    index_set *set;
    size_t threads;
    char *text; /* of the last expression, also while it is off */
    where *expression;
    game_player player;
    bool index_stores_games;
    bool has_all_answers;
    buffer matches; /* of id_run, in order */
    id_run last_run;
    int64_t last_id;
    bool last_holds;
    /* The occurrences that the last replay has found, each as its size and then packed: */
    spill replayed;
    char replayed_key[FENDEX_KEY_CAPACITY];
} game_filter;

/* For an index that has been opened, or has changed. */
void game_filter_reset(game_filter *filter, index_set *set, const read_options *reading,
                       const char *tmp, size_t threads);

/* `text` is NULL to turn it off. */
bool game_filter_set(game_filter *filter, const char *text);

/* Call it before the occurrences of a position with `count` records. */
bool game_filter_enter(game_filter *filter, uint64_t count);

/* True for all while the filter is off. False also on failure. */
bool game_filter_holds(game_filter *filter, const occurrence *of);

/* Fails where no stored game has one of its terms. It reads games only until all have been met. */
bool game_filter_check(game_filter *filter);

/* Takes the next of the games, and tells whether it holds at any position of that. */
bool game_filter_next(game_filter *filter, game_rows *games, bool *holds);

/* In game_pass.c. Finds all answers and, unless `key` is empty, fills `replayed` for it. */
bool game_filter_pass(game_filter *filter, span key);

/* For a game, once there are all answers. `last` speeds up the next search. */
bool game_filter_matches(const game_filter *filter, int64_t id, id_run *last);
void game_filter_free(game_filter *freed);
