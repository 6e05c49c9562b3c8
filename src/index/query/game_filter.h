/* --where, for the games that an index stores. An expression that reads only tags has one answer
 * for each game. At a popular position those answers are found for all games in one pass over
 * their table, and are kept for the next positions. Any other expression sees a game where it
 * first reaches the position. */
#pragma once

#include "forms/record_maker.h"
#include "index/store/games.h"
#include "index/store/index_set.h"

typedef struct {
    int64_t first; /* an id, and a multiple of 64 */
    uint64_t bits;
} id_run;

/* It starts zeroed, and must not move. */
typedef struct {
    bool is_on;
    index_set *set;
    char *text; /* of the last expression, also while it is off */
    where *expression;
    read_options reading;
    record_maker maker;
    stored_line current;
    bool index_stores_games;
    bool has_all_answers;
    buffer matches; /* of id_run, in order */
    id_run last_run;
    int64_t last_id;
    bool last_holds;
} game_filter;

/* `text` is NULL to turn it off. */
bool game_filter_set(game_filter *filter, const char *text, const read_options *reading,
                     index_set *set);

/* For an index that has changed. */
void game_filter_forget(game_filter *filter);

/* Call it before the occurrences of a position with `count` records. */
bool game_filter_enter(game_filter *filter, uint64_t count);

/* True for all while the filter is off. False also on failure. */
bool game_filter_holds(game_filter *filter, const occurrence *of);

/* Fails where no stored game has one of its terms. It reads games only until all have been met. */
bool game_filter_check(game_filter *filter);

/* Takes the next of the games, and tells whether it holds at any position of that. */
bool game_filter_next(game_filter *filter, game_rows *games, bool *holds);
void game_filter_free(game_filter *freed);
