/* The number in a label that `--keep max` and `min` go by: the first that is no part of a word, so
 * not the 2 of `e2e4` or the 0 of `c0`. */
#pragma once

#include "base/span.h"

typedef enum {
    SCORE_NONE,
    SCORE_ALONE,
    SCORE_FIRST_OF_SEVERAL,
    SCORE_AMBIGUOUS /* as 18,768, whose comma may mark thousands or decimals */
} score_kind;

/* `commas_separate` says that the label is several cells, joined by commas. */
score_kind score_read(span label, bool commas_separate, double *score);
