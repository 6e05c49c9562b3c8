#include "index/build/growth.h"

#include "index/store/recipe.h"
#include "job/worker_pool.h"

#define NO_PART ((held_part){.next_order = UINT64_MAX, .next_game = UINT64_MAX})

typedef struct growth_worker {
    const source *from;
    const source_info *held; /* NULL where the source cannot have grown */
    uint64_t size;           /* of that */
    bool straddles;
    held_part seen; /* in the current chunk */
    cache_gap gap;
} growth_worker;

bool growth_init(growth *all) {
    return (all->workers = WORKER_POOL(growth_worker, all->sources->job));
}

static void find_held(const source_list *sources, growth_worker *own) {
    const input *in = &own->from->in;
    uint64_t id = source_list_find_path(sources, in->name, UINT64_MAX);
    const source_info *held = id ? catalog_source(sources->contents, id) : NULL;
    own->size = held ? recipe_number(held->recipe, "bytes") : 0;
    bool may_be_longer = in->text || (uint64_t)in->status.st_size > own->size;
    own->held = held && held->recipe && !held->slice && !in->is_table && may_be_longer &&
                        path_descriptor(in->name, 0) < 0
                    ? held
                    : NULL;
}

/* Where the held part ends within the chunk, its records are taken one by one. */
static void start_chunk(scan_worker *worker) {
    growth *all = scan_context(worker);
    growth_worker *own = &all->workers[worker->number];
    const claimed_chunk *current = &worker->current;
    if (own->from != current->from) {
        own->from = current->from;
        find_held(all->sources, own);
    }
    own->seen = NO_PART;
    own->straddles = own->held && current->offset < own->size &&
                     current->offset + claimed_text(current).size > own->size;
    worker->records.batch = NULL;
    if (!own->straddles)
        all->watched.start_chunk(worker);
}

/* Whether these bytes start in the held part. */
static bool see(growth_worker *own, const claimed_chunk *current, span raw) {
    span text = claimed_text(current);
    uintptr_t held = own->size - current->offset;
    uintptr_t start = (uintptr_t)raw.data - (uintptr_t)text.data;
    while (raw.size && !has_trait(current->from, FORM_IS_BINARY) && is_space(span_end(raw)[-1]))
        raw.size--;
    own->seen.is_torn |= start > text.size || (start < held && start + raw.size > held);
    return start < held;
}

static void see_record(growth_worker *own, const scan_worker *worker, const record *read) {
    if (!own->held || (!own->straddles && worker->current.offset < own->size))
        return;
    if (!own->straddles || !see(own, &worker->current, read->raw)) {
        own->seen.next_order = MIN(own->seen.next_order, worker->next_order);
        own->seen.next_game = MIN(own->seen.next_game, read->game.number);
    } else if (read->game.kind == STEP_RECORD) {
        source_counts_add(&own->seen.counts,
                          &(source_counts){1 + read->game.later, 0,
                                           (read->dropped & DROPPED_EP) != 0,
                                           (read->dropped & DROPPED_CASTLING) != 0});
    }
}

static growth_worker *own_part_of(const scan_worker *worker) {
    return &((growth *)scan_context(worker))->workers[worker->number];
}

static void accept(scan_worker *worker, const record *read) {
    see_record(own_part_of(worker), worker, read);
    ((growth *)scan_context(worker))->watched.accept(worker, read);
}

static void reject(scan_worker *worker, const rejection *rejected) {
    growth_worker *own = own_part_of(worker);
    if (own->straddles && see(own, &worker->current, rejected->raw))
        own->seen.counts.rejected += !rejected->continues;
}

static void set_aside(scan_worker *worker, const record *aside, aside_kind kind) {
    (void)kind;
    if (own_part_of(worker)->straddles)
        see(own_part_of(worker), &worker->current, aside->raw);
}

/* Adds a chunk to the digest of the held part, and is true once that is whole and the same. */
static bool digest_held(growth *all, const growth_worker *own, const claimed_chunk *current) {
    span held = span_head(claimed_text(current), own->size - current->offset);
    bool is_whole = current->offset + held.size == own->size;
    digest_append(&all->digest, current->from, held, is_whole);
    char text[DIGEST_DIGITS + 1];
    digest_write(all->digest.sum, text);
    return buffer_ok(&all->digest.waiting, &all->sources->job->error) && is_whole &&
           strcmp(text, own->held->digest) == 0;
}

static void commit(scan_worker *worker) {
    growth *all = scan_context(worker);
    const growth_worker *own = own_part_of(worker);
    const claimed_chunk *current = &worker->current;
    if (current->starts_source) {
        BUFFER_PUSH(&all->parts, &NO_PART);
        buffer_free(&all->digest.waiting);
        all->digest = (running_digest){0};
    }
    if (!own->held || !buffer_ok(&all->parts, &all->sources->job->error))
        return;
    held_part *part = &BUFFER_ITEMS(held_part, &all->parts)[current->from->number - 1];
    if (current->offset < own->size || current->starts_source)
        part->is_start = digest_held(all, own, current);

    held_part seen = own->seen;
    if (current->offset >= own->size)
        seen.next_order = worker->owner->sink.first_order + record_order(current->ticket, 0);
    else if (!own->straddles)
        seen.counts = worker->counts;
    source_counts_add(&part->counts, &seen.counts);
    part->is_torn |= seen.is_torn;
    part->next_order = MIN(part->next_order, seen.next_order);
    part->next_game = MIN(part->next_game, seen.next_game);
}

void growth_watch(growth *all, scan_sink *sink) {
    all->watched = *sink;
    sink->start_chunk = start_chunk;
    sink->accept = accept;
    sink->reject = reject;
    sink->set_aside = set_aside;
    sink->commit = commit;
}

void growth_free(growth *freed) {
    worker_pool_free(freed->workers);
    BUFFERS_FREE(&freed->parts, &freed->digest.waiting);
}
