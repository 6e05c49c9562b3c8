/* One sort key that counts distinct records at every strictness at once. It lists a record's text
 * at each rung, from the loosest, so records that are equal on a rung are neighbours once sorted.
 */
#pragma once

#include "base/buffer.h"
#include "chess/rules.h"

enum {
    RUNG_BOARD,
    RUNG_WITHOUT_CASTLING,
    RUNG_WITHOUT_EP,
    RUNG_POSITION,
    RUNG_WITHOUT_CLOCKS,
    RUNG_STRING,
    RUNG_COUNT
};

typedef struct {
    int64_t hash; /* of the loosest rung */
    bool black_to_move;
    buffer key;
} ladder;

/* Failure shows in `made->key`. */
void ladder_make(ladder *made, span key, span spelling, const key_rules *rules);

/* On how many rungs, from the loosest, two sort keys agree. */
size_t ladder_agreement(span a, span b);
