#include "dedup/merged_values.h"

#include <stdlib.h>

typedef struct gift_extent {
    uint64_t offset;
    uint64_t size;
} gift_extent;

/* A chunk's gifts are read all at once, so any that is longer than this lies apart. */
#define SHORT_GIFT_MAX 256

/* In the file, each gift follows one of these; for a long one, its offset does. */
typedef struct __attribute__((packed, may_alias)) {
    uint32_t number; /* of its record in the chunk */
    uint32_t size;
    uint64_t count;
} gift_head;

static size_t stored_size(const gift_head *head) {
    return head->size > SHORT_GIFT_MAX ? sizeof(uint64_t) : head->size;
}

/* An entry's key. */
typedef struct __attribute__((packed, may_alias)) {
    uint32_t number;
    uint64_t count;
} gift_key;

bool gifts_init(gift_store *all, fendex_job *job, uint64_t first_ticket, size_t chunks,
                size_t memory) {
    /* No partition may end inside a chunk. */
    *all = (gift_store){
        job, .first_ticket = first_ticket, .shift = (unsigned)MIN(__builtin_clzll(chunks | 1), 56),
        .storing = PTHREAD_MUTEX_INITIALIZER, .file = spill_new(job->options.tmp, &job->error)};
    all->extents = allocate(chunks, sizeof *all->extents, &job->error);
    return all->extents && grouping_init(&all->scattered, job, PARTITIONS, memory);
}

void gifts_add(gift_store *all, size_t worker, uint64_t taker, uint64_t giver, uint64_t count,
               span gift) {
    uint64_t chunk_number = (taker >> NUMBER_BITS) - 1 - all->first_ticket;
    gift_key key = {(uint32_t)(taker % (1U << NUMBER_BITS)), count};
    /* The low bits only spread a chunk's entries, which makes them quick to sort. */
    uint64_t place =
        chunk_number << all->shift | key.number * 0x9E3779B97F4A7C15ULL >> (64 - all->shift);
    grouping_add(&all->scattered, worker, (int64_t)place, giver,
                 (span){(const char *)&key, sizeof key}, gift);
}

static gift_extent store(gift_store *all, const buffer *bytes) {
    pthread_mutex_lock(&all->storing);
    gift_extent extent = {spill_size(&all->file), bytes->size};
    if (buffer_ok(bytes, &all->job->error))
        spill_append(&all->file, buffer_span(bytes));
    pthread_mutex_unlock(&all->storing);
    return extent;
}

static void store_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)worker, (void)part;
    gift_store *all = context;
    buffer gifts = {0};
    joint_offer joint = {0};
    for (const entry *next = sorter_next(sorted); next;) {
        int64_t place = next->sort_code;
        gift_key key = *(const gift_key *)entry_key(next).data;
        for (joint_clear(&joint); next && next->sort_code == place &&
                                  ((const gift_key *)entry_key(next).data)->number == key.number;
             next = sorter_next(sorted))
            joint_add(&joint, entry_payload(next));
        BUFFER_ADD(gift_head, &gifts, key.number, (uint32_t)joint.first.size, key.count);
        if (joint.first.size > RECORD_MAX)
            fail(&all->job->error, FENDEX_BAD_INPUT,
                 "--fill would join over 16 MiB in one record, which fendex could not read; carry "
                 "less with --columns");
        if (joint.first.size > SHORT_GIFT_MAX)
            BUFFER_PUSH(&gifts, &(uint64_t){store(all, &joint.first).offset});
        else
            buffer_append(&gifts, buffer_span(&joint.first));
        if (!next || (uint64_t)(next->sort_code ^ place) >> all->shift) {
            all->extents[(uint64_t)place >> all->shift] = store(all, &gifts);
            gifts.size = 0;
        }
    }
    buffer_ok(&joint.first, &all->job->error);
    joint_free(&joint);
    buffer_free(&gifts);
}

bool gifts_sort(gift_store *all) {
    all->scattered.is_quiet = true;
    bool done = grouping_close(&all->scattered) &&
                grouping_visit(&all->scattered, 0, PARTITIONS, all->job->options.threads,
                               store_partition, all);
    grouping_free(&all->scattered);
    return done;
}

bool gifts_load(const gift_store *all, uint64_t ticket, size_t records, chunk_gifts *into) {
    gift_extent extent = all->extents[ticket - all->first_ticket];
    buffer_reset(&into->bytes);
    into->places.size = 0;
    into->file = &all->file;
    char *bytes = buffer_extend(&into->bytes, extent.size);
    size_t *places = buffer_extend(&into->places, records * sizeof *places);
    if (!bytes || !places)
        return fail_memory(&all->job->error);
    memset(places, 0, records * sizeof *places);
    if (extent.size && !spill_read(&all->file, extent.offset, bytes, extent.size))
        return false;
    for (size_t at = 0; at < extent.size;) {
        const gift_head *head = (const gift_head *)(bytes + at);
        places[head->number] = at + sizeof *head;
        at += sizeof *head + stored_size(head);
    }
    return true;
}

span gift_of(chunk_gifts *gifts, size_t number, uint64_t *count) {
    size_t place = gifts->places.size ? BUFFER_ITEMS(size_t, &gifts->places)[number] : 0;
    if (!place)
        return span_of("");
    const gift_head *head = (const gift_head *)(gifts->bytes.data + place) - 1;
    *count = head->count;
    if (head->size <= SHORT_GIFT_MAX)
        return (span){gifts->bytes.data + place, head->size};
    uint64_t offset;
    memcpy(&offset, head + 1, sizeof offset);
    buffer_reset(&gifts->long_one);
    char *room = buffer_extend(&gifts->long_one, head->size);
    return buffer_ok(&gifts->long_one, gifts->file->error) &&
                   spill_read(gifts->file, offset, room, head->size)
               ? buffer_span(&gifts->long_one)
               : span_of("");
}

void chunk_gifts_free(chunk_gifts *freed) {
    buffer_free(&freed->bytes);
    buffer_free(&freed->places);
    buffer_free(&freed->long_one);
}

void gifts_free(gift_store *freed) {
    grouping_free(&freed->scattered);
    if (freed->job)
        spill_free(&freed->file);
    free(freed->extents);
}
