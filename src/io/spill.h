/* Bytes that are written now and read back later. The last of them stay in memory, and the others
 * go to a file that has no name. Once writing has ended, any number of threads may read. */
#pragma once

#include "base/failure.h"

typedef struct {
    const char *folder;
    failure *error;
    size_t tail_max;
    int fd;
    uint64_t on_disk;
    buffer tail;
} spill;

static inline spill spill_new(const char *folder, failure *error) {
    return (spill){.folder = folder, .error = error, .tail_max = 256 * KIB, .fd = -1};
}

static inline uint64_t spill_size(const spill *file) {
    return file->on_disk + file->tail.size;
}

bool spill_append(spill *to, span data);

/* These two are for bytes that it has. */
bool spill_overwrite(spill *in, uint64_t offset, span data);
bool spill_read(const spill *from, uint64_t offset, char *into, size_t size);
void spill_clear(spill *emptied);
void spill_free(spill *freed);

/* Reads a range of a spill in order, through a window. */
typedef struct {
    const spill *from;
    uint64_t begin;
    uint64_t next;
    uint64_t end;
    size_t read_ahead;
    buffer window;
    size_t taken;
} spill_cursor;

static inline spill_cursor spill_cursor_at(const spill *from, uint64_t begin, uint64_t end,
                                           size_t read_ahead) {
    return (spill_cursor){
        .from = from, .begin = begin, .next = begin, .end = end, .read_ahead = read_ahead};
}

/* The next `size` bytes, valid until the next peek. NULL at the end and on failure. */
const char *spill_peek(spill_cursor *cursor, size_t size);

static inline void spill_skip(spill_cursor *cursor, size_t size) {
    cursor->taken += size;
}

/* Frees the window, and the disk space of a range that nobody will read again. */
void spill_cursor_discard(spill_cursor *cursor);
