/* The signs that may stand among moves and say nothing about the position, and a game's result. */
#pragma once

#include "base/span.h"

typedef enum { RESULT_UNKNOWN, RESULT_WHITE, RESULT_DRAW, RESULT_BLACK } game_result;

static inline const char *result_text(game_result result) {
    return (const char *[]){"*", "1-0", "1/2-1/2", "0-1"}[result];
}

/* `word` without the check marks and evaluation signs at its end. */
span without_signs(span word);

/* False for text that is no result. */
bool result_parse(span text, game_result *result);

/* The size of the `1-0`, `0-1` or `1/2-1/2` that a longer word ends with, or 0. */
size_t glued_result_size(span word);

/* The result of a game that was not played, such as `0-0` or `+:-`. */
bool is_forfeit(span word);
