#include "commands/command.h"

const command MERGE_COMMAND = {
    .about =
        {
            .name = "merge",
            .purpose = "join indexes into a new one",
            .usage =
                "DB... -o DB\n\n"
                "Joins indexes that were made with the same key options. An input may be a folder\n"
                "of shards, or a folder of indexes.\n",
            .writes_index = true,
            .group = INDEXING,
            .examples = "fendex merge openings.db small.db -o all.db\n",
            .usual_options = "output min-count places",
        },
    .options = "output as-is min-count places shards shard",
    .write = fendex_merge,
    .describe = describe_index,
};
