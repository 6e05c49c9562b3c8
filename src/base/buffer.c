#include "base/buffer.h"

#include <stdlib.h>

bool buffer_grow(buffer *to, size_t more) {
    size_t capacity = MAX(to->size + more + 64, to->capacity + to->capacity / 2);
    char *data = realloc(to->data, capacity + BUFFER_SLACK);
    if (!data) {
        to->failed = true;
        return false;
    }
    to->data = data;
    to->capacity = capacity;
    return true;
}

void buffer_free(buffer *freed) {
    free(freed->data);
    *freed = (buffer){0};
}

void buffers_free(buffer **list) {
    while (*list)
        buffer_free(*list++);
}

size_t buffer_sort(buffer *array, size_t item_size, int (*order)(const void *, const void *)) {
    if (array->size)
        qsort(array->data, array->size / item_size, item_size, order);
    return array->size / item_size;
}

void buffer_drop_front(buffer *from, size_t size) {
    from->size -= size;
    if (size && from->size)
        memmove(from->data, from->data + size, from->size);
}
