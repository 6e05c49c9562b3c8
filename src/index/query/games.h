/* The games that an index stores. */
#pragma once

#include "index/query/index.h"

/* Zero it. */
typedef struct {
    fendex_game about;
    buffer tags; /* as append_tags() gives them */
    buffer moves;
    board start;
    whole_game whole;
} stored_game;

/* False on failure, and where there is no such game. That is damage where `is_listed`. */
bool game_load(fendex_index *index, int64_t id, bool is_listed, stored_game *into);

/* Of the game that was loaded last: sets `start`, `moves` and `whole`. */
bool game_load_moves(fendex_index *index, stored_game *into);
void game_print(printer *to, const stored_game *game);
void game_free(stored_game *freed);

/* Returns false to end the search. The game is loaded into the player, with its moves. */
typedef bool stored_game_fn(void *context, game_player *game);

/* Visits the games that the filter lets through: those that reach a position, the highest rated
 * first, or for NULL all, in their order. `limit` may spare the work for more than that many. */
bool index_each_game(fendex_index *index, const fendex_position *position, uint64_t limit,
                     stored_game_fn *visit, void *context);

bool print_played_game(printer *to, fendex_index *index, game_player *game);

struct fendex_game_cursor {
    cursor_head head; /* each ranked payload is a top_game */
    size_t top_count; /* 0 where they are ranked */
    size_t next_top;
    top_game top[TOP_GAMES];
    stored_game current;
    printer pgn;
};
