/* `dedup`. While the first of each key is kept and the keys fit in memory, a chunk is judged and
 * written as soon as it is read. Otherwise it goes to deferred.h. */
#include "chess/packed_key.h"
#include "commands/command.h"
#include "commands/dedup/deferred.h"
#include "commands/dedup/label_number.h"
#include "group/seen.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    buffer verdicts;
    buffer queries;
    buffer fixed;
    arena keys; /* packed */
    seen_worker seen;
    sorted_bytes bytes;
    judged_chunk judged;
    bool is_decided;
    dedup_counts counts;
    uint64_t scored;
    uint64_t scored_by_first; /* of several numbers */
    cache_gap gap;
} dedup_worker;

typedef struct {
    fendex_job *job;
    bool decides_at_once;
    bool copies_rejects;
    seen_set seen;
    deferred later;
    dedup_outputs outputs;
    dedup_worker *workers;
    const source *model; /* the first input that has any content */
} dedup;

static dedup_worker *own_state(const scan_worker *worker) {
    return &((dedup *)scan_context(worker))->workers[worker->number];
}

static void add_verdict(scan_worker *worker, span raw, size_t fixed_size, fate decided) {
    BUFFER_ADD(verdict, &own_state(worker)->verdicts,
               (uint32_t)(raw.data - worker->current.preamble.data), (uint32_t)raw.size,
               (uint32_t)fixed_size, decided);
}

static void add_query(dedup *d, dedup_worker *own, const record *read, size_t number) {
    char *room = arena_take(&own->keys, PACKED_KEY_ROOM);
    if (!room) {
        fail_memory(&d->job->error);
        return;
    }
    BUFFER_ADD(seen_query, &own->queries, hash_of(read->key), room, (uint32_t)number,
               (uint8_t)record_packed_key(read, room).size, false, false);
}

static bool read_score(scan_worker *worker, const record *read, double *score) {
    const source *from = worker->current.from;
    score_kind kind = score_read(read->label, from->shape.label_joins_cells, score);
    if (kind == SCORE_AMBIGUOUS)
        return fail(&((dedup *)scan_context(worker))->job->error, FENDEX_BAD_INPUT,
                    "%s:%" PRIu64 ": the comma in '%s' may mark thousands or decimals; write the "
                    "numbers with a point and no thousands separator",
                    from->in.name, read->line, excerpt_of(read->label).text);
    own_state(worker)->scored += kind != SCORE_NONE;
    own_state(worker)->scored_by_first += kind == SCORE_FIRST_OF_SEVERAL;
    return kind != SCORE_NONE;
}

static void accept(scan_worker *worker, const record *read) {
    dedup *d = scan_context(worker);
    dedup_worker *own = &d->workers[worker->number];
    const job_options *options = &d->job->options;
    size_t number = BUFFER_COUNT(verdict, &own->verdicts);
    size_t fixed_before = own->fixed.size;
    if (options->fix)
        record_append_fixed(&own->fixed, read, &options->reading.rules);
    add_verdict(worker, read->raw, own->fixed.size - fixed_before, FATE_OPEN);
    if (d->decides_at_once) {
        add_query(d, own, read, number);
        return;
    }
    double score;
    char room[PACKED_KEY_ROOM];
    bool has_score = options->keep >= KEEP_MAX && read_score(worker, read, &score);
    deferred_add_record(&d->later, worker->number, worker->current.ticket, number,
                        hash_of(read->key), record_packed_key(read, room),
                        has_score ? &score : NULL);
}

static void reject(scan_worker *worker, span raw) {
    if (!((dedup *)scan_context(worker))->copies_rejects)
        add_verdict(worker, raw, 0, FATE_DROP);
}

static void set_aside(scan_worker *worker, span raw, aside_kind kind) {
    fate decided = kind == ASIDE_FILTERED ? FATE_REMOVE : FATE_DROP;
    const source *from = worker->current.from;
    if (kind == ASIDE_PREAMBLE && !from->follows_content && !from->shape.is_empty)
        decided = FATE_HEADER;
    add_verdict(worker, raw, 0, decided);
}

static void apply_answers(dedup *d, const scan_worker *worker, dedup_worker *own) {
    const seen_query *queries = BUFFER_ITEMS(seen_query, &own->queries);
    for (size_t i = 0; i < BUFFER_COUNT(seen_query, &own->queries); i++) {
        const seen_query *query = &queries[i];
        own->counts.groups += query->is_first_repeat;
        if (own->is_decided || query->was_seen) {
            own->judged.verdicts[query->number].fate = query->was_seen ? FATE_REMOVE : FATE_KEEP;
            own->counts.positions += !query->was_seen;
            own->counts.kept += !query->was_seen;
        } else {
            deferred_add_record(&d->later, worker->number, worker->current.ticket, query->number,
                                query->hash, (span){query->key, query->size}, NULL);
        }
    }
}

static void end_chunk(scan_worker *worker) {
    dedup *d = scan_context(worker);
    dedup_worker *own = own_state(worker);
    failure *error = &d->job->error;
    own->judged = (judged_chunk){worker->current.from->number, piece_text(&worker->current),
                                 buffer_span(&own->fixed), BUFFER_ITEMS(verdict, &own->verdicts),
                                 BUFFER_COUNT(verdict, &own->verdicts)};
    if (!buffer_ok(&own->verdicts, error) || !buffer_ok(&own->queries, error) ||
        !buffer_ok(&own->fixed, error) || !d->decides_at_once || failed(error))
        return;
    if (worker->current.ticket == 0)
        seen_expect(&d->seen, inputs_size(&d->job->files) / BLOCK_SIZE * own->judged.count);
    own->is_decided = seen_visit(&d->seen, &own->seen, worker->current.ticket,
                                 BUFFER_ITEMS(seen_query, &own->queries),
                                 BUFFER_COUNT(seen_query, &own->queries));
    apply_answers(d, worker, own);
    if (own->is_decided && !has_trait(worker->current.from, FORM_IS_ONE_PIECE))
        verdicts_sort(&own->judged, &d->outputs, &own->bytes, error);
}

static bool check_form(dedup *d, const source *next) {
    const layout *shape = &next->shape;
    if (has_trait(next, FORM_IS_ONE_PIECE))
        return fail(
            &d->job->error, FENDEX_BAD_INPUT,
            "%s is a JSON document, which dedup cannot cut records from; convert it to JSON "
            "Lines, or use dupes",
            next->in.name);
    if (shape->is_empty)
        return true;
    d->model = d->model ? d->model : next;
    const layout *model = &d->model->shape;
    if (shape->form != model->form)
        return fail(&d->job->error, FENDEX_BAD_INPUT,
                    "%s is %s, but %s is %s; dedup writes one form", d->model->in.name,
                    model->form->description, next->in.name, shape->form->description);
    return shape->signature == model->signature ||
           fail(&d->job->error, FENDEX_BAD_INPUT, "%s and %s have different headers or separators",
                d->model->in.name, next->in.name);
}

static void commit(scan_worker *worker) {
    dedup *d = scan_context(worker);
    dedup_worker *own = own_state(worker);
    if (worker->current.starts_source && !check_form(d, worker->current.from))
        return;
    if (own->is_decided)
        verdicts_write(own->judged.source, &d->outputs, &own->bytes);
    else
        deferred_add_chunk(&d->later, worker->current.ticket, &own->judged);
    own->verdicts.size = own->queries.size = 0;
    buffer_reset(&own->fixed);
    arena_reset(&own->keys);
}

static void release_workers(dedup *d) {
    for (size_t i = 0; d->workers && i < d->job->options.threads; i++) {
        dedup_worker *own = &d->workers[i];
        buffer_free(&own->verdicts);
        buffer_free(&own->queries);
        buffer_free(&own->fixed);
        arena_free(&own->keys);
        seen_worker_free(&own->seen);
        sorted_bytes_free(&own->bytes);
    }
    seen_free(&d->seen);
}

static bool start(dedup *d, fendex_job *job) {
    const job_options *options = &job->options;
    d->job = job;
    if (!job_prepare(job))
        return false;
    d->decides_at_once = options->keep == KEEP_FIRST && !job_has_filters(job);
    d->copies_rejects = !options->skip_bad && !options->reading.strict && !options->rejects;
    d->outputs.kept.out = job_open_output(job, options->output);
    d->outputs.removed.out = job_open_output(job, options->removed);
    d->workers = allocate(options->threads, sizeof *d->workers, &job->error);
    size_t seen_memory = d->decides_at_once ? job_budget(job) / 2 : 0;
    return !failed(&job->error) && seen_init(&d->seen, seen_memory, &job->error) &&
           deferred_init(&d->later, job, job_budget(job) - seen_memory) &&
           deferred_add_filters(&d->later);
}

static void finish(dedup *d, const scan *state) {
    fendex_job *job = d->job;
    dedup_counts counts = {0};
    uint64_t scored = 0;
    uint64_t scored_by_first = 0;
    for (size_t i = 0; i < job->options.threads; i++) {
        dedup_counts_add(&counts, &d->workers[i].counts);
        scored += d->workers[i].scored;
        scored_by_first += d->workers[i].scored_by_first;
    }
    if (job->options.keep >= KEEP_MAX && state->counts.records && !scored) {
        fail(&job->error, FENDEX_BAD_INPUT,
             "--keep max and min need a number in the label, and no record has "
             "one; pick it with --label");
        return;
    }
    if (scored_by_first)
        job_notice(job, true,
                   "--keep went by the first of several numbers in %" PRIu64
                   " label%s; --label picks one",
                   scored_by_first, scored_by_first == 1 ? "" : "s");
    release_workers(d);
    d->later.groups.memory = job_budget(job);
    deferred_finish(&d->later, &d->outputs, &counts);
    summarize(&job->totals,
              &(tally){.records = state->counts.records,
                       .positions = counts.positions,
                       .groups = counts.groups},
              &state->counts);
    job_set_total(job, "kept", counts.kept);
    job_set_total(job, "removed", state->counts.records - counts.kept + state->filtered);
    job_set_total(job, "excluded", counts.excluded + state->filtered);
}

fendex_status fendex_dedup(fendex_job *job) {
    dedup d = {0};
    scan state = {0};
    if (start(&d, job)) {
        read_options reading = job->options.reading;
        reading.games_as_records = true;
        reading.no_labels |= job->options.keep < KEEP_MAX && !reading.label;
        scan_sink sink = {accept, reject, set_aside, end_chunk, commit, .context = &d};
        if (scan_inputs(&state, job, &reading, &sink) && scan_check_any_accepted(&state))
            finish(&d, &state);
    }
    scan_free(&state);
    release_workers(&d);
    free(d.workers);
    deferred_free(&d.later);
    return job_status(job);
}

static void describe(fendex_job *job, printer *to) {
    uint64_t kept = total_of(&job->totals, "kept");
    uint64_t removed = total_of(&job->totals, "removed");
    uint64_t excluded = total_of(&job->totals, "excluded");
    print(to, "fendex: kept ");
    print_count(to, kept, 0);
    print(to, " of ");
    print_counted(to, kept + removed, "record");
    print(to, "; removed ");
    print_counted(to, removed - excluded, "duplicate");
    if (excluded) {
        print(to, " and filtered out ");
        print_count(to, excluded, 0);
    }
    print(to, "\n");
}

const command DEDUP_COMMAND = {
    .about =
        {
            .name = "dedup",
            .purpose = "write the input without its repeats",
            .usage =
                "[INPUT...] [-o OUT]\n\n"
                "Writes one record of each position, with its original bytes and in the original\n"
                "order. Of PGN it keeps one game for each final position. Rejected records are "
                "copied\n"
                "through unless --skip-bad, --strict or --rejects is given. A name that ends in "
                ".gz or\n"
                ".zst is written compressed.\n",
            .reads_records = true,
            .inputs_default_to_stdin = true,
            .streams = true,
        },
    .options = "output keep exclude only removed fix",
    .write = fendex_dedup,
    .describe = describe,
};
