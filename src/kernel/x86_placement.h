/* A placement as text: one shuffle for each rank, chosen by the squares that are empty. */
#pragma once

#include "kernel/tidy.h"
#include "kernel/x86.h"

#include <immintrin.h>

#ifdef HAS_VBMI2
/* Gives four rows of eight their slashes, and keeps the chosen bytes. */
static ALWAYS_INLINE char *write_rows(char *to, __m256i rows, uint32_t chosen) {
    const uint64_t squares = 0xFF | 0xFF << 9 | 0xFF << 18 | (uint64_t)0xFF << 27;
    uint64_t kept = _pdep_u64(chosen, squares) | (squares ^ 0xFFFFFFFFF);
    __m512i text =
        _mm512_mask_expand_epi8(_mm512_set1_epi8('/'), squares, _mm512_castsi256_si512(rows));
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi8(kept, text));
    return to + count_squares(kept);
}

/* The last of a run of empty squares gets its length: its file, less that of the piece before. */
static ALWAYS_INLINE char *write_pieces(char *to, uint64_t squares, __m256i letters) {
    const __m512i files = _mm512_set1_epi64(0x0807060504030201);
    __m512i before = _mm512_maskz_mov_epi8(squares, files);
#pragma GCC unroll 3
    for (unsigned shift = 8; shift < 64; shift *= 2)
        before = _mm512_max_epu8(before, _mm512_slli_epi64(before, shift));
    __m512i text = _mm512_mask_expand_epi8(
        _mm512_sub_epi8(_mm512_add_epi8(files, _mm512_set1_epi8('0')), before), squares,
        _mm512_castsi256_si512(letters));
    uint64_t chosen = squares | squares >> 1 | file_squares(FILE_H);
    to = write_rows(to, _mm512_castsi512_si256(text), (uint32_t)chosen);
    return write_rows(to, _mm512_extracti64x4_epi64(text, 1), (uint32_t)(chosen >> 32));
}
#endif

static ALWAYS_INLINE char *write_rank(char *to, const char *letters, const uint8_t places[8],
                                      const rank_recipe *recipe) {
    __m128i text = _mm_shuffle_epi8(_mm_loadl_epi64((const void *)letters),
                                    _mm_loadl_epi64((const void *)places));
    _mm_storel_epi64((void *)to, _mm_or_si128(text, _mm_loadl_epi64((const void *)recipe->digits)));
    to[recipe->size] = '/';
    return to + recipe->size + 1;
}

static char *write_placement(char *to, const board *position, placement_cache *cache) {
    (void)cache;
    bitboard present = occupied(position);
#pragma GCC unroll 8
    for (int rank = 7; rank >= 0; rank--) {
        const rank_recipe *recipe = &rank_recipes[present >> 8 * rank & 0xFF];
        to = write_rank(to, &position->letters[square_at(0, rank)], recipe->files, recipe);
    }
    return to - 1;
}

#ifndef HAS_VBMI2
static ALWAYS_INLINE char *write_pieces(char *to, uint64_t squares, __m256i letters) {
    char listed[40];
    memcpy(listed, &letters, sizeof letters);
    const char *next = listed;
#pragma GCC unroll 8
    for (int row = 0; row < 8; row++) {
        const rank_recipe *recipe = &rank_recipes[squares >> 8 * row & 0xFF];
        to = write_rank(to, next, recipe->pieces, recipe);
        next += recipe->count;
    }
    return to;
}
#endif

/* A byte of ones for each bit. */
static ALWAYS_INLINE __m256i spread_bits(uint32_t plane) {
    const __m256i bytes =
        _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
    const __m256i bits = _mm256_set1_epi64x((int64_t)0x8040201008040201);
    return _mm256_cmpeq_epi8(
        _mm256_and_si256(_mm256_shuffle_epi8(_mm256_set1_epi32((int)plane), bytes), bits), bits);
}

/* Of 32 pieces or squares. */
static ALWAYS_INLINE __m256i letters_of(const uint32_t planes[4]) {
    __m256i codes = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (int i = 3; i >= 0; i--)
        codes = _mm256_sub_epi8(_mm256_add_epi8(codes, codes), spread_bits(planes[i]));
    return _mm256_shuffle_epi8(
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)LETTERS_BY_CODE)), codes);
}

#ifdef HAS_FAST_PEXT
static ALWAYS_INLINE void fill_letters(char letters[64], bitboard present,
                                       const bitboard planes[4]) {
#pragma GCC unroll 2
    for (int first = 0; first < 64; first += 32) {
        uint32_t half[] = {(uint32_t)(planes[0] >> first), (uint32_t)(planes[1] >> first),
                           (uint32_t)(planes[2] >> first), (uint32_t)(planes[3] >> first)};
        _mm256_storeu_si256(
            (void *)(letters + first),
            _mm256_and_si256(letters_of(half), spread_bits((uint32_t)(present >> first))));
    }
}
#endif

static span key_text(const board_key *key, char room[KEY_ROOM]) {
    uint32_t state = key->state;
    if (state & (STATE_FILE_LETTERS | STATE_IS_LONG))
        return board_key_text(key, room);
    char *to = write_pieces(room, key->squares,
                            letters_of((uint32_t[]){key->planes[0][0], key->planes[0][1],
                                                    key->planes[0][2], key->planes[0][3]}));
    unsigned rights = (state >> 7 & RIGHT_K) | (state << 1 & RIGHT_Q) | (state >> 13 & RIGHT_k) |
                      (state >> 5 & RIGHT_q);
    memcpy(to - 1, state & STATE_BLACK_MOVES ? " b " : " w ", 4);
    memcpy(to + 2, FIELDS[rights], 8);
    to += 2 + FIELDS[rights][7];
    *to = '-';
    return span_between(room, state >> STATE_EP_SHIFT
                                  ? square_write(to, (int)(state >> STATE_EP_SHIFT) - 1)
                                  : to + 1);
}
