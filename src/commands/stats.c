#include "stats/stats.h"
#include "commands/command.h"

fendex_status fendex_stats(fendex_job *job, fendex_source_fn *call, void *context) {
    return job_prepare(job) ? take_stats(job, job_selected_index(job), NULL, call, context)
                            : job_status(job);
}

static void report_stats(fendex_job *job, printer *to) {
    stats_report report = {to, job->options.format};
    if (take_stats(job, job_selected_index(job), &report, stats_add_source, &report) == FENDEX_OK &&
        report.format == FORMAT_JSON)
        print(to, "]}\n");
}

const command STATS_COMMAND = {
    .about =
        {
            .name = "stats",
            .purpose = "count distinct records, from the strictest match to the loosest",
            .usage = "DB | INPUT...\n\n"
                     "Counts distinct records at each strictness, and the positions that\n"
                     "sources share.\n",
            .reads_records = true,
            .group = FINDING,
            .examples = "fendex stats train.csv test.epd\n"
                        "fendex stats openings.db\n",
            .usual_options = "format take where",
        },
    .options = "output format",
    .last_format = FORMAT_JSON,
    .report = report_stats,
};
