/* --sample, --shuffle, --sort and --holdout, for the records that are kept. They are numbered in
 * input order and draw from one seeded sequence, so neither threads nor memory change the result.
 */
#pragma once

#include "dedup/plan.h"
#include "dedup/strata.h"
#include "scan/record_output.h"
#include "sort/grouping.h"

enum { TO_KEPT, TO_HOLDOUT, DESTINATIONS };

/* Where a job arranges, each record is a frame: it follows its size, which is shifted up to make
 * room for these bits. Before the frame come the id of the record's stratum, under --per, and its
 * sort code, under --sort. */
typedef uint32_t frame_head;
enum {
    FRAME_KEPT = 1 << TO_KEPT,
    FRAME_HELD_OUT = 1 << TO_HOLDOUT,
    FRAME_HEADER = FRAME_KEPT | FRAME_HELD_OUT,
    FRAME_MARKED = 4, /* it is to get the skip mark */
    FRAME_BITS = 3
};

/* The record starts at `start`, after the room for its head. */
static inline void frame_end(buffer *frames, size_t start, unsigned bits) {
    frame_head head = (frame_head)(frames->size - start) << FRAME_BITS | bits;
    if (!frames->failed)
        memcpy(frames->data + start - sizeof head, &head, sizeof head);
}

typedef struct {
    fendex_job *job;
    const dedup_plan *plan;
    record_output outputs[DESTINATIONS];
    struct arranger *workers;
    turnstile storing;
    turnstile numbering;
    stratum_table strata;
    uint64_t passed; /* the records that a sample has judged so far */
    uint64_t chosen;
    uint64_t marked;
    uint64_t held_out;
    chunk_store waiting; /* for the sample, which needs their number */
    grouping shuffled;   /* by a random number each, or by their sort codes */
} arrangement;

/* Opens the outputs. Call arrangement_free() whatever the result. */
bool arrangement_init(arrangement *all, const dedup_plan *plan, size_t memory);

/* By the hash of a key's text, or by a game's id. */
bool is_held_out(const job_options *options, int64_t hash);

/* Takes a chunk's kept records, as ordered_write() does. It may change their bytes. */
void arrangement_add(arrangement *all, size_t worker, uint64_t ticket, uint64_t source_number,
                     buffer *records, bool has_more);
void arrangement_finish(arrangement *all);
void arrangement_free(arrangement *freed);
