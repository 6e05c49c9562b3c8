/* A growing run of bytes, also used as an array. A failed allocation sets `failed` and loses the
 * write, so a hot loop checks once at its end. */
#pragma once

#include "base/span.h"

/* Readable bytes kept past the end, so that vector loads need no bounds check. */
#define BUFFER_SLACK 192

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} buffer;

#define BUFFER_ITEMS(type, array) ((type *)(void *)(array)->data)
#define BUFFER_COUNT(type, array) ((array)->size / sizeof(type))
#define BYTES_OF(item) ((span){(const char *)(item), sizeof *(item)})
#define BUFFER_PUSH(array, item) buffer_append((array), BYTES_OF(item))

/* The head of a `for` loop, in which the array must not grow. */
#define EACH_ITEM(type, item, array)                                                               \
    __typeof__(type) *(item) = BUFFER_ITEMS(type, array);                                          \
    (const char *)(item) != span_end((span){(array)->data, (array)->size});                        \
    (item)++

#define BUFFER_LIST(...) ((buffer *[]){__VA_ARGS__, NULL})
#define BUFFERS_FREE(...) buffers_free(BUFFER_LIST(__VA_ARGS__))

/* For a function that orders items. */
#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

bool buffer_grow(buffer *to, size_t more);
void buffer_free(buffer *freed);
void buffers_free(buffer **list);

/* Returns the number of items. */
size_t buffer_sort(buffer *array, size_t item_size, int (*order)(const void *, const void *));
void buffer_drop_front(buffer *from, size_t size);

/* Room for `more` bytes at the end, not yet counted in `size`; NULL on failure. */
static inline char *buffer_reserve(buffer *to, size_t more) {
    if (to->capacity - to->size <= more && !buffer_grow(to, more))
        return NULL;
    return to->data + to->size;
}

/* Counts the reserved room that was filled, up to `end`. */
static inline void buffer_end_at(buffer *filled, const char *end) {
    filled->size = (size_t)(end - filled->data);
}

static inline void *buffer_extend(buffer *to, size_t more) {
    char *room = buffer_reserve(to, more);
    if (room)
        to->size += more;
    return room;
}

static inline void buffer_append(buffer *to, span text) {
    char *room = buffer_extend(to, text.size);
    if (room && text.size)
        memcpy(room, text.data, text.size);
}

/* For hot loops: BUFFER_PUSH builds the item on the stack first, and reading it back stalls. */
#define BUFFER_ADD(type, array, ...)                                                               \
    do {                                                                                           \
        void *room_ = buffer_extend((array), sizeof(type));                                        \
        if (room_)                                                                                 \
            *(type *)room_ = (type){__VA_ARGS__};                                                  \
    } while (0)

static inline void buffer_append_byte(buffer *to, char byte) {
    buffer_append(to, (span){&byte, 1});
}

static inline span buffer_span(const buffer *from) {
    return (span){from->data ? from->data : "", from->size};
}

static inline span buffer_assign(buffer *to, span text) {
    to->size = 0;
    buffer_append(to, text);
    return buffer_span(to);
}

/* Gives back the memory that one oversized record made a reused buffer take. */
static inline void buffer_reset(buffer *emptied) {
    if (emptied->capacity > 4 * MIB && !emptied->failed)
        buffer_free(emptied);
    emptied->size = 0;
}
