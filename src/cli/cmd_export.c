#include "cli/command.h"

static bool print_key(void *context, const fendex_position *position) {
    invocation *call = context;
    print_visible(&call->out, text_of(position->key));
    print(&call->out, "\n");
    return fendex_job_status(call->job) == FENDEX_OK;
}

static void run(invocation *call) {
    fendex_index *index =
        open_report(call) ? fendex_index_open(call->job, call->operands[0]) : NULL;
    if (index)
        fendex_index_positions(index, print_key, call);
    fendex_index_close(index);
}

const command EXPORT_COMMAND = {
    .name = "export",
    .purpose = "print an index's keys, as an EPD book",
    .usage = "DB\n\nPrints one key a line.\n",
    .options = " output min-count order limit ",
    .takes_one_operand = true,
    .run = run,
};
