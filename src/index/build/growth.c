#include "index/build/growth.h"

#include "index/build/recipe.h"

#include <stdlib.h>

#define NO_PART ((held_part){.next_order = UINT64_MAX, .next_game = UINT64_MAX})

typedef struct growth_worker {
    const source *from;
    const source_info *held; /* NULL where the source cannot have grown */
    uint64_t size;           /* of that */
    bool straddles;
    held_part seen; /* in the current chunk */
    cache_gap gap;
} growth_worker;

bool growth_init(growth *all, const source_list *sources) {
    all->sources = sources;
    all->workers =
        allocate(sources->job->options.threads, sizeof *all->workers, &sources->job->error);
    return all->workers;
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

bool growth_start_chunk(growth *all, const scan_worker *worker) {
    growth_worker *own = &all->workers[worker->number];
    const claimed_chunk *current = &worker->current;
    if (own->from != current->from) {
        own->from = current->from;
        find_held(all->sources, own);
    }
    own->seen = NO_PART;
    return own->straddles = own->held && current->offset < own->size &&
                            current->offset + claimed_text(current).size > own->size;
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

void growth_see_record(growth *all, const scan_worker *worker, const record *read) {
    growth_worker *own = &all->workers[worker->number];
    if (!own->held || (!own->straddles && worker->current.offset < own->size))
        return;
    if (!own->straddles || !see(own, &worker->current, read->raw)) {
        own->seen.next_order = MIN(own->seen.next_order, worker->next_order);
        own->seen.next_game = MIN(own->seen.next_game, read->game.number);
    } else if (read->game.kind == STEP_RECORD) {
        source_counts_add(&own->seen.counts,
                          &(source_counts){1, 0, (read->dropped & DROPPED_EP) != 0,
                                           (read->dropped & DROPPED_CASTLING) != 0});
    }
}

void growth_see_rejection(growth *all, const scan_worker *worker, const rejection *rejected) {
    growth_worker *own = &all->workers[worker->number];
    if (own->straddles && see(own, &worker->current, rejected->raw))
        own->seen.counts.rejected += !rejected->continues;
}

void growth_see_aside(growth *all, const scan_worker *worker, const record *aside) {
    growth_worker *own = &all->workers[worker->number];
    if (own->straddles)
        see(own, &worker->current, aside->raw);
}

/* Adds a chunk to the digest of the held part, and is true once that is whole and the same. */
static bool digest_held(growth *all, const growth_worker *own, const claimed_chunk *current) {
    size_t block_size = current->from->block_size;
    buffer_append(&all->block, span_head(claimed_text(current), own->size - current->offset));
    span left = buffer_span(&all->block);
    bool is_whole = all->digested + left.size == own->size;
    while (left.size >= (is_whole ? 1 : block_size)) {
        span block = span_head(left, block_size);
        digest_add(all->digest, digest_of_block(current->from, block, all->digested));
        all->digested += block.size;
        left = span_from(left, block.size);
    }
    buffer_drop_front(&all->block, all->block.size - left.size);
    char text[DIGEST_DIGITS + 1];
    digest_write(all->digest, text);
    return is_whole && strcmp(text, own->held->digest) == 0;
}

void growth_commit(growth *all, const scan_worker *worker) {
    const growth_worker *own = &all->workers[worker->number];
    const claimed_chunk *current = &worker->current;
    failure *error = &all->sources->job->error;
    if (current->starts_source) {
        BUFFER_PUSH(&all->parts, &NO_PART);
        all->block.size = all->digested = all->digest[0] = all->digest[1] = 0;
    }
    if (!own->held || !buffer_ok(&all->parts, error))
        return;
    held_part *part = &BUFFER_ITEMS(held_part, &all->parts)[current->from->number - 1];
    if (current->offset < own->size || current->starts_source)
        part->is_start = digest_held(all, own, current);
    buffer_ok(&all->block, error);
    held_part seen = own->seen;
    if (current->offset >= own->size)
        seen.next_order = record_order(current->ticket, 0);
    else if (!own->straddles)
        seen.counts = worker->counts;
    source_counts_add(&part->counts, &seen.counts);
    part->is_torn |= seen.is_torn;
    part->next_order = MIN(part->next_order, seen.next_order);
    part->next_game = MIN(part->next_game, seen.next_game);
}

void growth_free(growth *freed) {
    free(freed->workers);
    buffer_free(&freed->parts);
    buffer_free(&freed->block);
}
