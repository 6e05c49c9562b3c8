/* An exact set of keys that workers fill in input order. This lets dedup write while it reads, for
 * as long as the keys fit in memory. A chunk takes one turn, to join a queue. The set is cut into
 * shards, and whoever locks a shard first adds the keys of the chunks that are before its own in
 * that queue. So a worker that stalls after its turn holds up no other. */
#pragma once

#include "base/workers.h"
#include "record/record.h"

#define SEEN_SHARDS_MAX 64

typedef struct {
    pthread_mutex_t lock;
    uint64_t next_ticket;
    uint64_t groups; /* keys that have been repeated */
    uint64_t *slots;
    size_t size;
    size_t count;
    char *cells; /* the keys, back to back */
    size_t cells_used;
    size_t cells_room;
    cache_gap gap;
} seen_shard;

typedef struct {
    record_batch *records;
    buffer ordered;                     /* their numbers, by shard */
    uint32_t ends[SEEN_SHARDS_MAX + 2]; /* of each shard's numbers */
    atomic_size_t refund;
} seen_worker;

typedef struct {
    seen_shard shards[SEEN_SHARDS_MAX];
    size_t shard_count;
    turnstile admission;
    seen_worker *queue[WORKERS_MAX]; /* a ring, by ticket */
    size_t limit;
    size_t reserved;
    size_t expected_in_shard;
    atomic_bool is_full;
    failure *error;
} seen_set;

void seen_init(seen_set *set, size_t workers, size_t limit, failure *error);

/* A guess at the number of keys, which saves the tables from growing step by step. Call it before
 * the first chunk's visit. */
void seen_expect(seen_set *set, size_t keys);

/* Judges the open records of chunk `ticket`: one whose key was seen is to be removed, and the
 * others kept. Once a chunk's keys do not fit, or it `ends_adding`, this is false for it and every
 * later one, whose records stay open. Every chunk must call. */
bool seen_visit(seen_set *set, seen_worker *own, uint64_t ticket, record_batch *records,
                bool ends_adding);

typedef enum { SEEN_NEVER, SEEN_ONCE, SEEN_MORE } seen_count;

/* For those later keys, once all chunks have called. In the order of their hashes they meet the
 * set's tables from end to end, which is many times faster than in the order of the input. */
seen_count seen_find(const seen_set *set, int64_t hash, const board_key *key);

void seen_free(seen_set *set);
