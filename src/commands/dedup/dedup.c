#include "commands/dedup/flow.h"

fendex_status fendex_dedup(fendex_job *job) {
    const job_options *options = &job->options;
    if (!job_prepare(job))
        return job_status(job);
    flow run = {job, options->reading, options->to ? form_for_writing(options->to) : NULL};
    if (!run.reading.has_take)
        run.reading.take = TAKE_END;
    bool is_anew = options->columns || joins_repeats(options);
    run.reading.no_labels |=
        !keeps_by_value(options) && !run.reading.label &&
        (run.to ? run.to->writer->traits & FORM_IS_BINARY
                : !is_anew && (job->switches.row_numbers || !run.reading.has_take));
    if (!options->to && !is_anew && !options->per && !keeps_by_value(options) &&
        run.reading.take != TAKE_ALL)
        run.reading.switches.field_use = USES_NO_FIELDS;
    flow_run(&run);
    return job_status(job);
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
    flow_describe_rest(job, to);
}

const command DEDUP_COMMAND = {
    .about =
        {
            .name = "dedup",
            .purpose = "write the input without its repeats",
            .usage = "[INPUT...] [-o OUT]\n\n"
                     "Writes one record of each position, unchanged and in the same order, or\n"
                     "in the form that --to names. Games are compared by their final position\n"
                     "unless --take says otherwise. Rejected records are copied through unless\n"
                     "--skip-bad, --strict or --rejects is given.\n",
            .reads_records = true,
            .inputs_default_to_stdin = true,
            .streams = true,
            .group = CLEANING,
            .examples = "fendex dedup book.epd -o clean.epd\n"
                        "fendex dedup train.csv --exclude test.epd --shuffle -o clean.csv\n"
                        "fendex dedup a.csv b.csv --columns all --fill -o joined.csv\n"
                        "fendex dedup games.pgn --take game -o distinct.pgn\n",
            .usual_options = "output to keep exclude where columns sample shuffle removed",
        },
    .options = "output to columns cut castling keep fill mark exclude only removed fix sample per "
               "shuffle holdout holdout-share seed",
    .writes = is_form_of_records,
    .compares_games = true,
    .write = fendex_dedup,
    .describe = describe,
};
