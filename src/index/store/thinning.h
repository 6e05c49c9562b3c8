/* --min-count and --places, between a position's occurrences and the writer of its rows. */
#pragma once

#include "index/store/summary.h"

typedef bool occurrence_fn(void *context, const occurrence *found);

/* Zero it, and set the first four. */
typedef struct {
    uint64_t min_count;
    uint64_t places; /* or UNLIMITED */
    occurrence_fn *pass_on;
    void *context;
    uint64_t records;
    uint64_t unlisted;
    bool is_passing;
    unsigned least_rating; /* that can still win a place */
    buffer held;           /* packed occurrences */
    buffer directory;
    position_summary dropped;
} thinner;

/* Both are false where `pass_on` was, or memory ran out. */
bool thinner_add(thinner *of, const occurrence *added, failure *error);
bool thinner_end_position(thinner *of, failure *error);
void thinner_free(thinner *freed);
