#include "cli/command.h"

static void run(invocation *call) {
    fendex_canon(call->job);
}

const command CANON_COMMAND = {
    .name = "canon",
    .purpose = "print each record's key",
    .usage = "[INPUT...]\n\nPrints each record's key, in order: its FEN without clocks, in the one "
             "spelling\n"
             "that all its duplicates share.\n",
    .options = " output hash ",
    .reads_records = true,
    .inputs_default_to_stdin = true,
    .streams = true,
    .run = run,
};
