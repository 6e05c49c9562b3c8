/* Attacks, computed without tables so that the library needs no start-up. */
#pragma once

#include "chess/board.h"

static inline bitboard sideways(bitboard squares) {
    return (squares << 1 & ~file_squares(FILE_A)) | (squares >> 1 & ~file_squares(FILE_H));
}

static inline bitboard pawn_attacks(int side, int square) {
    bitboard beside = sideways(bit(square));
    return side == WHITE ? beside << 8 : beside >> 8;
}

/* For any kind but a pawn. */
bitboard piece_attacks(int kind, int square, bitboard blockers);

/* The pieces of `side` that attack `square`, were only the `present` squares occupied. */
bitboard attackers(const board *position, int side, int square, bitboard present);

/* The enemy pieces that attack any of `kings`, which belong to `side`. */
bitboard checkers_of(const board *position, int side, bitboard kings, bitboard present);

static inline bitboard checkers(const board *position, int side) {
    return checkers_of(position, side, pieces(position, side, KING), occupied(position));
}

bool squares_aligned(int a, int b, int c);
