/* Reading and selecting: each thing that the reader hands over gets one place in the batch. */
#include "dedup/run.h"

#include <fendex/arrow.h>
#include <inttypes.h>

void select_start_chunk(scan_worker *worker) {
    const dedup_run *run = scan_context(worker);
    const dedup_plan *plan = &run->plan;
    run_worker *own = own_state(worker);
    const claimed_chunk *current = &worker->current;
    route way = plan_route(plan, current->from, run->has_waiting_chunks);
    own->judged =
        (judged_chunk){current->from,
                       current->ticket,
                       current->offset,
                       way,
                       claimed_text(current),
                       current->records,
                       (size_t)(current->preamble.size > 0) + (current->oversize.size > 0),
                       .has_written_fens = !current->from->shape.has_games};
    own->strata.size = 0;
    own->has_marked = own->has_unhashed = false;
    own->hashed_game = 0;
    batch_clear(&own->records);
    buffer_reset(&own->encoded.text);
    own->records.text = own->judged.text.data;
    own->records.hashes_text = run->job->options.holdout;
    worker->records.batch =
        plan_batch(plan, current->from, way, &own->records.needs) ? &own->records : NULL;
}

static ALWAYS_INLINE batch_place *add_place(run_worker *own, span raw, fate decided) {
    static _Thread_local batch_place lost; /* the batch has failed, and the job will */
    batch_place *added = buffer_extend(&own->records.places, sizeof *added);
    batch_key *key = buffer_extend(&own->records.keys, sizeof *key);
    if (!added || !key)
        return &lost;
    key->hash = key->key.state = 0;
    *added = (batch_place){.fate = (uint8_t)decided};
    if (raw.size && own->judged.way.emit < EMIT_ENCODE_NOW) {
        added->offset = (uint32_t)(raw.data - own->records.text);
        added->size = (uint32_t)raw.size;
    }
    return added;
}

/* A record outside any game is a game of its own. */
static uint64_t stratum_of(scan_worker *worker, const record *of) {
    const where *per = worker->owner->job->terms[TERM_OF_PER];
    if (per)
        return where_group(per, of, IMAGE_SAME, &worker->notes.other_terms[TERM_OF_PER]);
    const source *from = worker->current.from;
    uint64_t game = has_trait(from, FORM_IS_DENSE) ? worker->records.chain : of->game.number;
    return XXH3_64bits((uint64_t[]){from->number, game, game ? 0 : of->line}, 3 * sizeof(uint64_t));
}

/* For the place that was added last. `of` is NULL where that is no record. */
static void add_frame_ids(scan_worker *worker, const record *of) {
    const job_options *options = &worker->owner->job->options;
    if (options->per)
        BUFFER_ADD(uint64_t, &own_state(worker)->strata, of ? stratum_of(worker, of) : 0);
    if (options->sort)
        BUFFER_ADD(int64_t, &own_state(worker)->strata, of ? scan_rank(worker, of) : 0);
}

static bool is_for_holdout(scan_worker *worker, const record *of) {
    const dedup_run *run = scan_context(worker);
    run_worker *own = own_state(worker);
    const job_options *options = &run->job->options;
    const whole_game *whole = of->game.whole;
    if (run->plan.split < SPLIT_GAMES || !(whole || has_trait(worker->current.from, FORM_IS_DENSE)))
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

static bool is_too_short(const dedup_run *run, const record *of) {
    return run->job->options.cut && of->game.whole &&
           of->game.whole->plies < run->plan.reading.max_ply;
}

static void add_row_number(run_worker *own, uint64_t line) {
    BUFFER_ADD(uint64_t, &own->encoded.text,
               (own->judged.from->number - 1) * FENDEX_ROWS_MAX + line - 1);
}

/* Returns what keeps the record out of the output, if anything. What it lacks may yet come from a
 * repeat, though. */
static ALWAYS_INLINE write_outcome fit_to_route(const scan_worker *worker, const record *of,
                                                batch_place *place) {
    const dedup_run *run = scan_context(worker);
    run_worker *own = own_state(worker);
    if (is_too_short(run, of))
        return LEFT_INCOMPLETE;
    if (own->judged.way.emit < EMIT_ENCODE_NOW)
        return own->judged.way.writer && !joins_repeats(&run->job->options)
                   ? form_check(own->judged.way.writer, of)
                   : WRITTEN;
    write_outcome outcome = WRITTEN;
    place->offset = (uint32_t)own->encoded.text.size;
    if (own->judged.way.writer)
        outcome = carry_encode(&run->plan.carried, &own->carry, own->judged.way.writer,
                               &own->encoded, of, 0);
    else
        add_row_number(own, of->line);
    place->size = (uint32_t)own->encoded.text.size - place->offset;
    place->flags |= outcome ? IS_ALTERED : 0;
    return outcome;
}

static keep_rank keep_rank_of(scan_worker *worker, const record *read) {
    dedup_run *run = scan_context(worker);
    keep_rank own = {.is_skipped = read->is_skipped};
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
static uint64_t rank_of_game(const dedup_run *run, const record *game, keep_rank own,
                             uint64_t order) {
    keep_rule keep = run->job->options.keep;
    /* Copies with equal notes are to stand together. */
    if (run->plan.reading.take == TAKE_GAME && keep == KEEP_NOTES && game->game.whole)
        return rank_by_annotation(game) << 32 | (uint32_t)game->game.whole->notes;
    if (run->plan.reading.take == TAKE_GAME && keep == KEEP_FIRST)
        return rank_by_annotation(game);
    if (!own.has_value)
        return keep == KEEP_LAST ? ~order : UINT64_MAX;
    if (own.value.tail.size)
        fail(&run->job->error, FENDEX_BAD_INPUT,
             "--keep ranks whole games by numbers of up to 15 digits; pick another with --label");
    return (uint64_t)(keep == KEEP_MAX ? -own.value.head : own.value.head) + INT64_MAX;
}

/* For the rules that need more of a record than its key. */
static void group_record(scan_worker *worker, const record *read, size_t number, span values) {
    dedup_run *run = scan_context(worker);
    second_pass *second = &run->second;
    if (own_state(worker)->records.places.failed)
        return;
    bool compares_games = run->plan.decide == DECIDE_GROUP_GAMES;
    uint64_t order = order_of(&run->plan, worker->current.ticket,
                              batch_places(&own_state(worker)->records), number);
    bool is_passing = read->game.kind == STEP_PASSING;
    keep_rank own = is_passing ? (keep_rank){{0}} : keep_rank_of(worker, read);
    if (compares_games && !is_passing)
        game_entry_add(&second->games, worker->number, worker->scratch, read,
                       run->plan.reading.take, rank_of_game(run, read, own, order), order, values);
    if (second->has_line_filters && !is_passing && read->game.whole)
        lines_add_game(&second->games, worker->number, worker->scratch, read, order);
    if (!compares_games || is_passing || (!read->game.whole && second->has_position_filters)) {
        valued_key key;
        record_batch_key(read, run->job->options.holdout, &key.position);
        second_add_position(second, worker->number, order, key.position.hash,
                            run->job->options.by ? key_with_value(&key, scan_by_value(worker, read))
                                                 : board_key_span(&key.position.key),
                            own, values);
    }
}

/* Surveys the record's columns. Returns its values, where repeats are joined. */
static span survey(const dedup_run *run, run_worker *own, const record *read) {
    const job_options *options = &run->job->options;
    span columns = carry_survey(&run->plan.carried, &own->carry, read, options->fill);
    own->values.size = 0;
    if (joins_repeats(options))
        record_values_append(&own->values, read, columns, options);
    return buffer_ok(&own->values, &run->job->error) ? buffer_span(&own->values) : span_of("");
}

/* Makes a place one of the bytes that were encoded from `start` on. */
static void end_encoding(run_worker *own, batch_place *place, size_t start) {
    *place = (batch_place){(uint32_t)start, (uint32_t)(own->encoded.text.size - start)};
}

static void encode_row(const dedup_run *run, run_worker *own, size_t number, const tidy_row *row) {
    batch_place *place = &batch_places(&own->records)[number];
    unsigned turned = place->flags & WAS_FLIPPED ? ~(unsigned)row->movers : 0;
    size_t start = own->encoded.text.size;
    write_outcome outcome = own->judged.way.writer->encode_key(
        &own->encoded, run->plan.reading.simd, &batch_keys(&own->records)[number].key,
        turned & HAS_SCORE ? -row->score : row->score,
        turned & HAS_RESULT ? -row->result_sign : row->result_sign);
    end_encoding(own, place, start);
    own->losses |= outcome;
    own->tally.unfit += is_left_out(outcome);
    place->fate = is_left_out(outcome) ? FATE_DROP : FATE_OPEN;
}

void select_accepted_lines(scan_worker *worker, const tidy_row *rows, size_t count, uint64_t line) {
    dedup_run *run = scan_context(worker);
    run_worker *own = own_state(worker);
    size_t first = batch_count(&own->records) - count;
    batch_place *places = batch_places(&own->records);
    for (size_t i = 0; own->records.needs == NEEDS_VALUES && i < count; i++)
        encode_row(run, own, first + i, &rows[i]);
    for (size_t i = 0; own->judged.way.emit == EMIT_ROW_NUMBERS && i < count; i++) {
        add_row_number(own, line + i);
        end_encoding(own, &places[first + i], own->encoded.text.size - sizeof line);
    }
    for (size_t i = 0; own->records.needs == NEEDS_RANKS && i < count; i++) {
        const batch_key *key = &batch_keys(&own->records)[first + i];
        keep_rank rank = {.has_value = true};
        own->tally.scored += rank_quickly(rows[i].label, &rank.value);
        second_add_position(&run->second, worker->number,
                            order_of(&run->plan, worker->current.ticket, places, first + i),
                            key->hash, board_key_span(&key->key), rank, span_of(""));
    }
}

void select_accepted(scan_worker *worker, const record *read) {
    dedup_run *run = scan_context(worker);
    run_worker *own = &run->workers[worker->number];
    const job_options *options = &run->job->options;
    size_t number = batch_count(&own->records);
    if (read->game.kind == STEP_PASSING) {
        if (!own->is_left_out && number)
            group_record(worker, read, number - 1, span_of(""));
        return;
    }
    batch_place *place = add_place(own, read->raw, FATE_OPEN);
    if (run->plan.frame_ids)
        add_frame_ids(worker, read);
    if (options->holdout && is_for_holdout(worker, read))
        place->flags |= IS_HELD_OUT;
    write_outcome outcome = fit_to_route(worker, read, place);
    own->losses |= outcome;
    if ((own->is_left_out = is_left_out(outcome))) {
        ++*(outcome == LEFT_INCOMPLETE ? &own->tally.incomplete : &own->tally.unfit);
        own->tally.too_short += is_too_short(run, read);
        place->fate = FATE_DROP;
        return;
    }
    span values = run->plan.rewrites ? survey(run, own, read) : span_of("");
    if (run->plan.ranks_records) {
        group_record(worker, read, number, values);
    } else if ((run->plan.decide != DECIDE_KEEP_ALL || options->holdout) &&
               !own->records.keys.failed) {
        batch_key *key = &batch_keys(&own->records)[number];
        record_board_key(read, &key->key);
        key->hash = options->holdout ? hash_of(read->key) : 0;
        own->has_unhashed = true;
    }
    own->has_marked |= read->is_skipped;
    own->judged.has_written_fens |= read->written.size > 0;
    place->flags |= (uint8_t)((read->is_skipped ? IS_MARKED_TO_SKIP : 0) |
                              (read->cache->has_fields ? HAS_COUNTED_FIELDS : 0));
}

/* Whether a rejected record is copied to the output. It is not where records are encoded or
 * arranged, where an unclosed one could spoil those after it, or where a game would seem to have
 * passed --where or --only. */
static bool is_copied(const dedup_run *run, const run_worker *own, const rejection *rejected) {
    const job_options *options = &run->job->options;
    const input_list *files = &run->job->files;
    const source *from = own->judged.from;
    bool is_alone =
        input_count(files) == 1 && strcmp(from->in.name, path_at(&files->names, 0)) == 0;
    if (!run->plan.copies_rejects || own->judged.way.writer ||
        (from->shape.has_games && (options->where || input_count(&options->only))))
        return false;
    return !rejected->is_open || (is_alone && !own->judged.way.is_binary) ||
           run->job->switches.row_numbers;
}

void select_rejected(scan_worker *worker, const rejection *rejected) {
    run_worker *own = own_state(worker);
    bool copies = is_copied(scan_context(worker), own, rejected);
    batch_place *place = add_place(own, rejected->raw, copies ? FATE_KEEP : FATE_DROP);
    add_frame_ids(worker, NULL);
    own->tally.copied_rejects += copies && !rejected->continues;
    if (copies && !rejected->continues)
        fit_to_route(worker, &(record){.line = rejected->line}, place);
}

void select_set_aside(scan_worker *worker, const record *of, aside_kind kind) {
    const dedup_run *run = scan_context(worker);
    run_worker *own = own_state(worker);
    const source *from = worker->current.from;
    bool is_copy = own->judged.way.emit <= EMIT_FIX;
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
    add_frame_ids(worker, kind == ASIDE_UNWANTED ? of : NULL);
    if (options->holdout && kind == ASIDE_UNWANTED && is_for_holdout(worker, of))
        place->flags |= IS_HELD_OUT;
    if (is_removed && is_left_out(fit_to_route(worker, of, place)))
        place->fate = FATE_DROP;
    else if (is_removed && run->plan.rewrites)
        carry_survey(&run->plan.carried, &own->carry, of, false);
}
