#include "compare/compare.h"

/* A node, and what sorting adds to it. */
#define BYTES_A_POSITION (2 * (sizeof(tree_node) + sizeof(compared_node)) + 32)

typedef struct {
    limited_output out;
    id_sieve sieve;
    comparer *workers;
    comparer repertoire; /* of which only the tree is used, until the end */
} comparison;

static bool check_size(fendex_job *job, uint64_t positions) {
    size_t most = job_budget(job, FOR_ONLY_PART) / BYTES_A_POSITION;
    return positions < MIN(most, UINT32_MAX) ||
           fail(&job->error, FENDEX_NO_MEMORY,
                "%s has over %zu positions, and more need more --memory; --max-ply reads less",
                job->options.side ? "the repertoire" : "a game", most);
}

static bool add_game(comparer *to, compared_node first, span script) {
    move_tree *lines = &to->lines;
    failure *error = lines->error;
    if (!check_size(to->job, tree_size(lines) + script.size / sizeof(move)) ||
        !tree_add_script(lines, tree_add_start(lines, &first.position), &first.position, script,
                         RESULT_UNKNOWN))
        return false;
    for (size_t i = BUFFER_COUNT(compared_node, &to->nodes);
         i < tree_size(lines) && buffer_ok(&to->nodes, error); i++) {
        const tree_node *node = tree_at(lines, i);
        compared_node next = node->parent ? *compared_at(to, node->parent) : first;
        if (node->parent)
            move_play(&next.position, node->played);
        next.ply += node->parent != 0;
        BUFFER_PUSH(&to->nodes, &next);
    }
    return buffer_ok(&to->nodes, error);
}

static void take_game(scan_worker *worker, const record *game) {
    comparison *run = scan_context(worker);
    comparer *own = &run->workers[worker->number];
    if (!game->game.whole)
        return;
    span script = script_of_steps(game->game.whole);
    compared_node first = {*game->game.whole->start, .source = worker->current.from->in.name,
                           .line = game->line, .game = game->game.number};
    if (own->job->options.side) {
        BUFFER_PUSH(&own->games, &first);
        BUFFER_PUSH(&own->games, &script.size);
        buffer_append(&own->games, script);
        return;
    }
    tree_clear(&own->lines);
    own->nodes.size = 0;
    if (add_game(own, first, script))
        find_novelties(own, &run->sieve, worker);
}

static void pass_on(scan_worker *worker) {
    comparison *run = scan_context(worker);
    comparer *own = &run->workers[worker->number];
    if (!own->job->options.side)
        items_pass_on(&own->findings, &run->out);
    for (span left = buffer_span(&own->games), script;
         left.size && buffer_ok(&own->games, &own->job->error); left = span_after(left, script)) {
        compared_node first;
        memcpy(&first, left.data, sizeof first);
        memcpy(&script.size, left.data + sizeof first, sizeof script.size);
        script.data = left.data + sizeof first + sizeof script.size;
        add_game(&run->repertoire, first, script);
    }
    own->games.size = 0;
}

/* Each thread has its own connection. While those hold the index, it cannot change. */
static comparer *start_workers(fendex_job *job) {
    comparer *all = WORKER_POOL(comparer, job);
    size_t memory = job_budget(job, FOR_ONLY_PART) / job->options.threads;
    for (EACH_WORKER(comparer, own, all)) {
        own->job = job;
        own->lines = (move_tree){&job->error, UNLIMITED};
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
    run->workers->lines = run->repertoire.lines;
    run->workers->nodes = run->repertoire.nodes;
    run->repertoire = (comparer){0};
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
    comparison run = {{job, to},
                      {.memory = job_budget(job, FOR_BESIDE_INDEX)},
                      all,
                      {job, .lines = {&job->error, UNLIMITED}}};
    scan state = {0};
    if (scan_games_for(&run.out, &state, &reading,
                       (scan_sink){.accept = take_game, .commit = pass_on}))
        conclude(&run, &state.counts);
    scan_free(&state);
    id_sieve_free(&run.sieve);
    tree_free(&run.repertoire.lines);
    buffer_free(&run.repertoire.nodes);
    for (EACH_WORKER(comparer, own, all)) {
        fendex_index_close(own->index);
        tree_free(&own->lines);
    }
    WORKER_POOL_FREE(all, &all->nodes, &all->games, &all->path, &all->moves, &all->texts.text,
                     &all->findings.text.text, &all->findings.ends);
}
