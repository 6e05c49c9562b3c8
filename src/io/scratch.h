/* Bytes that are read and changed anywhere. The first stay in memory, and the rest are in a file
 * that has no name. After a failure, reads give zeros. */
#pragma once

#include "base/failure.h"

typedef struct {
    size_t limit;
    const char *folder;
    failure *error;
    int fd;
    uint64_t size;
    buffer head;
} scratch;

static inline scratch scratch_new(size_t limit, const char *folder, failure *error) {
    return (scratch){limit, folder, error, .fd = -1};
}

/* `offset` is at most the size. */
void scratch_write(scratch *to, uint64_t offset, const void *data, size_t size);
void scratch_read(const scratch *from, uint64_t offset, void *into, size_t size);

static inline void scratch_clear(scratch *emptied) {
    emptied->size = emptied->head.size = 0;
}

void scratch_free(scratch *freed);
