/* Totals over positions, and the few largest groups, which are kept so that reporting them needs no
 * scan of the index. */
#pragma once

#include "base/span.h"

#define LARGEST_KEPT 10

typedef struct {
    int64_t id;
    uint64_t count;
    char key[FENDEX_KEY_CAPACITY];
} ranked_position;

typedef struct {
    uint64_t records;
    uint64_t positions;
    uint64_t groups;
    size_t largest_count;
    ranked_position largest[LARGEST_KEPT]; /* by count, then key */
} tally;

/* Offers a group; an id that is already listed gets the new count. */
void tally_rank(tally *to, int64_t id, span key, uint64_t count);

/* Notes that a position's count went from `before`, which may be 0, to `after`. */
static inline void tally_position(tally *to, int64_t id, span key, uint64_t before,
                                  uint64_t after) {
    to->records += after - before;
    to->positions += before == 0;
    to->groups += before < 2 && after >= 2;
    if (after >= MAX(to->largest[LARGEST_KEPT - 1].count, 2))
        tally_rank(to, id, key, after);
}

/* The two must have no position in common. */
void tally_add(tally *to, const tally *other);
