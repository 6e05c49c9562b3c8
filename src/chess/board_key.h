/* The key in flight: a position as 28 bytes, or 44 with more than 32 pieces. Two are equal exactly
 * where their texts are. Text is made from it only to be shown or stored. The functions here are
 * the reference for the kernels. */
#pragma once

#include "chess/key.h"

/* Squares count as a FEN lists them, from a8. A plane has one bit of each piece's code. */
typedef struct __attribute__((packed, may_alias)) {
    uint64_t squares;
    uint32_t state;
    uint32_t planes[2][4]; /* for the first 32 pieces, and for the rest */
} board_key;

#define SHORT_KEY_SIZE offsetof(board_key, planes[1])

/* The state's two low bytes have the files of White's and of Black's castling rooks. */
enum {
    STATE_BLACK_MOVES = 1 << 16,
    STATE_EP_SHIFT = 17, /* one more than the square */
    STATE_FILE_LETTERS = 1 << 24,
    STATE_IS_LONG = 1 << 25
};

/* The planes mark P, Q and R; Q and K; R and N; and Black. Each follows from few bits of a letter.
 */
#define LETTERS_BY_CODE "BPKQNR??bpkqnr??"

static inline span board_key_span(const board_key *key) {
    return (span){(const char *)key, key->state & STATE_IS_LONG ? sizeof *key : SHORT_KEY_SIZE};
}

static inline uint32_t board_key_state(const board *position, bitboard castling, int turn, int ep) {
    bitboard off_file = position->kinds[KING] & ~file_squares(FILE_E);
    bool has_file_letters =
        (castling & ~(file_squares(FILE_A) | file_squares(FILE_H))) ||
        ((castling & rank_squares(0)) && (off_file & position->sides[WHITE] & rank_squares(0))) ||
        ((castling & rank_squares(7)) && (off_file & position->sides[BLACK] & rank_squares(7)));
    return (uint32_t)(castling & 0xFF) | (uint32_t)(castling >> 56 << 8) |
           (turn == BLACK ? STATE_BLACK_MOVES : 0U) | (uint32_t)(ep + 1) << STATE_EP_SHIFT |
           (has_file_letters ? STATE_FILE_LETTERS : 0U);
}

/* Sets the planes to the letters that `chosen` marks, whose places are toggled by `image`. The
 * state must be set before. */
void board_key_set_planes(board_key *key, const char *letters, uint64_t chosen, int image);

/* False for text that is no key. */
bool board_key_from_text(span text, board_key *key);
span board_key_text(const board_key *key, char room[KEY_ROOM]);

/* In the order of their texts, and then of any bytes that follow them. */
int board_keys_compare(span one, span other);
