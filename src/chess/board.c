#include "chess/board.h"

board board_start(void) {
    board position = {.turn = WHITE, .ep = NO_SQUARE, .fullmove = 1};
    for (int file = 0; file < 8; file++) {
        board_put(&position, square_at(file, 0), "RNBQKBNR"[file]);
        board_put(&position, square_at(file, 1), 'P');
        board_put(&position, square_at(file, 6), 'p');
        board_put(&position, square_at(file, 7), "rnbqkbnr"[file]);
    }
    position.castling = position.kinds[ROOK];
    return position;
}

board board_image(const board *position, int image) {
    int swap = (image & IMAGE_FLIP) != 0;
    board result = {.turn = position->turn ^ swap,
                    .ep = position->ep == NO_SQUARE ? NO_SQUARE : position->ep ^ image,
                    .halfmove = position->halfmove,
                    .fullmove = position->fullmove};
    for (bitboard left = occupied(position); left;) {
        int square = take_square(&left);
        char letter = position->letters[square];
        board_put(&result, square ^ image, letter_of(side_of(letter) ^ swap, kind_of(letter)));
    }
    for (bitboard left = position->castling; left;)
        result.castling |= bit(take_square(&left) ^ image);
    return result;
}

/* Free of branches on the pieces, which no predictor could learn. */
static char *write_rank(char *to, const char *letters) {
    unsigned run = 0;
#pragma GCC unroll 8
    for (int file = 0; file < 8; file++) {
        unsigned letter = (unsigned char)letters[file];
        unsigned empty = letter == 0;
        to -= empty & (run != 0);
        run = (run + 1) & -empty;
        *to++ = (char)(letter | (('0' + run) & -empty));
    }
    return to;
}

char *board_write_placement(char *to, const board *position) {
    for (int rank = 7; rank >= 0; rank--) {
        to = write_rank(to, &position->letters[square_at(0, rank)]);
        *to++ = '/';
    }
    return to - 1;
}

char *board_write_placement_cached(char *to, const board *position, placement_cache *cache) {
    uint64_t letters[8];
    memcpy(letters, position->letters, sizeof letters);
    bitboard changed = cache->sizes[0] ? 0 : 0xFF;
    for (int rank = 0; rank < 8; rank++)
        changed |= (bitboard)(letters[rank] != cache->letters[rank]) << rank;
    while (changed) {
        int rank = take_square(&changed);
        char *end = write_rank(cache->text[rank], &position->letters[square_at(0, rank)]);
        *end++ = '/';
        cache->sizes[rank] = (uint8_t)(end - cache->text[rank]);
        cache->letters[rank] = letters[rank];
    }
    for (int rank = 7; rank >= 0; rank--) {
        memcpy(to, cache->text[rank], sizeof cache->text[rank]);
        to += cache->sizes[rank];
    }
    return to - 1;
}
