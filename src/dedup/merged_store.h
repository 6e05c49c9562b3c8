/* Merged values are made in the order of the keys, and taken in the order of the input. This sorts
 * them from the one order to the other, and keeps those of each chunk together. */
#pragma once

#include "dedup/chunk_store.h"
#include "dedup/merge_values.h"
#include "sort/grouping.h"

typedef struct {
    grouping scattered;
    unsigned shift; /* the bits of an entry's hash that lie below its chunk's number */
    chunk_store stored;
} merged_store;

/* Call merged_free() whatever the result. */
bool merged_init(merged_store *all, fendex_job *job, size_t chunks, size_t memory);

/* `taker` is the order of the record that stays, and `count` how many records the values are from.
 * Several sets for one record are merged by the order of their givers. */
void merged_add(merged_store *all, size_t worker, uint64_t taker, uint64_t giver, uint64_t count,
                span values);
bool merged_sort(merged_store *all);

/* Those of one chunk. It starts zeroed. */
typedef struct {
    buffer bytes;
    buffer places; /* each record's offset in `bytes`, just past its head; 0 without a repeat */
    const chunk_store *stored;
    buffer long_one; /* that was asked for last */
} chunk_merged;

bool merged_load(const merged_store *all, uint64_t ticket, size_t records, chunk_merged *into);

/* Empty where the record has no repeat. Sets `*count` only where it has. */
span merged_of(chunk_merged *merged, size_t number, uint64_t *count);
void chunk_merged_free(chunk_merged *freed);
void merged_free(merged_store *freed);
