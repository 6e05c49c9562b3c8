#include "commands/command.h"
#include "search/search.h"

const command LOOKUP_COMMAND = {
    .about =
        {
            .name = "lookup",
            .purpose = "show a position's name, moves, games, spellings and places",
            .usage =
                "DB [QUERY...]\n\n"
                "A query is a FEN in any spelling, moves from the start such as \"1. e4 e5\",\n"
                "startpos, or an id; put it in quotes. With no query, each line of standard\n"
                "input is one. --limit bounds the places that are listed, and --where counts\n"
                "only the games for which it holds. A PGN game stands for its last position, or\n"
                "with --take start for its first.\n",
            .takes_queries = true,
            .group = INDEXING,
            .examples = "fendex lookup openings.db '1. e4 c5'\n"
                        "fendex lookup openings.db startpos --where 'white_player(\"Carlsen\")'\n",
            .usual_options = "where near limit format",
        },
    .options = "output format limit where near take",
    .last_format = FORMAT_JSON,
    .report = answer_queries,
};
