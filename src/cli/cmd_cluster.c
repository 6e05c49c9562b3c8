/* `split` and `seal`, the steps before and after a cluster build. */
#include "cli/command.h"

static void run_split(invocation *call) {
    fendex_split(call->job);
}

const command SPLIT_COMMAND = {
    .name = "split",
    .purpose = "plan how a cluster reads a large file",
    .usage = "FILE\n\nPrints a value for 'index --slice' for each part of a plain file, and "
             "nothing for a\n"
             "file that is best read whole.\n",
    .options = " output size ",
    .reads_records = true,
    .takes_one_operand = true,
    .run = run_split,
};

static void run_seal(invocation *call) {
    fendex_seal(call->job);
}

const command SEAL_COMMAND = {
    .name = "seal",
    .purpose = "finish a folder of shards that a cluster built",
    .usage = "DIR --shards N\n\nChecks that the shards made by 'merge --shard' are all there and "
             "of one build, and\n"
             "writes the manifest.\n",
    .options = " shards ",
    .writes_index = true,
    .takes_one_operand = true,
    .run = run_seal,
};
