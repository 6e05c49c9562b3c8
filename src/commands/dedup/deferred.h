/* The part of `dedup` that cannot be decided while reading. Those chunks wait in a spill file, so
 * that no input is read twice, while their keys are grouped. */
#pragma once

#include "commands/dedup/verdicts.h"
#include "pipeline/grouping.h"
#include "pipeline/index_filters.h"

typedef struct {
    uint64_t positions;
    uint64_t groups;
    uint64_t kept;
    uint64_t excluded; /* records */
} dedup_counts;

typedef struct {
    fendex_job *job;
    grouping groups;
    index_filters indexes;
    spill chunks;
    buffer directory;
    uint64_t first_ticket;
    uint64_t verdict_count;
} deferred;

/* Call deferred_free() whatever the result. */
bool deferred_init(deferred *later, fendex_job *job, size_t memory);

/* Adds the positions of --exclude and --only. Indexes among them set the job's key options. */
bool deferred_add_filters(deferred *later);

/* `number` is the verdict's place in its chunk; `score` is NULL where the label has no number. */
void deferred_add_record(deferred *later, size_t worker, uint64_t ticket, size_t number,
                         int64_t hash, span key, const double *score);

/* In input order. Once one chunk is added, every later one must be. */
bool deferred_add_chunk(deferred *later, uint64_t ticket, const judged_chunk *judged);

/* Decides the open verdicts, and writes the chunks. */
bool deferred_finish(deferred *later, dedup_outputs *outputs, dedup_counts *counts);
void deferred_free(deferred *later);

static inline void dedup_counts_add(dedup_counts *to, const dedup_counts *more) {
    to->positions += more->positions;
    to->groups += more->groups;
    to->kept += more->kept;
    to->excluded += more->excluded;
}
