#include "search/search.h"

typedef struct {
    printed_items games;
    cache_gap gap;
} searcher;

typedef struct {
    limited_output out;
    grouping *sorted;
    const form_writer *writer;
    searcher *workers;
} search;

static void print_match(scan_worker *worker, const record *game) {
    const search *run = scan_context(worker);
    printed_items *games = &run->workers[worker->number].games;
    if (!game->game.whole)
        return;
    form_encode(run->writer, &games->text, game,
                &(write_options){&worker->owner->reading, CASTLING_XFEN});
    if (!run->out.job->options.sort) {
        items_end_one(games);
    } else if (buffer_ok(&games->text.text, &run->out.job->error)) {
        grouping_add(run->sorted, worker->number, scan_rank(worker, game), worker->next_order,
                     span_of(""), buffer_span(&games->text.text));
        games->text.text.size = 0;
    }
}

static void pass_on(scan_worker *worker) {
    search *run = scan_context(worker);
    items_pass_on(&run->workers[worker->number].games, &run->out);
}

void search_files(found_games *found) {
    fendex_job *job = found->out.job;
    read_options reading = job->options.reading;
    reading.take = TAKE_GAME;
    reading.has_take = true;
    reading.switches.spared_fields = HAS_SCORE & ~job_term_fields(job);
    searcher *workers = WORKER_POOL(searcher, job);
    search run = {found->out, &found->sorted, form_for_writing("pgn")->writer, workers};
    scan state = {0};
    scan_games_for(
        &run.out, &state, &reading,
        (scan_sink){.accept = print_match, .commit = pass_on, .takes_whole_games = true});
    job_set_total(job, "rejected", state.counts.rejected);
    scan_free(&state);
    WORKER_POOL_FREE(workers, &workers->games.text.text, &workers->games.ends);
    found->out = run.out;
}
