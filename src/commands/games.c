#include "commands/command.h"
#include "search/search.h"

static void find_games(fendex_job *job, printer *to) {
    uint64_t written = search_games(job, to);
    job_set_total(job, "games", written);
    job->has_findings = !written && job->options.limit;
}

static void settle_operands(fendex_job *job) {
    size_t queries = path_count(&job->queries);
    if ((job->queried_index = job_index_input(job))) {
        if (queries > 1 || (!queries && !job->filter && !job->options.sort))
            fail(&job->error, FENDEX_BAD_USAGE,
                 "name one position after the index, in quotes: a FEN, moves, or startpos; or give "
                 "--where");
    } else if (!job->filter && !job->options.sort && input_count(&job->inputs) &&
               job_prepare(job)) {
        fail(&job->error, FENDEX_BAD_USAGE,
             "%s is no index, and files are searched with --where alone",
             path_at(&job->inputs.names, 0));
    } else {
        job_take_queries_as_inputs(job, 0);
    }
}

static void describe(fendex_job *job, printer *to) {
    print(to, "fendex: wrote ");
    print_counted(to, total_of(&job->totals, "games"), "game");
    print(to, "\n");
}

const command GAMES_COMMAND = {
    .about =
        {
            .name = "games",
            .purpose = "search an index or files for games, and write them as PGN",
            .usage =
                "DB QUERY | DB --where EXPR | INPUT... --where EXPR\n\n"
                "With a query, as for lookup, writes the games that reach that position, the\n"
                "highest rated first; --where sees each game there. Without one, writes every\n"
                "game for which --where holds at any position, in the order of the input.\n",
            .reads_records = true,
            .takes_queries = true,
            .group = INDEXING,
            .examples = "fendex games openings.db '1. e4 c5' --limit 20 -o sicilian.pgn\n"
                        "fendex games games.pgn --where 'endgame(\"KRPvKR\")' -o rooks.pgn\n",
            .usual_options = "output where sort limit",
        },
    .options = "output limit sort reverse",
    .refused_options = "take variations no-variations label",
    .idle_options = "score result pov unit assume",
    .settle_operands = settle_operands,
    .report = find_games,
    .describe = describe,
};
