/* For keys of up to 64 letters without escapes: the tables of key_pack(), and key_unpack(). */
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

/* Takes eight codes from the low 40 bits of each half of a lane. */
static const int8_t BIG_ENDIAN_FIVES[16] = {4, 3, 2, 1, 0, 12, 11, 10, 9, 8};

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
