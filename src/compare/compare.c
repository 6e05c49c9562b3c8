#include "compare/compare.h"

#include "scan/scan.h"

#include <stdlib.h>

/* A node, and what sorting adds to it. */
#define BYTES_A_POSITION (2 * sizeof(tree_node) + 128)
/* Each finding repeats its line, so those of one game have no bound. */
#define HELD_FINDINGS_MAX MIB

typedef struct {
    fendex_job *job;
    printer *to;
    id_sieve sieve;
    comparer *workers; /* and one more, for the whole repertoire */
    uint64_t written;
} comparison;

static bool check_source(void *context, const source *next) {
    return job_check_has_games(((comparison *)context)->job, next);
}

static bool check_size(fendex_job *job, uint64_t positions, size_t memory) {
    return positions < MIN(memory / BYTES_A_POSITION, NO_NODE) ||
           fail(&job->error, FENDEX_NO_MEMORY,
                "%s has over %zu positions, and more need more --memory; --max-ply reads less",
                job->options.side ? "the repertoire" : "a game", memory / BYTES_A_POSITION);
}

static void find_novelties(scan_worker *worker, comparer *own) {
    comparison *run = scan_context(worker);
    fendex_job *job = run->job;
    mark_unknown_lines(own, &run->sieve);
    for (size_t i = 1; i < tree_size(&own->lines) && !failed(&job->error); i++) {
        const tree_node *node = tree_at(&own->lines, i);
        if (!node->is_unknown || tree_at(&own->lines, node->parent)->is_unknown)
            continue;
        report_if_new(own, node, own->found < job->options.limit);
        if (own->findings.text.text.size > HELD_FINDINGS_MAX &&
            turnstile_enter(&worker->owner->committing, worker->current.ticket, &job->error))
            items_pass_on(&own->findings, run->to, job->options.limit, &run->written, &job->error);
    }
}

static void take_game(scan_worker *worker, const record *game) {
    comparison *run = scan_context(worker);
    fendex_job *job = run->job;
    comparer *own = &run->workers[worker->number];
    if (!job->options.side)
        own->lines.nodes.size = 0;
    if (game->game.whole &&
        check_size(job, tree_size(&own->lines) + game->game.whole->step_count,
                   job_budget(job, FOR_ONLY_PART)) &&
        tree_add_game(&own->lines, game, worker->current.from->in.name, &job->error) &&
        !job->options.side)
        find_novelties(worker, own);
}

static void pass_on(scan_worker *worker) {
    comparison *run = scan_context(worker);
    fendex_job *job = run->job;
    comparer *own = &run->workers[worker->number];
    tree *whole = &run->workers[job->options.threads].lines;
    if (!job->options.side)
        items_pass_on(&own->findings, run->to, job->options.limit, &run->written, &job->error);
    else if (check_size(job, tree_size(whole) + tree_size(&own->lines),
                        job_budget(job, FOR_ONLY_PART)))
        tree_add_tree(whole, &own->lines, &job->error);
    own->lines.nodes.size = 0;
}

/* Each thread has its own connection. While those hold the index, it cannot change. */
static bool start_workers(comparison *run) {
    fendex_job *job = run->job;
    size_t count = job->options.threads + 1;
    run->workers = allocate(count, sizeof *run->workers, &job->error);
    for (size_t i = 0; run->workers && i < count && !failed(&job->error); i++) {
        comparer *own = &run->workers[i];
        own->job = job;
        if (!(own->index = index_new(job->queried_index, job->options.tmp,
                                     job_budget(job, FOR_ONLY_PART) / count, &job->error)))
            return fail_memory(&job->error);
        own->has_names = index_enter(own->index) &&
                         (i ? run->workers[0].has_names : index_has_names(own->index));
    }
    return !failed(&job->error);
}

static void free_workers(comparison *run) {
    for (size_t i = 0; run->workers && i <= run->job->options.threads; i++) {
        comparer *own = &run->workers[i];
        fendex_index_close(own->index);
        tree_free(&own->lines);
        buffer_free(&own->moves);
        buffer_free(&own->texts.text);
        buffer_free(&own->name);
        items_free(&own->findings);
    }
    free(run->workers);
}

static void conclude(comparison *run, const scan *state) {
    fendex_job *job = run->job;
    uint64_t found = 0;
    for (size_t i = 0; i < job->options.threads; i++)
        found += run->workers[i].found;
    job_set_total(job, "games", state->counts.records);
    job_set_total(job, "rejected", state->counts.rejected);
    if (job->options.side)
        judge_repertoire(&run->workers[job->options.threads], run->to);
    else
        job_set_total(job, "new", found);
}

void compare_games(fendex_job *job, printer *to) {
    comparison run = {job, to};
    scan state = {0};
    fendex_index_close(job_open_index(job, job->queried_index, true));
    job->totals = (total_list){0};
    read_options reading = job->options.reading;
    reading.take = TAKE_START;
    reading.has_take = reading.variations = reading.switches.keeps_side_lines = reading.no_labels =
        true;
    reading.switches.field_use = USES_NO_FIELDS;
    id_sieve_init(&run.sieve, job_budget(job, FOR_BESIDE_INDEX));
    if (job->options.format == FORMAT_CSV)
        print(to, FINDINGS_CSV_HEADER);
    if (!failed(&job->error) && start_workers(&run) &&
        scan_inputs(&state, job, &reading,
                    &(scan_sink){.accept = take_game,
                                 .commit = pass_on,
                                 .context = &run,
                                 .start_source = check_source}) &&
        scan_check_any_accepted(&state))
        conclude(&run, &state);
    scan_free(&state);
    id_sieve_free(&run.sieve);
    free_workers(&run);
}
