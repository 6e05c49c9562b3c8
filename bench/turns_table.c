/* Removes the repeats from a file's lines as one Arrow column, as fendex.dedup() does for a frame,
 * so that turns.c can measure that. */
#include "io/arrow/batch_writer.h"
#include "turns.h"

#include <stdio.h>
#include <stdlib.h>

static column_builder fens;
static failure error;

static void hand_over(void *context, column_builder *into) {
    (void)context;
    *into = fens;
    fens = (column_builder){0};
}

static void release(void *context) {
    (void)context;
}

static void open_table(void *context, const char *name, struct ArrowArrayStream *table) {
    static const column_shape COLUMN = {"fen", "U"};
    (void)name;
    batches_export((batch_maker){{&COLUMN, 1}, hand_over, release, context, &error}, table);
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: fendex_turns_table THREADS OUTPUT < FENS\n", stderr);
        return 2;
    }
    char line[256];
    while (fgets(line, sizeof line, stdin))
        column_add_text(&fens, span_trim(span_of(line)));
    turns_start_now();
    fendex_job *job = fendex_job_new();
    fendex_job_on_table(job, open_table, NULL);
    fendex_job_add_table(job, NULL, "the table");
    fendex_job_set(job, "row-numbers", NULL);
    fendex_job_set(job, "threads", words[1]);
    fendex_job_set(job, "output", words[2]);
    bool done = fendex_dedup(job) == FENDEX_OK && fendex_job_commit(job) == FENDEX_OK;
    fputs(fendex_job_error(job), stderr);
    fendex_job_free(job);
    return done ? 0 : 2;
}
