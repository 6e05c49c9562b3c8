/* Work on whole files. Make a job, give it options and inputs, run one pipeline, and commit:
 *
 *     fendex_job *job = fendex_job_new();
 *     fendex_job_add_input(job, "book.epd");
 *     fendex_job_set(job, "output", "book.db");
 *     fendex_build_index(job);
 *     if (fendex_job_commit(job) != FENDEX_OK)
 *         puts(fendex_job_error(job));
 *     fendex_job_free(job);
 *
 * A job's first failure sticks: every later call returns it. No file changes before the commit.
 * A job belongs to one thread at a time. Callbacks may come from worker threads, one at a time;
 * what they are handed lasts until they return. */
#ifndef FENDEX_JOB_H
#define FENDEX_JOB_H

#include <fendex/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fendex_job fendex_job;

/* NULL when out of memory. */
FENDEX_API fendex_job *fendex_job_new(void);

/* Discards whatever was not committed. Close the job's indexes first. */
FENDEX_API void fendex_job_free(fendex_job *job);

/* Sets an option by its command-line name, without dashes. A flag's value is NULL. */
FENDEX_API fendex_status fendex_job_set(fendex_job *job, const char *name, const char *value);

/* A file, a directory, or "-" for standard input. */
FENDEX_API fendex_status fendex_job_add_input(fendex_job *job, const char *path);

/* An input in memory, of any form and compression, which must outlast the job's use of it. Reports
 * call it `name`. */
FENDEX_API fendex_status fendex_job_add_memory(fendex_job *job, const char *name, const void *data,
                                               size_t size);

/* The inputs, with each folder replaced by its files; NULL past the last. This starts the job. */
FENDEX_API const char *fendex_job_file(fendex_job *job, size_t number);

/* Ends the output that has this path, a pipe or a descriptor, so that its reader can finish before
 * the commit. */
FENDEX_API fendex_status fendex_job_end_stream(fendex_job *job, const char *path);

/* Syncs the job's output files, then puts them in place. */
FENDEX_API fendex_status fendex_job_commit(fendex_job *job);

/* Makes the job fail soon with FENDEX_CANCELLED. Safe from any thread and in a signal handler. */
FENDEX_API void fendex_job_cancel(fendex_job *job);

/* Fails the job for a cause of the caller's, unless it has failed already. Safe from any thread. */
FENDEX_API void fendex_job_fail(fendex_job *job, fendex_status status, const char *message);

FENDEX_API fendex_status fendex_job_status(const fendex_job *job);
FENDEX_API const char *fendex_job_error(const fendex_job *job);

/* Totals are named as in the summary. An unknown name gives 0; past the last, the name is NULL. */
FENDEX_API uint64_t fendex_job_total(const fendex_job *job, const char *name);
FENDEX_API const char *fendex_job_total_name(const fendex_job *job, size_t number);

/* How many records this job rejected, apart from those that an index already held. */
FENDEX_API uint64_t fendex_job_rejections(const fendex_job *job);

typedef void fendex_problem_fn(void *context, const fendex_problem *problem);
typedef void fendex_notice_fn(void *context, bool is_warning, const char *message);
/* `total` is 0 where it is not known. An empty `stage` says that a report is about to start. */
typedef void fendex_progress_fn(void *context, const char *stage, uint64_t done, uint64_t total);

/* Rejected records, and the findings of fendex_check() and fendex_verify(), in order. */
FENDEX_API void fendex_job_on_problem(fendex_job *job, fendex_problem_fn *call, void *context);
FENDEX_API void fendex_job_on_notice(fendex_job *job, fendex_notice_fn *call, void *context);
FENDEX_API void fendex_job_on_progress(fendex_job *job, fendex_progress_fn *call, void *context);

/* A file of the caller's own that is committed with the job, which owns the handle. "-" is
 * standard output; a name ending in .gz or .zst is compressed. NULL on failure. */
typedef struct fendex_output fendex_output;
FENDEX_API fendex_output *fendex_output_open(fendex_job *job, const char *path);
FENDEX_API fendex_status fendex_output_write(fendex_output *output, const char *data, size_t size);
FENDEX_API fendex_status fendex_output_flush(fendex_output *output);

/* ---- Pipelines: each reads the job's inputs, and writes to its "output" if that is set ---- */

FENDEX_API fendex_status fendex_build_index(fendex_job *job);
FENDEX_API fendex_status fendex_merge(fendex_job *job);
FENDEX_API fendex_status fendex_canon(fendex_job *job);
FENDEX_API fendex_status fendex_dedup(fendex_job *job);
FENDEX_API fendex_status fendex_check(fendex_job *job);

typedef struct fendex_source_stats {
    const char *path;
    uint64_t records;
    uint64_t positions;
    uint64_t shared; /* positions that another source has too */
    /* Positions in common with each source, by its number; NULL past 64 sources. */
    const uint64_t *overlap;
    size_t source_count;
} fendex_source_stats;

typedef void fendex_source_fn(void *context, const fendex_source_stats *source);

/* The inputs are files, or one index. The totals are set before the first call. */
FENDEX_API fendex_status fendex_stats(fendex_job *job, fendex_source_fn *call, void *context);

/* For cluster builds. fendex_split() writes values for the "slice" option, one a line;
 * fendex_seal() checks a folder of separately merged shards and writes its manifest. */
FENDEX_API fendex_status fendex_split(fendex_job *job);
FENDEX_API fendex_status fendex_seal(fendex_job *job);

/* Checks the job's one input, an index. Damage goes to the problem callback and the total
 * "errors"; it is no failure of the job. */
FENDEX_API fendex_status fendex_verify(fendex_job *job);

#ifdef __cplusplus
}
#endif

#endif
