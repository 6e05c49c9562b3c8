#include "group/seen.h"

#include <stdlib.h>

/* A slot holds 26 bits of hash and a 38-bit reference. The hash bits alone place it in a table. */
#define TAG_BITS 26
#define REFERENCE_BITS (64 - TAG_BITS)
#define SLAB_BITS 16
#define SLAB_SIZE ((size_t)1 << SLAB_BITS)
#define LIMIT_MAX ((size_t)1 << 35)
#define PREFETCH_AHEAD 32
/* A kept key starts with its size, and this flag. */
#define REPEATED 0x80
/* A table is 1/2 to 4/5 full, and the old one exists beside it while it grows. */
#define SLOT_BYTES_PER_KEY 27
/* A table takes its expected size once one in this many of the expected keys has come. */
#define TRUSTED_SHARE 32

static size_t shard_of(int64_t hash) {
    return (uint64_t)hash % SEEN_SHARDS;
}

static uint64_t tag_of(int64_t hash) {
    return (uint64_t)hash >> REFERENCE_BITS << REFERENCE_BITS;
}

static size_t home_of(uint64_t tag, size_t size) {
    return (size_t)((tag >> REFERENCE_BITS) * size >> TAG_BITS);
}

static size_t after(size_t place, size_t size) {
    return place + 1 == size ? 0 : place + 1;
}

bool seen_init(seen_set *set, size_t limit, failure *error) {
    *set = (seen_set){.admission = TURNSTILE_INIT, .limit = MIN(limit, LIMIT_MAX), .error = error};
    for (size_t i = 0; i < SEEN_SHARDS; i++)
        set->shards[i].gate = TURNSTILE_INIT;
    /* Slab 0 stays unused, so that no slot in use is 0. Each worker may leave one nearly empty. */
    set->slab_count = 1;
    set->slabs = allocate(2 * set->limit / SLAB_SIZE + 4096, sizeof *set->slabs, error);
    if (set->slabs)
        set->slabs[0] = (char *)set;
    return set->slabs != NULL;
}

/* The expected keys are counted with their repeats, so they seldom all come. */
static size_t expected_size(const seen_set *set) {
    return set->expected_in_shard / 8 * 9 + 2;
}

static uint64_t *expected_table(const seen_set *set, const seen_shard *shard) {
    return set->expected_tables
               ? set->expected_tables + (size_t)(shard - set->shards) * expected_size(set)
               : NULL;
}

static void free_table(const seen_set *set, seen_shard *shard) {
    if (shard->slots != expected_table(set, shard))
        pages_unmap(shard->slots, shard->size * sizeof *shard->slots);
    shard->slots = NULL;
}

void seen_expect(seen_set *set, size_t keys) {
    if (keys > set->limit / 4 / SLOT_BYTES_PER_KEY)
        return;
    set->limit -= keys * SLOT_BYTES_PER_KEY;
    set->expected_in_shard = keys / SEEN_SHARDS;
    set->expected_tables = pages_map(SEEN_SHARDS * expected_size(set) * sizeof(uint64_t));
}

static bool make_room(const seen_set *set, seen_shard *shard, size_t more) {
    size_t keys = shard->count + more;
    if (5 * keys <= 4 * shard->size)
        return true;
    bool is_as_expected = set->expected_tables && keys >= set->expected_in_shard / TRUSTED_SHARE &&
                          5 * keys <= 4 * expected_size(set);
    size_t size = is_as_expected ? expected_size(set) : 2 * keys + 512;
    uint64_t *slots = is_as_expected ? expected_table(set, shard) : pages_map(size * sizeof *slots);
    if (!slots)
        return false;
    /* A page that is read before it is written faults twice. */
    for (size_t i = 0; i < size; i += 512)
        ((volatile uint64_t *)slots)[i] = 0;
    for (size_t i = 0; i < shard->size; i++) {
        uint64_t moved = shard->slots[i];
        size_t place = home_of(moved, size);
        if (!moved)
            continue;
        while (slots[place])
            place = after(place, size);
        slots[place] = moved;
    }
    free_table(set, shard);
    shard->slots = slots;
    shard->size = size;
    return true;
}

static char *key_at(const seen_set *set, uint64_t slot) {
    uint64_t reference = slot << TAG_BITS >> TAG_BITS;
    return set->slabs[reference >> SLAB_BITS] + reference % SLAB_SIZE;
}

/* Returns the key's reference, or 0 when out of memory. */
static uint64_t keep_key(seen_set *set, seen_worker *own, const seen_query *query) {
    if (own->room <= query->size) {
        char *slab = arena_take(&own->memory, SLAB_SIZE - BUFFER_SLACK);
        if (!slab)
            return 0;
        size_t number = set->slab_count++;
        set->slabs[number] = slab;
        own->next = number << SLAB_BITS;
        own->room = SLAB_SIZE - BUFFER_SLACK;
    }
    uint64_t reference = own->next;
    char *copy = set->slabs[reference >> SLAB_BITS] + reference % SLAB_SIZE;
    copy[0] = (char)query->size;
    span_copy(copy + 1, (span){query->key, query->size});
    __builtin_prefetch(copy + 512, 1);
    own->next += query->size + 1U;
    own->room -= query->size + 1U;
    return reference;
}

/* The slot that holds the key, or the free one where it belongs. */
static uint64_t *find_slot(const seen_set *set, const seen_shard *shard, const seen_query *query) {
    uint64_t tag = tag_of(query->hash);
    for (size_t place = home_of(tag, shard->size);; place = after(place, shard->size)) {
        uint64_t *slot = &shard->slots[place];
        if (!*slot)
            return slot;
        const char *key = tag_of((int64_t)*slot) == tag ? key_at(set, *slot) : NULL;
        if (key && ((uint8_t)key[0] & ~REPEATED) == query->size &&
            memcmp(key + 1, query->key, query->size) == 0)
            return slot;
    }
}

/* First the slot's cache line and the next, and later the key that the query probably repeats. Out
 * of line, GCC would drop this as having no effect. */
static ALWAYS_INLINE void prefetch(const seen_set *set, const seen_shard *shard,
                                   seen_query *const *queries, size_t count, size_t number) {
    if (number < count) {
        const uint64_t *home = &shard->slots[home_of(tag_of(queries[number]->hash), shard->size)];
        __builtin_prefetch(home);
        __builtin_prefetch(home + 3);
    }
    if (number - PREFETCH_AHEAD / 2 >= count)
        return;
    const seen_query *query = queries[number - PREFETCH_AHEAD / 2];
    uint64_t tag = tag_of(query->hash);
    size_t home = MIN(home_of(tag, shard->size), shard->size - 2);
    uint64_t slot = shard->slots[home + (tag_of((int64_t)shard->slots[home]) != tag)];
    /* Without a branch: slab 0 stands in where the tag differs. */
    const char *key = key_at(set, slot & -(uint64_t)(tag_of((int64_t)slot) == tag));
    __builtin_prefetch(key);
    __builtin_prefetch(key + query->size);
}

static void note_repeat(char *kept, seen_query *query) {
    query->was_seen = true;
    query->is_first_repeat = !(kept[0] & REPEATED);
    kept[0] = (char)(kept[0] | REPEATED);
}

static bool visit_shard(seen_set *set, seen_worker *own, seen_shard *shard,
                        seen_query *const *queries, size_t count, bool adding) {
    if (!count || !(adding || shard->slots))
        return true;
    if (adding && !make_room(set, shard, count))
        return false;
    for (size_t i = 0; i < PREFETCH_AHEAD; i++)
        prefetch(set, shard, queries, count, i);
    for (size_t i = 0; i < count; i++) {
        prefetch(set, shard, queries, count, i + PREFETCH_AHEAD);
        uint64_t *slot = find_slot(set, shard, queries[i]);
        if (*slot)
            note_repeat(key_at(set, *slot), queries[i]);
        if (*slot || !adding)
            continue;
        uint64_t reference = keep_key(set, own, queries[i]);
        if (!reference)
            return false;
        *slot = tag_of(queries[i]->hash) | reference;
        shard->count++;
    }
    return true;
}

static size_t cost_of(const seen_query *query) {
    return query->size + 1U + SLOT_BYTES_PER_KEY;
}

/* Reserves memory as if every key were new; what repeats did not need comes back with `refund`. */
static bool admit(seen_set *set, size_t cost, size_t refund) {
    set->reserved -= refund;
    set->is_full |= set->reserved + cost > set->limit;
    set->reserved += set->is_full ? 0 : cost;
    return !set->is_full;
}

bool seen_visit(seen_set *set, seen_worker *own, uint64_t ticket, seen_query *queries, size_t count,
                bool ends_adding) {
    size_t ends[SEEN_SHARDS + 1] = {0};
    size_t cost = 0;
    for (size_t i = 0; i < count; i++) {
        ends[shard_of(queries[i].hash) + 1]++;
        cost += cost_of(&queries[i]);
    }
    for (size_t i = 1; i < SEEN_SHARDS; i++)
        ends[i] += ends[i - 1];
    seen_query **ordered = (void *)buffer_reserve(&own->ordered, count * sizeof(seen_query *));
    if (!ordered)
        return fail_memory(set->error);
    for (size_t i = 0; i < count; i++)
        ordered[ends[shard_of(queries[i].hash)]++] = &queries[i];

    if (!turnstile_enter(&set->admission, ticket, set->error))
        return false;
    set->is_full |= ends_adding;
    bool adding = admit(set, cost, own->refund);
    turnstile_leave(&set->admission);
    for (size_t i = 0, begin = 0; i < SEEN_SHARDS; begin = ends[i++]) {
        seen_shard *shard = &set->shards[i];
        if (!turnstile_enter(&shard->gate, ticket, set->error))
            return false;
        if (!visit_shard(set, own, shard, ordered + begin, ends[i] - begin, adding))
            return fail_memory(set->error);
        turnstile_leave(&shard->gate);
    }
    own->refund = 0;
    for (size_t i = 0; adding && i < count; i++)
        own->refund += queries[i].was_seen * cost_of(&queries[i]);
    return adding;
}

void seen_free(seen_set *set) {
    for (size_t i = 0; i < SEEN_SHARDS; i++)
        free_table(set, &set->shards[i]);
    pages_unmap(set->expected_tables, SEEN_SHARDS * expected_size(set) * sizeof(uint64_t));
    set->expected_tables = NULL;
    free(set->slabs);
    set->slabs = NULL;
}

void seen_worker_free(seen_worker *own) {
    arena_free(&own->memory);
    buffer_free(&own->ordered);
}
