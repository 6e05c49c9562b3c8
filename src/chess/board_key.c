#include "chess/board_key.h"

/* Each bit of a letter's code, at the low end of its plane. */
#define SPREAD(code)                                                                               \
    { ((code)&1) | (uint64_t)((code)&2) << 31, ((code) >> 2 & 1) | (uint64_t)((code)&8) << 29 }
static const uint64_t SPREAD_CODES[128][2] = {
    ['P'] = SPREAD(1),  ['K'] = SPREAD(2),  ['Q'] = SPREAD(3), ['N'] = SPREAD(4),
    ['R'] = SPREAD(5),  ['b'] = SPREAD(8),  ['p'] = SPREAD(9), ['k'] = SPREAD(10),
    ['q'] = SPREAD(11), ['n'] = SPREAD(12), ['r'] = SPREAD(13)};

void board_key_set_planes(board_key *key, const char *letters, uint64_t chosen, int image) {
    for (size_t half = 0; !half || chosen; half++) {
        uint64_t pairs[2] = {0, 0};
        for (int number = 0; number < 32 && chosen; number++) {
            const uint64_t *code = SPREAD_CODES[letters[take_square(&chosen) ^ image] & 127];
            pairs[0] |= code[0] << number;
            pairs[1] |= code[1] << number;
        }
        memcpy(key->planes[half], pairs, sizeof pairs);
        key->state |= half ? STATE_IS_LONG : 0U;
    }
}

bool board_key_from_text(span text, board_key *key) {
    board position;
    char room[KEY_ROOM];
    if (!key_board(text, &position))
        return false;
    key->squares = __builtin_bswap64(occupied(&position));
    key->state = board_key_state(&position, position.castling, position.turn, position.ep);
    board_key_set_planes(key, position.letters, key->squares, IMAGE_FLIP);
    return span_equal(board_key_text(key, room), text);
}

span board_key_text(const board_key *key, char room[KEY_ROOM]) {
    board position = {.castling = (key->state & 0xFF) | (bitboard)(key->state >> 8 & 0xFF) << 56,
                      .turn = key->state & STATE_BLACK_MOVES ? BLACK : WHITE,
                      .ep = (int)(key->state >> STATE_EP_SHIFT & 127) - 1};
    char *to = room;
    uint64_t left = key->squares;
    uint64_t pairs[2] = {0, 0};
    for (int rank_end = 8, next = 0, number = 0; rank_end <= 64; next = rank_end, rank_end += 8) {
        for (; left && lowest_square(left) < rank_end; number++, pairs[0] >>= 1, pairs[1] >>= 1) {
            if (number % 32 == 0)
                memcpy(pairs, key->planes[number / 32], sizeof pairs);
            int square = take_square(&left);
            *to = (char)('0' + square - next);
            to += square > next;
            uint64_t code = (pairs[0] & 0x100000001) | (pairs[1] & 0x100000001) << 2;
            *to++ = LETTERS_BY_CODE[(code | code >> 31) & 15];
            if (position.castling) /* whose letters depend on the kings */
                board_put(&position, square ^ IMAGE_FLIP, to[-1]);
            next = square + 1;
        }
        *to = (char)('0' + rank_end - next);
        to += rank_end > next;
        *to++ = '/';
    }
    return span_between(room, key_write_fields(to - 1, &position, position.ep));
}

int board_keys_compare(span one, span other) {
    char rooms[2][KEY_ROOM];
    int order = span_compare(board_key_text((const board_key *)one.data, rooms[0]),
                             board_key_text((const board_key *)other.data, rooms[1]));
    return order ? order : span_compare(one, other);
}
