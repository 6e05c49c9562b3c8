/* The second half of every pipeline: entries that were scattered by hash come back partition by
 * partition, sorted. */
#pragma once

#include "job/worker_pool.h"
#include "scan/scan.h"
#include "sort/partitions.h"

typedef struct {
    sorter entries;
    cache_gap gap;
} group_worker;

typedef struct {
    fendex_job *job;
    size_t memory;
    partitions scattered;
    group_worker *workers;
    size_t worker_memory; /* what each may use beside its sorter, once closed */
    /* Fills a sorter in place of `scattered`, if set. */
    bool (*load)(void *context, size_t worker, size_t part, sorter *into);
    void *load_context;
    key_order *keys;
    bool is_closed;
    bool is_quiet;    /* its visit shows no progress */
    bool keeps_parts; /* for another visit */
    atomic_size_t parts_done;
} grouping;

typedef void partition_fn(void *context, size_t worker, size_t part, sorter *sorted);

/* Call grouping_free() whatever the result. */
bool grouping_init(grouping *groups, fendex_job *job, size_t parts, size_t memory);

/* How many partitions suit the job's inputs, once those are previewed. */
size_t grouping_parts_for(const fendex_job *job, size_t memory);

static inline void grouping_add(grouping *groups, size_t worker, int64_t sort_code, uint64_t order,
                                span key, span payload) {
    open_entry opened;
    char *to = partitions_start_entry(&groups->scattered, worker, sort_code, order, key,
                                      payload.size, &opened);
    if (to && payload.size)
        memcpy(to, payload.data, payload.size);
    if (to)
        partitions_end_entry(&opened, to + payload.size);
}

/* Visits every partition, on the job's threads, and then frees the grouping unless it
 * `keeps_parts`. Partitions start in order. In a job that has failed, none does. */
bool grouping_run(grouping *groups, partition_fn *visit, void *context);

/* Ends the adding, and shares what is left of the memory among the sorters. A visit does so itself.
 */
bool grouping_close(grouping *groups);

/* For only some of the partitions, or fewer threads. */
bool grouping_visit(grouping *groups, size_t first, size_t count, size_t threads,
                    partition_fn *visit, void *context);

void grouping_free(grouping *groups);

static inline const board_key *entry_board_key(const entry *of) {
    return (const board_key *)entry_key(of).data;
}

/* Under --by, a key is a board's and then the record's value, so the keys of one position are
 * neighbours. */
typedef struct {
    batch_key position;
    char room[sizeof(uint64_t)];
} valued_key;

static inline span key_with_value(valued_key *key, uint64_t value) {
    span own = board_key_span(&key->position.key);
    memcpy((char *)key + offsetof(batch_key, key) + own.size, &value, sizeof value);
    return (span){own.data, own.size + sizeof value};
}

/* A `code_of` for entries of board keys that go by the hash of their text. Its context is a kernel.
 */
int64_t code_by_text(const void *simd, const entry *of);

/* Tells where one key's entries end and the next one's begin. */
typedef struct {
    int64_t hash;
    size_t size;
    char key[FENDEX_KEY_CAPACITY];
} key_tracker;

static inline bool has_tracked_key(const key_tracker *last, const entry *next) {
    return next->sort_code == last->hash &&
           span_equal(entry_key(next), (span){last->key, last->size});
}

static inline bool starts_new_key(key_tracker *last, const entry *next) {
    span key = entry_key(next);
    if (has_tracked_key(last, next))
        return false;
    last->hash = next->sort_code;
    last->size = key.size;
    span_copy(last->key, key);
    return true;
}
