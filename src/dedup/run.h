/* The flow that `dedup` and `convert` share. A worker takes each chunk through it:
 *
 *     read and select -> judge -> encode -> arrange -> write
 *
 * Reading fills a batch with the records that pass --where, and judging gives each its fate, which
 * is whether it is kept, removed or dropped (kernel/batch.h). While
 * the first of each key is kept and the keys fit in memory, that happens at once (seen.h).
 * Otherwise the chunk waits until all are read (deferred.h). Only then are the records that stay
 * copied or encoded (encode.c), and handed to arrange.h, which writes them. */
#pragma once

#include "dedup/arrange.h"
#include "dedup/carry.h"
#include "dedup/second_pass.h"
#include "dedup/seen.h"

typedef struct {
    dedup_counts counts;
    uint64_t scored;
    uint64_t judged; /* the records that the output's form can take */
    uint64_t altered;
    uint64_t incomplete;
    uint64_t unfit;
    uint64_t left_late; /* of those two, the ones that were judged first */
    uint64_t too_short; /* of the incomplete ones, for --cut */
    uint64_t marked;
    uint64_t copied_rejects;
    write_outcome losses; /* all that applied to any record */
} flow_tally;

/* How a source's records reach the output. */
typedef struct {
    const form_writer *writer; /* NULL where they are copied */
    bool is_binary;
    /* A game or a chain costs more to read again than to encode, and a table's rows are gone by
     * then. So these are encoded as they are read, as is every record where none can be a repeat.
     * Only a chain that must wait is not, since its records would take many times its bytes. */
    bool encodes_at_once;
} route;

typedef struct {
    record_batch records;
    route way;
    printer encoded; /* the batch's text, where the route encodes at once */
    buffer strata;   /* under --per, an id for each place */
    buffer offer;
    carry_worker carry;
    seen_worker seen;
    judged_chunk judged;
    bool has_marked; /* a record of the chunk that trainers are to skip */
    bool has_unhashed;
    bool is_decided;      /* the chunk */
    bool is_left_out;     /* the last record */
    uint64_t hashed_game; /* the number of the last one that a holdout has asked about */
    bool holds_game_out;
    buffer stored; /* a chunk that waits */
    printer kept;
    printer removed;
    output_room room;
    flow_tally tally;
    cache_gap gap;
} flow_worker;

typedef struct {
    fendex_job *job;
    bool keeps_repeats;

    read_options reading;
    const form *to;     /* NULL where the input's form is kept */
    bool to_is_named;   /* else `to` may be the form most like the first source's */
    bool rewrites;      /* every record once all are read, also in the input's own form */
    bool drops_columns; /* under --columns none */
    bool splits_by_key; /* under --per position */
    bool splits_games;  /* a holdout takes whole games and chains */
    bool parts_sides;   /* and must then lose the positions that the main output has too */
    where *per;         /* the term of --per */
    carrying carried;
    bool surveys; /* looks at each record, for --per, --columns, --fill or --keep mean */
    bool defers_each_record;
    bool decides_at_once;
    atomic_bool has_waiting_chunks;
    bool copies_rejects;
    size_t memory; /* for deciding */
    scan scanned;
    seen_set seen;
    deferred later;
    arrangement kept;
    record_output removed;
    flow_worker *workers;
    const source *model;           /* the first input that has any content */
    route way;                     /* of that */
    const source *field_models[2]; /* the first with a score, and with a result in numbers */
    const form *written;           /* the output's form, also where it is copied; may be NULL */
    write_options writing;
} flow;

/* The caller sets the first two members. Sets the job's totals. */
void flow_run(flow *run);

static inline bool is_form_of_records(const form_writer *writer) {
    return !(writer->traits & FORM_IS_BOOK);
}

/* In plan.c. Fails the job for options that have no meaning together. */
bool flow_plan(flow *run);

/* In option_conflicts.c. These fail the job. `written` may be NULL, for a form that is only copied.
 */
bool flow_check_options(const flow *run);
bool flow_check_form(const flow *run, const form *written, bool has_games);

/* In route.c: */
route route_of(const flow *run, const source *from);
/* Refuses a source that cannot join those before it, and begins the outputs with the first. */
bool flow_admit_source(flow *run, const source *next);
/* Whether the output's header may have to wait until the columns of all records are known. */
bool may_wait_for_columns(const flow *run);
/* The first settles how records are written, and the second writes the headers. */
void flow_settle_outputs(flow *run);
void flow_begin_outputs(flow *run);

/* In encode.c. Fills the worker's `kept` and `removed` with what a chunk's fates leave of it. */
bool flow_encode(flow *run, flow_worker *own, const judged_chunk *judged);

/* In outcome.c. Sets the totals and gives the warnings, for a flow that has written everything. */
void flow_conclude(const flow *run, const flow_tally *all);
/* Fails the job where a record has lost what must not be lost. */
bool flow_check_losses(const flow *run, write_outcome losses);
/* Fails it where a source's lines are mostly no records, and so belong to those above them. */
bool flow_check_sources(const flow *run);
/* What both commands say of a run. */
void flow_describe_rest(fendex_job *job, printer *to);
