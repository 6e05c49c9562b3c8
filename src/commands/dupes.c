#include "dupes/dupes.h"
#include "commands/command.h"

static void report(fendex_job *job, printer *to) {
    report_duplicates(job, job_selected_index(job), to);
}

/* A report on standard output speaks for itself. */
static void describe(fendex_job *job, printer *to) {
    if (!job->options.output || strcmp(job->options.output, "-") == 0)
        return;
    print(to, "fendex: wrote ");
    print_counted(to, job->written, job->options.conflicts ? "conflict" : "duplicate group");
    print(to, " to ");
    print_visible(to, span_of(job->options.output));
    if (job->options.near) {
        print(to, ", and found ");
        print_counted(to, total_of(&job->totals, "near_pairs"), "near pair");
    }
    print(to, "\n");
}

const command DUPES_COMMAND = {
    .about =
        {
            .name = "dupes",
            .purpose = "report each duplicate group with its spellings",
            .usage = "DB | INPUT...\n\n"
                     "Reports each position that repeats, largest group first: its spellings,\n"
                     "where they occur, and why they differ.\n",
            .reads_records = true,
            .group = FINDING,
            .examples = "fendex dupes book.epd --limit 10\n"
                        "fendex dupes lichess.csv mates.pgn --take start --near 2 -o puzzles.html\n"
                        "fendex dupes games.pgn --take game\n",
            .usual_options = "output format take symmetry near conflicts limit",
        },
    .options = "output format columns limit min-count conflicts near by",
    .last_format = FORMAT_HTML,
    .compares_games = true,
    .report = report,
    .describe = describe,
};
