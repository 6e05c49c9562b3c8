/* Sorts references to entries in memory. */
#pragma once

#include "base/buffer.h"
#include "group/entry.h"

typedef struct {
    int64_t hash;
    const entry *target;
} entry_ref;

/* `spare` has room for `count` references. Returns whichever array holds the result, or NULL when
 * `buckets` cannot grow. */
entry_ref *sort_refs(entry_ref *refs, entry_ref *spare, size_t count, buffer *buckets);
