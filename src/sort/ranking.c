#include "sort/ranking.h"
#include "sort/rank.h"

#define CARRIED_MAX (4 * KIB)
#define SAMPLES_PER_RANGE 16
#define SAMPLES_MAX (RANK_RANGES * SAMPLES_PER_RANGE)

/* Each carried occurrence follows its size. */
typedef uint32_t packed_size;

bool ranking_init(ranking *order, fendex_job *job, size_t memory) {
    *order = (ranking){.job = job, .is_sampling = true};
    order->workers = WORKER_POOL(ranking_worker, job);
    for (EACH_WORKER(ranking_worker, own, order->workers))
        own->large = spill_new(job->options.tmp, &job->error);
    return order->workers && grouping_init(&order->ranked, job, RANK_RANGES, memory);
}

typedef struct {
    uint64_t count;
    size_t size;
    char key[FENDEX_KEY_CAPACITY];
} bound;

static int compare_to_bound(uint64_t count, span key, const bound *other) {
    if (count != other->count)
        return count > other->count ? -1 : 1;
    return span_compare(key, (span){other->key, other->size});
}

static int in_report_order(const void *first, const void *second) {
    const bound *one = first;
    return compare_to_bound(one->count, (span){one->key, one->size}, second);
}

void ranking_end_sample(ranking *order) {
    bound *bounds = BUFFER_ITEMS(bound, &order->bounds);
    size_t samples = buffer_sort(&order->bounds, sizeof *bounds, in_report_order);
    size_t kept = 0;
    for (size_t i = SAMPLES_PER_RANGE; i < samples; i += SAMPLES_PER_RANGE)
        bounds[kept++] = bounds[i];
    order->bounds.size = kept * sizeof *bounds;
    memset(order->bound_ranks, 0xFF, sizeof order->bound_ranks);
    for (size_t i = 0; i < kept; i++) {
        span key = {bounds[i].key, bounds[i].size};
        order->bound_ranks[i] = report_rank(bounds[i].count, key);
        if (i && bounds[i - 1].count == bounds[i].count)
            order->shared[i] =
                (uint8_t)(1 + span_common_prefix(span_head(key, strcspn(key.data, " ")),
                                                 (span){bounds[i - 1].key, bounds[i - 1].size}));
    }
    order->is_sampling = false;
    buffer_ok(&order->bounds, &order->job->error);
}

static void end_occurrence(ranking *order, ranking_worker *own, const char *end) {
    char *start = own->carried.data + own->carried.size;
    packed_size size = (packed_size)((size_t)(end - start) - sizeof size);
    memcpy(start, &size, sizeof size);
    buffer_end_at(&own->carried, end);
    if (own->carried.size > CARRIED_MAX) {
        if (!order->is_sampling)
            spill_append(&own->large, buffer_span(&own->carried));
        buffer_reset(&own->carried);
    }
}

void ranking_add_packed(ranking *order, size_t worker, span packed) {
    ranking_worker *own = &order->workers[worker];
    char *room = buffer_reserve(&own->carried, sizeof(packed_size) + packed.size);
    if (room)
        end_occurrence(order, own, span_copy(room + sizeof(packed_size), packed));
}

void ranking_add(ranking *order, size_t worker, const occurrence *added) {
    ranking_worker *own = &order->workers[worker];
    char *room = buffer_reserve(&own->carried, sizeof(packed_size) + occurrence_packed_most(added));
    if (room)
        end_occurrence(order, own, occurrence_pack(room + sizeof(packed_size), added));
}

void ranking_drop_group(ranking *order, size_t worker) {
    ranking_worker *own = &order->workers[worker];
    own->carried.size = 0;
    own->large_begin = spill_size(&own->large);
}

static size_t range_of(const ranking *order, uint64_t count, span key) {
    uint64_t rank = report_rank(count, key);
    size_t low = 0;
    for (size_t step = RANK_RANGES / 2; step; step /= 2)
        low += step & -(size_t)(order->bound_ranks[low + step - 1] < rank); /* no branch to miss */
    size_t high = order->bound_ranks[low] == rank ? BUFFER_COUNT(bound, &order->bounds) : low;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_to_bound(count, key, &BUFFER_ITEMS(bound, &order->bounds)[middle]) < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* An entry's payload is its count, and then 0 and its occurrences, or 1 + the number of the worker
 * that has them in its spill, and where. */
void ranking_end_group(ranking *order, size_t worker, int64_t id, span key, uint64_t count) {
    ranking_worker *own = &order->workers[worker];
    if (order->is_sampling) {
        bound sample = {.count = count, .size = key.size};
        span_copy(sample.key, key);
        if (BUFFER_COUNT(bound, &order->bounds) < SAMPLES_MAX)
            BUFFER_PUSH(&order->bounds, &sample);
        ranking_drop_group(order, worker);
        return;
    }
    size_t range = range_of(order, count, key);
    size_t shared = order->shared[range];
    uint64_t rank =
        (uint64_t)range << RANK_BITS |
        (shared ? rank_among_equals(span_from(key, shared - 1)) : report_rank(count, key));
    span carried = buffer_span(&own->carried);
    open_entry opened;
    char *to =
        partitions_start_entry(&order->ranked.scattered, worker, (int64_t)hash_rank((int64_t)rank),
                               (uint64_t)id, key, 4 * VARINT_MAX + carried.size, &opened);
    if (!to || !buffer_ok(&own->carried, &order->job->error))
        return;
    to = varint_put(to, count);
    if (spill_size(&own->large) == own->large_begin) {
        to = span_copy(varint_put(to, 0), carried);
    } else {
        spill_append(&own->large, carried);
        to = varint_put(varint_put(varint_put(to, 1 + worker), own->large_begin),
                        spill_size(&own->large));
    }
    partitions_end_entry(&opened, to);
    own->in_range[range]++;
    ranking_drop_group(order, worker);
}

bool ranking_close(ranking *order) {
    for (size_t range = 0; range < RANK_RANGES; range++) {
        order->first_ranks[range + 1] = order->first_ranks[range];
        for (EACH_WORKER(ranking_worker, own, order->workers))
            order->first_ranks[range + 1] += own->in_range[range];
    }
    order->ranked.is_quiet = true;
    return grouping_close(&order->ranked);
}

void ranking_free(ranking *freed) {
    for (EACH_WORKER(ranking_worker, own, freed->workers))
        spill_free(&own->large);
    WORKER_POOL_FREE(freed->workers, &freed->workers->carried);
    buffer_free(&freed->bounds);
    grouping_free(&freed->ranked);
}

void ranked_group_open(const ranking *order, const entry *ranked, ranked_group *group) {
    const char *at = entry_payload(ranked).data;
    *span_copy(group->key, entry_key(ranked)) = '\0';
    group->position = (fendex_position){(int64_t)ranked->order, group->key, varint_take(&at)};
    uint64_t holder = varint_take(&at);
    group->carried = span_between(at, holder ? at : span_end(entry_payload(ranked)));
    group->large.from = NULL;
    if (holder) {
        uint64_t begin = varint_take(&at);
        group->large =
            spill_cursor_at(&order->workers[holder - 1].large, begin, varint_take(&at), 64 * KIB);
    }
}

static span next_large(spill_cursor *cursor) {
    packed_size size = 0;
    const char *at = spill_peek(cursor, sizeof size);
    if (at)
        memcpy(&size, at, sizeof size);
    if (!at || !(at = spill_peek(cursor, sizeof size + size))) {
        buffer_free(&cursor->window);
        return (span){0};
    }
    spill_skip(cursor, sizeof size + size);
    return (span){at + sizeof size, size};
}

span ranked_group_next(ranked_group *group) {
    if (!group->carried.size)
        return group->large.from ? next_large(&group->large) : (span){0};
    packed_size size;
    memcpy(&size, group->carried.data, sizeof size);
    span packed = {group->carried.data + sizeof size, size};
    group->carried = span_from(group->carried, sizeof size + size);
    return packed;
}
