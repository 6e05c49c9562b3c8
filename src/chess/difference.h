/* Why two spellings of one position differ. */
#pragma once

#include "chess/rules.h"

typedef struct {
    span text;
    bool chess960; /* how its castling field was read */
    bool played;
} spelled;

/* FENDEX_DIFFERS_* bits; never 0 for different texts. */
unsigned spelling_differences(spelled first, spelled other, const key_rules *rules);
