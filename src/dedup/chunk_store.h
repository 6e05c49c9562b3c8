/* Bytes that wait for a later pass, in one part for each chunk. */
#pragma once

#include "io/spill.h"

#include <pthread.h>

typedef struct {
    spill file;
    buffer extents;
    pthread_mutex_t lock;
} chunk_store;

static inline chunk_store chunk_store_new(const char *folder, failure *error) {
    return (chunk_store){spill_new(folder, error), .lock = PTHREAD_MUTEX_INITIALIZER};
}

#define NO_CHUNK SIZE_MAX

/* From any thread, in any order. Returns where the bytes lie in the file, which is the only way to
 * find those of NO_CHUNK. */
uint64_t chunk_store_put(chunk_store *to, size_t number, const buffer *bytes);

/* One more than the highest number that was put. */
size_t chunk_store_count(const chunk_store *of);

/* Once all are put. A chunk without a part gives no bytes. */
bool chunk_store_get(const chunk_store *from, size_t number, buffer *into);
bool chunk_store_read(const chunk_store *from, uint64_t offset, size_t size, buffer *into);
void chunk_store_free(chunk_store *freed);
