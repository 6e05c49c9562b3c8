#include "commands/command.h"
#include "trees/trees.h"

static void settle_operands(fendex_job *job) {
    uint64_t max_ply = job->options.reading.max_ply;
    job->options.reading.max_ply = UNLIMITED;
    if (!(job->queried_index = job_index_input(job)))
        job_take_queries_as_inputs(job, 0);
    else if (path_count(&job->queries) > 1)
        fail(&job->error, FENDEX_BAD_USAGE,
             "name one position after the index, in quotes: a FEN or moves");
    job->options.reading.max_ply = max_ply;
}

static void write_trees(fendex_job *job, printer *to) {
    const job_options *options = &job->options;
    tree_plan plan = {&job->error,
                      options->tmp,
                      job_budget(job, FOR_ONLY_PART),
                      job_kernel(job),
                      options->reading.max_ply,
                      options->min_count};
    const fendex_position *position;
    fendex_index *index = job->queried_index ? job_open_games(job, &position) : NULL;
    job->totals = (total_list){0};
    if (index) {
        tree_of_index(&plan, index, position, to);
        game_filter_check(&index->filter);
    } else if (!job->queried_index) {
        tree_of_files(&plan, job, to);
    }
    fendex_index_close(index);
    job_set_total(job, "games", plan.games);
    job_set_total(job, "trees", plan.trees);
    job_set_total(job, "moves", plan.moves);
    job->has_findings = !plan.trees;
}

static void describe(fendex_job *job, printer *to) {
    print(to, "fendex: merged ");
    print_counted(to, total_of(&job->totals, "games"), "game");
    print(to, " into ");
    print_counted(to, total_of(&job->totals, "trees"), "tree");
    print(to, " of ");
    print_counted(to, total_of(&job->totals, "moves"), "move");
    print(to, "\n");
}

const command TREE_COMMAND = {
    .about =
        {
            .name = "tree",
            .purpose = "merge games into one game with side lines",
            .usage =
                "INPUT... | DB [QUERY]\n\n"
                "Writes one PGN game for each first position. From files, the first input's move\n"
                "is the main line, and all comments stay. From an index, the most played move\n"
                "comes first, with its games and results; a query keeps the games that reach that\n"
                "position. --min-count counts a move's games.\n",
            .reads_records = true,
            .takes_queries = true,
            .group = INDEXING,
            .examples = "fendex tree repertoire.pgn new.pgn -o merged.pgn\n"
                        "fendex tree openings.db --where 'black_player(\"Alpha\")' --max-ply 16\n",
            .usual_options = "output where min-count max-ply",
        },
    .options = "output min-count",
    .refused_options =
        "take variations no-variations label score result pov unit assume ep ignore symmetry",
    .settle_operands = settle_operands,
    .report = write_trees,
    .describe = describe,
};
