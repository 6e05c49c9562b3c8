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

static ALWAYS_INLINE bitboard shift_ranks(bitboard squares, int ranks) {
    return squares << (8 * MAX(ranks, 0)) >> (8 * MAX(-ranks, 0));
}

static ALWAYS_INLINE bitboard diagonal(int square) {
    return shift_ranks(0x8040201008040201, rank_of(square) - file_of(square));
}

static ALWAYS_INLINE bitboard antidiagonal(int square) {
    return shift_ranks(0x0102040810204080, rank_of(square) + file_of(square) - 7);
}

/* The squares of `line` from the nearest blocker below `square` to the nearest above it. */
static ALWAYS_INLINE bitboard slide(bitboard line, int square, bitboard blockers) {
    line &= ~bit(square);
    bitboard below = line & blockers & (bit(square) - 1);
    bitboard above = line & blockers & ~below;
    return line & (above ^ (above - 1)) & ~(bit(highest_square(below | 1)) - 1);
}

static ALWAYS_INLINE bitboard bishop_attacks(int square, bitboard blockers) {
    return slide(diagonal(square), square, blockers) |
           slide(antidiagonal(square), square, blockers);
}

static ALWAYS_INLINE bitboard rook_attacks(int square, bitboard blockers) {
    return slide(rank_squares(rank_of(square)), square, blockers) |
           slide(file_squares(file_of(square)), square, blockers);
}

static ALWAYS_INLINE bitboard knight_attacks(int square) {
    bitboard one_file = sideways(bit(square));
    bitboard two_files = sideways(one_file) & ~bit(square);
    return one_file << 16 | one_file >> 16 | two_files << 8 | two_files >> 8;
}

static ALWAYS_INLINE bitboard king_attacks(int square) {
    bitboard row = sideways(bit(square)) | bit(square);
    return (row | row << 8 | row >> 8) & ~bit(square);
}

/* As attackers(), without its branches, which lose where boards are unrelated to each other. */
static ALWAYS_INLINE bitboard attackers_branchless(const board *position, int side, int square,
                                                   bitboard present) {
    const bitboard *kinds = position->kinds;
    return position->sides[side] &
           ((pawn_attacks(!side, square) & kinds[PAWN]) | (knight_attacks(square) & kinds[KNIGHT]) |
            (king_attacks(square) & kinds[KING]) |
            (bishop_attacks(square, present) & (kinds[BISHOP] | kinds[QUEEN])) |
            (rook_attacks(square, present) & (kinds[ROOK] | kinds[QUEEN])));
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
