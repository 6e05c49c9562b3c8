/* The layout of SQLite's b-tree pages ("Database File Format", section 1.6). */
#pragma once

#include "store/codec.h"

enum { INDEX_INTERIOR = 2, TABLE_INTERIOR = 5, INDEX_LEAF = 10, TABLE_LEAF = 13 };

#define POINTER_SIZE ((size_t)4)
#define OVERFLOW_ROOM (PAGE_SIZE_BYTES - POINTER_SIZE)
#define TABLE_LOCAL_MAX (PAGE_SIZE_BYTES - 35)
#define INDEX_LOCAL_MAX ((PAGE_SIZE_BYTES - 12) * 64 / 255 - 23)
#define LOCAL_MIN ((PAGE_SIZE_BYTES - 12) * 32 / 255 - 23)

static inline int page_type(bool is_index, size_t level) {
    if (level)
        return is_index ? INDEX_INTERIOR : TABLE_INTERIOR;
    return is_index ? INDEX_LEAF : TABLE_LEAF;
}

static inline size_t header_size(int type) {
    return type >= INDEX_LEAF ? 8 : 12;
}

/* How much of a record stays in its cell; the rest goes to overflow pages. */
static inline size_t local_size(bool is_index, size_t size) {
    size_t most = is_index ? INDEX_LOCAL_MAX : TABLE_LOCAL_MAX;
    if (size <= most)
        return size;
    size_t local = LOCAL_MIN + (size - LOCAL_MIN) % OVERFLOW_ROOM;
    return local <= most ? local : LOCAL_MIN;
}
