/* The value that `--keep max` and `min` go by: what the label means where it is a mate or a result,
 * else its first number that is no part of a word, so not the 2 of `e2e4`. A record whose label has
 * none goes by its fields. */
#pragma once

#include "formats/reader.h"

typedef enum {
    SCORE_NONE,
    SCORE_ALONE,
    SCORE_FIRST_OF_SEVERAL,
    SCORE_AMBIGUOUS /* as 18,768, whose comma may mark thousands or decimals */
} score_kind;

score_kind keep_value(const record *of, double *value);
