/* The value that `--keep max` and `min` go by: the one number, mate or result in the label. A
 * number is no part of a word, so not the 2 of `e2e4`, and ids, clocks and moves do not count. A
 * record whose label has none goes by its fields. Under a flip, scores and results are the mover's.
 */
#pragma once

#include "forms/reader.h"

typedef enum {
    SCORE_NONE,
    SCORE_ALONE,
    SCORE_FIRST_OF_SEVERAL,
    SCORE_AMBIGUOUS /* as 18,768, whose comma may mark thousands or decimals */
} score_kind;

/* `head` rises with the value, and tells all numbers of up to 15 digits apart. Any other has a
 * `tail` too, which lasts as long as its record. */
typedef struct {
    int64_t head;
    span tail;
} ranked_value;

static inline int ranked_compare(ranked_value a, ranked_value b) {
    if (a.head != b.head)
        return a.head < b.head ? -1 : 1;
    return a.head < 0 ? span_compare(b.tail, a.tail) : span_compare(a.tail, b.tail);
}

score_kind keep_value(const record *of, ranked_value *value);

/* Where the first holds, the second gives that value for a label that is a whole number. */
bool ranks_as_written(const layout *shape, const read_options *options);
bool rank_quickly(span label, ranked_value *value);
