#include "commands/command.h"

const command SPLIT_COMMAND = {
    .about =
        {
            .name = "split",
            .purpose = "plan how a cluster reads a large file",
            .usage = "FILE\n\n"
                     "Prints a value for 'index --slice' for each part of a plain file, and\n"
                     "nothing for a file that is best read whole.\n",
            .reads_records = true,
            .takes_one_operand = true,
            .group = CLUSTERING,
            .examples = "fendex split games.pgn --size 1G\n",
            .usual_options = "size",
        },
    .options = "output size",
    .idle_options =
        "take max-ply variations no-variations score result pov unit assume play letters strict "
        "rejects where min-elo ep ignore symmetry skip-bad",
    .write = fendex_split,
};
