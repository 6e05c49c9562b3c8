#include "commands/command.h"

const command SEAL_COMMAND = {
    .about =
        {
            .name = "seal",
            .purpose = "finish a folder of shards that a cluster built",
            .usage = "DIR --shards N\n\n"
                     "Checks that the shards made by 'merge --shard' are all there and of one\n"
                     "build, and writes the manifest.\n",
            .takes_one_operand = true,
            .writes_index = true,
            .group = CLUSTERING,
            .examples = "fendex seal shards --shards 4\n",
            .usual_options = "shards",
        },
    .options = "shards",
    .idle_options = "force",
    .write = fendex_seal,
};
