/* What the records of a conflict say: for each subject its distinct values, with the first record
 * that has each. */
#pragma once

#include "index/query/conflicts.h"

#define VALUES_LISTED 10

typedef struct {
    int64_t hash; /* of what it means */
    uint64_t count;
    buffer text; /* for the board of the group's first record */
    const char *source;
    uint64_t line;
    buffer label;
} held_value;

typedef struct {
    held_value listed[VALUES_LISTED];
    size_t count;
    uint64_t others; /* records whose values found no room */
} value_list;

/* It starts zeroed. */
typedef struct disagreement {
    conflict_test test;
    value_list values[SUBJECTS];
    bool shows_labels; /* for scores and results, since an index knows neither side nor unit */
    bool has_first;
    board first;
    int first_image;
    printer text;
    printer notes;
} disagreement;

void disagreement_begin(disagreement *of);

/* As conflicts_add(). The occurrence's NOTE_FIELDS becomes notes for people, which last until the
 * next call. */
bool disagreement_add(disagreement *of, const catalog *contents, span key, occurrence *added,
                      bool is_from_index, failure *error);
void disagreement_free(disagreement *freed);

static inline bool disagrees_in(const disagreement *of, subject in) {
    return of && of->test.disagrees >> in & 1;
}

static inline const char *subject_name(subject of) {
    return (const char *[]){"score", "result", "move", "label"}[of];
}
