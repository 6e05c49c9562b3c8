/* Gifts (join.h) are made in the order of the keys, and taken in the order of the input. This sorts
 * them from the one order to the other, and keeps those of each chunk together in a spill file. */
#pragma once

#include "dedup/join.h"
#include "sort/grouping.h"

typedef struct {
    fendex_job *job;
    grouping scattered;
    uint64_t first_ticket;
    unsigned shift; /* the bits of an entry's hash that lie below its chunk's number */
    pthread_mutex_t storing;
    spill file;
    struct gift_extent *extents; /* one for each chunk */
} gift_store;

/* Call gifts_free() whatever the result. */
bool gifts_init(gift_store *all, fendex_job *job, uint64_t first_ticket, size_t chunks,
                size_t memory);

/* `taker` is the order of the record that stays, and `count` how many records the gift is from.
 * Several gifts for one record are joined by the order of their givers. */
void gifts_add(gift_store *all, size_t worker, uint64_t taker, uint64_t giver, uint64_t count,
               span gift);
bool gifts_sort(gift_store *all);

/* One chunk's gifts. It starts zeroed. */
typedef struct {
    buffer bytes;
    buffer places; /* each record's offset in `bytes`, just past its gift's head; 0 for no gift */
    const spill *file;
    buffer long_one; /* that was asked for last */
} chunk_gifts;

bool gifts_load(const gift_store *all, uint64_t ticket, size_t records, chunk_gifts *into);

/* Empty where the record has no repeat. Sets `*count` only where it has. */
span gift_of(chunk_gifts *gifts, size_t number, uint64_t *count);
void chunk_gifts_free(chunk_gifts *freed);
void gifts_free(gift_store *freed);
