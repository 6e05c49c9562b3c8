/* A game without its tags and comments. */
#pragma once

#include "chess/moves.h"
#include "chess/signs.h"

/* A step is a move, or one of these: a side line starts, or ends. It replaces the move before it.
 */
enum { SIDE_LINE_OPENS = 0x8000, SIDE_LINE_CLOSES };

typedef struct {
    const board *start;
    const board *end;
    const move *moves; /* its main line */
    uint32_t plies;
    uint32_t all_plies; /* `moves` goes on past --max-ply, if that was asked for */
    game_result result;
    size_t annotation; /* bytes of comments, signs and side lines */
    uint64_t notes; /* a hash of those and their places, where games are taken whole; 0 for none */
    bool is_cut;    /* by --max-ply */
    const move *steps; /* its main line and the side lines that were read */
    size_t step_count;
    span first_spelling; /* of its first position; empty where moves have led there */
} whole_game;
