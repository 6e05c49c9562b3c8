/* --sample, --shuffle and --holdout, for the records that are kept. They arrive in input order and
 * draw from one seeded sequence, so neither threads nor memory change the result. */
#pragma once

#include "pipeline/grouping.h"
#include "pipeline/record_output.h"

/* Each record follows its size, which is shifted up to make room for where it goes. */
typedef uint32_t frame_head;
enum { TO_KEPT = 1, TO_HOLDOUT = 2, FRAME_SHIFT = 2 };

typedef struct {
    fendex_job *job;
    record_output kept;
    record_output holdout;
    uint64_t offered;
    uint64_t chosen;
    uint64_t held_out;
    spill waiting;     /* for the sample, which needs their number */
    grouping shuffled; /* by a random number each */
    turnstile writing;
} arrangement;

static inline bool job_arranges(const fendex_job *job) {
    return job->options.sample.is_given || job->options.shuffle || job->options.holdout;
}

/* Opens the outputs. Call arrangement_free() whatever the result. */
bool arrangement_init(arrangement *all, fendex_job *job, size_t memory);

bool is_held_out(const job_options *options, span key);

/* Framed records, in input order. One that goes to both outputs is a header. */
void arrangement_add(arrangement *all, span frames);
void arrangement_finish(arrangement *all);
void arrangement_free(arrangement *freed);
