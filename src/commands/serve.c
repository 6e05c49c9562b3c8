#include "commands/command.h"
#include "web/explorer.h"

const command SERVE_COMMAND = {
    .about =
        {
            .name = "serve",
            .purpose = "explore an index in a browser",
            .usage = "DB\n\n"
                     "Serves the explorer to this computer alone, and prints its address.\n",
            .takes_one_operand = true,
            .group = INDEXING,
            .examples = "fendex serve openings.db\n",
            .usual_options = "port",
        },
    .options = "port",
    .idle_options = "force skip-bad summary",
    .report = serve_explorer,
};
