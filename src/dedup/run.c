#include "dedup/run.h"

/* ---- Judge ---- */

/* Returns whether every record has its fate. Else the open ones have gone to be grouped. */
static bool judge(dedup_run *run, const scan_worker *worker, run_worker *own) {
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
    for (size_t i = 0; own->has_unhashed && !options->holdout && i < count; i++)
        if (!keys[i].hash && places[i].fate == FATE_OPEN)
            keys[i].hash = board_key_hash(&keys[i].key);
    /* Tidy lines went past select_accepted(). */
    bool has_tidy_lines = worker->records.batch && !worker->current.from->shape.has_games;
    for (size_t i = 0; options->holdout && has_tidy_lines && i < count; i++)
        if (places[i].fate == FATE_OPEN && is_held_out(options, keys[i].hash))
            places[i].flags |= IS_HELD_OUT;

    if (run->plan.decide == DECIDE_KEEP_ALL) {
        for (size_t i = 0; i < count; i++)
            places[i].fate = places[i].fate == FATE_OPEN ? FATE_KEEP : places[i].fate;
        own->tally.kept += open;
        return true;
    }
    if (run->plan.decide == DECIDE_STREAM && ticket == 0)
        seen_expect(&run->second.seen,
                    inputs_size(&run->job->files) / worker->current.from->block_size * open);
    /* A record that is marked to be skipped must lose to a later unmarked one, which the set could
     * not arrange. So it takes no more keys from that chunk on. */
    if (run->plan.decide == DECIDE_STREAM &&
        seen_visit(&run->second.seen, &own->seen, ticket, &own->records, own->has_marked))
        return true;
    for (size_t i = 0; !run->plan.ranks_records && i < count; i++)
        if (places[i].fate == FATE_OPEN)
            second_add_position(
                &run->second, worker->number, order_of(&run->plan, ticket, places, i), keys[i].hash,
                board_key_span(&keys[i].key),
                (keep_rank){.is_skipped = places[i].flags & IS_MARKED_TO_SKIP}, span_of(""));
    return false;
}

/* ---- Encode, arrange and write ---- */

static void write_chunk(dedup_run *run, size_t worker) {
    run_worker *own = &run->workers[worker];
    const judged_chunk *judged = &own->judged;
    if ((joins_repeats(&run->job->options) &&
         !merged_load(&run->second.merged, judged->ticket, judged->count, &own->carry.merged)) ||
        !run_encode(run, own) || !run_check_losses(run, own->losses))
        return;
    uint64_t source_number = judged->way.is_binary ? 0 : judged->from->number;
    arrangement_add(&run->kept, worker, judged->ticket, source_number, &own->kept.text, false);
    record_output_write(
        &run->removed,
        (output_piece){judged->ticket, buffer_span(&own->removed.text), source_number}, &own->room);
}

static void end_chunk(scan_worker *worker) {
    dedup_run *run = scan_context(worker);
    run_worker *own = own_state(worker);
    failure *error = &run->job->error;
    if (!buffer_ok(&own->records.places, error) || !buffer_ok(&own->records.keys, error) ||
        !buffer_ok(&own->encoded.text, error) || !buffer_ok(&own->strata, error) ||
        !carry_worker_ok(&own->carry, error) || !run_check_losses(run, own->losses) ||
        failed(error))
        return;
    own->judged.strata = run->plan.frame_ids ? BUFFER_ITEMS(uint64_t, &own->strata) : NULL;
    own->judged.places = batch_places(&own->records);
    own->judged.count = batch_count(&own->records);
    if (own->judged.way.emit >= EMIT_ENCODE_NOW)
        own->judged.text = buffer_span(&own->encoded.text);
    own->is_waiting = !judge(run, worker, own) || run->plan.rewrites;
    if (!own->is_waiting)
        write_chunk(run, worker->number);
    else if (second_store_chunk(&run->second, &own->judged, &own->stored))
        run->has_waiting_chunks = true;
}

static void commit(scan_worker *worker) {
    dedup_run *run = scan_context(worker);
    run_worker *own = own_state(worker);
    if (run->plan.rewrites)
        carry_end_chunk(&run->plan.carried, &own->carry);
    if (own->is_waiting)
        second_number_chunk(&run->second, &own->judged);
}

static void write_waiting_chunk(void *context, size_t worker, size_t number) {
    dedup_run *run = context;
    run_worker *own = &run->workers[worker];
    if (second_take_chunk(&run->second, number, &own->judged, &own->stored, &own->records.places))
        write_chunk(run, worker);
    if (worker == 0)
        job_progress(run->job, "writing", number + 1, second_chunk_count(&run->second));
}

/* ---- The whole run ---- */

static bool start(dedup_run *run) {
    fendex_job *job = run->job;
    const job_options *options = &job->options;
    bool needs_keys = run->plan.decide != DECIDE_KEEP_ALL;
    size_t for_shuffle = reorders(options)
                             ? job_budget(job, needs_keys ? FOR_SHUFFLE_BESIDE_KEYS : FOR_ONLY_PART)
                             : 0;
    run->memory = job_budget(job, FOR_ONLY_PART) - for_shuffle;
    if (!arrangement_init(&run->kept, &run->plan, for_shuffle))
        return false;
    run->removed = record_output_new(job_open_output(job, options->removed));
    run->workers = WORKER_POOL(run_worker, job);
    if (failed(&job->error) || !second_init(&run->second, &run->plan, run->memory) ||
        !second_add_filters(&run->second))
        return false;
    run->plan.reading.switches.yields_passings = run->second.has_position_filters;
    return true;
}

static void write_headers(dedup_run *run) {
    record_output *all[] = {&run->kept.outputs[TO_KEPT], &run->kept.outputs[TO_HOLDOUT],
                            &run->removed};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        record_output_begin(all[i], run->plan.writer, &run->plan.writing);
}

static bool waits_for_columns(const dedup_run *run) {
    return run->plan.rewrites && run->plan.writing.columns;
}

bool run_open_outputs(dedup_run *run, const source *first) {
    run->model = first;
    if (plan_outputs(&run->plan, &run->scanned, first) && !waits_for_columns(run))
        write_headers(run);
    return !failed(&run->job->error);
}

static bool read_inputs(dedup_run *run) {
    const job_options *options = &run->job->options;
    scan_sink sink = {select_accepted,
                      select_rejected,
                      select_set_aside,
                      end_chunk,
                      commit,
                      .context = run,
                      .start_source = run_admit_source,
                      .start_chunk = select_start_chunk,
                      .accept_lines = select_accepted_lines,
                      .spill_a_record = run->plan.keeps_repeats && !reorders(options) ? 0 : 32,
                      .takes_whole_games = !run->plan.keeps_repeats || !options->reading.has_take,
                      .reads_values_later = true};
    return scan_inputs(&run->scanned, run->job, &run->plan.reading, &sink) &&
           scan_check_any_accepted(&run->scanned) && run_check_sources(run) &&
           (run->model || run_open_outputs(run, NULL));
}

/* Takes the workers' tallies, and frees them. */
static void end_workers(dedup_run *run) {
    run_worker *all = run->workers;
    for (EACH_WORKER(run_worker, own, all)) {
        carry_worker_free(&own->carry);
        run_tally_move(&run->tally, &own->tally);
        run->losses |= own->losses;
    }
    WORKER_POOL_FREE(all, &all->records.places, &all->records.keys, &all->encoded.text,
                     &all->strata, &all->values, &all->seen.ordered, &all->stored, &all->kept.text,
                     &all->removed.text, &all->room.joined, &all->room.packed);
    run->workers = NULL;
}

static bool write_waiting_chunks(dedup_run *run) {
    fendex_job *job = run->job;
    end_workers(run);
    if (keeps_by_value(&job->options) && run->tally.judged && !run->tally.scored)
        return fail(&job->error, FENDEX_BAD_INPUT,
                    "--keep max and min need a number in the label, and no record has one; pick it "
                    "with --label");
    if (waits_for_columns(run))
        write_headers(run);
    if (!second_decide(&run->second, run->memory, &run->tally) ||
        !(run->workers = WORKER_POOL(run_worker, job)) ||
        !workers_for(job->options.threads, second_chunk_count(&run->second), write_waiting_chunk,
                     run, &job->error))
        return false;
    arrangement_finish(&run->kept);
    record_output_end(&run->removed);
    return !failed(&job->error);
}

fendex_status run_dedup(fendex_job *job, bool keeps_repeats) {
    dedup_run whole = {job, {job, keeps_repeats}};
    dedup_run *run = &whole;
    bool done = job_prepare(job) && plan_run(&run->plan) && start(run) && read_inputs(run) &&
                write_waiting_chunks(run);
    end_workers(run);
    if (done)
        run_conclude(run);
    scan_free(&run->scanned);
    carrying_free(&run->plan.carried);
    second_free(&run->second);
    arrangement_free(&run->kept);
    record_output_free(&run->removed);
    return job_status(job);
}
