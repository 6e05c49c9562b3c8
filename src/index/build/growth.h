/* Finds out, during an append's scan, whether a file starts with what the index holds under its
 * path, and which of its records lie in that part. The scan reads all of it, because how the rest
 * is read depends on the start. */
#pragma once

#include "index/build/source_list.h"
#include "scan/scan.h"

typedef struct {
    bool is_start; /* of the file */
    bool is_torn;  /* its last record now goes on */
    source_counts counts;
    uint64_t next_order; /* this and the next are of the first record after it, or UINT64_MAX */
    uint64_t next_game;
} held_part;

/* It starts zeroed. */
typedef struct {
    const source_list *sources; /* NULL where no file is watched */
    struct growth_worker *workers;
    buffer parts; /* for each source of the scan */
    buffer block;
    uint64_t digested;
    uint64_t digest[2];
} growth;

bool growth_init(growth *all, const source_list *sources);
void growth_free(growth *freed);

/* For the sink's `start_chunk`. True where the part ends within the chunk, whose records must then
 * all be shown to the next three calls. */
bool growth_start_chunk(growth *all, const scan_worker *worker);
void growth_see_record(growth *all, const scan_worker *worker, const record *read);
void growth_see_rejection(growth *all, const scan_worker *worker, const rejection *rejected);
void growth_see_aside(growth *all, const scan_worker *worker, const record *aside);
void growth_commit(growth *all, const scan_worker *worker);

/* NULL unless the source with that number starts with a held part. */
static inline held_part *growth_part(const growth *all, uint64_t number) {
    held_part *parts = BUFFER_ITEMS(held_part, &all->parts);
    return number <= BUFFER_COUNT(held_part, &all->parts) && parts[number - 1].is_start
               ? &parts[number - 1]
               : NULL;
}
