#include "compare/compare.h"
#include "commands/command.h"
#include "index/build/merge.h"

/* The first operand is the index, and the games follow it. */
static void settle_operands(fendex_job *job) {
    const char *path = input_count(&job->inputs) ? job_input_path(job, 0) : NULL;
    if (!path || (input_count(&job->inputs) == 1 && !path_count(&job->queries))) {
        fail(&job->error, FENDEX_BAD_USAGE, "name an index, and then the games to compare with it");
        return;
    }
    job->queried_index = job_keep_text(job, path);
    job_take_queries_as_inputs(job, 1);
}

/* A repertoire is read whole, and --where is for the games that it is held against. */
static void compare(fendex_job *job, printer *to) {
    uint64_t max_ply = job->options.reading.max_ply;
    job->options.reading.max_ply = UNLIMITED;
    if (job->options.side && job->filter)
        job->queried_index = select_from_index(job, job->queried_index, true, false);
    job->options.reading.max_ply = max_ply;
    if (job->queried_index)
        compare_games(job, to);
}

static void describe(fendex_job *job, printer *to) {
    print(to, "fendex: compared ");
    print_counted(to, total_of(&job->totals, "games"), "game");
    print(to, ", and found ");
    if (job->options.side) {
        print_counted(to, total_of(&job->totals, "gaps"), "gap");
        print(to, " and ");
        print_counted(to, total_of(&job->totals, "conflicts"), "conflict");
    } else {
        print_counted(to, total_of(&job->totals, "new"), "new move");
    }
    print(to, "\n");
}

const command COMPARE_COMMAND = {
    .about =
        {
            .name = "compare",
            .purpose = "find novelties, or a repertoire's gaps and conflicts",
            .usage =
                "DB INPUT...\n\n"
                "Holds games against an index, side lines included. It shows where each line\n"
                "leaves the index. With --side, the games are that side's repertoire, and it\n"
                "shows the replies that it lacks and the positions in which it has two moves;\n"
                "--where then selects the index's games.\n",
            .reads_records = true,
            .takes_queries = true,
            .group = INDEXING,
            .examples = "fendex compare openings.db new.pgn\n"
                        "fendex compare openings.db repertoire.pgn --side white\n",
            .usual_options = "side min-count limit format",
        },
    .options = "output format side min-count limit",
    .refused_options = "take variations no-variations label score result pov unit assume",
    .last_format = FORMAT_CSV,
    .settle_operands = settle_operands,
    .report = compare,
    .describe = describe,
};
