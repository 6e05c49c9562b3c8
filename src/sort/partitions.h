/* Entries scattered by sort code range. Each worker has its own blocks, and writes them all to its
 * own spill file when they pass its share of the memory. */
#pragma once

#include "base/hash.h"
#include "base/workers.h"
#include "sort/sorter.h"

#define PARTITIONS 256
#define BANDS_MAX 8

typedef struct block block;

typedef struct {
    char *next;
    size_t room;
    block *first;
    block *last;
} bucket;

typedef struct {
    bucket *buckets;
    arena blocks[BANDS_MAX];
    spill file;
    buffer extents;
    buffer packed;
    struct ZSTD_CCtx_s *compressor;
    cache_gap gap;
} scatter;

typedef struct {
    size_t count;
    size_t workers;
    size_t share;
    scatter *scatters;
    /* Neighbouring partitions form a band, whose blocks are given back together as soon as they
     * have been used. The system then reuses that memory for the output's pages, which is several
     * times faster than touching fresh memory. */
    size_t bands;
    atomic_size_t parts_released[BANDS_MAX];
    /* Where an entry's sort code follows from its key or its order, this spares the disk the sort
     * code. */
    int64_t (*code_of)(const void *context, const entry *of);
    const void *code_context;
    bool compresses; /* its spill files, which costs about a third more time */
    failure *error;
} partitions;

/* Call partitions_free() whatever the result. */
bool partitions_init(partitions *all, size_t count, size_t workers, size_t memory,
                     const char *folder, failure *error);

bool partitions_open_block(partitions *all, scatter *own, bucket *full, size_t least);

/* Starts an entry with at most `payload_most` bytes of payload, and returns where those go. NULL on
 * failure. `*added` then goes to partitions_end_entry(). */
typedef struct {
    bucket *home;
    entry *added;
} open_entry;

static inline char *partitions_start_entry(partitions *all, size_t worker, int64_t sort_code,
                                           uint64_t order, span key, size_t payload_most,
                                           open_entry *opened) {
    scatter *own = &all->scatters[worker];
    bucket *home = &own->buckets[hash_part(sort_code, all->count)];
    size_t most = sizeof(entry) + key.size + payload_most;
    if (home->room < most && !partitions_open_block(all, own, home, most))
        return NULL;
    /* Hundreds of streams are more than the hardware prefetcher follows. */
    __builtin_prefetch(home->next + 128, 1);
    __builtin_prefetch(home->next + 192, 1);
    *opened = (open_entry){home, (entry *)home->next};
    return entry_start(opened->added, sort_code, order, key);
}

static inline void partitions_end_entry(const open_entry *opened, char *end) {
    entry_end(opened->added, end);
    opened->home->room -= (size_t)(end - opened->home->next);
    opened->home->next = end;
}

/* Ends the adding. Returns the memory that the blocks still hold. */
size_t partitions_close(partitions *all);

/* Adds one partition's entries to a sorter. Any thread may, once adding has ended. */
bool partitions_load(const partitions *all, size_t part, sorter *into);

/* Says that a partition's entries are no longer needed. */
void partitions_release(partitions *all, size_t part);

/* Says that none are, which gives the disk back. */
void partitions_release_all(partitions *all);

void partitions_free(partitions *all);
