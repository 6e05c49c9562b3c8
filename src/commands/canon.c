#include "commands/command.h"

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
            .group = FINDING,
            .examples = "fendex canon book.epd --hash\n",
            .usual_options = "hash aligned ep ignore symmetry",
        },
    .options = "output hash aligned",
    .write = fendex_canon,
};
