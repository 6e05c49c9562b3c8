#include "scan/scan.h"

#include "scan/preview.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define HELD_MAX MIB
#define RECORDS_FOR_NAMES 16

/* Followed by the message with its terminator, and the start of a rejected record. */
typedef struct {
    uint64_t record_line;
    uint64_t line;
    uint64_t column;
    problem_code code;
    bool is_rejection;
    uint32_t message_size;
    uint32_t text_size;
} held_problem;

static failure *error_of(const scan *state) {
    return &state->job->error;
}

static void report_held(scan *state, const scan_worker *worker) {
    const source *from = worker->current.from;
    for (span left = buffer_span(&worker->problems); left.size && !failed(error_of(state));) {
        held_problem held;
        memcpy(&held, left.data, sizeof held);
        span message = {left.data + sizeof held, held.message_size};
        span text = {message.data + message.size + 1, held.text_size};
        left = span_between(text.data + text.size, span_end(left));
        state->by_code[held.code]++;
        job_problem(state->job,
                    &(fendex_problem){from->in.name, held.line, held.column,
                                      problem_is_error(held.code), problem_name(held.code),
                                      message.data, problem_hint(held.code)});
        if (held.is_rejection && state->sink.log_reject)
            state->sink.log_reject(state->sink.context,
                                   &(stored_reject){from->number, held.record_line,
                                                    span_of(problem_name(held.code)), message,
                                                    text});
    }
}

static bool held_ok(scan_worker *worker) {
    failure *error = error_of(worker->owner);
    for (size_t i = 0; i < COUNT_OF(worker->scratch); i++)
        buffer_ok(&worker->scratch[i], error);
    return !failed(error) && buffer_ok(&worker->out, error) &&
           buffer_ok(&worker->problems, error) && buffer_ok(&worker->rejected_bytes, error) &&
           reader_ok(&worker->records, error) &&
           BUFFERS_OK(error, &worker->lines.places, &worker->lines.keys, &worker->lines.spellings);
}

static bool write_held(scan_worker *worker, bool has_more) {
    scan *state = worker->owner;
    const source *from = worker->current.from;
    uint64_t ticket = worker->current.ticket;
    bool done =
        held_ok(worker) &&
        ordered_write(&state->out, (output_piece){ticket, buffer_span(&worker->out), 0, has_more},
                      &worker->packed) &&
        ordered_write(&state->rejects,
                      (output_piece){ticket, buffer_span(&worker->rejected_bytes),
                                     has_trait(from, FORM_IS_BINARY) ? 0 : from->number, has_more},
                      &worker->packed);
    if (done && worker->problems.size &&
        turnstile_enter(&state->committing, ticket, error_of(state)))
        report_held(state, worker);
    worker->out.size = worker->problems.size = 0;
    buffer_reset(&worker->rejected_bytes);
    return !failed(error_of(state));
}

void scan_relieve(scan_worker *worker) {
    if (worker->out.size + worker->problems.size > HELD_MAX)
        write_held(worker, true);
}

static void hold_problem(scan_worker *worker, held_problem held, const char *message, span text) {
    held.message_size = (uint32_t)strlen(message);
    held.text_size = (uint32_t)text.size;
    BUFFER_PUSH(&worker->problems, &held);
    buffer_append(&worker->problems, (span){message, held.message_size + 1});
    buffer_append(&worker->problems, text);
    scan_relieve(worker);
}

void scan_report(scan_worker *worker, const record *of, const problem *found) {
    held_problem held = {.code = found->code};
    record_locate(of, found->at, &held.line, &held.column);
    hold_problem(worker, held, found->message, span_of(""));
}

/* The start of a record without its line end, and without half a character. */
static span start_of(span raw) {
    size_t size = MIN(raw.size, REJECT_TEXT_MAX);
    for (int i = 0; i < 3 && size < raw.size && (raw.data[size] & 0xC0) == 0x80; i++)
        size--;
    while (size && is_line_end(raw.data[size - 1]))
        size--;
    return span_head(raw, size);
}

static void reject(void *context, const rejection *rejected) {
    scan_worker *worker = context;
    const scan *state = worker->owner;
    if (rejected->is_fatal) {
        if (write_held(worker, true) &&
            turnstile_enter(&worker->owner->committing, worker->current.ticket, error_of(state)))
            fail(error_of(state), FENDEX_BAD_INPUT,
                 "%s:%" PRIu64 ": %s, so the rest cannot be read", worker->current.from->in.name,
                 rejected->line, rejected->message);
        return;
    }
    const form_reader *read_as = worker->current.from->shape.form;
    span raw = read_as->print_current ? read_as->print_current(&worker->records) : rejected->raw;
    if (state->rejects.out) {
        buffer_append(&worker->rejected_bytes, raw);
        if (rejected->is_part || (has_trait(worker->current.from, FORM_IS_ONE_PIECE) &&
                                  rejected->code != PROBLEM_TOO_LONG))
            buffer_append_byte(&worker->rejected_bytes, '\n');
    }
    if (state->sink.reject && !rejected->is_part)
        state->sink.reject(worker, rejected);
    if (rejected->continues)
        return;
    worker->counts.rejected++;
    worker->notes.without_fen += rejected->code == PROBLEM_NOT_FEN;
    hold_problem(worker,
                 (held_problem){.record_line = rejected->line,
                                .line = rejected->fault_line,
                                .column = rejected->fault_column,
                                .code = rejected->code,
                                .is_rejection = true},
                 rejected->message,
                 has_trait(worker->current.from, FORM_IS_BINARY) ? span_of("") : start_of(raw));
}

static rights_evidence *rights_met(scan_worker *worker) {
    return &worker->records.cache.notes.found_by_boards.rights;
}

/* Rights are counted only where they may matter: from a chunk's first that needs Chess960 on. */
static bool counts_rights(scan_worker *worker) {
    return rights_met(worker)->kept || worker->current.from->shape.map.is_chess960;
}

/* Kept apart, since most records need none of it. */
static __attribute__((noinline)) void look_closer(scan_worker *worker, const record *accepted) {
    worker->counts.ep_dropped += (accepted->dropped & DROPPED_EP) != 0;
    worker->counts.castling_dropped += (accepted->dropped & DROPPED_CASTLING) != 0;
    worker->notes.chess960_like += (accepted->dropped & DROPPED_CHESS960) != 0;
    if (((accepted->dropped & DROPPED_CASTLING) || counts_rights(worker)) &&
        accepted->written.size &&
        (!accepted->game.whole || worker->current.from->shape.has_puzzles))
        note_rights(rights_met(worker), record_fen(accepted));
    if (worker->names_to_note)
        scan_note_names(worker, accepted);
    worker->looks_closer = worker->names_to_note || counts_rights(worker);
}

static void accept(void *context, const record *accepted) {
    scan_worker *worker = context;
    const scan_sink *sink = &worker->owner->sink;
    if (accepted->game.kind == STEP_RECORD) {
        worker->counts.records += 1 + accepted->game.later;
        if (accepted->dropped || worker->looks_closer)
            look_closer(worker, accepted);
        worker->notes.labelled += accepted->label.size > 0;
        worker->notes.played += accepted->played + accepted->game.later;
    } else if (accepted->game.kind == STEP_BRANCH && !sink->wants_branches) {
        return;
    }
    sink->accept(worker, accepted);
    worker->next_order += 1 + accepted->game.later;
}

static void accept_lines(void *context, const tidy_row *rows, size_t count, uint64_t line) {
    scan_worker *worker = context;
    record_batch *tidy = worker->records.batch;
    worker->counts.records += count;
    worker->counts.ep_dropped += tidy->ep_dropped;
    worker->counts.castling_dropped += tidy->castling_dropped;
    rights_met(worker)->stripped += tidy->castling_dropped;
    rights_met(worker)->with_right += tidy->castling_dropped;
    for (size_t i = counts_rights(worker) ? count : 0; i; i--)
        rights_met(worker)->with_right +=
            (uint16_t)batch_keys(tidy)[batch_count(tidy) - i].key.state != 0;
    tidy->ep_dropped = tidy->castling_dropped = 0;
    for (size_t i = 0; worker->owner->reading.label && i < count; i++)
        worker->notes.labelled += rows[i].label.size > 0;
    if (tidy->needs == NEEDS_VALUES) {
        worker->records.cache.notes.asked += count;
        worker->records.cache.notes.found |= HAS_SCORE | HAS_RESULT;
    }
    if (worker->owner->sink.accept_lines)
        worker->owner->sink.accept_lines(worker, rows, count, line);
    worker->next_order += count;
}

static void set_aside(void *context, const record *of, aside_kind kind) {
    scan_worker *worker = context;
    worker->notes.low_rated += kind == ASIDE_LOW_RATED;
    if (kind == ASIDE_UNWANTED) {
        worker->notes.unwanted += 1 + of->game.later;
        worker->notes.labelled += of->label.size > 0;
        worker->notes.played += of->played;
        if (worker->names_to_note)
            scan_note_names(worker, of);
    }
    if (worker->owner->sink.set_aside)
        worker->owner->sink.set_aside(worker, of, kind);
}

static void remark(void *context, const record *of, const problem *found) {
    scan_worker *worker = context;
    remark_kind kind = found->code == PROBLEM_REPAIRED     ? REMARK_REPAIR
                       : found->code == PROBLEM_SECOND_FEN ? REMARK_SECOND_FEN
                                                           : REMARK_LONE_NUMBER;
    if (worker->owner->sink.lists_remarks) {
        if (kind != REMARK_LONE_NUMBER) /* that is among the warnings about clocks */
            scan_report(worker, of, found);
    } else if (!worker->notes.remarks[kind].count++) {
        worker->notes.remarks[kind].first_line = of->line;
    }
}

static void read_chunk(scan_worker *worker) {
    const claimed_chunk *current = &worker->current;
    worker->next_order = worker->owner->sink.first_order + record_order(current->ticket, 0);
    worker->names_to_note = current->ticket ? 0 : RECORDS_FOR_NAMES;
    worker->looks_closer = true;
    worker->records.notes_names = worker->names_to_note;
    if (worker->owner->sink.start_chunk)
        worker->owner->sink.start_chunk(worker);
    if (current->preamble.size)
        set_aside(worker, &(record){.raw = current->preamble}, ASIDE_PREAMBLE);
    if (current->oversize.size)
        reject(worker, &(rejection){current->oversize, current->oversize_line, PROBLEM_TOO_LONG,
                                    TOO_LONG_MESSAGE, current->oversize_line, 1,
                                    !current->oversize_starts});
    reader_read(&worker->records, &current->from->shape, &current->records);
}

static void announce(const scan *state, const source *from) {
    if (!from->shape.is_empty)
        preview_check(state->job, from->in.name, has_trait(from, FORM_IS_BY_MOVER));
    scan_tell_reading(state, from);
    if (from->shape.is_guessed)
        job_notice(state->job, false,
                   "%s fits no other form, so its FENs are taken from its text (--from text)",
                   from->in.name);
    if (from->shape.has_puzzles && !state->reading.has_play)
        job_notice(state->job, false,
                   "%s holds Lichess puzzles: one with an even number of moves is taken after the "
                   "first, its set-up move (--play 1); --play 0 takes the FEN as written",
                   from->in.name);
}

/* A chunk with nothing to say in order need not wait for a worker that a page fault holds up. */
static bool takes_turn(const scan_worker *worker) {
    const scan *state = worker->owner;
    uint64_t ahead = worker->current.ticket - state->committing.serving;
    return ahead == 0 || ahead >= CHUNKS_AHEAD || state->sink.commit ||
           worker->current.starts_source;
}

static bool commit(scan_worker *worker) {
    scan *state = worker->owner;
    if (!turnstile_enter(&state->committing, worker->current.ticket, error_of(state)))
        return false;
    if (worker->current.starts_source)
        announce(state, worker->current.from);
    if (!worker->current.ticket && state->sink.spill_a_record &&
        !worker->current.records.ends_source)
        scan_warn_of_space(state, worker->counts.records, worker->current.block_size);
    if (state->sink.commit)
        state->sink.commit(worker);
    if (worker->current.from->in.text || worker->current.from->in.is_table)
        state->bytes_total = 0;
    job_progress(state->job, "reading", state->bytes_read + worker->current.block_size,
                 state->bytes_total);
    return true;
}

static void add_notes(reading_notes *to, const reading_notes *more) {
    to->labelled += more->labelled;
    to->played += more->played;
    to->chess960_like += more->chess960_like;
    to->low_rated += more->low_rated;
    to->unwanted += more->unwanted;
    to->without_fen += more->without_fen;
    value_notes_add(&to->values, &more->values);
    term_usage_add(&to->terms, &more->terms);
    for (size_t i = 0; i < JOB_TERMS; i++)
        term_usage_add(&to->other_terms[i], &more->other_terms[i]);
    for (size_t kind = 0; kind < REMARK_KINDS; kind++) {
        if (more->remarks[kind].count &&
            (!to->remarks[kind].count ||
             more->remarks[kind].first_line < to->remarks[kind].first_line))
            to->remarks[kind].first_line = more->remarks[kind].first_line;
        to->remarks[kind].count += more->remarks[kind].count;
    }
}

static void add_counts(scan_worker *worker) {
    scan *state = worker->owner;
    source *from = worker->current.from;
    source_counts_add(&from->info.counts, &worker->counts);
    source_counts_add(&state->counts, &worker->counts);
    worker->notes.terms = worker->records.terms;
    worker->notes.values = worker->records.cache.notes;
    worker->records.cache.notes = (value_notes){0};
    add_notes(&from->notes, &worker->notes);
    add_notes(&state->notes, &worker->notes);
    worker->counts = (source_counts){0};
    worker->notes = (reading_notes){0};
    worker->records.terms = (term_usage){0};
    state->bytes_read += worker->current.block_size;
}

void scan_add_values(scan *state, source *from, const value_notes *more) {
    scan_check_values(state, from, more);
    pthread_mutex_lock(&state->finishing);
    value_notes_add(&from->notes.values, more);
    value_notes_add(&state->notes.values, more);
    pthread_mutex_unlock(&state->finishing);
}

static void finish_chunk(scan_worker *worker) {
    scan *state = worker->owner;
    pthread_mutex_lock(&state->finishing);
    add_counts(worker);
    state->is_finished[worker->current.ticket % CHUNKS_AHEAD] = true;
    for (bool *next; *(next = &state->is_finished[state->committing.serving % CHUNKS_AHEAD]);) {
        *next = false;
        turnstile_leave(&state->committing);
    }
    pthread_mutex_unlock(&state->finishing);
}

static void start_worker(scan *state, size_t number) {
    scan_worker *worker = &state->workers[number];
    *worker = (scan_worker){.owner = state, .number = number};
    reader_init(&worker->records, &state->reading,
                (record_sink){accept, reject, set_aside, worker, remark, accept_lines});
}

static bool take_chunk(scan_worker *worker) {
    return chunker_next(&worker->owner->chunks, &worker->room, &worker->current);
}

static bool work_on_chunk(scan_worker *worker) {
    scan *state = worker->owner;
    if (!state->sink.skips_records)
        read_chunk(worker);
    if (!scan_check_values(state, worker->current.from, &worker->records.cache.notes))
        return false;
    if (state->sink.end_chunk && reader_ok(&worker->records, error_of(state)))
        state->sink.end_chunk(worker);
    if (!write_held(worker, false) || (takes_turn(worker) && !commit(worker)))
        return false;
    finish_chunk(worker);
    return true;
}

static void release_worker(scan_worker *worker) {
    BUFFERS_FREE(&worker->out, &worker->packed, &worker->problems, &worker->rejected_bytes,
                 &worker->scratch[0], &worker->scratch[1], &worker->scratch[2]);
    batch_free(&worker->lines);
    chunk_room_free(&worker->room);
    reader_free(&worker->records);
}

static void work(void *context, size_t number) {
    scan *state = context;
    start_worker(state, number);
    while (take_chunk(&state->workers[number]) && work_on_chunk(&state->workers[number]))
        continue;
    release_worker(&state->workers[number]);
}

static bool start_source(void *context, const source *next) {
    scan *state = context;
    /* The verdicts on the start's values are in its reading, and only that on its rights may stop.
     */
    return scan_match_options(state, next) &&
           (state->sink.shows_readings ||
            scan_check_reading(state, next,
                               &(evidence){.rights = next->shape.map.at_start.rights})) &&
           (!state->sink.start_source || state->sink.start_source(state->sink.context, next));
}

/* A search for a pattern in one colour alone would seem to have found all the games. */
static void check_symmetry(const scan *state) {
    const read_options *reading = &state->reading;
    const char *term = reading->filter ? where_sided_term(reading->filter) : NULL;
    if (term && reading->rules.symmetry && takes_whole_games(reading))
        fail(error_of(state), FENDEX_BAD_USAGE,
             "--symmetry does not act on '%s' in --where; leave it out, and join the images that "
             "you mean with 'or'",
             term);
}

static bool begin(scan *state, const input_list *files, const char *slice) {
    fendex_job *job = state->job;
    for (size_t i = 0; i < input_count(files); i++)
        if (is_database_file(input_path(files, i), &job->error))
            fail_is_database(&job->error, input_path(files, i));
    if (takes_whole_games(&state->reading) && !state->sink.takes_whole_games)
        fail(&job->error, FENDEX_BAD_USAGE,
             "--take moves and --take game are for dedup and dupes; here a game yields all, start "
             "or end");
    preview_inputs(job, NULL);
    state->reading.rules = job->options.reading.rules;
    check_symmetry(state);
    state->committing = TURNSTILE_INIT;
    state->finishing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    state->reading.switches.needs_bytes |= state->sink.takes_digests;
    state->chunks = chunker_new(job, files, &state->reading, slice);
    state->chunks.start_source = start_source;
    state->chunks.context = state;
    state->chunks.skips_digests = !state->sink.takes_digests;
    state->out = ordered_new(state->sink.out);
    state->bytes_total = job->on_progress ? inputs_size(files) : 0;
    state->workers = allocate(MAX(job->options.threads, state->sink.chunks_a_step),
                              sizeof *state->workers, &job->error);
    return !failed(&job->error);
}

static bool end(scan *state) {
    fendex_job *job = state->job;
    /* The rejects of a build's parts are joined end to end. */
    if (job->options.is_part && state->rejects.line_is_open)
        output_write(state->rejects.out, span_of("\n"));
    job->rejections += state->counts.rejected;
    for (size_t i = 0; i < JOB_TERMS; i++)
        if (job->terms[i] && !failed(&job->error))
            where_check_usage(job->terms[i], &state->notes.other_terms[i], scan_inputs_name(state),
                              scan_cell_names(state), &job->error);
    if (!failed(&job->error) && scan_check_options(state) &&
        (!state->sink.end || state->sink.end(state->sink.context, state)))
        scan_warn(state);
    if (state->reading.filter)
        job_set_total(job, "filtered", state->notes.unwanted);
    return !failed(&job->error);
}

static bool run(scan *state) {
    workers_run(state->job->options.threads, work, state);
    return end(state);
}

bool scan_begin(scan *state, fendex_job *job, const read_options *reading, const scan_sink *sink) {
    *state = (scan){.job = job, .reading = *reading, .sink = *sink};
    state->rejects = ordered_new(job_open_output(job, job->options.rejects));
    if (!input_count(&job->files) && !input_count(&job->options.names))
        job_notice(job, true, "there is no file to read");
    return begin(state, &job->files, job->options.slice);
}

static void work_in_step(void *context, size_t thread, size_t number) {
    (void)thread;
    work_on_chunk(&((scan *)context)->workers[number]);
}

bool scan_step(scan *state) {
    size_t taken = 0;
    for (; taken < MAX(state->sink.chunks_a_step, 1); taken++) {
        if (!state->workers[taken].owner)
            start_worker(state, taken);
        if (!take_chunk(&state->workers[taken]))
            break;
    }
    if (workers_for(state->job->options.threads, taken, work_in_step, state, error_of(state)) &&
        taken)
        return true;
    end(state);
    return false;
}

bool scan_inputs(scan *state, fendex_job *job, const read_options *reading, const scan_sink *sink) {
    return scan_begin(state, job, reading, sink) && run(state);
}

bool scan_side_inputs(scan *state, fendex_job *job, const input_list *files,
                      const read_options *reading, const scan_sink *sink) {
    *state = (scan){.job = job, .reading = *reading, .sink = *sink, .is_of_filters = true};
    return begin(state, files, NULL) && run(state);
}

bool scan_check_any_accepted(const scan *state) {
    const job_options *options = &state->job->options;
    /* Picking rows of a table in memory replaces no file. */
    if (state->job->switches.row_numbers && input_count(&state->job->files) &&
        !input_path(&state->job->files, 0))
        return true;
    if (state->counts.records || !state->counts.rejected || scan_filtered(state) ||
        options->slice || options->is_part || !options->output || strcmp(options->output, "-") == 0)
        return true;
    return fail(
        error_of(state), FENDEX_BAD_INPUT, "every record was rejected, so %s was not written%s",
        path_descriptor(options->output, 1) < 0 ? options->output : "the output",
        state->by_code[PROBLEM_NOT_FEN] ? "; for a table, see --from, --column and --moves" : "");
}

bool job_check_has_games(fendex_job *job, const source *next) {
    return next->shape.has_games || next->shape.is_empty ||
           fail(&job->error, FENDEX_BAD_INPUT,
                "%s (%s) holds no games; a table's games need --moves COLUMN", next->in.name,
                next->shape.form->description);
}

void scan_free(scan *state) {
    if (state->job)
        chunker_free(&state->chunks);
    for (size_t i = 0; state->workers && i < MAX(state->sink.chunks_a_step, 1); i++)
        release_worker(&state->workers[i]);
    free(state->workers);
    *state = (scan){0};
}
