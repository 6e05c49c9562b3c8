/* Bump allocation from slabs of whole pages. Page faults are a large share of a run, so slabs are
 * huge pages where the system allows it, and are reused after a reset. */
#pragma once

#include "base/buffer.h"

#define HUGE_PAGE (2 * MIB)

typedef struct {
    buffer slabs;
    size_t slabs_in_use;
    char *next;
    size_t room;
    size_t used; /* bytes of the slabs in use */
} arena;

/* Zeroed memory straight from the system, so that freeing it lowers the resident size. */
void *pages_map(size_t size);
void pages_unmap(void *pages, size_t size);

/* Aligned to 8, with BUFFER_SLACK bytes mapped past the end; NULL when out of memory. */
void *arena_take(arena *from, size_t size);
void arena_reset(arena *emptied);
void arena_free(arena *freed);
