/* Sorts references to entries in memory. */
#pragma once

#include "base/buffer.h"
#include "sort/entry.h"

typedef struct {
    int64_t sort_code;
    const entry *target;
} entry_ref;

/* Sorts by sort code alone, and keeps equal sort codes in their order. `spare` has room for `count`
 * references. Returns whichever array holds the result, or NULL when `buckets` cannot grow. */
entry_ref *sort_refs(entry_ref *refs, entry_ref *spare, size_t count, buffer *buckets);

/* Puts the references that share the sort code of `first` in full order, and returns their end. */
const entry_ref *sort_ties(entry_ref *first, const entry_ref *end, entry_ref *spare,
                           key_order *keys);
