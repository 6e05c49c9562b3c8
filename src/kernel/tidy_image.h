/* The least image of a tidy placement under --symmetry, made from its text. Mirroring reverses each
 * rank's bytes; flipping reverses the order of the ranks and swaps their letter case. */
#pragma once

#include "chess/key.h"

static ALWAYS_INLINE uint64_t rank_image(rank_text rank, int image) {
    uint64_t reversed = __builtin_bswap64(rank.bytes) >> (64 - 8 * rank.size);
    uint64_t bytes = image & IMAGE_MIRROR ? reversed : rank.bytes;
    return image & IMAGE_FLIP ? bytes ^ (bytes & 0x4040404040404040) >> 1 : bytes;
}

/* No rank's text starts another's, so ranks compare as big-endian numbers. */
static ALWAYS_INLINE uint64_t row_order(const rank_text rows[8], int row, int image) {
    return __builtin_bswap64(rank_image(rows[image & IMAGE_FLIP ? 7 - row : row], image));
}

/* `ends` marks the byte after each rank. False for a board that equals one of its images, where the
 * other fields decide. SYMMETRY_MOVER always flips. */
static ALWAYS_INLINE bool write_least_image(const char *text, uint64_t ends, unsigned symmetry,
                                            position_key *key) {
    static const int IMAGES[4] = {IMAGE_SAME, IMAGE_FLIP, IMAGE_MIRROR, IMAGE_FLIP | IMAGE_MIRROR};
    static const unsigned CANDIDATES[5] = {1, 3, 5, 15, [SYMMETRY_MOVER] = 2};
    rank_text rows[8];
    size_t begin = 0;
#pragma GCC unroll 8
    for (int row = 0; row < 8; row++) {
        size_t end = (size_t)take_square(&ends);
        memcpy(&rows[row].bytes, text + begin, 8);
        rows[row].size = end - begin;
        rows[row].bytes &= ~(uint64_t)0 >> (64 - 8 * rows[row].size);
        begin = end + 1;
    }
    unsigned left = CANDIDATES[symmetry];
    for (int row = 0; left & (left - 1); row++) {
        if (row == 8)
            return false;
        uint64_t orders[4];
        uint64_t least = UINT64_MAX;
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            orders[i] = row_order(rows, row, IMAGES[i]) | ((uint64_t)(left >> i & 1) - 1);
            least = MIN(least, orders[i]);
        }
        left = 0;
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            left |= (unsigned)(orders[i] == least) << i;
    }
    int image = key->image = IMAGES[lowest_square(left)];
    uint64_t mirrors = -(uint64_t)(image & 1);
    uint64_t letters = image & IMAGE_FLIP ? 0x4040404040404040 : 0;
    char *to = key->text;
#pragma GCC unroll 8
    for (int row = 0; row < 8; row++) {
        rank_text rank = rows[row ^ image >> 3];
        uint64_t bytes = rank.bytes ^ ((rank.bytes ^ rank_image(rank, IMAGE_MIRROR)) & mirrors);
        bytes ^= (bytes & letters) >> 1;
        memcpy(to, &bytes, 8);
        to += rank.size;
        *to++ = '/';
    }
    return true;
}
