#include "forms/polyglot.h"

#include "forms/form.h"

#include <endian.h>

enum { FIRST_RIGHT = 768, FIRST_EP_FILE = 772, WHITE_TO_MOVE = 780 };

const form_writer POLYGLOT_WRITER = {.traits = FORM_IS_BINARY | FORM_IS_BOOK};

bool polyglot_can_hold(const board *position) {
    char rights[8];
    span written = span_between(rights, castling_write(rights, position, CASTLING_XFEN));
    for (size_t i = 0; i < written.size; i++)
        if (!is_one_of(written.data[i], "KQkq-"))
            return false;
    return true;
}

uint64_t polyglot_key(const board *position) {
    uint64_t key = position->turn == WHITE ? POLYGLOT_NUMBERS[WHITE_TO_MOVE] : 0;
    for (bitboard left = occupied(position); left;) {
        int square = take_square(&left);
        char letter = position->letters[square];
        key ^= POLYGLOT_NUMBERS[128 * kind_of(letter) + 64 * (side_of(letter) == WHITE) + square];
    }
    for (bitboard left = position->castling; left;) {
        int rook = take_square(&left);
        int side = rank_of(rook) ? BLACK : WHITE;
        key ^= POLYGLOT_NUMBERS[FIRST_RIGHT + 2 * side + (rook < castling_king(position, side))];
    }
    int ep = ep_resolve(position, EP_PSEUDO);
    return key ^ (ep == NO_SQUARE ? 0 : POLYGLOT_NUMBERS[FIRST_EP_FILE + file_of(ep)]);
}

void polyglot_print_entry(printer *to, uint64_t key, move played, uint16_t weight) {
    uint64_t squares = move_of(move_to(played), move_from(played), move_promotion(played));
    const uint64_t words[] = {htobe64(key), htobe64(squares << 48 | (uint64_t)weight << 32)};
    print_span(to, (span){(const char *)words, sizeof words});
}
