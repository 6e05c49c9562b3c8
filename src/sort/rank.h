/* Numbers that rise with the order of a report, the largest count first and then by key. They spare
 * most comparisons a look at the keys. */
#pragma once

#include "base/span.h"

#define RANK_BITS 56

/* So many characters of a placement, as the digits of a number. */
static inline uint64_t placement_rank(span text, size_t digits) {
    static const uint8_t DIGITS[256] = {
        ['/'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,
        ['7'] = 8,  ['8'] = 9,  ['B'] = 10, ['K'] = 11, ['N'] = 12, ['P'] = 13, ['Q'] = 14,
        ['R'] = 15, ['b'] = 16, ['k'] = 17, ['n'] = 18, ['p'] = 19, ['q'] = 20, ['r'] = 21};
    uint64_t rank = 0;
    size_t at = 0;
    for (; at < MIN(digits, text.size) && text.data[at] != ' '; at++)
        rank = rank * 22 + DIGITS[(uint8_t)text.data[at]];
    for (; at < digits; at++)
        rank *= 22;
    return rank;
}

/* For keys that have one count, and agree before `text`. */
static inline uint64_t rank_among_equals(span text) {
    return placement_rank(text, 12);
}

static inline uint64_t report_rank(uint64_t count, span key) {
    const uint64_t half = (uint64_t)1 << (RANK_BITS - 1);
    if (count >> 19)
        return half - MIN(count, half);
    return half | (0x7FFFF - count) << 36 | placement_rank(key, 8);
}
