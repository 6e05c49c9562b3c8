#include "commands/dedup/deferred.h"

#include <stdlib.h>

typedef struct {
    uint64_t offset;
    route way;
    uint64_t first_verdict;
    size_t count;
    size_t text_size;
    size_t new_size;
} stored_chunk;

bool deferred_init(deferred *later, fendex_job *job, size_t memory) {
    bool has_games = takes_whole_games(&job->options.reading);
    *later = (deferred){
        .job = job, .has_games = has_games, .chunks = spill_new(job->options.tmp, &job->error)};
    return grouping_init(&later->positions, job, PARTITIONS, has_games ? memory / 2 : memory) &&
           (!has_games || grouping_init(&later->games, job, PARTITIONS, memory / 2));
}

static size_t mark_count(const deferred *later) {
    return later->has_games ? MARKS : 1;
}

bool deferred_add_chunk(deferred *later, uint64_t ticket, const judged_chunk *judged) {
    if (!later->directory.size)
        later->first_ticket = ticket;
    stored_chunk stored = {spill_size(&later->chunks), judged->way,
                           later->verdict_count,       judged->count,
                           judged->text.size,          judged->new_texts.size};
    BUFFER_PUSH(&later->directory, &stored);
    later->verdict_count += judged->count;
    if (later->verdict_count / 8 * mark_count(later) > later->job->options.memory / 4)
        return fail(&later->job->error, FENDEX_NO_MEMORY,
                    "dedup can take two records for each byte of --memory; give it more");
    return buffer_ok(&later->directory, &later->job->error) &&
           spill_append(&later->chunks,
                        (span){(const char *)judged->verdicts, judged->count * sizeof(verdict)}) &&
           spill_append(&later->chunks, judged->text) &&
           spill_append(&later->chunks, judged->new_texts);
}

static uint64_t place_of(const deferred *later, uint64_t order) {
    size_t chunk_number = (order >> VERDICT_BITS) - 1 - later->first_ticket;
    return BUFFER_ITEMS(stored_chunk, &later->directory)[chunk_number].first_verdict +
           order % ((uint64_t)1 << VERDICT_BITS);
}

void deferred_mark(deferred *later, int mark, uint64_t order) {
    uint64_t place = place_of(later, order);
    atomic_fetch_or_explicit(&later->marks[mark][place / 64], (uint64_t)1 << place % 64,
                             memory_order_relaxed);
}

static bool is_set(const deferred *later, int mark, uint64_t place) {
    return later->marks[mark][place / 64] >> place % 64 & 1;
}

bool deferred_is_marked(const deferred *later, int mark, uint64_t order) {
    return is_set(later, mark, place_of(later, order));
}

typedef struct {
    buffer stored;
    sorted_bytes bytes;
    cache_gap gap;
} finisher;

typedef struct {
    deferred *later;
    dedup_outputs *outputs;
    finisher *workers;
    turnstile writing;
} finish_plan;

static void write_chunk(void *context, size_t worker, size_t number) {
    finish_plan *plan = context;
    fendex_job *job = plan->later->job;
    finisher *own = &plan->workers[worker];
    const stored_chunk *stored = &BUFFER_ITEMS(stored_chunk, &plan->later->directory)[number];
    size_t verdict_bytes = stored->count * sizeof(verdict);
    buffer_reset(&own->stored);
    char *room = buffer_extend(&own->stored, verdict_bytes + stored->text_size + stored->new_size);
    if (!buffer_ok(&own->stored, &job->error) || !room ||
        !spill_read(&plan->later->chunks, stored->offset, room, own->stored.size))
        return;
    judged_chunk judged = {stored->way,
                           {room + verdict_bytes, stored->text_size},
                           {room + verdict_bytes + stored->text_size, stored->new_size},
                           BUFFER_ITEMS(verdict, &own->stored),
                           stored->count};
    for (size_t i = 0; i < judged.count; i++)
        if (judged.verdicts[i].fate == FATE_OPEN)
            judged.verdicts[i].fate =
                is_set(plan->later, MARK_WINS, stored->first_verdict + i) ? FATE_KEEP : FATE_REMOVE;
    if (!verdicts_sort(&judged, plan->outputs, &own->bytes, &job->error) ||
        !turnstile_enter(&plan->writing, number, &job->error))
        return;
    verdicts_write(judged.way.source, plan->outputs, &own->bytes);
    job_progress(job, "writing", number + 1, BUFFER_COUNT(stored_chunk, &plan->later->directory));
    turnstile_leave(&plan->writing);
}

bool deferred_finish(deferred *later, size_t memory, dedup_outputs *outputs, dedup_counts *counts) {
    fendex_job *job = later->job;
    size_t threads = job->options.threads;
    if (!later->directory.size)
        return true;
    size_t words = later->verdict_count / 64 + 1;
    for (size_t mark = 0; mark < mark_count(later); mark++)
        later->marks[mark] = allocate(words, 8, &job->error);
    finish_plan plan = {later, outputs, allocate(threads, sizeof(finisher), &job->error),
                        TURNSTILE_INIT};
    if (!failed(&job->error))
        deferred_decide(later, memory - MIN(mark_count(later) * words * 8, memory / 2), counts);
    workers_for(threads, BUFFER_COUNT(stored_chunk, &later->directory), write_chunk, &plan,
                &job->error);
    for (size_t i = 0; plan.workers && i < threads; i++) {
        buffer_free(&plan.workers[i].stored);
        sorted_bytes_free(&plan.workers[i].bytes);
    }
    free(plan.workers);
    return !failed(&job->error);
}

void deferred_free(deferred *later) {
    grouping_free(&later->positions);
    grouping_free(&later->games);
    index_filters_free(&later->indexes);
    if (later->job)
        spill_free(&later->chunks);
    buffer_free(&later->directory);
    for (size_t mark = 0; mark < MARKS; mark++)
        free(later->marks[mark]);
}
