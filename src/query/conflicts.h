/* Whether the labels of one position's records disagree in what they mean. A record without one
 * disagrees with none. Two sets of best moves disagree only if they share none, or if one has a
 * move that the other avoids. */
#pragma once

#include "query/label_meaning.h"
#include "store/catalog.h"
#include "store/occurrence.h"

typedef struct {
    bool has_conflict;
    label_meaning next;
    buffer first_text;
    buffer moves;     /* those named so far; a set has a bit for each */
    buffer best_sets; /* none of which holds an earlier one */
    uint64_t all_best;
    uint64_t all_avoided;
    buffer spelling;
} conflict_test;

void conflicts_begin(conflict_test *test);

/* The occurrence's source is its id in the catalog. */
bool conflicts_add(conflict_test *test, const catalog *contents, span key, const occurrence *added,
                   failure *error);
void conflicts_free(conflict_test *freed);
