#include "commands/command.h"
#include "report/problems.h"

void report_problems(fendex_job *job, printer *to, fendex_status (*find)(fendex_job *job)) {
    problem_report listed = {to, job->options.format};
    fendex_problem_fn *callers = job->on_problem;
    void *context = job->problem_context;
    fendex_job_on_problem(job, problems_add, &listed);
    find(job);
    fendex_job_on_problem(job, callers, context);
    job->has_findings |= listed.by_code.count > 0;
    start_report(job);
    if (!failed(&job->error) && listed.format == FORMAT_TEXT && !job->options.quiet)
        problems_end(&listed, buffer_span(&job->readings.text), &job->totals, job->rejections);
}

static void report(fendex_job *job, printer *to) {
    report_problems(job, to, fendex_check);
}

const command CHECK_COMMAND = {
    .about =
        {
            .name = "check",
            .purpose = "say what is wrong with each record",
            .usage = "INPUT...\n\n"
                     "Prints an error for a record that cannot be read or that no game can reach,\n"
                     "and a warning for one that was probably mistyped.\n",
            .reads_records = true,
            .streams = true,
            .group = CLEANING,
            .examples = "fendex check book.epd\n"
                        "fendex check games.pgn --format json\n",
            .usual_options = "format take column",
        },
    .options = "output format",
    .last_format = FORMAT_JSON,
    .report = report,
};
