#include "dedup/seen.h"

#include "base/arena.h"

/* A slot holds the high half of a key's hash, which alone places it in a table, and the number of
 * its cell, from 1. A long key takes two cells. */
#define REPEATED ((uint64_t)1 << 31)
#define CELLS_MAX (REPEATED - 1)
#define CELL SHORT_KEY_SIZE
/* A table is 1/2 to 4/5 full, and the old one exists beside it while it grows. */
#define SLOT_BYTES_PER_KEY 20
/* A table takes its expected size once one in this many of the expected keys has come. */
#define TRUSTED_SHARE 32
/* The slot is fetched twice as far ahead as the cell that it points to. */
#define AHEAD 16

static size_t home_of(uint64_t hash, size_t size) {
    return (size_t)((hash >> 32) * size >> 32);
}

static bool has_tag(uint64_t slot, uint64_t hash) {
    return (slot ^ hash) >> 32 == 0;
}

void seen_init(seen_set *set, size_t workers, size_t limit, failure *error) {
    *set = (seen_set){.shard_count = 8, .admission = TURNSTILE_INIT, .error = error};
    while (set->shard_count < MIN(2 * workers, SEEN_SHARDS_MAX))
        set->shard_count *= 2;
    set->limit = MIN(limit, set->shard_count * (CELLS_MAX / 2) * CELL);
    for (size_t i = 0; i < set->shard_count; i++)
        set->shards[i].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void seen_expect(seen_set *set, size_t keys) {
    if (keys > set->limit / 4 / SLOT_BYTES_PER_KEY)
        return;
    set->limit -= keys * SLOT_BYTES_PER_KEY / 2;
    set->expected_in_shard = keys / set->shard_count;
}

static bool grow_table(const seen_set *set, seen_shard *shard, size_t keys) {
    /* The expected keys are counted with their repeats, so they seldom all come. */
    size_t expected = set->expected_in_shard / 4 * 5;
    size_t size = keys >= set->expected_in_shard / TRUSTED_SHARE && 5 * keys <= 4 * expected
                      ? expected
                      : 2 * keys + 512;
    uint64_t *slots = pages_map(size * sizeof *slots);
    if (!slots)
        return false;
    /* A page that is read before it is written faults twice. */
    for (size_t i = 0; i < size; i += 512)
        ((volatile uint64_t *)slots)[i] = 0;
    for (size_t i = 0; i < shard->size; i++) {
        size_t place = home_of(shard->slots[i], size);
        while (shard->slots[i] && slots[place])
            place = place + 1 == size ? 0 : place + 1;
        slots[place] |= shard->slots[i];
    }
    pages_unmap(shard->slots, shard->size * sizeof *slots);
    shard->slots = slots;
    shard->size = size;
    return true;
}

static bool make_room(const seen_set *set, seen_shard *shard, size_t more) {
    size_t cells = shard->cells_used + 2 * more + 2;
    if (cells * CELL > shard->cells_room &&
        !pages_grow(&shard->cells, &shard->cells_room,
                    MAX(2 * cells, MIN(TRUSTED_SHARE * cells, set->expected_in_shard + 2 * more)) *
                        CELL))
        return false;
    size_t keys = shard->count + more;
    return 5 * keys <= 4 * shard->size || grow_table(set, shard, keys);
}

static ALWAYS_INLINE bool is_same_key(const char *cell, const board_key *key) {
    return memcmp(cell, key, CELL) == 0 &&
           (!(key->state & STATE_IS_LONG) || memcmp(cell, key, sizeof *key) == 0);
}

/* The key's slot, or the empty one that it would take. */
static ALWAYS_INLINE uint64_t *find_slot(uint64_t *slots, size_t size, const char *cells,
                                         uint64_t hash, const board_key *key) {
    uint64_t *slot = &slots[home_of(hash, size)];
    while (*slot && !(has_tag(*slot, hash) && is_same_key(cells + (*slot & CELLS_MAX) * CELL, key)))
        slot = slot + 1 == slots + size ? slots : slot + 1;
    return slot;
}

seen_count seen_find(const seen_set *set, int64_t hash, const board_key *key) {
    const seen_shard *shard = &set->shards[(size_t)hash & (set->shard_count - 1)];
    uint64_t slot =
        shard->size ? *find_slot(shard->slots, shard->size, shard->cells, (uint64_t)hash, key) : 0;
    return slot & REPEATED ? SEEN_MORE : slot ? SEEN_ONCE : SEEN_NEVER;
}

/* `order` has 2 * AHEAD more numbers than `count`, which are only fetched for. */
static void visit_shard(seen_shard *shard, seen_worker *own, const uint32_t *order, size_t count) {
    const batch_key *keys = batch_keys(own->records);
    batch_place *places = batch_places(own->records);
    uint64_t *slots = shard->slots;
    char *cells = shard->cells;
    size_t size = shard->size;
    size_t used = shard->cells_used;
    size_t added = 0;
    uint64_t groups = 0;
    for (size_t i = 0; i < 2 * AHEAD; i++)
        __builtin_prefetch(&slots[home_of((uint64_t)keys[order[i]].hash, size)]);
    for (const uint32_t *end = order + count; order < end; order++) {
        __builtin_prefetch(&slots[home_of((uint64_t)keys[order[2 * AHEAD]].hash, size)]);
        uint64_t hash = (uint64_t)keys[order[AHEAD]].hash;
        const uint64_t *home = &slots[home_of(hash, size - 1)];
        uint64_t likely = home[!has_tag(*home, hash)];
        const char *twin = cells + (likely & CELLS_MAX & -(uint64_t)has_tag(likely, hash)) * CELL;
        __builtin_prefetch(twin);
        __builtin_prefetch(twin + CELL - 1);

        const board_key *key = &keys[*order].key;
        hash = (uint64_t)keys[*order].hash;
        uint64_t *slot = find_slot(slots, size, cells, hash, key);
        if (*slot) {
            places[*order].fate = FATE_REMOVE;
            groups += !(*slot & REPEATED);
            *slot |= REPEATED;
        } else {
            places[*order].fate = FATE_KEEP;
            *slot = hash >> 32 << 32 | ++used;
            memcpy(cells + used * CELL, key, CELL);
            if (key->state & STATE_IS_LONG)
                memcpy(cells + ++used * CELL, key->planes[1], sizeof key->planes[1]);
            added++;
        }
    }
    own->refund -= (used - shard->cells_used) * (CELL + SLOT_BYTES_PER_KEY);
    shard->groups += groups;
    shard->cells_used = used;
    shard->count += added;
}

/* Reserves memory as if every key were new; what repeats did not need comes back with `refund`. */
static bool admit(seen_set *set, seen_worker *own, size_t cost, bool ends_adding) {
    set->reserved -= own->refund;
    set->is_full |= ends_adding || set->reserved + cost > set->limit;
    own->refund = set->is_full ? 0 : cost;
    set->reserved += own->refund;
    return !set->is_full;
}

/* Returns the memory that the open records would take if all were new. */
static size_t order_by_shard(const seen_set *set, seen_worker *own) {
    const batch_key *keys = batch_keys(own->records);
    const batch_place *places = batch_places(own->records);
    size_t count = batch_count(own->records);
    size_t mask = set->shard_count - 1;
    /* Records that are not open count in one more shard, which nobody visits. */
    uint32_t *ends = memset(own->ends, 0, sizeof own->ends);
    size_t long_keys = 0;
    for (size_t i = 0; i < count; i++)
        ends[(places[i].fate ? mask + 1 : (size_t)keys[i].hash & mask) + 1]++;
    for (size_t i = 0; i < count; i++)
        long_keys += keys[i].key.state / STATE_IS_LONG;
    for (size_t i = 0; i <= mask; i++)
        ends[i + 1] += ends[i];
    uint32_t *order = (void *)buffer_reserve(&own->ordered, (count + 2 * AHEAD) * sizeof *order);
    if (!order)
        return fail_memory(set->error);
    for (uint32_t i = 0; i < count; i++)
        order[ends[places[i].fate ? mask + 1 : (size_t)keys[i].hash & mask]++] = i;
    memset(order + count, 0, 2 * AHEAD * sizeof *order);
    return (ends[mask] + long_keys) * (CELL + SLOT_BYTES_PER_KEY);
}

/* Brings a locked shard up to the chunk `ticket`, and unlocks it. */
static void catch_up(seen_set *set, size_t number, uint64_t ticket) {
    seen_shard *shard = &set->shards[number];
    for (; shard->next_ticket <= ticket && !failed(set->error); shard->next_ticket++) {
        seen_worker *next = set->queue[shard->next_ticket % WORKERS_MAX];
        size_t begin = number ? next->ends[number - 1] : 0;
        size_t count = next->ends[number] - begin;
        if (count && (make_room(set, shard, count) || fail_memory(set->error)))
            visit_shard(shard, next, BUFFER_ITEMS(uint32_t, &next->ordered) + begin, count);
    }
    pthread_mutex_unlock(&shard->lock);
}

bool seen_visit(seen_set *set, seen_worker *own, uint64_t ticket, record_batch *records,
                bool ends_adding) {
    own->records = records;
    size_t cost = set->is_full ? 0 : order_by_shard(set, own);
    if (!turnstile_enter(&set->admission, ticket, set->error))
        return false;
    bool adds = admit(set, own, cost, ends_adding);
    if (adds)
        set->queue[ticket % WORKERS_MAX] = own;
    turnstile_leave(&set->admission);
    /* A shard that is in use is left until the others are done. */
    uint64_t left = 0;
    for (size_t i = 0; adds && i < set->shard_count; i++) {
        if (pthread_mutex_trylock(&set->shards[i].lock) == 0)
            catch_up(set, i, ticket);
        else
            left |= (uint64_t)1 << i;
    }
    for (; left; left &= left - 1) {
        pthread_mutex_lock(&set->shards[__builtin_ctzll(left)].lock);
        catch_up(set, (size_t)__builtin_ctzll(left), ticket);
    }
    return adds;
}

void seen_free(seen_set *set) {
    for (seen_shard *shard = set->shards; set->shard_count; set->shard_count--, shard++) {
        pages_unmap(shard->slots, shard->size * sizeof *shard->slots);
        pages_unmap(shard->cells, shard->cells_room);
    }
}
