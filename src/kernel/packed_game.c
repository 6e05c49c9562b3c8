#include "kernel/packed_game.h"

#include "base/text.h"
#include "chess/attacks.h"

#include <pthread.h>

static packing_tables tables;

static void fill_square(int to) {
    for (int side = WHITE; side <= BLACK; side++) {
        bitboard behind = side == WHITE ? bit(to) >> 8 : bit(to) << 8;
        bitboard home =
            side == WHITE ? behind >> 8 & rank_squares(1) : behind << 8 & rank_squares(6);
        /* A promotion has more letters, and goes to the plain parser. */
        bool promotes = rank_of(to) == back_rank(!side);
        tables.origins[side][PAWN][to] = promotes ? 0 : behind | home;
        tables.origins[side][PAWN_TAKES][to] = promotes ? 0 : pawn_attacks(!side, to);
        for (int kind = KNIGHT; kind <= KING; kind++)
            tables.origins[side][kind][to] = piece_attacks(kind, to, 0);
    }
    tables.between[to][64] = ~(bitboard)0;
    for (int kind = BISHOP; kind <= ROOK; kind++)
        for (bitboard aligned = piece_attacks(kind, to, 0); aligned;) {
            int from = take_square(&aligned);
            tables.between[to][from] =
                piece_attacks(kind, to, bit(from)) & piece_attacks(kind, from, bit(to));
        }
}

static void fill_tables(void) {
    for (int square = 0; square < 64; square++)
        fill_square(square);
    memset(tables.kinds, SAN_KINDS, sizeof tables.kinds);
    for (int i = 0; i < 8; i++) {
        tables.hints['a' + i] = file_squares(i);
        tables.hints['1' + i] = rank_squares(i);
        tables.kinds['a' + i] = PAWN;
    }
    for (int kind = KNIGHT; kind <= KING; kind++)
        tables.kinds[(uint8_t)letter_of(WHITE, kind)] = (uint8_t)kind;
    tables.hints[0] = ~(bitboard)0;
    for (size_t ply = 0; ply < PACKED_PLIES_MAX; ply++) {
        char text[24] = {0};
        char *end = stpcpy(text_write_count(text, ply / 2 + 1), ply % 2 ? "..." : ".");
        memcpy(&tables.numbers[ply].text, text, sizeof tables.numbers[ply].text);
        tables.numbers[ply].mask = ((uint64_t)1 << 8 * (end - text)) - 1;
    }
    for (int kind = PAWN; kind < SAN_KINDS; kind++) {
        unsigned code = (const unsigned[]){4, 5, 1, 2, 3, 6, 4}[kind];
        tables.of_kind[kind] =
            (san_kind){{-(bitboard)(code & 1), -(bitboard)(code >> 1 & 1), -(bitboard)(code >> 2)},
                       -(bitboard)(kind == PAWN_TAKES),
                       -(bitboard)(kind == PAWN)};
    }
}

const packing_tables *packing_tables_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return &tables;
}
