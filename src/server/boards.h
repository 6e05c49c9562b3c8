/* Boards and games as JSON, so that the page needs no rules of chess. */
#pragma once

#include "query/games.h"

/* The FEN, and each legal move with the FEN that it leads to and its name in the index. */
void json_board(printer *to, const board *position, const key_rules *rules);

/* Each position with the move that led to it; for a game, also its tags. */
void json_line(printer *to, board position, const buffer *moves);
void json_game(printer *to, const stored_game *game);
