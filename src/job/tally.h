/* What every job counts, of its positions and of its sources. */
#pragma once

#include "base/totals.h"

/* Totals over positions, and the few largest groups, which are kept so that reporting them needs no
 * scan of the index. */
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

typedef struct {
    uint64_t records;
    uint64_t rejected;
    uint64_t ep_dropped;
    uint64_t castling_dropped;
} source_counts;

void source_counts_add(source_counts *to, const source_counts *more);

/* Sets the members that every summary has. `totals` is NULL where positions were not counted. */
void summarize(total_list *into, const tally *totals, const source_counts *counts);
