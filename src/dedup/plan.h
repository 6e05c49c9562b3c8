/* What a run of `dedup` or `convert` will do. plan_run() settles it from the options and a preview
 * of the inputs, and plan_outputs() adds what only the first source can tell. The stages after that
 * only follow it. */
#pragma once

#include "dedup/carry.h"

/* How records get their fates. */
typedef enum {
    DECIDE_KEEP_ALL,
    DECIDE_STREAM, /* the first of each key stays, and while the keys fit in memory, at once */
    DECIDE_GROUP_POSITIONS,
    DECIDE_GROUP_GAMES /* positions are then grouped only for --exclude and --only */
} decision;

/* How a source's records become the output's bytes. A game or a chain costs more to read again than
 * to encode, and a table's rows are gone by then. So these are encoded now, as they are read, and
 * so is every record where none can be a repeat. */
typedef enum { EMIT_COPY, EMIT_FIX, EMIT_ENCODE_LATER, EMIT_ENCODE_NOW, EMIT_ROW_NUMBERS } emission;

typedef struct {
    emission emit;
    const form_writer *writer; /* NULL unless they are encoded */
    bool is_binary;
} route;

/* What --holdout sends to one side as a whole. */
typedef enum {
    SPLIT_NOTHING,
    SPLIT_POSITIONS,  /* under --per position */
    SPLIT_GAMES,      /* and chains; of other inputs, positions */
    SPLIT_GAMES_APART /* and the holdout then loses the positions that the main output has too */
} holdout_split;

typedef struct {
    fendex_job *job;
    bool keeps_repeats;
    read_options reading;
    size_t frame_ids; /* how many of --per and --sort each record has a number for */
    decision decide;
    bool ranks_records; /* grouping takes more of a record than its key */
    bool merges_notes;  /* so a copy with notes of its own need not stay */
    bool copies_rejects;
    bool arranges; /* under --sample, --shuffle, --sort or --holdout */
    holdout_split split;

    const form *to;            /* NULL where the input's form is kept */
    bool to_is_named;          /* else `to` may be the form most like the first source's */
    bool rewrites;             /* every record once all are read, also in the input's own form */
    bool drops_columns;        /* under --columns none */
    const form *written;       /* the output's form, also where it is copied; may be NULL */
    const form_writer *writer; /* of the first source's route */
    write_options writing;
    carrying carried;
} dedup_plan;

/* The caller sets the first two members. These fail the job for options that have no meaning
 * together. `first` is the first source with any content, or NULL if there is none. */
bool plan_run(dedup_plan *plan);
bool plan_outputs(dedup_plan *plan, const scan *scanned, const source *first);

/* A chain that `must_wait` is encoded later, since its records would take many times its bytes. */
route plan_route(const dedup_plan *plan, const source *from, bool must_wait);

/* Whether a source's tidy rows can go through the batch, and so need no look at each record. */
bool plan_batch(const dedup_plan *plan, const source *from, route way, row_needs *needs);

/* In option_conflicts.c. `written` may be NULL, for a form that is only copied. */
bool plan_check_options(const dedup_plan *plan);
bool plan_check_form(const dedup_plan *plan, const form *written, bool has_games);

static inline bool is_form_of_records(const form_writer *writer) {
    return !(writer->traits & FORM_IS_BOOK);
}

static inline bool is_per_game_asked(const job_options *options) {
    return options->per && span_is(span_of(options->per), "game");
}
