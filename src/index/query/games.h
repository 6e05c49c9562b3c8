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

struct fendex_game_cursor {
    cursor_head head; /* each ranked payload is a top_game */
    size_t top_count; /* 0 where they are ranked */
    size_t next_top;
    top_game top[TOP_GAMES];
    stored_game current;
    printer pgn;
};
