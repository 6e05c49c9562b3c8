/* key_pack() and key_unpack() for keys of up to 64 letters without escapes, in AVX2. */
#pragma once

#include "chess/packed_key.h"

#include <immintrin.h>

#define IN_BOTH_LANES(table) _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table)))

/* One more than each letter's code, by its high and low four bits, from the space on. */
static const uint8_t CODE_ROWS[6][16] = {{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 3},
                                         {0, 4, 5, 6, 7, 8, 9, 10, 11, 0, 0, 0, 0, 0, 0, 0},
                                         {0, 0, 12, 0, 0, 0, 0, 0, 0, 0, 0, 13, 0, 0, 14, 0},
                                         {15, 16, 17, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0},
                                         {0, 18, 19, 20, 21, 22, 23, 24, 25, 0, 0, 26, 0, 0, 27, 0},
                                         {28, 29, 30, 0, 0, 0, 0, 31, 0, 0, 0, 0, 0, 0, 0, 0}};

/* Packs 32 letters into 20 bytes, of which `inside` marks the key's. Returns those with no code. */
static ALWAYS_INLINE __m256i pack_half(const char *text, __m256i inside, char *to) {
    static const int8_t BIG_ENDIAN_FIVES[16] = {4, 3, 2, 1, 0, 12, 11, 10, 9, 8};
    __m256i letters = _mm256_loadu_si256((const void *)text);
    __m256i codes = _mm256_setzero_si256();
#pragma GCC unroll 6
    for (int row = 0; row < 6; row++) {
        /* Letters of other rows get their top bit set, which makes the shuffle give 0. */
        __m256i place =
            _mm256_adds_epu8(_mm256_sub_epi8(letters, _mm256_set1_epi8((char)(32 + 16 * row))),
                             _mm256_set1_epi8(0x70));
        codes = _mm256_or_si256(codes, _mm256_shuffle_epi8(IN_BOTH_LANES(CODE_ROWS[row]), place));
    }
    codes = _mm256_and_si256(_mm256_sub_epi8(codes, _mm256_set1_epi8(1)), inside);
    __m256i pairs = _mm256_maddubs_epi16(codes, _mm256_set1_epi16(1 << 8 | 32));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 1024));
    __m256i eights = _mm256_or_si256(_mm256_slli_epi64(fours, 20), _mm256_srli_epi64(fours, 32));
    __m256i bytes = _mm256_shuffle_epi8(eights, IN_BOTH_LANES(BIG_ENDIAN_FIVES));
    _mm_storeu_si128((void *)to, _mm256_castsi256_si128(bytes));
    _mm_storeu_si128((void *)(to + 10), _mm256_extracti128_si256(bytes, 1));
    return codes;
}

static span pack_key(span key, char room[PACKED_KEY_ROOM]) {
    if (key.size > 64)
        return key_pack(key, room);
    __m256i places = _mm256_setr_epi64x(0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110,
                                        0x1F1E1D1C1B1A1918);
    __m256i low =
        pack_half(key.data, _mm256_cmpgt_epi8(_mm256_set1_epi8((char)key.size), places), room);
    __m256i high =
        pack_half(key.data + 32, _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(key.size - 32)), places),
                  room + 20);
    return _mm256_movemask_epi8(_mm256_or_si256(low, high)) ? key_pack(key, room)
                                                            : (span){room, (5 * key.size + 7) / 8};
}

/* Unpacks 20 bytes into 32 letters, and returns a bit for each that is an escape. */
static ALWAYS_INLINE uint64_t unpack_half(const char *packed, char *to) {
    /* For the even and the odd letters: the two bytes that hold each, and a factor that shifts it.
     */
    static const int8_t PAIRS[2][16] = {{1, 0, 2, 1, 3, 2, 4, 3, 6, 5, 7, 6, 8, 7, 9, 8},
                                        {1, 0, 2, 1, 4, 3, 5, 4, 6, 5, 7, 6, 9, 8, 10, 9}};
    static const int16_t FACTORS[2][8] = {{32, 128, 512, 2048, 32, 128, 512, 2048},
                                          {1024, 4096, 64, 256, 1024, 4096, 64, 256}};
    __m256i bytes = _mm256_loadu2_m128i((const void *)(packed + 10), (const void *)packed);
    __m256i codes = _mm256_setzero_si256();
#pragma GCC unroll 2
    for (int odd = 1; odd >= 0; odd--) {
        __m256i shifted = _mm256_mulhi_epu16(_mm256_shuffle_epi8(bytes, IN_BOTH_LANES(PAIRS[odd])),
                                             IN_BOTH_LANES(FACTORS[odd]));
        codes = _mm256_or_si256(_mm256_slli_epi16(codes, 8),
                                _mm256_and_si256(shifted, _mm256_set1_epi16(31)));
    }
    _mm256_storeu_si256(
        (void *)to,
        _mm256_blendv_epi8(_mm256_shuffle_epi8(IN_BOTH_LANES(PACKED_LETTERS), codes),
                           _mm256_shuffle_epi8(IN_BOTH_LANES(PACKED_LETTERS + 16), codes),
                           _mm256_slli_epi16(codes, 3)));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(codes, _mm256_set1_epi8(PACKED_ESCAPE)));
}

static span unpack_key(span packed, char room[KEY_ROOM]) {
    size_t size = 8 * packed.size / 5;
    if (size - 1 >= 64 ||
        (unpack_half(packed.data, room) | unpack_half(packed.data + 20, room + 32) << 32)
            << (64 - size))
        return key_unpack(packed, room);
    return (span){room, size - (room[size - 1] == ' ')};
}
