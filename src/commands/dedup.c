#include "commands/command.h"
#include "dedup/run.h"

fendex_status fendex_dedup(fendex_job *job) {
    return run_dedup(job, false);
}

static void describe_comparison(const fendex_job *job, printer *to) {
    static const char *const COMPARED[] = {"every position of the games", "first positions",
                                           "last positions", "moves", "whole games"};
    const read_options *reading = &job->options.reading;
    if (!job->previewed.has_games)
        return;
    print_format(to, "; compared %s", COMPARED[reading->take]);
    if (!reading->has_take && reading->take != TAKE_END)
        print(to, " (for puzzles, add --take start; for book lines, --take end)");
}

static void describe(fendex_job *job, printer *to) {
    const total_list *totals = &job->totals;
    uint64_t removed = total_of(totals, "removed");
    uint64_t excluded = total_of(totals, "excluded");
    print(to, "fendex: kept ");
    print_count(to, total_of(totals, "kept"), 0);
    print(to, " of ");
    print_counted(to,
                  total_of(totals, "kept") + removed + total_of(totals, "unsampled") +
                      total_of(totals, "incomplete") + total_of(totals, "unfit"),
                  takes_whole_games(&job->options.reading) ? "game" : "record");
    print(to, "; removed ");
    print_counted(to, removed - excluded, "duplicate");
    if (excluded) {
        print(to, " and filtered out ");
        print_count(to, excluded, 0);
    }
    run_describe_rest(job, to);
    describe_comparison(job, to);
    print(to, "\n");
}

const command DEDUP_COMMAND = {
    .about =
        {
            .name = "dedup",
            .purpose = "write the input without its repeats",
            .usage = "[INPUT...] [-o OUT]\n\n"
                     "Writes one record of each position, unchanged and in the same order, or\n"
                     "in the form that --to or the output's name asks for. Of games it removes\n"
                     "only copies, unless --take says otherwise.\nRejected records are copied "
                     "through unless "
                     "--skip-bad, --strict or --rejects\nis given.\n",
            .reads_records = true,
            .inputs_default_to_stdin = true,
            .streams = true,
            .group = CLEANING,
            .examples = "fendex dedup book.epd -o clean.epd\n"
                        "fendex dedup train.csv --exclude test.epd --shuffle -o clean.csv\n"
                        "fendex dedup a.csv b.csv --fill -o joined.csv\n"
                        "fendex dedup games.pgn -o distinct.pgn\n",
            .usual_options = "output to take keep exclude where sample shuffle removed",
        },
    .options =
        "output to columns cut castling keep fill by mark exclude only removed fix sample per "
        "shuffle sort reverse holdout holdout-share seed",
    .writes = is_form_of_records,
    .compares_games = true,
    .write = fendex_dedup,
    .describe = describe,
};
