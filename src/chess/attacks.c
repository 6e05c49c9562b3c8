#include "chess/attacks.h"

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
