#include "commands/command.h"
#include "web/pool.h"

static void announce(void *context, unsigned port) {
    printer *to = context;
    print_format(to, "http://127.0.0.1:%u/\n", port);
    report_flush(to);
    job_notice(((report_sink *)to->context)->job, false,
               "open that address in a browser; Ctrl-C stops the explorer");
}

static void serve(fendex_job *job, printer *to) {
    const char *path = job_input_path(job, 0);
    fendex_index_close(job_open_index(job, path, true));
    if (failed(&job->error))
        return;
    explorer_pool pool = {path,
                          job->options.tmp,
                          job_budget(job, FOR_ONLY_PART),
                          job->options.reading.rules.chess960,
                          PTHREAD_MUTEX_INITIALIZER,
                          PTHREAD_COND_INITIALIZER};
    http_serve((uint16_t)job->options.port, &pool, announce, to, &job->error);
    explorers_free(&pool);
}

const command SERVE_COMMAND = {
    .about =
        {
            .name = "serve",
            .purpose = "explore an index in a browser",
            .usage = "DB\n\n"
                     "Serves the explorer to this computer alone, and prints its address.\n",
            .takes_one_operand = true,
            .group = INDEXING,
            .examples = "fendex serve openings.db\n",
            .usual_options = "port",
        },
    .options = "port",
    .report = serve,
};
