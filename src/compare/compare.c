#include "compare/compare.h"

/* A node, and what sorting adds to it. */
#define BYTES_A_POSITION (2 * sizeof(tree_node) + 128)

typedef struct {
    limited_output out;
    id_sieve sieve;
    comparer *workers;
    tree repertoire;
} comparison;

static bool check_size(fendex_job *job, uint64_t positions) {
    size_t most = job_budget(job, FOR_ONLY_PART) / BYTES_A_POSITION;
    return positions < MIN(most, NO_NODE) ||
           fail(&job->error, FENDEX_NO_MEMORY,
                "%s has over %zu positions, and more need more --memory; --max-ply reads less",
                job->options.side ? "the repertoire" : "a game", most);
}

static void take_game(scan_worker *worker, const record *game) {
    comparison *run = scan_context(worker);
    comparer *own = &run->workers[worker->number];
    fendex_job *job = own->job;
    if (!job->options.side)
        own->lines.nodes.size = 0;
    if (game->game.whole &&
        check_size(job, tree_size(&own->lines) + game->game.whole->step_count) &&
        tree_add_game(&own->lines, game, worker->current.from->in.name, &job->error) &&
        !job->options.side)
        find_novelties(own, &run->sieve, worker);
}

static void pass_on(scan_worker *worker) {
    comparison *run = scan_context(worker);
    comparer *own = &run->workers[worker->number];
    if (!own->job->options.side)
        items_pass_on(&own->findings, &run->out);
    else if (check_size(own->job, tree_size(&run->repertoire) + tree_size(&own->lines)))
        tree_add_tree(&run->repertoire, &own->lines, &own->job->error);
    own->lines.nodes.size = 0;
}

/* Each thread has its own connection. While those hold the index, it cannot change. */
static comparer *start_workers(fendex_job *job) {
    comparer *all = WORKER_POOL(comparer, job);
    size_t memory = job_budget(job, FOR_ONLY_PART) / job->options.threads;
    for (EACH_WORKER(comparer, own, all)) {
        own->job = job;
        own->index = index_new(job->queried_index, job->options.tmp, memory, 1, &job->error);
        own->has_names = own->index && index_enter(own->index) &&
                         (own > all ? all->has_names : index_has_names(own->index));
    }
    return all;
}

static void conclude(comparison *run, const source_counts *counts) {
    fendex_job *job = run->out.job;
    uint64_t found = 0;
    for (EACH_WORKER(comparer, own, run->workers))
        found += own->found;
    job_set_total(job, "games", counts->records);
    job_set_total(job, "rejected", counts->rejected);
    if (!job->options.side) {
        job_set_total(job, "new", found);
        return;
    }
    buffer_free(&run->workers->lines.nodes);
    run->workers->lines.nodes = run->repertoire.nodes;
    run->repertoire = (tree){0};
    judge_repertoire(run->workers, run->out.to);
}

void compare_games(fendex_job *job, printer *to) {
    fendex_index_close(job_open_index(job, job->queried_index, true));
    job->totals = (total_list){0};
    read_options reading = job->options.reading;
    reading.take = TAKE_START;
    reading.has_take = reading.variations = reading.switches.keeps_side_lines = reading.no_labels =
        true;
    reading.switches.field_use = USES_NO_FIELDS;
    if (job->options.format == FORMAT_CSV)
        print(to, FINDINGS_CSV_HEADER);
    comparer *all = start_workers(job);
    comparison run = {{job, to}, {.memory = job_budget(job, FOR_BESIDE_INDEX)}, all};
    scan state = {0};
    if (scan_games_for(&run.out, &state, &reading,
                       (scan_sink){.accept = take_game, .commit = pass_on}))
        conclude(&run, &state.counts);
    scan_free(&state);
    id_sieve_free(&run.sieve);
    buffer_free(&run.repertoire.nodes);
    for (EACH_WORKER(comparer, own, all))
        fendex_index_close(own->index);
    WORKER_POOL_FREE(all, &all->lines.nodes, &all->lines.stack, &all->moves, &all->texts.text,
                     &all->findings.text.text, &all->findings.ends);
}
