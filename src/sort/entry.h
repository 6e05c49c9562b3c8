/* sort/ brings equal keys together within a memory limit. Workers scatter entries into
 * partitions, which are ranges of the sort code (partitions.h). Each partition is then sorted on
 * its own (sorter.h).
 *
 * An entry is a key and a payload. Entries are ordered by their sort code, then by their key,
 * and then by `order`, which is usually their place in the input. The sort code is the hash of
 * the key where only equal keys must meet. Where the order itself matters, it is any number that
 * gives that order, such as a rank, a game's id or a random draw. */
#pragma once

#include "base/span.h"

/* Entries lie back to back, at any alignment. */
typedef struct __attribute__((packed, may_alias)) {
    int64_t sort_code;
    uint64_t order;
    uint32_t key_size;
    uint32_t payload_size;
} entry;

static inline span entry_key(const entry *of) {
    return (span){(const char *)(of + 1), of->key_size};
}

static inline span entry_payload(const entry *of) {
    return (span){(const char *)(of + 1) + of->key_size, of->payload_size};
}

static inline size_t entry_size(const entry *of) {
    return sizeof *of + of->key_size + of->payload_size;
}

static inline span entry_bytes(const entry *of) {
    return (span){(const char *)of, entry_size(of)};
}

/* Fills in all but the payload, and returns where that goes. */
static inline char *entry_start(entry *to, int64_t sort_code, uint64_t order, span key) {
    *to = (entry){sort_code, order, (uint32_t)key.size, 0};
    return span_copy((char *)(to + 1), key);
}

static inline void entry_end(entry *filled, const char *end) {
    filled->payload_size = (uint32_t)(end - entry_payload(filled).data);
}

/* Orders two different keys with one sort code. Where it is NULL, their bytes do. */
typedef int key_order(span one, span other);

static inline bool entry_before(const entry *a, const entry *b, key_order *order) {
    if (a->sort_code != b->sort_code)
        return a->sort_code < b->sort_code;
    int keys = span_compare(entry_key(a), entry_key(b));
    return keys ? (order ? order(entry_key(a), entry_key(b)) : keys) < 0 : a->order < b->order;
}
