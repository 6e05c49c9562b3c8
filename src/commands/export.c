#include "export/export.h"
#include "commands/command.h"
#include "index/build/merge.h"

static bool needs_only_keys(const form_writer *writer) {
    return !writer->needs;
}

/* NULL for plain keys. */
static const form *form_to_write(const job_options *options) {
    if (options->to)
        return form_for_writing(options->to);
    return options->output && span_ends(span_of(options->output), ".bin")
               ? form_for_writing("polyglot")
               : form_of_path(options->output);
}

static void export(fendex_job *job, printer *to) {
    const form *chosen = form_to_write(&job->options);
    const form_writer *writer = chosen ? chosen->writer : NULL;
    const char *path = job_input_path(job, 0);
    if (writer && !needs_only_keys(writer))
        fail(&job->error, FENDEX_BAD_USAGE,
             "%s needs each position's score or result, which an index does not keep; use dedup "
             "--to %s on the files",
             chosen->name, chosen->name);
    /* Any other expression is for the keys. */
    bool selects_games = job->filter && where_is_of_game(job->filter);
    if (path && (selects_games || job->options.reading.max_ply != UNLIMITED))
        path = select_from_index(job, path, selects_games, true);
    export_index(job, path, writer, to);
}

static void describe(fendex_job *job, printer *to) {
    const form *chosen = form_to_write(&job->options);
    bool is_book = chosen && chosen->writer->traits & FORM_IS_BOOK;
    print(to, "fendex: wrote ");
    print_counted(to, is_book ? total_of(&job->totals, "entries") : job->written,
                  is_book ? "book move" : "position");
    print(to, "\n");
}

const command EXPORT_COMMAND = {
    .about =
        {
            .name = "export",
            .purpose = "write an index's positions, their counts, or a Polyglot book",
            .usage =
                "DB [--to FORM]\n\n"
                "Prints one key a line, unless --to or the output's extension names a form. The\n"
                "forms csv and jsonl also have each position's count. For a Polyglot book\n"
                "(.bin), --min-count counts a move's games. --where selects the games by their\n"
                "tags, or else the positions.\n",
            .takes_one_operand = true,
            .group = INDEXING,
            .examples = "fendex export openings.db -o book.bin\n"
                        "fendex export openings.db --to csv --order count --limit 100\n",
            .usual_options = "output to min-count order limit where",
        },
    .options = "output to castling where max-ply min-count order limit",
    .writes = needs_only_keys,
    .report = export,
    .describe = describe,
};
