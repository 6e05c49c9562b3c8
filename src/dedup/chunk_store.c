#include "dedup/chunk_store.h"

typedef struct {
    uint64_t offset;
    uint64_t size;
} extent;

size_t chunk_store_count(const chunk_store *of) {
    return BUFFER_COUNT(extent, &of->extents);
}

uint64_t chunk_store_put(chunk_store *to, size_t number, const buffer *bytes) {
    pthread_mutex_lock(&to->lock);
    extent added = {spill_size(&to->file), bytes->size};
    while (number != NO_CHUNK && chunk_store_count(to) <= number && !to->extents.failed)
        BUFFER_ADD(extent, &to->extents, 0);
    if (buffer_ok(bytes, to->file.error) && buffer_ok(&to->extents, to->file.error) &&
        spill_append(&to->file, buffer_span(bytes)) && number != NO_CHUNK)
        BUFFER_ITEMS(extent, &to->extents)[number] = added;
    pthread_mutex_unlock(&to->lock);
    return added.offset;
}

bool chunk_store_read(const chunk_store *from, uint64_t offset, size_t size, buffer *into) {
    buffer_reset(into);
    char *room = buffer_extend(into, size);
    return buffer_ok(into, from->file.error) &&
           (!size || spill_read(&from->file, offset, room, size));
}

bool chunk_store_get(const chunk_store *from, size_t number, buffer *into) {
    extent part = number < chunk_store_count(from) ? BUFFER_ITEMS(extent, &from->extents)[number]
                                                   : (extent){0};
    return chunk_store_read(from, part.offset, part.size, into);
}

void chunk_store_free(chunk_store *freed) {
    if (freed->file.error)
        spill_free(&freed->file);
    buffer_free(&freed->extents);
}
