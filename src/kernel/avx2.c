#include "kernel/vector.h"
#include "kernel/x86.h"
#include "kernel/x86_packing.h"
#include "kernel/x86_placement.h"

#include <immintrin.h>

#define TABLE(entries) _mm256_setr_epi8(entries, entries)

typedef struct {
    __m256i low;
    __m256i high;
} halves;

static inline halves load(const char *text) {
    return (halves){_mm256_loadu_si256((const void *)text),
                    _mm256_loadu_si256((const void *)(text + 32))};
}

static inline uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

static inline uint64_t equal_to(halves bytes, char wanted) {
    __m256i all = _mm256_set1_epi8(wanted);
    return top_bits(_mm256_cmpeq_epi8(bytes.low, all), _mm256_cmpeq_epi8(bytes.high, all));
}

static ALWAYS_INLINE uint64_t bytes_equal(const char *text, char wanted) {
    return equal_to(load(text), wanted);
}

static inline __m256i last_of_each_lane(__m256i sums) {
    return _mm256_shuffle_epi8(sums, _mm256_set1_epi8(15));
}

static inline __m256i running_sum(__m256i widths) {
    widths = _mm256_add_epi8(widths, _mm256_slli_si256(widths, 1));
    widths = _mm256_add_epi8(widths, _mm256_slli_si256(widths, 2));
    widths = _mm256_add_epi8(widths, _mm256_slli_si256(widths, 4));
    widths = _mm256_add_epi8(widths, _mm256_slli_si256(widths, 8));
    __m256i totals = last_of_each_lane(widths);
    return _mm256_add_epi8(widths, _mm256_permute2x128_si256(totals, totals, 0x08));
}

static inline __m256i classify(__m256i bytes, __m256i *sums) {
    __m256i low = _mm256_and_si256(bytes, _mm256_set1_epi8(15));
    __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(15));
    __m256i digits = _mm256_and_si256(low, _mm256_cmpeq_epi8(high, _mm256_set1_epi8(3)));
    *sums =
        running_sum(_mm256_or_si256(digits, _mm256_shuffle_epi8(TABLE(WIDTH_BY_HIGH_BITS), high)));
    return _mm256_and_si256(_mm256_shuffle_epi8(TABLE(CLASS_BY_LOW_BITS), low),
                            _mm256_shuffle_epi8(TABLE(CLASS_BY_HIGH_BITS), high));
}

static inline placement_masks placement_masks_at(const char *text) {
    halves bytes = load(text);
    halves sums;
    halves classes = {classify(bytes.low, &sums.low), classify(bytes.high, &sums.high)};
    __m256i totals = last_of_each_lane(sums.low);
    sums.high = _mm256_add_epi8(sums.high, _mm256_permute2x128_si256(totals, totals, 0x11));
    return (placement_masks){.pieces = equal_to(classes, 1) | equal_to(classes, 2),
                             .digits = equal_to(classes, CLASS_DIGIT),
                             .slashes = equal_to(classes, CLASS_SLASH),
                             .spaces = equal_to(classes, CLASS_SPACE),
                             .sum_is_0 = equal_to(sums, 0),
                             .sum_is_5 = equal_to(sums, 5)};
}

/* Packs 32 letters into 20 bytes, of which `inside` marks the key's. Returns those with no code. */
static ALWAYS_INLINE __m256i pack_half(const char *text, __m256i inside, char *to) {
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

const kernel AVX2_KERNEL = {"avx2",   cpu_has_avx2, KERNEL_FUNCTIONS,
                            pack_key, unpack_key,   write_placement};
