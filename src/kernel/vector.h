/* What the vector kernels share: each turns 64 bytes into masks, and this code reads the masks.
 * A kernel defines the functions that are only declared here and in its includes, and gets all its
 * functions. */
#pragma once

#include "kernel/tidy_cells.h"

/* A running sum gives a piece the width 1, a digit its value, and a slash or space -8. In a valid
 * placement it returns to 0 at the end of each rank, and at a piece it is the file's number. It
 * cannot wrap unnoticed: without adjacent digits, no rank of 49 bytes reaches 264 squares. */
typedef struct {
    uint64_t pieces;
    uint64_t digits;
    uint64_t slashes;
    uint64_t spaces;
    uint64_t sum_is_0;
    uint64_t sum_is_5;
    /* A second running sum, over the bit of each piece's file. It grows by each rank's squares. */
    _Alignas(64) uint8_t file_sums[64];
} placement_masks;

/* A byte's class is the AND of two 16-entry tables, for its low and its high four bits. */
enum { CLASS_PIECE = 0x03, CLASS_DIGIT = 0x04, CLASS_SLASH = 0x08, CLASS_SPACE = 0x10 };
/* 0x01 is B, K and N in either case; 0x02 is P, Q and R. */
#define CLASS_BY_LOW_BITS 0x12, 0x06, 0x07, 4, 4, 4, 4, 4, 4, 0, 0, 0x01, 0, 0, 0x01, 0x08
#define CLASS_BY_HIGH_BITS 0, 0, 0x18, 0x04, 0x01, 0x02, 0x01, 0x02, 0, 0, 0, 0, 0, 0, 0, 0
/* By the high four bits; a digit's width is its low four. */
#define WIDTH_BY_HIGH_BITS 0, 0, -8, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0

/* By a piece's running sum. */
#define FILE_BITS 0, 1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0

static ALWAYS_INLINE void placement_masks_at(const char *text, placement_masks *masks,
                                             bool sums_files);
/* The eight bytes that `chosen` marks. */
static ALWAYS_INLINE uint64_t pick_eight(const uint8_t bytes[64], uint64_t chosen);
/* As board_key_set_planes(). */
static ALWAYS_INLINE void pick_planes(const char *text, uint64_t chosen, board_key *key);

#ifndef HAS_VBMI2
static ALWAYS_INLINE uint64_t pick_eight(const uint8_t bytes[64], uint64_t chosen) {
    uint64_t picked = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        picked |= (uint64_t)bytes[take_square(&chosen)] << 8 * i;
    return picked;
}
#endif

#ifndef HAS_FAST_PEXT
static ALWAYS_INLINE void pick_planes(const char *text, uint64_t chosen, board_key *key) {
    board_key_set_planes(key, text, chosen, IMAGE_SAME);
}
#endif

static ALWAYS_INLINE size_t scan_placement(const char *text, placement_marks *marks,
                                           board_key *key) {
    placement_masks masks;
    placement_masks_at(text, &masks, key);
    uint64_t space = masks.spaces & -masks.spaces;
    uint64_t inside = space - 1;
    uint64_t slashes = masks.slashes & inside;
    uint64_t wrong = (inside & ~(masks.pieces | masks.digits | slashes)) |
                     (inside & masks.digits & masks.digits << 1) |
                     ((slashes | space) & ~masks.sum_is_0);
    *marks = (placement_marks){slashes, masks.sum_is_5};
    if (!space || wrong || __builtin_popcountll(slashes) != 7)
        return 0;
    if (key) {
        typedef uint8_t ranks __attribute__((vector_size(8)));
        uint64_t sums = pick_eight(masks.file_sums, slashes | space);
        key->squares = (uint64_t)((ranks)sums - (ranks)(sums << 8));
        key->state = 0;
        pick_planes(text, masks.pieces & inside, key);
    }
    return (size_t)__builtin_ctzll(space);
}

#ifndef HAS_FAST_PEXT
static ALWAYS_INLINE void fill_bitboards(board *position) {
    bitboard found[2][NO_KIND];
#pragma GCC unroll 12
    for (int i = 0; i < 2 * NO_KIND; i++)
        found[i / NO_KIND][i % NO_KIND] =
            bytes_equal(position->letters, letter_of(i / NO_KIND, i % NO_KIND));
    bitboard white = 0;
    bitboard black = 0;
#pragma GCC unroll 6
    for (int kind = PAWN; kind <= KING; kind++) {
        position->kinds[kind] = found[WHITE][kind] | found[BLACK][kind];
        white |= found[WHITE][kind];
        black |= found[BLACK][kind];
    }
    position->sides[WHITE] = white;
    position->sides[BLACK] = black;
}
#endif

static const char *find_line_end(const char *text, const char *end) {
    /* Two vectors at once: lines are near 64 bytes, and a branch on that would often miss. */
    for (; text < end; text += 128) {
        line_masks near = line_masks_at(text);
        line_masks far = line_masks_at(text + 64);
        uint64_t first = near.feeds | near.carriages;
        uint64_t second = far.feeds | far.carriages;
        if (first | second) {
            uint64_t none_near = -(uint64_t)(first == 0);
            text += (none_near & 64) + (size_t)__builtin_ctzll(first | (second & none_near));
            break;
        }
    }
    return MIN(text, end);
}

static ALWAYS_INLINE const char *find_near_line_end(const char *text, const char *end) {
    line_masks near = line_masks_at(text);
    uint32_t ends = (uint32_t)(near.feeds | near.carriages);
    return ends ? MIN(text + __builtin_ctz(ends), end) : find_line_end(text, end);
}

static size_t count_line_ends(const char *text, const char *end) {
    size_t count = 0;
    uint64_t after_carriage = 0;
    for (; text < end; text += 64) {
        line_masks masks = line_masks_at(text);
        uint64_t ends = masks.carriages | (masks.feeds & ~(masks.carriages << 1 | after_carriage));
        if (end - text < 64)
            ends &= ((uint64_t)1 << (end - text)) - 1;
        count += (size_t)__builtin_popcountll(ends);
        after_carriage = masks.carriages >> 63;
    }
    return count;
}
