#include "commands/dupes/dupes.h"

static void report(fendex_job *job, printer *to) {
    const job_options *options = &job->options;
    dupes d = {.job = job,
               .style = *PLAIN_STYLE,
               .min_count = options->min_count ? options->min_count : 2};
    const char *path = job_index_input(job);
    bool gathered = path ? (d.index = job_open_index(job, path, false)) && gather_from_index(&d)
                         : gather_from_files(&d);
    if (options->conflicts)
        job_set_total(job, "conflicts", d.conflicts);
    start_report(job);
    if (gathered && report_output(to) && ranking_close(&d.order))
        print_groups(&d, to);
    ranking_free(&d.order);
    draft_free(&d.draft);
    fendex_index_close(d.index);
}

const command DUPES_COMMAND = {
    .about =
        {
            .name = "dupes",
            .purpose = "report each duplicate group with its spellings",
            .usage = "DB | INPUT...\n\n"
                     "Reports each position that repeats, largest group first: its spellings, "
                     "where they\n"
                     "occur, and why they differ.\n",
            .reads_records = true,
        },
    .options = "output format limit min-count conflicts",
    .last_format = FORMAT_HTML,
    .report = report,
};
