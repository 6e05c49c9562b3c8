#include "dedup/merged_store.h"

/* A chunk's values are read all at once, so any that are longer than this lie apart. */
#define SHORT_MAX 256

/* In the file, a record's values follow one of these; for long ones, their offset does. */
typedef struct __attribute__((packed, may_alias)) {
    uint32_t number; /* of its record in the chunk */
    uint32_t size;
    uint64_t count;
} merged_head;

static size_t stored_size(const merged_head *head) {
    return head->size > SHORT_MAX ? sizeof(uint64_t) : head->size;
}

/* An entry's key. */
typedef struct __attribute__((packed, may_alias)) {
    uint32_t number;
    uint64_t count;
} merged_key;

bool merged_init(merged_store *all, fendex_job *job, size_t chunks, size_t memory) {
    /* No partition may end inside a chunk. */
    all->shift = (unsigned)MIN(__builtin_clzll(chunks | 1), 56);
    all->stored = chunk_store_new(job->options.tmp, &job->error);
    return grouping_init(&all->scattered, job, PARTITIONS, memory);
}

void merged_add(merged_store *all, size_t worker, uint64_t taker, uint64_t giver, uint64_t count,
                span values) {
    uint64_t chunk_number = (taker >> NUMBER_BITS) - 1;
    merged_key key = {(uint32_t)(taker % (1U << NUMBER_BITS)), count};
    /* The low bits only spread a chunk's entries, which makes them quick to sort. */
    uint64_t place =
        chunk_number << all->shift | key.number * 0x9E3779B97F4A7C15ULL >> (64 - all->shift);
    grouping_add(&all->scattered, worker, (int64_t)place, giver,
                 (span){(const char *)&key, sizeof key}, values);
}

static void store_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)worker, (void)part;
    merged_store *all = context;
    failure *error = all->stored.file.error;
    buffer merged = {0};
    value_merger merger = {0};
    for (const entry *next = sorter_next(sorted); next;) {
        int64_t place = next->sort_code;
        merged_key key = *(const merged_key *)entry_key(next).data;
        for (merger_clear(&merger);
             next && next->sort_code == place &&
             ((const merged_key *)entry_key(next).data)->number == key.number;
             next = sorter_next(sorted))
            merger_add(&merger, entry_payload(next));
        BUFFER_ADD(merged_head, &merged, key.number, (uint32_t)merger.first.size, key.count);
        if (merger.first.size > RECORD_MAX)
            fail(error, FENDEX_BAD_INPUT,
                 "--fill would join over 16 MiB in one record, which fendex could not read; carry "
                 "less with --columns");
        if (merger.first.size > SHORT_MAX)
            BUFFER_PUSH(&merged,
                        &(uint64_t){chunk_store_put(&all->stored, NO_CHUNK, &merger.first)});
        else
            buffer_append(&merged, buffer_span(&merger.first));
        if (!next || (uint64_t)(next->sort_code ^ place) >> all->shift) {
            chunk_store_put(&all->stored, (uint64_t)place >> all->shift, &merged);
            merged.size = 0;
        }
    }
    buffer_ok(&merger.first, error);
    buffer_free(&merger.first);
    buffer_free(&merger.slots);
    buffer_free(&merged);
}

bool merged_sort(merged_store *all) {
    all->scattered.is_quiet = true;
    return grouping_run(&all->scattered, store_partition, all);
}

bool merged_load(const merged_store *all, uint64_t ticket, size_t records, chunk_merged *into) {
    into->places.size = 0;
    into->stored = &all->stored;
    size_t *places = buffer_extend(&into->places, records * sizeof *places);
    if (!places)
        return fail_memory(all->stored.file.error);
    memset(places, 0, records * sizeof *places);
    if (!chunk_store_get(&all->stored, ticket, &into->bytes))
        return false;
    for (size_t at = 0; at < into->bytes.size;) {
        const merged_head *head = (const merged_head *)(into->bytes.data + at);
        places[head->number] = at + sizeof *head;
        at += sizeof *head + stored_size(head);
    }
    return true;
}

span merged_of(chunk_merged *merged, size_t number, uint64_t *count) {
    size_t place = merged->places.size ? BUFFER_ITEMS(size_t, &merged->places)[number] : 0;
    if (!place)
        return span_of("");
    const merged_head *head = (const merged_head *)(merged->bytes.data + place) - 1;
    *count = head->count;
    if (head->size <= SHORT_MAX)
        return (span){merged->bytes.data + place, head->size};
    uint64_t offset;
    memcpy(&offset, head + 1, sizeof offset);
    return chunk_store_read(merged->stored, offset, head->size, &merged->long_one)
               ? buffer_span(&merged->long_one)
               : span_of("");
}

void chunk_merged_free(chunk_merged *freed) {
    buffer_free(&freed->bytes);
    buffer_free(&freed->places);
    buffer_free(&freed->long_one);
}

void merged_free(merged_store *freed) {
    grouping_free(&freed->scattered);
    chunk_store_free(&freed->stored);
}
