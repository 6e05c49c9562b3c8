/* Sorts any number of entries within a memory limit: add them all, call sorter_sort(), then take
 * them in order. What does not fit is written out in sorted runs, which are merged. */
#pragma once

#include "base/arena.h"
#include "io/spill.h"
#include "sort/sort.h"

typedef struct {
    size_t limit;
    failure *error;
    key_order *keys;
    arena copies;
    buffer refs;
    buffer spare;
    buffer buckets;
    entry_ref *next;
    const entry_ref *ties_end;
    const entry_ref *end;
    entry_ref *unused; /* whichever of `refs` and `spare` the sort left free */
    spill runs_file;
    buffer runs;
    size_t runs_left; /* the first runs, as a heap */
    bool is_merging;
} sorter;

static inline sorter sorter_new(size_t limit, const char *folder, failure *error) {
    return (sorter){.limit = limit, .error = error, .runs_file = spill_new(folder, error)};
}

/* Adds an entry, with a copy of its key and payload. */
bool sorter_add(sorter *to, int64_t sort_code, uint64_t order, span key, span payload);

/* Adds the entries in `block`, which must outlast the sorter's use of them. */
bool sorter_lend(sorter *to, span block);

/* Room for a block that is filled and then lent. */
char *sorter_take_room(sorter *of, size_t size);

bool sorter_sort(sorter *filled);
const entry *sorter_merge_next(sorter *from);

/* Valid until the next call. NULL at the end and on failure. */
static inline const entry *sorter_next(sorter *from) {
    enum { AHEAD = 12 };
    if (from->next == from->end)
        return from->runs_left ? sorter_merge_next(from) : NULL;
    if (from->end - from->next > AHEAD) {
        __builtin_prefetch(from->next[AHEAD].target);
        __builtin_prefetch((const char *)from->next[AHEAD].target + 48);
        __builtin_prefetch((const char *)from->next[AHEAD].target + 96);
    }
    /* Equal sort codes are put in order only now, when their entries have been fetched. */
    if (from->next >= from->ties_end && from->next + 1 < from->end &&
        from->next[0].sort_code == from->next[1].sort_code)
        from->ties_end = sort_ties(from->next, from->end, from->unused, from->keys);
    return from->next++->target;
}

/* False where no entry after the one just taken can have its key. */
static inline bool sorter_may_repeat(const sorter *from, const entry *taken) {
    return from->next == from->end || from->next->sort_code == taken->sort_code;
}

void sorter_reset(sorter *emptied);
void sorter_free(sorter *freed);
