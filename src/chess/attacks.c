#include "chess/attacks.h"

static bitboard shift_ranks(bitboard squares, int ranks) {
    return squares << (8 * MAX(ranks, 0)) >> (8 * MAX(-ranks, 0));
}

static bitboard diagonal(int square) {
    return shift_ranks(0x8040201008040201, rank_of(square) - file_of(square));
}

static bitboard antidiagonal(int square) {
    return shift_ranks(0x0102040810204080, rank_of(square) + file_of(square) - 7);
}

/* The squares of `line` from the nearest blocker below `square` to the nearest above it. */
static bitboard slide(bitboard line, int square, bitboard blockers) {
    line &= ~bit(square);
    bitboard below = line & blockers & (bit(square) - 1);
    bitboard above = line & blockers & ~below;
    return line & (above ^ (above - 1)) & ~(bit(highest_square(below | 1)) - 1);
}

static bitboard bishop_attacks(int square, bitboard blockers) {
    return slide(diagonal(square), square, blockers) |
           slide(antidiagonal(square), square, blockers);
}

static bitboard rook_attacks(int square, bitboard blockers) {
    return slide(rank_squares(rank_of(square)), square, blockers) |
           slide(file_squares(file_of(square)), square, blockers);
}

static bitboard knight_attacks(int square) {
    bitboard one_file = sideways(bit(square));
    bitboard two_files = sideways(one_file) & ~bit(square);
    return one_file << 16 | one_file >> 16 | two_files << 8 | two_files >> 8;
}

static bitboard king_attacks(int square) {
    bitboard row = sideways(bit(square)) | bit(square);
    return (row | row << 8 | row >> 8) & ~bit(square);
}

bitboard piece_attacks(int kind, int square, bitboard blockers) {
    switch (kind) {
    case KNIGHT:
        return knight_attacks(square);
    case BISHOP:
        return bishop_attacks(square, blockers);
    case ROOK:
        return rook_attacks(square, blockers);
    case QUEEN:
        return bishop_attacks(square, blockers) | rook_attacks(square, blockers);
    default:
        return king_attacks(square);
    }
}

bitboard attackers(const board *position, int side, int square, bitboard present) {
    const bitboard *kinds = position->kinds;
    bitboard own = position->sides[side] & present;
    bitboard found = (pawn_attacks(!side, square) & kinds[PAWN]) |
                     (knight_attacks(square) & kinds[KNIGHT]) |
                     (king_attacks(square) & kinds[KING]);
    bitboard bishops = own & (kinds[BISHOP] | kinds[QUEEN]);
    bitboard rooks = own & (kinds[ROOK] | kinds[QUEEN]);
    if (bishops & (diagonal(square) | antidiagonal(square)))
        found |= bishop_attacks(square, present) & bishops;
    if (rooks & (rank_squares(rank_of(square)) | file_squares(file_of(square))))
        found |= rook_attacks(square, present) & rooks;
    return found & own;
}

bitboard checkers_of(const board *position, int side, bitboard kings, bitboard present) {
    bitboard found = 0;
    while (kings)
        found |= attackers(position, !side, take_square(&kings), present);
    return found;
}

bool squares_aligned(int a, int b, int c) {
    bitboard others = bit(b) | bit(c);
    return !(others & ~rank_squares(rank_of(a))) || !(others & ~file_squares(file_of(a))) ||
           !(others & ~diagonal(a)) || !(others & ~antidiagonal(a));
}
