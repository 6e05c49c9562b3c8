/* An exact set of keys that workers fill in input order without waiting for whole chunks: the set
 * is cut into shards, and each chunk follows the one before it from shard to shard. This lets dedup
 * write while it reads, for as long as the keys fit in memory. */
#pragma once

#include "base/arena.h"
#include "base/workers.h"

#define SEEN_SHARDS 32

typedef struct {
    int64_t hash;
    const char *key;
    uint32_t number; /* the caller's */
    uint8_t size;
    bool was_seen;
    bool is_first_repeat;
    bool is_marked; /* the caller's */
} seen_query;

typedef struct {
    turnstile gate;
    uint64_t *slots;
    size_t size;
    size_t count;
    cache_gap gap;
} seen_shard;

/* One worker's keys, and its queries ordered by shard. */
typedef struct {
    arena memory;
    uint64_t next; /* a reference: slab number and offset */
    size_t room;
    size_t refund;
    buffer ordered;
} seen_worker;

typedef struct {
    seen_shard shards[SEEN_SHARDS];
    turnstile admission;
    size_t limit;
    size_t reserved;
    size_t expected_in_shard;
    uint64_t *expected_tables; /* one mapping, so that it can be all huge pages */
    bool is_full;
    char **slabs;
    atomic_size_t slab_count;
    failure *error;
} seen_set;

/* Call seen_free() whatever the result. */
bool seen_init(seen_set *set, size_t limit, failure *error);

/* A guess at the number of keys, which saves the tables from growing step by step. Call it before
 * the first chunk's visit. */
void seen_expect(seen_set *set, size_t keys);

/* Answers the queries of chunk `ticket`. Returns true if their keys were added too; once a chunk's
 * do not fit, or it `ends_adding`, no later chunk's are. Every chunk must call. Keys have under 128
 * bytes. */
bool seen_visit(seen_set *set, seen_worker *own, uint64_t ticket, seen_query *queries, size_t count,
                bool ends_adding);

void seen_free(seen_set *set);
void seen_worker_free(seen_worker *own);
