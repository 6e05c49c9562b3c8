/* `index` and `merge`, which both end by describing the index they made. */
#include "cli/report.h"
#include "cli/totals.h"

#define GROUPS_SHOWN "3"
/* Listing a group's spellings means sorting all its records. */
#define LISTED_COUNT_MAX 8

typedef struct {
    printer *to;
    fendex_index *index;
} preview;

static bool show_group(void *context, const fendex_position *position) {
    const preview *shown = context;
    report_heading(shown->to, position);
    if (position->count <= LISTED_COUNT_MAX)
        report_text(shown->to, shown->index, position);
    return true;
}

static void show_largest(printer *to, const char *path) {
    fendex_job *job = fendex_job_new();
    if (!job)
        return;
    fendex_job_add_input(job, path);
    fendex_job_set(job, "limit", GROUPS_SHOWN);
    preview shown = {to, fendex_index_open_duplicates(job)};
    if (shown.index) {
        print(to, "\nLargest groups:\n");
        fendex_index_positions(shown.index, show_group, &shown);
        print(to, "\nFor all of them: fendex dupes ");
        print_visible(to, text_of(path));
        print(to, "\n");
    }
    fendex_index_close(shown.index);
    fendex_job_free(job);
}

static void describe(invocation *call) {
    if (call->has_standard_output_taken)
        return;
    printer to = {.stream = stdout};
    print_summary(&to, call->job);
    if (fendex_job_total(call->job, "appended"))
        print_total(&to, call->job, "appended", "of the records are new");
    if (fendex_job_total(call->job, "groups"))
        show_largest(&to, call->output);
    print_flush(&to);
}

static void run_index(invocation *call) {
    fendex_build_index(call->job);
}

const command INDEX_COMMAND = {
    .name = "index",
    .purpose = "build an SQLite index of positions and where they occur",
    .usage = "INPUT... -o DB\n\nBuilds the index, then prints the summary and the largest "
             "duplicate groups.\n",
    .options = " output append shards slice part ",
    .reads_records = true,
    .writes_index = true,
    .run = run_index,
    .after_commit = describe,
};

static void run_merge(invocation *call) {
    fendex_merge(call->job);
}

const command MERGE_COMMAND = {
    .name = "merge",
    .purpose = "join indexes into a new one",
    .usage = "DB... -o DB\n\nJoins indexes that were made with the same key options. An input may "
             "be a folder\n"
             "of shards, or a folder of indexes.\n",
    .options = " output shards shard ",
    .writes_index = true,
    .run = run_merge,
    .after_commit = describe,
};
