#pragma once

#include "scan/occurrence.h"
#include "sort/sorter.h"

/* Adds an entry whose payload is the packed occurrence. */
static ALWAYS_INLINE bool sort_occurrence(sorter *into, int64_t hash, uint64_t order, span key,
                                          const occurrence *added) {
    entry *made =
        (entry *)sorter_take_room(into, sizeof *made + key.size + occurrence_packed_most(added));
    if (!made)
        return false;
    entry_end(made, occurrence_pack(entry_start(made, hash, order, key), added));
    return sorter_lend(into, entry_bytes(made));
}
