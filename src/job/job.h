/* A job is one run of a command: its inputs and options, its callbacks and totals, and the files
 * that it has written but not yet committed.
 *
 * The caller sets options (options.h) and adds inputs. Preparing the job then settles the defaults
 * and expands folders. The command takes its memory in the shares of budget.h, and opens its
 * outputs through outputs.c. Nothing appears under its final name before the commit, and a job that
 * has failed commits nothing. */
#pragma once

#include "forms/arrow.h"
#include "io/database/target.h"
#include "io/file.h"
#include "io/output.h"
#include "job/budget.h"
#include "job/options.h"
#include "job/tally.h"

/* What the starts of the inputs show (scan/preview.h). */
typedef struct {
    bool is_done;
    bool has_games; /* other than the rows of puzzles */
    bool has_moves; /* in a column of a table, whose rows may therefore be games */
    bool has_chains;
    bool has_puzzles;
    bool has_unlike_puzzles; /* every input is a table of puzzles, and their columns differ */
    bool has_many_sources;   /* or an archive, which may have */
    bool has_unlike_headers; /* or one of many sources that is no table with a header */
    bool has_mixed_forms;
    const form_reader *first_form; /* of the bytes of the first with any content; else NULL */
} input_preview;

/* An input that can be opened only once, such as a pipe or a program's table. */
typedef struct {
    input_walk walk;
    input in; /* without a name where there is none */
    arrow_table *table;
} opened_input;

enum { TERM_OF_PER, TERM_OF_SORT, TERM_OF_BY, JOB_TERMS };

struct fendex_job {
    failure error;
    job_options options;
    job_switches switches;
    buffer given;      /* the options that decide what a report holds, as on a command line */
    input_list inputs; /* as given */
    input_list files;  /* the same with folders expanded, once prepared */
    buffer queries;    /* a path list */
    buffer strings;    /* a path list of everything else that the job owns */
    const char *queried_index; /* that `games` or `compare` reads beside the inputs */
    const fendex_command *command;
    buffer description;
    printer readings; /* of the sources, where `check` or `stats` shows them */
    uint64_t written; /* groups or positions, for the description */
    bool has_findings;
    bool is_prepared;
    where *filter;
    where *terms[JOB_TERMS]; /* NULL unless given */
    input_preview previewed;
    opened_input first; /* of the inputs, where the preview could not put it back */
    unsigned forms_met;
    bool acting_options[OPTIONS_MAX]; /* on an input or a filter; see scan/idle_options.c */
    bool has_played_moves;            /* the same */
    buffer outputs;
    index_target target;
    pending_file selection;  /* a temporary index of the games that --where has selected */
    uint64_t likely_records; /* a rough guess from the inputs' sizes */
    uint64_t rejections;
    uint64_t copied_rejections; /* of those, how many `dedup` wrote to its output */
    total_list totals;
    fendex_problem_fn *on_problem;
    fendex_notice_fn *on_notice;
    fendex_progress_fn *on_progress;
    fendex_table_fn *on_table;
    void *table_context;
    void *problem_context;
    void *notice_context;
    void *progress_context;
};

static inline fendex_status job_status(const fendex_job *job) {
    return failure_status(&job->error);
}

static inline const kernel *job_kernel(const fendex_job *job) {
    return job->options.reading.simd;
}

/* Settles the defaults and expands the inputs. Every pipeline starts with it. */
bool job_prepare(fendex_job *job);

/* In bytes, once the job is prepared. */
static inline size_t job_budget(const fendex_job *job, memory_use use) {
    return share_of(job->options.memory, job->options.threads, use);
}

/* Goes through files with the job's share of threads and memory for unpacking. */
static inline input_walk job_walk(fendex_job *job, const input_list *files) {
    return (input_walk){files,
                        &job->error,
                        .fd = -1,
                        .reads_tables = job->on_table,
                        .threads = job->options.threads,
                        .memory = job_budget(job, MOST_FOR_UNPACKING)};
}

/* A copy that lasts as long as the job; NULL on failure. */
const char *job_keep_text(fendex_job *job, const char *text);

fendex_status job_add_input(fendex_job *job, const char *name, span content);

/* Removes the first `dropped` inputs, and then adds the queries to the inputs, as paths. */
void job_take_queries_as_inputs(fendex_job *job, size_t dropped);

/* Refuses a path that the job also reads, or already writes. */
bool job_check_output(fendex_job *job, const char *path);

/* NULL where `path` is, and on failure. */
output *job_open_output(fendex_job *job, const char *path);

/* Takes the key options of an index, and refuses those given that differ. --chess960 only says how
 * text is read, so it may be added where the job `reads_text`. */
bool job_adopt_rules(fendex_job *job, const key_rules *rules, const char *path, bool reads_text);

/* The path of an input that has to be an index. NULL, after failing the job, for one in memory. */
const char *job_input_path(fendex_job *job, size_t number);

static inline bool job_has_filters(const fendex_job *job) {
    return input_count(&job->options.excluded) || input_count(&job->options.only);
}

/* `name` is a string constant. */
static inline void job_set_total(fendex_job *job, const char *name, uint64_t value) {
    total_set(&job->totals, name, value);
}

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

PRINTF_LIKE(3) void job_notice(fendex_job *job, bool is_warning, const char *format, ...);
void job_problem(fendex_job *job, const fendex_problem *found);
void job_progress(fendex_job *job, const char *stage, uint64_t done, uint64_t total);

static inline bool job_has_terms(const fendex_job *job) {
    return job->options.per || job->options.sort || job->options.by;
}

/* HAS_SCORE and HAS_RESULT, as far as those terms look at them. */
static inline unsigned job_term_fields(const fendex_job *job) {
    return where_fields(job->terms[TERM_OF_PER]) | where_fields(job->terms[TERM_OF_SORT]) |
           where_fields(job->terms[TERM_OF_BY]);
}
