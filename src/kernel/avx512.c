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

const kernel AVX512_KERNEL = {"avx512", cpu_has_avx512, KERNEL_FUNCTIONS,
                              pack_key, unpack_key,     write_placement};
