/* What is wrong with a readable FEN: errors where no game can reach the position, and warnings
 * where it was probably mistyped. */
#pragma once

#include "chess/fen.h"

typedef struct {
    problem items[PROBLEM_CODES - PROBLEM_KINGS];
    size_t count;
} findings;

#define DARK_SQUARES ((bitboard)0xAA55AA55AA55AA55)

static ALWAYS_INLINE int surplus(bitboard squares, int at_start) {
    return MAX(count_squares(squares) - at_start, 0);
}

static ALWAYS_INLINE int promoted_pieces(const board *position, int side) {
    bitboard bishops = pieces(position, side, BISHOP);
    return surplus(pieces(position, side, QUEEN), 1) + surplus(pieces(position, side, ROOK), 2) +
           surplus(pieces(position, side, KNIGHT), 2) + surplus(bishops & DARK_SQUARES, 1) +
           surplus(bishops & ~DARK_SQUARES, 1);
}

/* Both add to `list`. The FEN's castling must be resolved. */
void find_errors(const fen *parsed, findings *list);
void find_warnings(const fen *parsed, bool chess960, findings *list);
