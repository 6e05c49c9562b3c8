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

/* Zero it, and set the first. */
typedef struct {
    const source_list *sources;
    struct growth_worker *workers; /* NULL where no file is watched */
    scan_sink watched;
    buffer parts; /* for each source of the scan */
    running_digest digest;
} growth;

bool growth_init(growth *all);
void growth_free(growth *freed);

/* Steps in before a sink's `accept` and `start_chunk`. Its context must start with the growth. */
void growth_watch(growth *all, scan_sink *sink);

/* NULL unless the source with that number starts with a held part. */
static inline held_part *growth_part(const growth *all, uint64_t number) {
    held_part *parts = BUFFER_ITEMS(held_part, &all->parts);
    return number <= BUFFER_COUNT(held_part, &all->parts) && parts[number - 1].is_start
               ? &parts[number - 1]
               : NULL;
}
