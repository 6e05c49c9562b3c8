/* Needs only AVX-512 F and BW, so that it runs on every AVX-512 server. */
#include "kernel/vector.h"
#include "kernel/x86.h"
#include "kernel/x86_packing.h"
#include "kernel/x86_placement.h"

#include <immintrin.h>

#define TABLE(entries) _mm512_broadcast_i32x4(_mm_setr_epi8(entries))

static inline uint64_t equal_to(__m512i bytes, char wanted) {
    return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(wanted));
}

static inline uint64_t of_class(__m512i classes, char wanted) {
    return _mm512_test_epi8_mask(classes, _mm512_set1_epi8(wanted));
}

static ALWAYS_INLINE uint64_t bytes_equal(const char *text, char wanted) {
    return equal_to(_mm512_loadu_si512(text), wanted);
}

static inline __m512i running_sum(__m512i widths) {
    widths = _mm512_add_epi8(widths, _mm512_bslli_epi128(widths, 1));
    widths = _mm512_add_epi8(widths, _mm512_bslli_epi128(widths, 2));
    widths = _mm512_add_epi8(widths, _mm512_bslli_epi128(widths, 4));
    widths = _mm512_add_epi8(widths, _mm512_bslli_epi128(widths, 8));
    __m512i zero = _mm512_setzero_si512();
    __m512i carried =
        _mm512_alignr_epi64(_mm512_shuffle_epi8(widths, _mm512_set1_epi8(15)), zero, 6);
    carried = _mm512_add_epi8(carried, _mm512_alignr_epi64(carried, zero, 6));
    carried = _mm512_add_epi8(carried, _mm512_alignr_epi64(carried, zero, 4));
    return _mm512_add_epi8(widths, carried);
}

static inline placement_masks placement_masks_at(const char *text) {
    __m512i bytes = _mm512_loadu_si512(text);
    __m512i low = _mm512_and_si512(bytes, _mm512_set1_epi8(15));
    __m512i high = _mm512_and_si512(_mm512_srli_epi16(bytes, 4), _mm512_set1_epi8(15));
    __m512i classes = _mm512_and_si512(_mm512_shuffle_epi8(TABLE(CLASS_BY_LOW_BITS), low),
                                       _mm512_shuffle_epi8(TABLE(CLASS_BY_HIGH_BITS), high));
    uint64_t digits = of_class(classes, CLASS_DIGIT);
    __m512i sums = running_sum(
        _mm512_mask_mov_epi8(_mm512_shuffle_epi8(TABLE(WIDTH_BY_HIGH_BITS), high), digits, low));
    return (placement_masks){.pieces = of_class(classes, CLASS_PIECE),
                             .digits = digits,
                             .slashes = of_class(classes, CLASS_SLASH),
                             .spaces = of_class(classes, CLASS_SPACE),
                             .sum_is_0 = equal_to(sums, 0),
                             .sum_is_5 = equal_to(sums, 5)};
}

static inline __m512i in_all_lanes(const void *table) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128(table));
}

static span pack_key(span key, char room[PACKED_KEY_ROOM]) {
    static const int16_t FIVE_OF_EACH_LANE[32] = {0,  1,  2,  3,  4,  8,  9,  10, 11, 12,
                                                  16, 17, 18, 19, 20, 24, 25, 26, 27, 28};
    if (key.size - 1 >= 64)
        return key_pack(key, room);

    __m512i codes = _mm512_setzero_si512();
    __m512i places = _mm512_loadu_si512(key.data);
#pragma GCC unroll 6
    for (int row = 0; row < 6; row++) {
        /* Letters of other rows get their top bit set, which makes the shuffle give 0. */
        places = _mm512_sub_epi8(places, _mm512_set1_epi8(row ? 16 : 32));
        codes = _mm512_or_si512(
            codes, _mm512_shuffle_epi8(in_all_lanes(CODE_ROWS[row]),
                                       _mm512_adds_epu8(places, _mm512_set1_epi8(0x70))));
    }
    codes = _mm512_maskz_sub_epi8(UINT64_MAX >> (64 - key.size), codes, _mm512_set1_epi8(1));
    if (_mm512_movepi8_mask(codes))
        return key_pack(key, room);
    __m512i pairs = _mm512_maddubs_epi16(codes, _mm512_set1_epi16(1 << 8 | 32));
    __m512i fours = _mm512_madd_epi16(pairs, _mm512_set1_epi32(1 << 16 | 1024));
    __m512i eights = _mm512_or_si512(_mm512_slli_epi64(fours, 20), _mm512_srli_epi64(fours, 32));
    _mm512_storeu_si512(room, _mm512_permutexvar_epi16(
                                  _mm512_loadu_si512(FIVE_OF_EACH_LANE),
                                  _mm512_shuffle_epi8(eights, in_all_lanes(BIG_ENDIAN_FIVES))));
    return (span){room, (5 * key.size + 7) / 8};
}

const kernel AVX512_KERNEL = {"avx512", cpu_has_avx512, KERNEL_FUNCTIONS,
                              pack_key, unpack_key,     write_placement};
