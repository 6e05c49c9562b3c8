#include "commands/command.h"

const command MERGE_COMMAND = {
    .about =
        {
            .name = "merge",
            .purpose = "join indexes into a new one",
            .usage =
                "DB... -o DB\n\n"
                "Joins indexes that were made with the same key options. An input may be a folder\n"
                "of shards, or a folder of indexes. A game counts once. --where selects among the\n"
                "stored games, and --max-ply keeps fewer of their positions.\n",
            .writes_index = true,
            .group = INDEXING,
            .examples = "fendex merge openings.db small.db -o all.db\n"
                        "fendex merge openings.db --where 'not player(\"Beta\")' -o others.db\n",
            .usual_options = "output where min-count places",
        },
    .options = "output as-is where max-ply min-count places shards shard",
    .write = fendex_merge,
    .describe = describe_index,
};
