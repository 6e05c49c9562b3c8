#include "commands/command.h"
#include "pipeline/census.h"

static void print_key(scan_worker *worker, const record *printed) {
    char *to = buffer_reserve(&worker->out, KEY_ROOM);
    if (!to)
        return;
    if (worker->owner->job->options.hash) {
        uint64_t hash = (uint64_t)hash_of(printed->key);
        for (int shift = 60; shift >= 0; shift -= 4)
            *to++ = "0123456789abcdef"[hash >> shift & 15];
        *to++ = '\t';
    }
    to = span_copy(to, printed->key);
    *to++ = '\n';
    worker->out.size = (size_t)(to - worker->out.data);
    census_count(worker, printed);
    scan_relieve(worker);
}

fendex_status fendex_canon(fendex_job *job) {
    census taken = {0};
    job_prepare(job);
    scan_sink sink = {.accept = print_key, .out = job_open_output(job, job->options.output)};
    if (census_take(&taken, job, &job->options.reading, sink))
        scan_check_any_accepted(&taken.scanned);
    scan_free(&taken.scanned);
    return job_status(job);
}

const command CANON_COMMAND = {
    .about =
        {
            .name = "canon",
            .purpose = "print each record's key",
            .usage =
                "[INPUT...]\n\n"
                "Prints each record's key, in order: its FEN without clocks, in the one spelling\n"
                "that all its duplicates share.\n",
            .reads_records = true,
            .inputs_default_to_stdin = true,
            .streams = true,
        },
    .options = "output hash",
    .write = fendex_canon,
};
