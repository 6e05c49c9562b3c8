#include "cli/help.h"

#define COMMON_OPTIONS " threads memory tmp summary skip-bad force quiet help version "
#define KEY_OPTIONS " ep chess960 ignore symmetry "
#define READING_OPTIONS " from column label moves play max-ply variations min-elo strict rejects "

const command *const COMMANDS[] = {&INDEX_COMMAND,
                                   &DUPES_COMMAND,
                                   &CANON_COMMAND,
                                   &DEDUP_COMMAND,
                                   &CHECK_COMMAND,
                                   &STATS_COMMAND,
                                   &LOOKUP_COMMAND,
                                   &EXPORT_COMMAND,
                                   &MERGE_COMMAND,
                                   &VERIFY_COMMAND,
                                   &SPLIT_COMMAND,
                                   &SEAL_COMMAND,
                                   NULL};

const option_help OPTIONS[] = {
    {"output", "FILE", "write here; -o for short"},
    {"format", "NAME", "the report's format"},
    {"append", NULL, "add to an existing index"},
    {"shards", "N", "a folder of N index files, each with a range of the hash"},
    {"shard", "I", "write only shard I, from 0, to the -o file"},
    {"slice", "TEXT", "read only a part of the file, as printed by split"},
    {"part", NULL, "the input is one part of a build, and may be rejected whole"},
    {"size", "SIZE", "about this many bytes in a slice (default 256M)"},
    {"limit", "N", "at most N positions"},
    {"min-count", "N", "only positions that occur N times or more"},
    {"conflicts", NULL, "only groups whose labels differ"},
    {"order", "id|count", "by id (default), or the most frequent first"},
    {"hash", NULL, "put each key's hash and a tab before it"},
    {"keep", "RULE", "first (default), last, or max or min of the label's number"},
    {"exclude", "X", "drop the positions that are in the file or index X"},
    {"only", "X", "keep only the positions that are in X"},
    {"removed", "FILE", "write the dropped records here"},
    {"fix", NULL, "rewrite placement, castling and en passant in their clean form"},
    {"ep", "MODE", "keep an en passant square if legal (default), pseudo or written"},
    {"chess960", NULL, "K and Q name the outermost rook"},
    {"ignore", "LIST", "leave ep, castling or turn out of the key"},
    {"symmetry", "KIND", "also match by flip, mirror or all"},
    {"from", "FORM", "lines, csv, json, plain or pgn (default: told from the content)"},
    {"column", "NAME|N", "the column or JSON member with the FEN"},
    {"label", "NAME|N|none", "the column, member, EPD opcode or PGN tag to label records with"},
    {"moves", "COLUMN", "play this column's UCI or SAN moves"},
    {"play", "N|all", "how many of them (default all; 1 for Lichess puzzles)"},
    {"max-ply", "N", "read games only this far"},
    {"variations", NULL, "read side lines too"},
    {"min-elo", "N", "only games where both players have this rating"},
    {"strict", NULL, "reject what check calls an error"},
    {"rejects", "FILE", "write the rejected records here, byte for byte"},
    {"skip-bad", NULL, "exit 0 even if records were rejected"},
    {"force", NULL, "replace existing files"},
    {"summary", "FILE", "write the totals as JSON; - is standard output"},
    {"threads", "N", "default: one for each core"},
    {"memory", "SIZE", "the most to use, from 32M up (default: half of what there is)"},
    {"tmp", "DIR", "for spill files (default: beside the output, else $TMPDIR)"},
    {"quiet", NULL, "no progress, notes or totals"},
    {"help", NULL, "show this"},
    {"version", NULL, "show the version and the kernel in use"},
    {NULL, NULL, NULL},
};

_Static_assert(sizeof OPTIONS / sizeof OPTIONS[0] <= OPTIONS_MAX, "raise OPTIONS_MAX");

static bool is_listed(const char *list, const char *name) {
    char word[32];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(list, word) != NULL;
}

bool takes_option(const command *taker, const char *name) {
    return is_listed(taker->options, name) || is_listed(COMMON_OPTIONS KEY_OPTIONS, name) ||
           (taker->reads_records && is_listed(READING_OPTIONS, name));
}

void print_overview(FILE *to) {
    fputs("fendex finds duplicate chess positions, however their FENs are spelled.\n\n"
          "Usage: fendex COMMAND [OPTION...] [INPUT...]\n\nCommands:\n",
          to);
    for (const command *const *each = COMMANDS; *each; each++)
        fprintf(to, "  %-8s %s\n", (*each)->name, (*each)->purpose);
    fputs("\nAn input is a file, a folder or - with FEN or EPD lines, CSV, JSON, Stockfish plain\n"
          "or PGN, compressed or not. 'fendex COMMAND --help' lists a command's options.\n\n"
          "Exit status: 0 done; 1 done, with findings; 2 not done, and no file was changed.\n",
          to);
}

static void print_options(const char *title, const char *list) {
    printf("\n%s:\n", title);
    for (const option_help *each = OPTIONS; each->name; each++)
        if (is_listed(list, each->name))
            printf("  --%s %-*s %s\n", each->name, 19 - (int)strlen(each->name),
                   each->value ? each->value : "", each->meaning);
}

void print_command_help(const command *described) {
    printf("Usage: fendex %s %s", described->name, described->usage);
    print_options("Options", described->options);
    print_options(described->reads_records
                      ? "Key options"
                      : "Key options (an index has its own, and refuses others)",
                  KEY_OPTIONS);
    if (described->reads_records)
        print_options("Input options", READING_OPTIONS);
    print_options("Common options", COMMON_OPTIONS);
}
