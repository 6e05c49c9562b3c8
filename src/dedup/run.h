/* A run of `dedup` or `convert`. Once it has a plan (plan.h), a worker takes each chunk through it:
 *
 *     read and select -> judge -> encode -> arrange -> write
 *
 * Reading fills a batch with the records that pass --where (select.c). Judging gives each its fate,
 * which is whether it is kept, removed or dropped (kernel/batch.h). Where that cannot be done at
 * once (seen.h), the chunk waits until all are read (second_pass.h). Only then are the records that
 * stay copied or encoded (encode.c), and handed to arrange.h, which writes them. */
#pragma once

#include "dedup/arrange.h"
#include "dedup/second_pass.h"

typedef struct {
    record_batch records;
    judged_chunk judged;
    printer encoded; /* the batch's text, where that is not the input's */
    buffer strata;   /* under --per, an id for each place */
    buffer values;
    carry_worker carry;
    seen_worker seen;
    bool has_marked; /* a record of the chunk that trainers are to skip */
    bool has_unhashed;
    bool is_waiting;      /* the chunk */
    bool is_left_out;     /* the last record */
    uint64_t hashed_game; /* the number of the last one that a holdout has asked about */
    bool holds_game_out;
    buffer stored; /* a chunk that waits */
    printer kept;
    printer removed;
    output_room room;
    run_tally tally;
    write_outcome losses; /* all that applied to any record */
    cache_gap gap;
} run_worker;

typedef struct {
    fendex_job *job;
    dedup_plan plan;
    size_t memory; /* for deciding */
    scan scanned;
    second_pass second;
    atomic_bool has_waiting_chunks;
    arrangement kept;
    record_output removed;
    run_worker *workers;
    run_tally tally; /* of the workers that have ended */
    write_outcome losses;
    const source *model;           /* the first input that has any content */
    const source *field_models[2]; /* the first with a score, and with a result in numbers */
} dedup_run;

/* Sets the job's totals. */
fendex_status run_dedup(fendex_job *job, bool keeps_repeats);

/* With the first source that has any content, or NULL. */
bool run_open_outputs(dedup_run *run, const source *first);

static inline run_worker *own_state(const scan_worker *worker) {
    return &((dedup_run *)scan_context(worker))->workers[worker->number];
}

/* In admit.c. Refuses a source that cannot join those before it. Its context is the run. */
bool run_admit_source(void *context, const source *next);

/* In select.c: the scan's callbacks. */
void select_start_chunk(scan_worker *worker);
void select_accepted(scan_worker *worker, const record *read);
void select_accepted_lines(scan_worker *worker, const tidy_row *rows, size_t count, uint64_t line);
void select_rejected(scan_worker *worker, const rejection *rejected);
void select_set_aside(scan_worker *worker, const record *of, aside_kind kind);

/* In encode.c. Fills the worker's `kept` and `removed` with what the fates leave of its chunk. */
bool run_encode(dedup_run *run, run_worker *own);

/* In outcome.c. Sets the totals and gives the warnings, for a run that has written everything. */
void run_conclude(const dedup_run *run);
/* Fails the job where a record has lost what must not be lost. */
bool run_check_losses(const dedup_run *run, write_outcome losses);
/* Fails it where a source's lines are mostly no records, and so belong to those above them. */
bool run_check_sources(const dedup_run *run);
/* What both commands say of a run. */
void run_describe_rest(fendex_job *job, printer *to);
