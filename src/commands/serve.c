#include "commands/command.h"
#include "server/http.h"

static void serve(fendex_job *job, printer *to) {
    const char *path = job_input_path(job, 0);
    fendex_index_close(job_open_index(job, path, true));
    if (failed(&job->error))
        return;
    /* One request's failure must not be the job's. */
    explorer site = {.index = index_new(path, job->options.tmp, job_budget(job), NULL)};
    http_server *server = NULL;
    if (site.index)
        server = http_start((uint16_t)job->options.port, &site, &job->error);
    else
        fail_memory(&job->error);
    if (server) {
        site.index->adds_chess960 = job->options.reading.rules.chess960;
        print_format(to, "http://127.0.0.1:%u/\n", http_port(server));
        printer_flush(to);
        if (report_output(to))
            output_flush(report_output(to));
        job_notice(job, false, "open that address in a browser; Ctrl-C stops the explorer");
    }
    while (server && !failed(&job->error))
        http_step(server);
    /* Being stopped is how a server ends. */
    if (server && job_status(job) == FENDEX_CANCELLED)
        job->error.status = FENDEX_OK;
    http_stop(server);
    explorer_free(&site);
}

const command SERVE_COMMAND = {
    .about =
        {
            .name = "serve",
            .purpose = "explore an index in a browser",
            .usage = "DB\n\n"
                     "Serves the explorer to this computer alone, and prints its address.\n",
            .takes_one_operand = true,
        },
    .options = "port",
    .report = serve,
};
