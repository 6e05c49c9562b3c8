#include "commands/dedup/deferred.h"

#include "chess/packed_key.h"

#include <stdlib.h>

/* An entry's order: the filters sort before the records, whose order is ticket and verdict. */
enum { ORDER_EXCLUDED, ORDER_ONLY, VERDICT_BITS = 24 };

typedef struct {
    uint64_t offset;
    uint64_t source;
    uint64_t first_verdict;
    size_t count;
    size_t text_size;
    size_t fixed_size;
} stored_chunk;

bool deferred_init(deferred *later, fendex_job *job, size_t memory) {
    *later = (deferred){.job = job, .chunks = spill_new(job->options.tmp, &job->error)};
    return grouping_init(&later->groups, job, PARTITIONS, memory);
}

typedef struct {
    deferred *later;
    uint64_t order;
} filter;

static void add_read_key(scan_worker *worker, const record *read) {
    const filter *f = scan_context(worker);
    char room[PACKED_KEY_ROOM];
    grouping_add(&f->later->groups, worker->number, hash_of(read->key), f->order,
                 record_packed_key(read, room), span_of(""));
}

static void add_indexes(deferred *later, const input_list *paths, uint64_t order,
                        input_list *others) {
    failure *error = &later->job->error;
    for (size_t i = 0; i < input_count(paths) && !failed(error); i++) {
        if (is_index(input_path(paths, i), error))
            index_filters_add(&later->indexes, later->job, input_path(paths, i),
                              order == ORDER_ONLY);
        else
            input_list_add(others, input_path(paths, i), (span){0}, error);
    }
}

/* These files need not be of the inputs' form, and every position of their games counts. */
static void add_files(deferred *later, const input_list *paths, uint64_t order) {
    fendex_job *job = later->job;
    read_options reading = job->options.reading;
    reading.from = reading.label = NULL;
    reading.no_labels = true;
    reading.strict = false;
    reading.min_elo = 0;
    reading.max_ply = UNLIMITED;
    input_list files = {0};
    scan state = {0};
    if (input_count(paths) && inputs_expand(paths, &files, &job->error) &&
        scan_side_inputs(
            &state, job, &files, &reading,
            &(scan_sink){.accept = add_read_key, .context = &(filter){later, order}}) &&
        state.counts.rejected && !state.counts.records)
        fail(&job->error, FENDEX_BAD_INPUT, "every record of --%s was rejected",
             order == ORDER_ONLY ? "only" : "exclude");
    scan_free(&state);
    input_list_free(&files);
}

bool deferred_add_filters(deferred *later) {
    input_list excluded = {0};
    input_list only = {0};
    add_indexes(later, &later->job->options.excluded, ORDER_EXCLUDED, &excluded);
    add_indexes(later, &later->job->options.only, ORDER_ONLY, &only);
    add_files(later, &excluded, ORDER_EXCLUDED);
    add_files(later, &only, ORDER_ONLY);
    input_list_free(&excluded);
    input_list_free(&only);
    return !failed(&later->job->error);
}

void deferred_add_record(deferred *later, size_t worker, uint64_t ticket, size_t number,
                         int64_t hash, span key, const double *score) {
    grouping_add(&later->groups, worker, hash, (ticket + 1) << VERDICT_BITS | number, key,
                 (span){(const char *)score, score ? sizeof *score : 0});
}

bool deferred_add_chunk(deferred *later, uint64_t ticket, const judged_chunk *judged) {
    if (!later->directory.size)
        later->first_ticket = ticket;
    stored_chunk stored = {spill_size(&later->chunks), judged->source,
                           later->verdict_count,       judged->count,
                           judged->text.size,          judged->fixed.size};
    BUFFER_PUSH(&later->directory, &stored);
    later->verdict_count += judged->count;
    if (later->verdict_count / 8 > later->job->options.memory / 4)
        return fail(&later->job->error, FENDEX_NO_MEMORY,
                    "dedup can take two records for each byte of --memory; give it more");
    return buffer_ok(&later->directory, &later->job->error) &&
           spill_append(&later->chunks,
                        (span){(const char *)judged->verdicts, judged->count * sizeof(verdict)}) &&
           spill_append(&later->chunks, judged->text) &&
           spill_append(&later->chunks, judged->fixed);
}

typedef struct {
    buffer stored;
    sorted_bytes bytes;
    dedup_counts counts;
    cache_gap gap;
} finisher;

typedef struct {
    deferred *later;
    dedup_outputs *outputs;
    _Atomic uint64_t *winners; /* a bit for each verdict */
    finisher *workers;
    turnstile writing;
} finish_plan;

/* The records of one position. */
typedef struct {
    uint64_t records;
    uint64_t best;
    double best_score;
    bool best_has_score;
    bool is_excluded;
    bool is_wanted;
} contest;

static void enter_contest(contest *c, const entry *next, keep_rule keep) {
    if (next->order <= ORDER_ONLY) {
        *(next->order == ORDER_ONLY ? &c->is_wanted : &c->is_excluded) = true;
        return;
    }
    double score = 0;
    bool has_score = next->payload_size > 0;
    if (has_score)
        memcpy(&score, entry_payload(next).data, sizeof score);
    bool scores_better =
        has_score &&
        (!c->best_has_score || (keep == KEEP_MAX ? score > c->best_score : score < c->best_score));
    if (c->records++ == 0 || keep == KEEP_LAST || scores_better) {
        c->best = next->order;
        c->best_score = score;
        c->best_has_score = has_score;
    }
}

static void end_contest(const finish_plan *plan, const contest *c, dedup_counts *counts) {
    const deferred *later = plan->later;
    counts->positions += c->records > 0;
    counts->groups += c->records > 1;
    if (c->is_excluded || (input_count(&later->job->options.only) && !c->is_wanted)) {
        counts->excluded += c->records;
    } else if (c->records) {
        size_t chunk_number = (c->best >> VERDICT_BITS) - 1 - later->first_ticket;
        uint64_t number =
            BUFFER_ITEMS(stored_chunk, &later->directory)[chunk_number].first_verdict +
            c->best % ((uint64_t)1 << VERDICT_BITS);
        atomic_fetch_or_explicit(&plan->winners[number / 64], (uint64_t)1 << number % 64,
                                 memory_order_relaxed);
        counts->kept++;
    }
}

static void decide_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    const finish_plan *plan = context;
    index_filters *indexes = &plan->later->indexes;
    key_tracker last = {0};
    contest current = {0};
    index_filters_enter(indexes, worker, hash_part_range(part, PARTITIONS));
    for (const entry *next; (next = sorter_next(sorted));) {
        if (starts_new_key(&last, next)) {
            end_contest(plan, &current, &plan->workers[worker].counts);
            unsigned found = index_filters_find(indexes, worker, next->hash, entry_key(next));
            current = (contest){.is_excluded = found & IN_EXCLUDED, .is_wanted = found & IN_ONLY};
        }
        enter_contest(&current, next, plan->later->job->options.keep);
    }
    end_contest(plan, &current, &plan->workers[worker].counts);
    index_filters_leave(indexes, worker);
}

static void write_chunk(void *context, size_t worker, size_t number) {
    finish_plan *plan = context;
    fendex_job *job = plan->later->job;
    finisher *own = &plan->workers[worker];
    const stored_chunk *stored = &BUFFER_ITEMS(stored_chunk, &plan->later->directory)[number];
    size_t verdict_bytes = stored->count * sizeof(verdict);
    buffer_reset(&own->stored);
    char *room =
        buffer_extend(&own->stored, verdict_bytes + stored->text_size + stored->fixed_size);
    if (!buffer_ok(&own->stored, &job->error) || !room ||
        !spill_read(&plan->later->chunks, stored->offset, room, own->stored.size))
        return;
    judged_chunk judged = {stored->source,
                           {room + verdict_bytes, stored->text_size},
                           {room + verdict_bytes + stored->text_size, stored->fixed_size},
                           BUFFER_ITEMS(verdict, &own->stored),
                           stored->count};
    for (size_t i = 0; i < judged.count; i++) {
        uint64_t place = stored->first_verdict + i;
        if (judged.verdicts[i].fate == FATE_OPEN)
            judged.verdicts[i].fate =
                plan->winners[place / 64] >> place % 64 & 1 ? FATE_KEEP : FATE_REMOVE;
    }
    if (!verdicts_sort(&judged, plan->outputs, &own->bytes, &job->error) ||
        !turnstile_enter(&plan->writing, number, &job->error))
        return;
    verdicts_write(judged.source, plan->outputs, &own->bytes);
    job_progress(job, "writing", number + 1, BUFFER_COUNT(stored_chunk, &plan->later->directory));
    turnstile_leave(&plan->writing);
}

bool deferred_finish(deferred *later, dedup_outputs *outputs, dedup_counts *counts) {
    fendex_job *job = later->job;
    size_t threads = job->options.threads;
    if (!later->directory.size)
        return true;
    size_t words = later->verdict_count / 64 + 1;
    later->groups.memory -= MIN(words * 8, later->groups.memory / 2);
    finish_plan plan = {later, outputs, allocate(words, 8, &job->error),
                        allocate(threads, sizeof(finisher), &job->error), TURNSTILE_INIT};
    if (!failed(&job->error) && grouping_close(&later->groups))
        grouping_visit(&later->groups, 0, PARTITIONS, threads, decide_partition, &plan);
    index_filters_check(&later->indexes);
    grouping_free(&later->groups);
    workers_for(threads, BUFFER_COUNT(stored_chunk, &later->directory), write_chunk, &plan,
                &job->error);
    for (size_t i = 0; plan.workers && i < threads; i++) {
        dedup_counts_add(counts, &plan.workers[i].counts);
        buffer_free(&plan.workers[i].stored);
        sorted_bytes_free(&plan.workers[i].bytes);
    }
    free(plan.workers);
    free(plan.winners);
    return !failed(&job->error);
}

void deferred_free(deferred *later) {
    grouping_free(&later->groups);
    index_filters_free(&later->indexes);
    spill_free(&later->chunks);
    buffer_free(&later->directory);
}
