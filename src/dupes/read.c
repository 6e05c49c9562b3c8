/* Reads files for a report, with the notes that it shows on puzzles and games. */
#include "base/text.h"
#include "dupes/dupes.h"
#include "games/copies.h"
#include "index/query/conflicts.h"

/* What a worker's scratch buffers hold. */
enum { NOTES, ROOM, EXTRA };

/* A label that is asked for is all that --conflicts compares, but `am` belongs with `bm`. */
static void begin_notes(scan_worker *worker, const record *read, unsigned compared) {
    const read_options *options = &worker->owner->reading;
    worker->scratch[NOTES].size = 0;
    if (options->label)
        compared &= span_is(span_of(options->label), "bm") ? COMPARES_MOVES : 0U;
    if (worker->owner->job->options.conflicts && compared && !options->no_labels)
        conflicts_note_fields(&worker->scratch[NOTES], read, compared);
}

static void add_puzzle_notes(buffer *own, const record *read) {
    if (read->played && read->written.size)
        note_add(&own[NOTES], NOTE_WRITTEN, read->cache->keyed.spelling);
    note_add(&own[NOTES], NOTE_SOLUTION, record_solution(read, &own[ROOM]));
    if (read->game.whole)
        note_add(&own[NOTES], NOTE_EVENT, record_field(read, "Event"));
}

static void add_column_notes(dupes *d, buffer *own, const record *read) {
    span names = d->style.columns;
    for (uint64_t bit_of_name = 1; names.size; bit_of_name <<= 1) {
        span name = text_take_part(&names, ",");
        own[ROOM].size = 0;
        append_terminated(&own[ROOM], name);
        span value = own[ROOM].failed ? (span){0} : record_field(read, own[ROOM].data);
        if (!value.size)
            continue;
        if (!(d->columns_found & bit_of_name))
            d->columns_found |= bit_of_name;
        own[ROOM].data[own[ROOM].size - 1] = COLUMN_SEPARATOR;
        buffer_append(&own[ROOM], value);
        note_add(&own[NOTES], NOTE_COLUMN, buffer_span(&own[ROOM]));
    }
}

static bool check_columns(void *context, const scan *state) {
    const dupes *d = context;
    span names = d->style.columns;
    for (uint64_t bit_of_name = 1; state->counts.records && names.size && bit_of_name;
         bit_of_name <<= 1) {
        span name = text_take_part(&names, ",");
        if (!(d->columns_found & bit_of_name))
            return scan_refuse_name(state, "columns", name);
    }
    return true;
}

static void add_number_note(buffer *notes, note_kind kind, uint64_t number) {
    char digits[24];
    note_add(notes, kind, span_between(digits, text_write_count(digits, number)));
}

/* What JSON and the page need to say why a copy goes. */
static void add_copy_notes(buffer *notes, const record *read, const key_rules *rules) {
    const whole_game *whole = read->game.whole;
    board end = whole ? *whole->end : *record_board(read);
    position_key room;
    note_add(notes, NOTE_LAST_FEN, whole_fen_of(end, rules->ep, CASTLING_AS_KEY, &room));
    add_number_note(notes, NOTE_ANNOTATION, whole ? whole->annotation : 0);
    note_add(notes, NOTE_IMAGE, span_of(image_name(record_image(read))));
}

static void add_with_value(dupes *d, scan_worker *worker, const record *read,
                           const occurrence *found) {
    valued_key key;
    char *room = buffer_reserve(&worker->scratch[EXTRA], occurrence_packed_most(found));
    record_batch_key(read, true, &key.position);
    if (room)
        grouping_add(&d->draft.groups, worker->number, key.position.hash, worker->next_order,
                     key_with_value(&key, scan_by_value(worker, read)),
                     span_between(room, occurrence_pack(room, found)));
}

static void add_position(scan_worker *worker, const record *read) {
    dupes *d = scan_context(worker);
    buffer *own = worker->scratch;
    occurrence found;
    occurrence_fill(&found, worker->current.from->number, read);
    begin_notes(worker, read, COMPARES_SCORE | COMPARES_RESULT | COMPARES_MOVES);
    if (worker->owner->reading.take == TAKE_START ||
        (worker->current.from->shape.has_puzzles && !read->game.whole))
        add_puzzle_notes(own, read);
    add_column_notes(d, own, read);
    found.notes = own[NOTES].failed ? span_of("") : buffer_span(&own[NOTES]);
    if (d->job->options.by)
        add_with_value(d, worker, read, &found);
    else
        draft_add_record(&d->draft, worker->number, worker->next_order, read, &found);
    conflicts_take_fields(&found);
    if (d->job->options.near)
        near_add(d, worker, &own[ROOM], read, &found);
}

static void add_lines(scan_worker *worker, const tidy_row *rows, size_t count, uint64_t line) {
    (void)rows;
    draft_add_lines(&((dupes *)scan_context(worker))->draft, worker, count, line);
}

static void add_game(scan_worker *worker, const record *read) {
    static const char *const TAGS[] = {"Event", "White", "Black", "Date"};
    dupes *d = scan_context(worker);
    buffer *own = worker->scratch;
    const whole_game *whole = read->game.whole;
    const read_options *options = &worker->owner->reading;
    occurrence found = {.source = worker->current.from->number,
                        .line = read->line,
                        .label = read->label,
                        .game = read->game.number,
                        .ply = whole ? whole->plies : 0};
    own[EXTRA].size = 0;
    begin_notes(worker, read, COMPARES_RESULT);
    for (size_t i = 0; whole && i < COUNT_OF(TAGS); i++)
        note_add(&own[NOTES], (note_kind)(NOTE_EVENT + i), record_field(read, TAGS[i]));
    add_number_note(&own[NOTES], NOTE_PLIES, found.ply);
    if (whole) {
        note_add(&own[NOTES], NOTE_ROUND, record_field(read, "Round"));
        note_add(&own[NOTES], NOTE_RESULT, span_of(result_text(whole->result)));
    }
    if (d->job->options.format == FORMAT_JSON || d->job->options.format == FORMAT_HTML)
        add_copy_notes(&own[NOTES], read, &options->rules);
    add_column_notes(d, own, read);
    found.notes = buffer_span(&own[NOTES]);
    position_key last;
    key_make(whole ? whole->end : record_board(read), &options->rules, &last);
    buffer_append_byte(&own[EXTRA], (char)last.size);
    buffer_append(&own[EXTRA], key_span(&last));
    char *room = buffer_reserve(&own[EXTRA], occurrence_packed_most(&found));
    if (room && !own[NOTES].failed)
        game_entry_add(&d->draft.groups, worker->number, &own[ROOM], read, options->take,
                       options->take == TAKE_GAME ? rank_by_annotation(read) : 0,
                       worker->next_order,
                       span_between(own[EXTRA].data, occurrence_pack(room, &found)));
}

bool read_for_report(dupes *d) {
    fendex_job *job = d->job;
    read_options options = job->options.reading;
    if (job->options.near && options.has_take && options.take != TAKE_START)
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "--near compares puzzles, and so goes only with --take start");
    if (job->options.near) {
        options.take = TAKE_START;
        options.has_take = true;
    }
    if (job->options.by && (job->options.near || takes_whole_games(&options)))
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "--by compares the records of a position, and goes with neither --near nor "
                    "whole games");
    if (!job->options.conflicts && !job->options.by && options.take != TAKE_START)
        options.switches.field_use =
            takes_whole_games(&options) ? USES_RESULTS_OF_GAMES : USES_NO_FIELDS;
    options.switches.spared_fields =
        job->options.conflicts ? 0 : (HAS_SCORE | HAS_RESULT) & ~job_term_fields(job);
    bool takes_lines = options.switches.field_use == USES_NO_FIELDS && !d->style.columns.size;
    return draft_scan(&d->draft, &options,
                      (scan_sink){.accept = takes_whole_games(&options) ? add_game : add_position,
                                  .start_chunk = takes_lines ? draft_take_lines : NULL,
                                  .accept_lines = add_lines,
                                  .context = d,
                                  .end = check_columns,
                                  .takes_whole_games = true});
}

typedef struct {
    dupes *d;
    grouping *into;
    game_walk *walks;
} regrouping;

static void regroup(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    const regrouping *plan = context;
    game_walk *walk = &plan->walks[worker];
    game_walk_restart(walk);
    for (const entry *next; (next = sorter_next(sorted));) {
        span extra = game_entry_extra(next);
        if (!source_id_at(plan->d, extra.data + 1 + extra.data[0]))
            continue;
        game_walk_step(walk, next);
        original found = game_walk_find(walk, 0);
        uint64_t kept = found.count ? found.id : next->order;
        if (!found.count)
            game_walk_list(walk, 0, kept);
        else
            game_walk_join(walk, 0, found);
        span key = {(const char *)&kept, sizeof kept};
        grouping_add(plan->into, worker, hash_of(key), kept == next->order ? 0 : next->order, key,
                     extra);
    }
}

bool group_copies(dupes *d, grouping *into) {
    fendex_job *job = d->job;
    regrouping plan = {d, into, game_walks_new(job, job_budget(job, FOR_GAMES_REPORT_PART), 1)};
    if (plan.walks && grouping_init(into, job, PARTITIONS, job_budget(job, FOR_GAMES_REPORT_PART)))
        grouping_run(&d->draft.groups, regroup, &plan);
    game_walks_free(plan.walks);
    return !failed(&job->error);
}
