/* What the two AVX-512 kernels share. */
#pragma once

#define HAS_FAST_PEXT
#include "kernel/vector.h"
#include "kernel/x86.h"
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

static ALWAYS_INLINE uint64_t bytes_are_digits(const char *text) {
    return _mm512_cmplt_epu8_mask(_mm512_sub_epi8(_mm512_loadu_si512(text), _mm512_set1_epi8('0')),
                                  _mm512_set1_epi8(10));
}

#ifdef HAS_VBMI2
static ALWAYS_INLINE char *append_chosen(char *to, const char *text, uint64_t chosen) {
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi8(chosen, _mm512_loadu_si512(text)));
    return to + count_squares(chosen);
}
#endif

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

static ALWAYS_INLINE void placement_masks_at(const char *text, placement_masks *masks,
                                             bool sums_files) {
    __m512i bytes = _mm512_loadu_si512(text);
    __m512i low = _mm512_and_si512(bytes, _mm512_set1_epi8(15));
    __m512i high = _mm512_and_si512(_mm512_srli_epi16(bytes, 4), _mm512_set1_epi8(15));
    __m512i classes = _mm512_and_si512(_mm512_shuffle_epi8(TABLE(CLASS_BY_LOW_BITS), low),
                                       _mm512_shuffle_epi8(TABLE(CLASS_BY_HIGH_BITS), high));
    uint64_t digits = of_class(classes, CLASS_DIGIT);
    __m512i sums = running_sum(
        _mm512_mask_mov_epi8(_mm512_shuffle_epi8(TABLE(WIDTH_BY_HIGH_BITS), high), digits, low));
    masks->pieces = of_class(classes, CLASS_PIECE);
    masks->digits = digits;
    masks->slashes = of_class(classes, CLASS_SLASH);
    masks->spaces = of_class(classes, CLASS_SPACE);
    masks->sum_is_0 = equal_to(sums, 0);
    masks->sum_is_5 = equal_to(sums, 5);
    if (sums_files)
        _mm512_store_si512(masks->file_sums, running_sum(_mm512_maskz_shuffle_epi8(
                                                 masks->pieces, TABLE(FILE_BITS), sums)));
}

#ifdef HAS_VBMI2
static ALWAYS_INLINE uint64_t pick_eight(const uint8_t bytes[64], uint64_t chosen) {
    return (uint64_t)_mm_cvtsi128_si64(
        _mm512_castsi512_si128(_mm512_maskz_compress_epi8(chosen, _mm512_load_si512(bytes))));
}
#endif

static ALWAYS_INLINE void pick_planes(const char *text, uint64_t chosen, board_key *key) {
    __m512i bytes = _mm512_loadu_si512(text);
#ifdef HAS_VBMI2
    bytes = _mm512_maskz_compress_epi8(chosen, bytes);
#endif
    uint64_t late = of_class(bytes, 16); /* in the alphabet */
    uint64_t planes[4] = {late, of_class(bytes, 1),
                          (late & of_class(bytes, 2)) | of_class(bytes, 4), of_class(bytes, 32)};
#ifndef HAS_VBMI2
    for (size_t i = 0; i < 4; i++)
        planes[i] = _pext_u64(planes[i], chosen);
#endif
    set_planes(key, planes);
}
