#include "dedup/run.h"

#include "dedup/keep_rank.h"

#include <fendex/arrow.h>
#include <inttypes.h>
#include <stdlib.h>

/* A game is held whole: each position's place and key, and its output twice. */
#define BYTES_A_POSITION 512

static flow_worker *own_state(const scan_worker *worker) {
    return &((flow *)scan_context(worker))->workers[worker->number];
}

/* ---- Read and select: each thing that the reader hands over gets one place in the batch ---- */

static bool start_source(void *context, const source *next) {
    return flow_admit_source(context, next);
}

static void start_chunk(scan_worker *worker) {
    const flow *run = scan_context(worker);
    flow_worker *own = own_state(worker);
    const claimed_chunk *current = &worker->current;
    own->way = route_of(run, current->from);
    own->judged =
        (judged_chunk){current->from,
                       current->ticket,
                       current->offset,
                       own->way.encodes_at_once,
                       claimed_text(current),
                       current->records,
                       (size_t)(current->preamble.size > 0) + (current->oversize.size > 0)};
    own->strata.size = 0;
    own->judged.has_fens_to_fix = run->job->options.fix && !own->way.writer &&
                                  !own->way.is_binary && !current->from->shape.has_games;
    own->has_marked = own->has_unhashed = false;
    own->hashed_game = 0;
    batch_clear(&own->records);
    buffer_reset(&own->encoded.text);
    own->records.text = own->judged.text.data;
    own->records.hashes_text = run->later.hashes_text;
    /* Tidy lines need no look at each record, unless one of these does. */
    bool needs_records = keeps_by_value(&run->job->options) || run->later.compares_games ||
                         run->surveys || own->way.encodes_at_once ||
                         (own->way.writer && own->way.writer->needs);
    worker->records.batch = needs_records ? NULL : &own->records;
}

static ALWAYS_INLINE batch_place *add_place(flow_worker *own, span raw, fate decided) {
    static _Thread_local batch_place lost; /* the batch has failed, and the job will */
    batch_place *added = buffer_extend(&own->records.places, sizeof *added);
    batch_key *key = buffer_extend(&own->records.keys, sizeof *key);
    if (!added || !key)
        return &lost;
    key->hash = key->key.state = 0;
    *added = (batch_place){.fate = (uint8_t)decided};
    if (raw.size && !own->way.encodes_at_once) {
        added->offset = (uint32_t)(raw.data - own->records.text);
        added->size = (uint32_t)raw.size;
    }
    return added;
}

/* For the place that was added last. A record outside any game is a game of its own. */
static void add_stratum(scan_worker *worker, const record *of) {
    const flow *run = scan_context(worker);
    uint64_t id = 0;
    if (of && run->per) {
        id = where_group(run->per, of, &worker->notes.stratum_terms);
    } else if (of) {
        const source *from = worker->current.from;
        uint64_t game = has_trait(from, FORM_IS_DENSE) ? worker->records.chain : of->game.number;
        id = XXH3_64bits((uint64_t[]){from->number, game, game ? 0 : of->line},
                         3 * sizeof(uint64_t));
    }
    BUFFER_ADD(uint64_t, &own_state(worker)->strata, id);
}

static bool is_for_holdout(scan_worker *worker, const record *of) {
    const flow *run = scan_context(worker);
    flow_worker *own = own_state(worker);
    const job_options *options = &run->job->options;
    const whole_game *whole = of->game.whole;
    if (!run->splits_games || !(whole || has_trait(worker->current.from, FORM_IS_DENSE)))
        return is_held_out(options, hash_of(of->key));
    if (!whole)
        return is_held_out(options, (int64_t)worker->records.chain_hash);
    if (own->hashed_game != of->game.number)
        own->holds_game_out =
            is_held_out(options, (int64_t)hash_of_line(&worker->records, whole->start, whole->moves,
                                                       whole->all_plies));
    own->hashed_game = of->game.number;
    return own->holds_game_out;
}

/* A position's held records come after its others, and so can see that they must leave. */
static uint64_t order_of(const flow *run, uint64_t ticket, const batch_place *places,
                         size_t number) {
    return record_order(ticket, number) |
           (run->parts_sides && (places[number].flags & IS_HELD_OUT) ? ORDER_HELD : 0);
}

static bool is_too_short(const flow *run, const record *of) {
    return run->job->options.cut && of->game.whole && of->game.whole->plies < run->reading.max_ply;
}

/* Returns what keeps the record out of the output, if anything. What it lacks may yet come from a
 * repeat, though. */
static ALWAYS_INLINE write_outcome fit_to_route(const scan_worker *worker, const record *of,
                                                batch_place *place) {
    const flow *run = scan_context(worker);
    flow_worker *own = own_state(worker);
    if (is_too_short(run, of))
        return LEFT_INCOMPLETE;
    if (!own->way.encodes_at_once)
        return own->way.writer && !joins_repeats(&run->job->options)
                   ? form_check(own->way.writer, of)
                   : WRITTEN;
    write_outcome outcome = WRITTEN;
    place->offset = (uint32_t)own->encoded.text.size;
    if (own->way.writer)
        outcome = carry_encode(&run->carried, &own->carry, own->way.writer, &own->encoded, of, 0);
    else
        BUFFER_ADD(uint64_t, &own->encoded.text,
                   (own->judged.from->number - 1) * FENDEX_ROWS_MAX + of->line - 1);
    place->size = (uint32_t)own->encoded.text.size - place->offset;
    place->flags |= outcome ? IS_ALTERED : 0;
    return outcome;
}

static merit merit_of(scan_worker *worker, const record *read) {
    flow *run = scan_context(worker);
    merit own = {.is_skipped = read->is_skipped};
    score_kind kind =
        keeps_by_value(&run->job->options) ? keep_value(read, &own.value) : SCORE_NONE;
    if (kind == SCORE_AMBIGUOUS)
        fail(&run->job->error, FENDEX_BAD_INPUT,
             "%s:%" PRIu64 ": the comma in '%s' may mark thousands or decimals; write the "
             "numbers with a point and no thousands separator",
             worker->current.from->in.name, read->line, excerpt_of(read->label).text);
    if (kind == SCORE_FIRST_OF_SEVERAL)
        fail(&run->job->error, FENDEX_BAD_USAGE,
             "%s:%" PRIu64 ": the label '%s' has several numbers; say with --label which one "
             "--keep goes by",
             worker->current.from->in.name, read->line, excerpt_of(read->label).text);
    own.has_value = kind != SCORE_NONE;
    own_state(worker)->tally.scored += own.has_value;
    return own;
}

/* Ranks a game among its copies. The one with the lowest rank is kept. */
static uint64_t rank_of_game(const flow *run, const record *game, merit own, uint64_t order) {
    keep_rule keep = run->job->options.keep;
    /* Copies with equal notes are to stand together. */
    if (run->reading.take == TAKE_GAME && keep == KEEP_NOTES && game->game.whole)
        return rank_by_annotation(game) << 32 | (uint32_t)game->game.whole->notes;
    if (run->reading.take == TAKE_GAME && keep == KEEP_FIRST)
        return rank_by_annotation(game);
    if (!own.has_value)
        return keep == KEEP_LAST ? ~order : UINT64_MAX;
    if (own.value.tail.size)
        fail(&run->job->error, FENDEX_BAD_INPUT,
             "--keep ranks whole games by numbers of up to 15 digits; pick another with --label");
    return (uint64_t)(keep == KEEP_MAX ? -own.value.head : own.value.head) + INT64_MAX;
}

/* For the rules that need more of a record than its key. */
static void defer_record(scan_worker *worker, const record *read, size_t number, span offer) {
    flow *run = scan_context(worker);
    deferred *later = &run->later;
    if (own_state(worker)->records.places.failed)
        return;
    uint64_t order =
        order_of(run, worker->current.ticket, batch_places(&own_state(worker)->records), number);
    bool is_passing = read->game.kind == STEP_PASSING;
    merit own = is_passing ? (merit){{0}} : merit_of(worker, read);
    if (later->compares_games && !is_passing)
        game_entry_add(&later->games, worker->number, worker->scratch, read, run->reading.take,
                       rank_of_game(run, read, own, order), order, offer);
    if (later->has_line_filters && !is_passing && read->game.whole)
        lines_add_game(&later->games, worker->number, worker->scratch, read, order);
    if (!later->compares_games || is_passing ||
        (!read->game.whole && later->has_position_filters)) {
        batch_key key;
        record_batch_key(read, later->hashes_text, &key);
        deferred_add_position(later, worker->number, order, &key, own, offer);
    }
}

/* Surveys the record's columns. Returns its offer, where repeats are joined. */
static span survey(const flow *run, flow_worker *own, const record *read) {
    const job_options *options = &run->job->options;
    span columns =
        run->rewrites ? carry_survey(&run->carried, &own->carry, read, options->fill) : span_of("");
    own->offer.size = 0;
    if (joins_repeats(options))
        offer_append(&own->offer, read, columns, options);
    return buffer_ok(&own->offer, &run->job->error) ? buffer_span(&own->offer) : span_of("");
}

static bool needs_keys(const flow *run) {
    return !run->keeps_repeats || run->later.hashes_text || !run->decides_at_once;
}

static void accept(scan_worker *worker, const record *read) {
    flow *run = scan_context(worker);
    flow_worker *own = &run->workers[worker->number];
    const job_options *options = &run->job->options;
    size_t number = batch_count(&own->records);
    if (read->game.kind == STEP_PASSING) {
        if (!own->is_left_out && number)
            defer_record(worker, read, number - 1, span_of(""));
        return;
    }
    batch_place *place = add_place(own, read->raw, FATE_OPEN);
    if (run->surveys && options->per)
        add_stratum(worker, read);
    if (options->holdout && is_for_holdout(worker, read))
        place->flags |= IS_HELD_OUT;
    write_outcome outcome = fit_to_route(worker, read, place);
    own->tally.losses |= outcome;
    if ((own->is_left_out = is_left_out(outcome))) {
        ++*(outcome == LEFT_INCOMPLETE ? &own->tally.incomplete : &own->tally.unfit);
        own->tally.too_short += is_too_short(run, read);
        place->fate = FATE_DROP;
        return;
    }
    span offer = run->surveys ? survey(run, own, read) : span_of("");
    if (needs_keys(run) && !run->defers_each_record && !own->records.keys.failed) {
        batch_key *key = &batch_keys(&own->records)[number];
        record_board_key(read, &key->key);
        key->hash = run->later.hashes_text ? hash_of(read->key) : 0;
        own->has_unhashed = true;
    }
    if (run->defers_each_record)
        defer_record(worker, read, number, offer);
    own->has_marked |= read->is_skipped;
    own->judged.has_fens_to_fix |= options->fix && read->game.whole && read->written.size &&
                                   !own->way.writer && !own->way.is_binary;
    place->flags |= (uint8_t)((read->is_skipped ? IS_MARKED_TO_SKIP : 0) |
                              (read->cache->has_fields ? HAS_COUNTED_FIELDS : 0));
}

/* Whether a rejected record is copied to the output. It is not where records are encoded or
 * arranged, where an unclosed one could spoil those after it, or where a game would seem to have
 * passed --where or --only. */
static bool is_copied(const flow *run, const flow_worker *own, const rejection *rejected) {
    const job_options *options = &run->job->options;
    const input_list *files = &run->job->files;
    const source *from = own->judged.from;
    bool is_alone =
        input_count(files) == 1 && strcmp(from->in.name, path_at(&files->names, 0)) == 0;
    if (!run->copies_rejects || job_arranges(run->job) || own->way.writer ||
        (from->shape.has_games && (options->where || input_count(&options->only))))
        return false;
    return !rejected->is_open || (is_alone && !own->way.is_binary) ||
           run->job->switches.row_numbers;
}

static void reject(scan_worker *worker, const rejection *rejected) {
    flow_worker *own = own_state(worker);
    bool copies = is_copied(scan_context(worker), own, rejected);
    batch_place *place = add_place(own, rejected->raw, copies ? FATE_KEEP : FATE_DROP);
    if (worker->owner->job->options.per)
        add_stratum(worker, NULL);
    own->tally.copied_rejects += copies && !rejected->continues;
    if (copies && !rejected->continues)
        fit_to_route(worker, &(record){.line = rejected->line}, place);
}

static void set_aside(scan_worker *worker, const record *of, aside_kind kind) {
    const flow *run = scan_context(worker);
    flow_worker *own = own_state(worker);
    const source *from = worker->current.from;
    bool is_copy = !own->way.writer && !own->way.encodes_at_once;
    bool is_header = kind == ASIDE_PREAMBLE && !from->follows_content && !from->shape.is_empty;
    const job_options *options = &run->job->options;
    bool is_removed = kind == ASIDE_UNWANTED
                          ? options->removed || options->mark
                          : options->removed && kind == ASIDE_LOW_RATED && is_copy;
    batch_place *place = add_place(own, of->raw,
                                   is_removed             ? FATE_REMOVE
                                   : is_header && is_copy ? FATE_HEADER
                                                          : FATE_DROP);
    place->flags = HAS_COUNTED_FIELDS;
    if (options->per)
        add_stratum(worker, kind == ASIDE_UNWANTED ? of : NULL);
    if (options->holdout && kind == ASIDE_UNWANTED && is_for_holdout(worker, of))
        place->flags |= IS_HELD_OUT;
    if (is_removed && is_left_out(fit_to_route(worker, of, place)))
        place->fate = FATE_DROP;
    else if (is_removed && run->rewrites)
        carry_survey(&run->carried, &own->carry, of, false);
}

/* ---- Judge ---- */

/* Returns whether every record has its fate. Else the open ones have gone to be grouped. */
static bool judge(flow *run, const scan_worker *worker, flow_worker *own) {
    const job_options *options = &run->job->options;
    batch_place *places = batch_places(&own->records);
    batch_key *keys = batch_keys(&own->records);
    size_t count = batch_count(&own->records);
    uint64_t ticket = worker->current.ticket;
    size_t open = 0;
    for (size_t i = 0; i < count; i++)
        open += places[i].fate == FATE_OPEN;
    own->tally.judged += open;
    /* Hashing a key just after it was stored in parts would have had to wait for the stores. */
    for (size_t i = 0; own->has_unhashed && !run->later.hashes_text && i < count; i++)
        if (!keys[i].hash && places[i].fate == FATE_OPEN)
            keys[i].hash = board_key_hash(&keys[i].key);
    /* Tidy lines went past accept(). */
    bool has_tidy_lines = worker->records.batch && has_trait(worker->current.from, FORM_IS_ROWS) &&
                          !worker->current.from->shape.has_games;
    for (size_t i = 0; options->holdout && has_tidy_lines && i < count; i++)
        if (places[i].fate == FATE_OPEN && is_held_out(options, keys[i].hash))
            places[i].flags |= IS_HELD_OUT;

    if (run->decides_at_once && run->keeps_repeats) {
        for (size_t i = 0; i < count; i++)
            places[i].fate = places[i].fate == FATE_OPEN ? FATE_KEEP : places[i].fate;
        own->tally.counts.kept += open;
        return true;
    }
    if (run->decides_at_once && ticket == 0)
        seen_expect(&run->seen,
                    inputs_size(&run->job->files) / worker->current.from->block_size * open);
    /* A record that is marked to be skipped must lose to a later unmarked one, which the set could
     * not arrange. So it takes no more keys from that chunk on. */
    if (run->decides_at_once &&
        seen_visit(&run->seen, &own->seen, ticket, &own->records, own->has_marked))
        return true;
    for (size_t i = 0; !run->defers_each_record && i < count; i++)
        if (places[i].fate == FATE_OPEN)
            deferred_add_position(
                &run->later, worker->number, order_of(run, ticket, places, i), &keys[i],
                (merit){.is_skipped = places[i].flags & IS_MARKED_TO_SKIP}, span_of(""));
    return false;
}

/* ---- Encode, arrange and write ---- */

static void write_chunk(flow *run, size_t worker, const judged_chunk *judged) {
    flow_worker *own = &run->workers[worker];
    const gift_store *gifts = &run->later.gifts;
    if ((gifts->job && !gifts_load(gifts, judged->ticket, judged->count, &own->carry.gifts)) ||
        !flow_encode(run, own, judged) || !flow_check_losses(run, own->tally.losses))
        return;
    uint64_t source_number = route_of(run, judged->from).is_binary ? 0 : judged->from->number;
    arrangement_add(&run->kept, worker, judged->ticket, source_number, &own->kept.text, false);
    record_output_write(
        &run->removed,
        (output_piece){judged->ticket, buffer_span(&own->removed.text), source_number}, &own->room);
}

static void end_chunk(scan_worker *worker) {
    flow *run = scan_context(worker);
    flow_worker *own = own_state(worker);
    failure *error = &run->job->error;
    if (!buffer_ok(&own->records.places, error) || !buffer_ok(&own->records.keys, error) ||
        !buffer_ok(&own->encoded.text, error) || !buffer_ok(&own->strata, error) ||
        !carry_worker_ok(&own->carry, error) || !flow_check_losses(run, own->tally.losses) ||
        failed(error))
        return;
    own->judged.strata = BUFFER_ITEMS(uint64_t, &own->strata);
    own->judged.places = batch_places(&own->records);
    own->judged.count = batch_count(&own->records);
    if (own->way.encodes_at_once)
        own->judged.text = buffer_span(&own->encoded.text);
    if ((own->is_decided = judge(run, worker, own) && !run->rewrites))
        write_chunk(run, worker->number, &own->judged);
    else if (deferred_pack_chunk(&run->later, &own->judged, &own->stored))
        run->has_waiting_chunks = true;
}

static void commit(scan_worker *worker) {
    flow *run = scan_context(worker);
    flow_worker *own = own_state(worker);
    if (run->rewrites)
        carry_end_chunk(&run->carried, &own->carry);
    if (!own->is_decided)
        deferred_add_chunk(&run->later, &own->judged, buffer_span(&own->stored));
}

static void write_deferred_chunk(void *context, size_t worker, size_t number) {
    flow *run = context;
    judged_chunk judged;
    if (deferred_take_chunk(&run->later, number, &run->workers[worker].stored, &judged))
        write_chunk(run, worker, &judged);
    if (worker == 0)
        job_progress(run->job, "writing", number + 1, deferred_chunk_count(&run->later));
}

/* ---- The whole run ---- */

static bool start(flow *run) {
    fendex_job *job = run->job;
    const job_options *options = &job->options;
    bool compares_games =
        takes_whole_games(&run->reading) && (!run->keeps_repeats || job_has_filters(job));
    run->decides_at_once = options->keep == KEEP_FIRST && !options->fill && !job_has_filters(job) &&
                           !compares_games && !run->parts_sides;
    run->copies_rejects = !options->skip_bad && !options->reading.strict && !options->rejects;
    bool needs_no_keys = run->keeps_repeats && run->decides_at_once;
    size_t for_shuffle =
        options->shuffle ? job_budget(job, needs_no_keys ? FOR_ONLY_PART : FOR_SHUFFLE_BESIDE_KEYS)
                         : 0;
    run->memory = job_budget(job, FOR_ONLY_PART) - for_shuffle;
    size_t seen_memory = run->decides_at_once ? run->memory / 2 : 0;
    if (!arrangement_init(&run->kept, job, for_shuffle))
        return false;
    run->removed = record_output_new(job_open_output(job, options->removed));
    run->workers = allocate(options->threads, sizeof *run->workers, &job->error);
    seen_init(&run->seen, options->threads, seen_memory, &job->error);
    if (failed(&job->error) ||
        !deferred_init(&run->later, job, compares_games, run->memory - seen_memory))
        return false;
    run->later.keeps_repeats = run->keeps_repeats;
    run->later.seen = &run->seen;
    run->defers_each_record =
        run->later.compares_games || keeps_by_value(options) || joins_repeats(options);
    if (!deferred_add_filters(&run->later, run->reading.has_take))
        return false;
    run->reading.switches.needs_bytes =
        (!run->to || run->rewrites || may_wait_for_columns(run)) && !run->job->switches.row_numbers;
    run->reading.switches.positions_max = options->memory / options->threads / BYTES_A_POSITION;
    run->reading.switches.yields_passings = run->later.has_position_filters;
    run->reading.switches.needs_no_text = !run->later.hashes_text && !run->reading.strict &&
                                          !has_least_image(&options->reading.rules);
    return true;
}

static flow_tally add_tallies(const flow *run) {
    flow_tally all = {0};
    for (const flow_worker *each = run->workers; each < run->workers + run->job->options.threads;
         each++) {
        const flow_tally *own = &each->tally;
        dedup_counts_add(&all.counts, &own->counts);
        all.scored += own->scored;
        all.judged += own->judged;
        all.altered += own->altered;
        all.incomplete += own->incomplete;
        all.unfit += own->unfit;
        all.left_late += own->left_late;
        all.too_short += own->too_short;
        all.marked += own->marked;
        all.losses |= own->losses;
        all.copied_rejects += own->copied_rejects;
    }
    return all;
}

static void release_workers(flow *run) {
    for (size_t i = 0; run->workers && i < run->job->options.threads; i++) {
        flow_worker *own = &run->workers[i];
        buffer *owned[] = {&own->encoded.text, &own->seen.ordered, &own->stored, &own->kept.text,
                           &own->removed.text, &own->strata,       &own->offer};
        carry_worker_free(&own->carry);
        for (size_t n = 0; n < COUNT_OF(owned); n++)
            buffer_free(owned[n]);
        batch_free(&own->records);
        output_room_free(&own->room);
    }
}

static bool finish(flow *run) {
    fendex_job *job = run->job;
    flow_tally read = add_tallies(run);
    if (keeps_by_value(&job->options) && read.judged && !read.scored)
        return fail(&job->error, FENDEX_BAD_INPUT,
                    "--keep max and min need a number in the label, and no record has one; pick it "
                    "with --label");
    release_workers(run);
    if (!run->model)
        flow_settle_outputs(run);
    if (!run->model || (run->rewrites && run->writing.columns))
        flow_begin_outputs(run);
    dedup_counts *counts = &run->workers[0].tally.counts;
    for (const seen_shard *each = run->seen.shards; each < run->seen.shards + run->seen.shard_count;
         each++)
        dedup_counts_add(counts, &(dedup_counts){each->count, each->groups, each->count});
    bool is_decided =
        deferred_decide(&run->later, run->memory / (run->seen.reserved ? 2 : 1), counts);
    seen_free(&run->seen);
    if (!is_decided || !workers_for(job->options.threads, deferred_chunk_count(&run->later),
                                    write_deferred_chunk, run, &job->error))
        return false;
    arrangement_finish(&run->kept);
    record_output_end(&run->removed);
    return !failed(&job->error);
}

void flow_run(flow *run) {
    scan_sink sink = {accept,
                      reject,
                      set_aside,
                      end_chunk,
                      commit,
                      .context = run,
                      .start_source = start_source,
                      .start_chunk = start_chunk,
                      .spill_a_record = run->keeps_repeats && !run->job->options.shuffle ? 0 : 32,
                      .takes_whole_games =
                          !run->keeps_repeats || !run->job->options.reading.has_take,
                      .reads_values_later = true};
    if (job_prepare(run->job) && flow_plan(run) && start(run) &&
        scan_inputs(&run->scanned, run->job, &run->reading, &sink) &&
        scan_check_any_accepted(&run->scanned) && flow_check_sources(run) && finish(run))
        flow_conclude(run, (flow_tally[]){add_tallies(run)});
    scan_free(&run->scanned);
    release_workers(run);
    free(run->workers);
    seen_free(&run->seen);
    where_free(run->per);
    carrying_free(&run->carried);
    deferred_free(&run->later);
    arrangement_free(&run->kept);
    record_output_free(&run->removed);
}
