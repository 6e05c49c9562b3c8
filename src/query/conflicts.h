/* Whether the labels of one position's records disagree. A record without one disagrees with none.
 */
#pragma once

#include "chess/rules.h"
#include "store/occurrence.h"

typedef struct {
    bool has_conflict;
    buffer first_label;
} conflict_test;

void conflicts_begin(conflict_test *test);
bool conflicts_add(conflict_test *test, const occurrence *added, failure *error);
void conflicts_free(conflict_test *freed);
