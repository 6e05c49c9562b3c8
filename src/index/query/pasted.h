/* Queries as people paste them: a PGN game, or a web address that holds a FEN or moves. */
#pragma once

#include "index/query/index.h"

/* The FEN or the moves in an address, in `room`. Any other query is returned as it is. */
span query_in_address(span query, buffer *room);

/* It has tags, comments or side lines. */
bool is_pgn_query(span query);

/* Sets the index's `asked_start`, `asked_moves` and `asked` by the first game's main line. False
 * after refusing the query. */
bool query_read_pgn(fendex_index *index, span query);
