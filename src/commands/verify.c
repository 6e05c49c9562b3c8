#include "commands/command.h"

static void report_damage(fendex_job *job, printer *to) {
    report_problems(job, to, fendex_verify);
}

const command VERIFY_COMMAND = {
    .about =
        {
            .name = "verify",
            .purpose = "check an index for damage",
            .usage = "DB\n\n"
                     "Checks the file, every id and spelling against its key, and every count\n"
                     "and game.\n",
            .group = INDEXING,
            .examples = "fendex verify openings.db\n",
            .usual_options = "format",
        },
    .options = "output format",
    .last_format = FORMAT_JSON,
    .report = report_damage,
};
