#include "cli/messages.h"

static void run(invocation *call) {
    fendex_dedup(call->job);
}

static void describe(invocation *call) {
    printer *to = begin_message();
    uint64_t kept = fendex_job_total(call->job, "kept");
    uint64_t removed = fendex_job_total(call->job, "removed");
    uint64_t excluded = fendex_job_total(call->job, "excluded");
    print(to, "fendex: kept ");
    print_count(to, kept, 0);
    print(to, " of ");
    print_counted(to, kept + removed, "record");
    print(to, "; removed ");
    print_counted(to, removed - excluded, "duplicate");
    if (excluded) {
        print(to, " and filtered out ");
        print_count(to, excluded, 0);
    }
    print(to, "\n");
    print_flush(to);
}

const command DEDUP_COMMAND = {
    .name = "dedup",
    .purpose = "write the input without its repeats",
    .usage =
        "[INPUT...] [-o OUT]\n\nWrites one record of each position, with its original bytes and in "
        "the original\n"
        "order. Of PGN it keeps one game for each final position. Rejected records are copied\n"
        "through unless --skip-bad, --strict or --rejects is given. A name that ends in .gz or\n"
        ".zst is written compressed.\n",
    .options = " output keep exclude only removed fix ",
    .reads_records = true,
    .inputs_default_to_stdin = true,
    .streams = true,
    .run = run,
    .after_commit = describe,
};
