#include "chess/board.h"

board board_start(void) {
    static const board START = {{0xFFFF, 0xFFFF000000000000},
                                {0x00FF00000000FF00, 0x4200000000000042, 0x2400000000000024,
                                 0x8100000000000081, 0x0800000000000008, 0x1000000000000010},
                                0x8100000000000081,
                                "RNBQKBNRPPPPPPPP\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                "\0\0\0\0\0\0\0pppppppprnbqkbnr",
                                WHITE,
                                NO_SQUARE,
                                .fullmove = 1};
    return START;
}

static bitboard squares_image(bitboard squares, int image) {
    if (image & IMAGE_MIRROR) {
        squares = (squares & 0x5555555555555555) << 1 | (squares >> 1 & 0x5555555555555555);
        squares = (squares & 0x3333333333333333) << 2 | (squares >> 2 & 0x3333333333333333);
        squares = (squares & 0x0F0F0F0F0F0F0F0F) << 4 | (squares >> 4 & 0x0F0F0F0F0F0F0F0F);
    }
    return image & IMAGE_FLIP ? __builtin_bswap64(squares) : squares;
}

static uint64_t letters_of_rank(const board *position, int rank) {
    uint64_t letters;
    memcpy(&letters, &position->letters[square_at(0, rank)], 8);
    return letters;
}

board board_image(const board *position, int image) {
    int swap = (image & IMAGE_FLIP) != 0;
    board result = *position;
    result.turn ^= swap;
    result.ep ^= position->ep == NO_SQUARE ? 0 : image;
    result.castling = squares_image(position->castling, image);
    for (int side = WHITE; side <= BLACK; side++)
        result.sides[side ^ swap] = squares_image(position->sides[side], image);
    for (int kind = PAWN; kind <= KING; kind++)
        result.kinds[kind] = squares_image(position->kinds[kind], image);
    for (int rank = 0; rank < 8; rank++) {
        uint64_t letters = letters_of_rank(position, rank ^ rank_of(image));
        letters ^= swap ? letters >> 1 & 0x2020202020202020 : 0; /* the other letter case */
        letters = image & IMAGE_MIRROR ? __builtin_bswap64(letters) : letters;
        memcpy(&result.letters[square_at(0, rank)], &letters, 8);
    }
    return result;
}

/* Free of branches on the pieces, which no predictor could learn. The text is built in a register,
 * since a wide load of bytes just stored one by one would stall. */
static ALWAYS_INLINE rank_text text_of_rank(uint64_t letters) {
    uint64_t bytes = 0;
    uint64_t size = 0;
    uint64_t was_empty = 0;
#pragma GCC unroll 8
    for (int file = 7; file >= 0; file--) {
        uint64_t letter = letters >> 8 * file & 0xFF;
        uint64_t empty = letter == 0;
        uint64_t joins = empty & was_empty;
        uint64_t longer = bytes << 8 | letter | ('1' & -empty);
        bytes = longer ^ ((longer ^ (bytes + 1)) & -joins);
        size += 1 - joins;
        was_empty = empty;
    }
    return (rank_text){bytes, size};
}

static char *write_rank(char *to, rank_text text) {
    memcpy(to, &text.bytes, 8);
    to[text.size] = '/';
    return to + text.size + 1;
}

char *board_write_placement(char *to, const board *position) {
    for (int rank = 7; rank >= 0; rank--)
        to = write_rank(to, text_of_rank(letters_of_rank(position, rank)));
    return to - 1;
}

static ALWAYS_INLINE void refresh_rank(placement_cache *cache, const board *position, int rank) {
    cache->letters[rank] = letters_of_rank(position, rank);
    cache->texts[rank] = text_of_rank(cache->letters[rank]);
}

char *board_write_placement_cached(char *to, const board *position, placement_cache *cache) {
    bitboard changed = cache->texts[0].size ? 0 : 0xFF;
    for (int rank = 0; rank < 8; rank++)
        changed |= (bitboard)(letters_of_rank(position, rank) != cache->letters[rank]) << rank;
    /* From both ends at once, so that a move takes one round whether or not it stays on its rank.
     */
    while (changed) {
        int low = lowest_square(changed);
        int high = highest_square(changed);
        refresh_rank(cache, position, low);
        refresh_rank(cache, position, high);
        changed &= ~(bit(low) | bit(high));
    }
    for (int rank = 7; rank >= 0; rank--)
        to = write_rank(to, cache->texts[rank]);
    return to - 1;
}
