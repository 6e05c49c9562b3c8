/* `canon` and `check`: pipelines that look at each record alone. They group only to fill a summary.
 */
#include "chess/validity.h"
#include "pipeline/grouping.h"

typedef struct {
    grouping groups;
    _Atomic uint64_t unused_ep;
} survey;

static void count_position(scan_worker *worker, const record *counted) {
    survey *state = scan_context(worker);
    if (state->groups.job)
        grouping_add(&state->groups, worker->number, hash_of(counted->key), 0, counted->key,
                     span_of(""));
}

static void print_key(scan_worker *worker, const record *printed) {
    char *to = buffer_reserve(&worker->out, KEY_ROOM);
    if (!to)
        return;
    if (worker->owner->job->options.hash) {
        uint64_t hash = (uint64_t)hash_of(printed->key);
        for (int shift = 60; shift >= 0; shift -= 4)
            *to++ = "0123456789abcdef"[hash >> shift & 15];
        *to++ = '\t';
    }
    to = span_copy(to, printed->key);
    *to++ = '\n';
    worker->out.size = (size_t)(to - worker->out.data);
    count_position(worker, printed);
    scan_relieve(worker);
}

static void check_record(scan_worker *worker, const record *checked) {
    count_position(worker, checked);
    fen parsed;
    findings list;
    list.count = 0;
    if (!checked->written.size || !fen_parse(checked->written, true, &parsed, &list.items[0]))
        return;
    fen_resolve_castling(&parsed, checked->chess960);
    find_errors(&parsed, &list);
    find_warnings(&parsed, checked->chess960, &list);
    for (size_t i = 0; i < list.count; i++)
        scan_report(worker, checked, &list.items[i]);
    if (ep_follows_double_step(&parsed.position) &&
        ep_resolve(&parsed.position, EP_LEGAL) == NO_SQUARE)
        ((survey *)scan_context(worker))->unused_ep++;
}

static bool run(fendex_job *job, survey *state, scan *scanned, scan_sink sink, bool strict) {
    read_options reading = job->options.reading;
    reading.no_labels = true;
    reading.label = NULL;
    reading.strict = strict;
    sink.context = state;
    bool counts = job->options.count_positions;
    tally totals = {0};
    bool done = !failed(&job->error) &&
                (!counts || grouping_init(&state->groups, job, PARTITIONS, job_budget(job))) &&
                scan_inputs(scanned, job, &reading, &sink) &&
                (!counts || grouping_tally(&state->groups, &totals));
    job_set_summary(job, counts ? &totals : NULL, &scanned->counts);
    grouping_free(&state->groups);
    return done;
}

fendex_status fendex_canon(fendex_job *job) {
    survey state = {0};
    scan scanned = {0};
    job_prepare(job);
    scan_sink sink = {.accept = print_key, .out = job_open_output(job, job->options.output)};
    if (run(job, &state, &scanned, sink, job->options.reading.strict))
        scan_check_any_accepted(&scanned);
    scan_free(&scanned);
    return job_status(job);
}

fendex_status fendex_check(fendex_job *job) {
    survey state = {0};
    scan scanned = {0};
    job_prepare(job);
    run(job, &state, &scanned, (scan_sink){.accept = check_record}, false);
    uint64_t errors = 0;
    uint64_t warnings = 0;
    for (problem_code code = 0; code < PROBLEM_CODES; code++)
        *(problem_is_error(code) ? &errors : &warnings) += scanned.by_code[code];
    job_set_total(job, "ep_unused", state.unused_ep);
    job_set_total(job, "errors", errors);
    job_set_total(job, "warnings", warnings);
    for (problem_code code = 0; code < PROBLEM_CODES; code++)
        if (scanned.by_code[code])
            job_set_total(job, problem_name(code), scanned.by_code[code]);
    scan_free(&scanned);
    return job_status(job);
}
