/* Finds what is wrong with each record. */
#include "sort/census.h"

typedef struct {
    census taken;
    _Atomic uint64_t unused_ep;
} checker;

static void check_moves(scan_worker *worker, const record *checked, span moves) {
    problem found;
    for (span word; moves.size && (word = moves_take_word(&moves)).size;) {
        if (!move_parse(record_board(checked), word, &(move){0}, &found)) {
            found.code = PROBLEM_ILLEGAL_MOVE;
            scan_report(worker, checked, &found);
        }
    }
}

/* Its first move has been judged, if that is also the record's own. */
static void check_line(scan_worker *worker, const record *checked, const fields *known) {
    board position = *record_board(checked);
    span left = known->line_text;
    problem found;
    move played;
    for (span word; (word = moves_take_word(&left)).size; move_play(&position, played)) {
        if (move_parse(&position, word, &played, &found))
            continue;
        found.code = PROBLEM_ILLEGAL_MOVE;
        if (word.data > moves_first_word(known->line_text).data ||
            !span_equal(word, moves_first_word(known->best_text)))
            scan_report(worker, checked, &found);
        return;
    }
}

static void check_record(scan_worker *worker, const record *checked) {
    census_count(worker, checked);
    const fields *known = record_fields(checked);
    const fen *parsed = record_fen(checked);
    if (!parsed)
        return;
    findings list;
    list.count = 0;
    record_find_errors(checked, &list);
    find_warnings(parsed, checked->chess960, &list);
    known = checked->game.whole ? &(fields){0} : known;
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].code != PROBLEM_UPSIDE_DOWN || !(known->has & HAS_MOVE))
            scan_report(worker, checked, &list.items[i]);
    check_moves(worker, checked, known->best_text);
    check_moves(worker, checked, known->avoid_text);
    if (known->line_text.size)
        check_line(worker, checked, known);
    if (ep_follows_double_step(&parsed->position) &&
        ep_resolve(&parsed->position, EP_LEGAL) == NO_SQUARE)
        ((checker *)scan_context(worker))->unused_ep++;
}

fendex_status fendex_check(fendex_job *job) {
    checker state = {0};
    job_prepare(job);
    read_options reading = job->options.reading;
    reading.strict = false;
    reading.switches.lists_illegal_moves = true;
    census_take(&state.taken, job, &reading,
                (scan_sink){.accept = check_record, .shows_readings = true, .lists_remarks = true});
    uint64_t errors = 0;
    uint64_t warnings = 0;
    for (problem_code code = 0; code < PROBLEM_CODES; code++)
        *(problem_is_error(code) ? &errors : &warnings) += state.taken.scanned.by_code[code];
    if (!failed(&job->error))
        scan_describe_readings(&state.taken.scanned, &job->readings);
    buffer_ok(&job->readings.text, &job->error);
    job_set_total(job, "unread", value_notes_unread(&state.taken.scanned.notes.values));
    job_set_total(job, "ep_unused", state.unused_ep);
    job_set_total(job, "errors", errors);
    job_set_total(job, "warnings", warnings);
    for (problem_code code = 0; code < PROBLEM_CODES; code++)
        if (state.taken.scanned.by_code[code])
            job_set_total(job, problem_name(code), state.taken.scanned.by_code[code]);
    scan_free(&state.taken.scanned);
    return job_status(job);
}
