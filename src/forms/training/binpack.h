/* Stockfish's binpack: chunks of chains. A chain is one position, its stem, and then a few bits for
 * each further move, which pick a piece and one of its choices. */
#pragma once

#include "chess/attacks.h"
#include "forms/training/training.h"

#define BINPACK_MAGIC "BINP"
#define HEADER_SIZE 8
#define STEM_SIZE 34

static inline unsigned fold(int value) {
    return (uint16_t)((unsigned)value << 1 ^ (value < 0 ? ~0U : 0));
}

static inline int unfold(unsigned folded) {
    return folded & 1 ? -(int)(folded >> 1) - 1 : (int)(folded >> 1);
}

/* The bits that choose among `count` things. */
static inline unsigned width_of(unsigned count) {
    return (unsigned)highest_square(2 * MAX(count, 1) - 1);
}

/* A piece's choices, which pay no attention to checks and pins. */
typedef struct {
    bitboard squares;
    bitboard rooks; /* a king's: after its squares */
    unsigned each;  /* four entries for each square of a pawn that promotes */
    unsigned count;
} choice_list;

static ALWAYS_INLINE choice_list choices_of(const board *position, int from) {
    int side = position->turn;
    int kind = kind_of(position->letters[from]);
    bitboard present = occupied(position);
    choice_list list = {.each = 1};
    if (kind == PAWN) {
        bitboard ep = position->ep == NO_SQUARE ? 0 : bit(position->ep);
        bitboard one = (side == WHITE ? bit(from) << 8 : bit(from) >> 8) & ~present;
        bitboard two = side == WHITE ? one << 8 & rank_squares(3) : one >> 8 & rank_squares(4);
        list.squares =
            (pawn_attacks(side, from) & (position->sides[!side] | ep)) | one | (two & ~present);
        list.each = rank_of(from) == (side == WHITE ? 6 : 1) ? 4 : 1;
    } else {
        list.squares = piece_attacks(kind, from, present) & ~position->sides[side];
        list.rooks = kind == KING ? position->castling & position->sides[side] : 0;
    }
    list.count = (unsigned)count_squares(list.squares | list.rooks) * list.each;
    return list;
}
