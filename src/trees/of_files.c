/* Workers make the games' scripts side by side, and add them in input order, so the first input's
 * move is the main line. */
#include "report/limited_output.h"
#include "trees/growing.h"

typedef struct {
    limited_output out;
    growing_tree growing;
} file_trees;

static void take_game(scan_worker *worker, const record *game) {
    buffer *games = worker->scratch;
    size_t start = games->size;
    if (!game->game.whole)
        return;
    BUFFER_ADD(waiting_game, games, *game->game.whole->start, UNLIMITED);
    game_append_script(game, games);
    if (!games->failed)
        ((waiting_game *)(games->data + start))->size =
            (uint32_t)(games->size - start - sizeof(waiting_game));
}

static void add_games(scan_worker *worker) {
    growing_add(&((file_trees *)scan_context(worker))->growing, buffer_span(worker->scratch));
    buffer_reset(worker->scratch);
}

void tree_of_files(tree_plan *plan, fendex_job *job, printer *to) {
    read_options reading = job->options.reading;
    reading.take = TAKE_GAME;
    reading.has_take = reading.variations = reading.switches.keeps_side_lines = reading.no_labels =
        true;
    reading.switches.field_use = USES_NO_FIELDS;
    file_trees run = {{job, to}, growing_new(plan)};
    scan state = {0};
    scan_games_for(
        &run.out, &state, &reading,
        (scan_sink){.accept = take_game, .commit = add_games, .takes_whole_games = true});
    job_set_total(job, "rejected", state.counts.rejected);
    scan_free(&state);
    growing_finish(&run.growing, false, &(tree_writer){to});
}
