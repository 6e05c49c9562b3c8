/* What the two AVX2 kernels share. */
#pragma once

#include "kernel/vector.h"
#include "kernel/x86.h"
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

static ALWAYS_INLINE uint64_t bytes_are_digits(const char *text) {
    halves bytes = load(text);
    __m256i shift = _mm256_set1_epi8(0x7F - '9');
    __m256i below = _mm256_set1_epi8(0x7F - 10);
    return top_bits(_mm256_cmpgt_epi8(_mm256_add_epi8(bytes.low, shift), below),
                    _mm256_cmpgt_epi8(_mm256_add_epi8(bytes.high, shift), below));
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

static inline halves running_sums(halves widths) {
    halves sums = {running_sum(widths.low), running_sum(widths.high)};
    __m256i totals = last_of_each_lane(sums.low);
    sums.high = _mm256_add_epi8(sums.high, _mm256_permute2x128_si256(totals, totals, 0x11));
    return sums;
}

static inline __m256i classify(__m256i bytes, __m256i *widths) {
    __m256i low = _mm256_and_si256(bytes, _mm256_set1_epi8(15));
    __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(15));
    __m256i digits = _mm256_and_si256(low, _mm256_cmpeq_epi8(high, _mm256_set1_epi8(3)));
    *widths = _mm256_or_si256(digits, _mm256_shuffle_epi8(TABLE(WIDTH_BY_HIGH_BITS), high));
    return _mm256_and_si256(_mm256_shuffle_epi8(TABLE(CLASS_BY_LOW_BITS), low),
                            _mm256_shuffle_epi8(TABLE(CLASS_BY_HIGH_BITS), high));
}

static ALWAYS_INLINE uint64_t bit_of_each(halves bytes, int number) {
    return top_bits(_mm256_slli_epi16(bytes.low, 7 - number),
                    _mm256_slli_epi16(bytes.high, 7 - number));
}

static inline __m256i file_bits(__m256i sums, __m256i classes) {
    return _mm256_sign_epi8(_mm256_shuffle_epi8(TABLE(FILE_BITS), sums),
                            _mm256_and_si256(classes, _mm256_set1_epi8(CLASS_PIECE)));
}

static ALWAYS_INLINE void placement_masks_at(const char *text, placement_masks *masks,
                                             bool sums_files) {
    halves bytes = load(text);
    halves sums;
    halves classes = {classify(bytes.low, &sums.low), classify(bytes.high, &sums.high)};
    sums = running_sums(sums);
    masks->pieces = bit_of_each(classes, 0) | bit_of_each(classes, 1);
    masks->digits = bit_of_each(classes, 2);
    masks->slashes = bit_of_each(classes, 3);
    masks->spaces = bit_of_each(classes, 4);
    masks->sum_is_0 = equal_to(sums, 0);
    masks->sum_is_5 = equal_to(sums, 5);
    if (!sums_files)
        return;
    sums = running_sums(
        (halves){file_bits(sums.low, classes.low), file_bits(sums.high, classes.high)});
    _mm256_store_si256((void *)masks->file_sums, sums.low);
    _mm256_store_si256((void *)(masks->file_sums + 32), sums.high);
}

#ifdef HAS_FAST_PEXT
static ALWAYS_INLINE void pick_planes(const char *text, uint64_t chosen, board_key *key) {
    halves bytes = load(text);
    uint64_t late = bit_of_each(bytes, 4); /* in the alphabet */
    set_planes(
        key, (uint64_t[]){_pext_u64(late, chosen), _pext_u64(bit_of_each(bytes, 0), chosen),
                          _pext_u64((late & bit_of_each(bytes, 1)) | bit_of_each(bytes, 2), chosen),
                          _pext_u64(bit_of_each(bytes, 5), chosen)});
}
#endif
