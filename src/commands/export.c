#include "commands/command.h"

static void print_keys(fendex_job *job, printer *to) {
    fendex_index *index = job_open_index(job, job_input_path(job, 0), true);
    fendex_position_query query = job_position_query(job);
    fendex_position_cursor *cursor = NULL;
    if (index && fendex_positions_open(index, &query, &cursor) == FENDEX_OK) {
        for (const fendex_position *next; fendex_positions_next(cursor, &next) == FENDEX_OK;) {
            print_visible(to, span_of(next->key));
            print(to, "\n");
            printer_relieve(to);
        }
    }
    fendex_positions_close(cursor);
    fendex_index_close(index);
}

const command EXPORT_COMMAND = {
    .about =
        {
            .name = "export",
            .purpose = "print an index's keys, as an EPD book",
            .usage = "DB\n\n"
                     "Prints one key a line.\n",
            .takes_one_operand = true,
        },
    .options = "output min-count order limit",
    .report = print_keys,
};
