#include "sort/partitions.h"
#include "base/varint.h"

#include <stdlib.h>
#include <zstd.h>

#define BLOCK_MIN (512)
#define BLOCK_MAX (32 * KIB)
#define STORED_BLOCK (64 * KIB)
/* zstd's faster levels save too little, and its slower ones double the time of a job. */
#define LEVEL (-3)
#define LOAD_STEP (64 * KIB)
/* Each band may leave a huge page partly used. */
#define BAND_MEMORY_MIN (32 * MIB)

struct block {
    block *next;
    size_t size; /* the capacity, until the block is closed */
    char entries[];
};

/* A spill writes every bucket in turn; the extents hold the offset of each, and the end. */
static const uint64_t *extents_of(const partitions *all, const scatter *own, size_t spill_number) {
    return BUFFER_ITEMS(uint64_t, &own->extents) + spill_number * (all->count + 1);
}

static size_t spill_count(const partitions *all, const scatter *own) {
    return BUFFER_COUNT(uint64_t, &own->extents) / (all->count + 1);
}

static size_t band_of(const partitions *all, size_t part) {
    return part * all->bands / all->count;
}

static size_t memory_used(const scatter *own) {
    size_t used = 0;
    for (size_t band = 0; band < BANDS_MAX; band++)
        used += own->blocks[band].used;
    return used;
}

static void for_each_band(scatter *own, void (*call)(arena *blocks)) {
    for (size_t band = 0; band < BANDS_MAX; band++)
        call(&own->blocks[band]);
}

bool partitions_init(partitions *all, size_t count, size_t workers, size_t memory,
                     const char *folder, failure *error) {
    *all = (partitions){.count = count,
                        .share = memory / workers,
                        .scatters = allocate(workers, sizeof(scatter), error),
                        .error = error};
    all->bands = MIN(MAX(all->share / BAND_MEMORY_MIN, 1), BANDS_MAX);
    while (!failed(error) && all->workers < workers)
        all->scatters[all->workers++] = (scatter){.buckets = allocate(count, sizeof(bucket), error),
                                                  .file = spill_new(folder, error)};
    return !failed(error);
}

static span block_entries(const bucket *home, const block *of) {
    return of == home->last ? span_between(of->entries, home->next) : (span){of->entries, of->size};
}

/* On disk a run of blocks is its two sizes, there and in memory, and then its packed entries. Each
 * has its order as the step from the one before, which is small, and its sizes as varints. */
typedef uint32_t block_sizes[2];

static size_t packed_most(size_t size) {
    return size / 4 * 5 + 32;
}

static char *pack_block(const partitions *all, span entries, uint64_t *last_order, char *to) {
    uint64_t order = *last_order;
    for (const char *at = entries.data; at < span_end(entries);
         at += entry_size((const entry *)at)) {
        const entry *next = (const entry *)at;
        to = varint_put(varint_put(varint_put(to, next->order - order), next->key_size),
                        next->payload_size);
        order = next->order;
        to = span_copy(to, (span){at, all->code_of ? 0 : sizeof next->sort_code});
        to = span_copy(to, span_from(entry_bytes(next), sizeof *next));
    }
    *last_order = order;
    return to;
}

/* Writes a run of a bucket's blocks, and takes those off it. */
static bool spill_blocks(const partitions *all, scatter *own, bucket *home) {
    size_t held = 0;
    block *end = home->first;
    for (; end && held < STORED_BLOCK; end = end->next)
        held += block_entries(home, end).size;
    size_t most = ZSTD_compressBound(packed_most(held));
    buffer_reset(&own->packed);
    char *start = buffer_reserve(&own->packed, sizeof(block_sizes) + (1 + all->compresses) * most);
    if (!start || (all->compresses && !own->compressor && !(own->compressor = ZSTD_createCCtx())))
        return fail_memory(all->error);
    char *body = start + sizeof(block_sizes);
    char *packed = body + all->compresses * most;
    char *to = packed;
    for (uint64_t order = 0; home->first != end; home->first = home->first->next)
        to = pack_block(all, block_entries(home, home->first), &order, to);
    size_t size = (size_t)(to - packed);
    if (all->compresses &&
        ZSTD_isError(size = ZSTD_compressCCtx(own->compressor, body, most, packed, size, LEVEL)))
        return fail_memory(all->error);
    memcpy(start, (block_sizes){(uint32_t)size, (uint32_t)held}, sizeof(block_sizes));
    return spill_append(&own->file, span_between(start, body + size));
}

static bool decompress_block(span *stored, size_t most, buffer *room) {
    char *to = buffer_reserve(room, most);
    *stored = (span){to, to ? ZSTD_decompress(to, most, stored->data, stored->size) : 0};
    return to && !ZSTD_isError(stored->size);
}

static void unpack_block(const partitions *all, span packed, char *entries) {
    char *to = entries;
    uint64_t order = 0;
    for (const char *at = packed.data; at < span_end(packed);) {
        entry *next = (entry *)to;
        next->order = order += varint_take(&at);
        size_t key_size = next->key_size = (uint32_t)varint_take(&at);
        size_t size = key_size + (next->payload_size = (uint32_t)varint_take(&at));
        if (!all->code_of) {
            memcpy(to, at, sizeof next->sort_code);
            at += sizeof next->sort_code;
        }
        to = span_copy(to + sizeof *next, (span){at, size});
        at += size;
    }
    for (; all->code_of && entries < to; entries += entry_size((entry *)entries))
        ((entry *)entries)->sort_code = all->code_of(all->code_context, (entry *)entries);
}

static bool spill_all(partitions *all, scatter *own) {
    for (size_t part = 0; part < all->count; part++) {
        bucket *home = &own->buckets[part];
        BUFFER_PUSH(&own->extents, &(uint64_t){spill_size(&own->file)});
        while (home->first)
            if (!spill_blocks(all, own, home))
                return false;
        *home = (bucket){0};
    }
    BUFFER_PUSH(&own->extents, &(uint64_t){spill_size(&own->file)});
    for_each_band(own, arena_reset);
    buffer_free(&own->packed);
    return buffer_ok(&own->extents, all->error);
}

bool partitions_open_block(partitions *all, scatter *own, bucket *full, size_t least) {
    if (failed(all->error) || (memory_used(own) > all->share && !spill_all(all, own)))
        return false;
    /* Blocks double, so that a small job touches little memory. */
    size_t largest = MIN(MAX(all->share / all->count / 8, BLOCK_MIN), BLOCK_MAX);
    size_t size = MAX(least, full->last ? MIN(2 * full->last->size, largest) : BLOCK_MIN);
    block *opened = arena_take(&own->blocks[band_of(all, (size_t)(full - own->buckets))],
                               sizeof *opened + size);
    if (!opened)
        return fail_memory(all->error);
    *opened = (block){.size = size};
    if (full->last) {
        full->last->size -= full->room;
        full->last->next = opened;
    }
    *full = (bucket){opened->entries, size, full->first ? full->first : opened, opened};
    return true;
}

static void spill_rest(void *context, size_t worker, size_t task) {
    (void)worker;
    partitions *all = context;
    spill_all(all, &all->scatters[task]);
    for_each_band(&all->scatters[task], arena_free);
}

size_t partitions_close(partitions *all) {
    size_t held = 0;
    bool any_spilled = false;
    for (size_t i = 0; i < all->workers; i++) {
        held += memory_used(&all->scatters[i]);
        any_spilled |= all->scatters[i].extents.size > 0;
    }
    if (!any_spilled)
        return held;
    workers_for(all->workers, all->workers, spill_rest, all, all->error);
    return 0;
}

static bool load_extent(const partitions *all, spill_cursor from, sorter *into) {
    block_sizes sizes;
    buffer unpacked = {0};
    for (const char *at; from.next < from.end || from.taken < from.window.size;) {
        if (!(at = spill_peek(&from, sizeof sizes)))
            break;
        memcpy(sizes, at, sizeof sizes);
        spill_skip(&from, sizeof sizes);
        span packed = {spill_peek(&from, sizes[0]), sizes[0]};
        char *room = packed.data ? sorter_take_room(into, sizes[1]) : NULL;
        if (!room ||
            (all->compresses && !decompress_block(&packed, packed_most(sizes[1]), &unpacked) &&
             !fail_memory(all->error)))
            break;
        unpack_block(all, packed, room);
        spill_skip(&from, sizes[0]);
        if (!sorter_lend(into, (span){room, sizes[1]}))
            break;
    }
    BUFFERS_FREE(&from.window, &unpacked);
    return !failed(all->error);
}

bool partitions_load(const partitions *all, size_t part, sorter *into) {
    for (size_t i = 0; i < all->workers; i++) {
        const scatter *own = &all->scatters[i];
        for (size_t number = 0; number < spill_count(all, own); number++) {
            const uint64_t *extent = extents_of(all, own, number) + part;
            if (!load_extent(all, spill_cursor_at(&own->file, extent[0], extent[1], LOAD_STEP),
                             into))
                return false;
        }
        const bucket *home = &own->buckets[part];
        for (const block *next = home->first; next; next = next->next)
            if (!sorter_lend(into, block_entries(home, next)))
                return false;
    }
    return true;
}

void partitions_release(partitions *all, size_t part) {
    size_t band = band_of(all, part);
    size_t first = (band * all->count + all->bands - 1) / all->bands;
    size_t end = ((band + 1) * all->count + all->bands - 1) / all->bands;
    if (++all->parts_released[band] == end - first)
        for (size_t i = 0; i < all->workers; i++)
            arena_free(&all->scatters[i].blocks[band]);
}

void partitions_release_all(partitions *all) {
    for (size_t i = 0; i < all->workers; i++)
        spill_clear(&all->scatters[i].file);
}

void partitions_free(partitions *all) {
    for (scatter *own = all->scatters; all->workers--; own++) {
        free(own->buckets);
        for_each_band(own, arena_free);
        spill_free(&own->file);
        BUFFERS_FREE(&own->extents, &own->packed);
        ZSTD_freeCCtx(own->compressor);
    }
    free(all->scatters);
    *all = (partitions){0};
}
