#include "search/search.h"

#include "report/limited_output.h"
#include "scan/scan.h"

#include <stdlib.h>

typedef struct {
    printed_items games;
    cache_gap gap;
} searcher;

typedef struct {
    fendex_job *job;
    printer *to;
    const form_writer *writer;
    searcher *workers;
    uint64_t written;
} search;

static bool check_source(void *context, const source *next) {
    return job_check_has_games(((search *)context)->job, next);
}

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
    items_pass_on(&run->workers[worker->number].games, run->to, run->job->options.limit,
                  &run->written, &run->job->error);
}

uint64_t search_files(fendex_job *job, printer *to) {
    read_options reading = job->options.reading;
    reading.take = TAKE_GAME;
    reading.has_take = true;
    reading.switches.spared_fields = HAS_SCORE;
    search run = {job, to, form_for_writing("pgn")->writer,
                  allocate(job->options.threads, sizeof(searcher), &job->error)};
    scan state = {0};
    if (run.workers && scan_inputs(&state, job, &reading,
                                   &(scan_sink){.accept = print_match,
                                                .commit = pass_on,
                                                .context = &run,
                                                .start_source = check_source,
                                                .takes_whole_games = true}))
        scan_check_any_accepted(&state);
    job_set_total(job, "rejected", state.counts.rejected);
    scan_free(&state);
    for (size_t i = 0; run.workers && i < job->options.threads; i++)
        items_free(&run.workers[i].games);
    free(run.workers);
    return run.written;
}
