#include "search/search.h"

#include "job/worker_pool.h"
#include "report/limited_output.h"

typedef struct {
    printed_items games;
    cache_gap gap;
} searcher;

typedef struct {
    limited_output out;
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
    items_end_one(games);
}

static void pass_on(scan_worker *worker) {
    search *run = scan_context(worker);
    items_pass_on(&run->workers[worker->number].games, &run->out);
}

uint64_t search_files(fendex_job *job, printer *to) {
    read_options reading = job->options.reading;
    reading.take = TAKE_GAME;
    reading.has_take = true;
    reading.switches.spared_fields = HAS_SCORE;
    searcher *workers = WORKER_POOL(searcher, job);
    search run = {{job, to}, form_for_writing("pgn")->writer, workers};
    scan state = {0};
    scan_games_for(
        &run.out, &state, &reading,
        (scan_sink){.accept = print_match, .commit = pass_on, .takes_whole_games = true});
    job_set_total(job, "rejected", state.counts.rejected);
    scan_free(&state);
    WORKER_POOL_FREE(workers, &workers->games.text.text, &workers->games.ends);
    return run.out.written;
}
