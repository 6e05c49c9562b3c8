#include "commands/command.h"
#include "dedup/run.h"

static fendex_status convert(fendex_job *job) {
    return run_dedup(job, true);
}

static void describe(fendex_job *job, printer *to) {
    print(to, "fendex: wrote ");
    print_counted(to, total_of(&job->totals, "kept"),
                  takes_whole_games(&job->options.reading) ? "game" : "record");
    if (total_of(&job->totals, "excluded")) {
        print(to, "; filtered out ");
        print_count(to, total_of(&job->totals, "excluded"), 0);
    }
    run_describe_rest(job, to);
    print(to, "\n");
}

const command CONVERT_COMMAND = {
    .about =
        {
            .name = "convert",
            .purpose = "write every record in another form",
            .usage =
                "[INPUT...] [-o OUT] [--to FORM]\n\n"
                "Writes every record in the form that --to or the output's extension names. A\n"
                "record without a field that the form needs is left out, and counted.\n",
            .reads_records = true,
            .inputs_default_to_stdin = true,
            .streams = true,
            .group = CLEANING,
            .examples = "fendex convert games.pgn --max-ply 20 -o positions.epd\n"
                        "fendex convert train.binpack --where 'not check' -o train.bf\n"
                        "fendex convert puzzles.csv -o puzzles.pgn\n",
            .usual_options = "output to take where columns sample shuffle",
        },
    .options = "output to columns cut castling mark exclude only removed sample per shuffle "
               "sort reverse holdout holdout-share seed",
    .writes = is_form_of_records,
    .write = convert,
    .describe = describe,
};
