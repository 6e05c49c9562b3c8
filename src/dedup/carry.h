/* The other columns (forms/columns.h) on their way through a run. Where the output has a
 * header that depends on all records, their columns are surveyed as they are read, and nothing is
 * written until the end. Otherwise the start of the input settles the columns, and a record that
 * has more adds them for itself alone. */
#pragma once

#include "dedup/merged_store.h"

typedef struct {
    fendex_job *job;
    carry_rule rule; /* without a writer where nothing is carried */
    const form *to;
    bool is_asked;    /* by an option, and not only by default */
    bool is_streamed; /* so `found` has only the columns of the start */
    column_table wanted;
    column_table found;
} carrying;

typedef struct {
    column_table found; /* in the current chunk; where streamed, in the current record */
    bool has_start;     /* `found` is a copy of that of the start */
    uint64_t last_game;
    buffer list;
    buffer values;
    chunk_merged merged;
    buffer merged_room;
} carry_worker;

/* Reads the value of --columns. */
bool carrying_init(carrying *all, fendex_job *job);

/* Once the rule has its writer: puts the wanted columns first, in the order asked for. */
void carry_name_wanted(carrying *all);

/* Whether the records of such a source bring their columns along. */
bool carries_from(const carrying *all, const layout *shape);

/* Surveys the start of a source. */
void carry_survey_start(carrying *all, const source *first);

/* Surveys a record that may be written. Returns its list, which is only whole if `needs_list`. */
span carry_survey(const carrying *all, carry_worker *own, const record *of, bool needs_list);

/* In input order. */
void carry_end_chunk(carrying *all, carry_worker *own);

/* Encodes the record of this number in its chunk, with its columns and its merged values. */
write_outcome carry_encode_fully(const carrying *all, carry_worker *own, const form_writer *writer,
                                 printer *to, const record *of, size_t number);

static inline write_outcome carry_encode(const carrying *all, carry_worker *own,
                                         const form_writer *writer, printer *to, const record *of,
                                         size_t number) {
    return all->rule.writer || all->is_asked ? carry_encode_fully(all, own, writer, to, of, number)
                                             : form_encode(writer, to, of, all->rule.options);
}

/* Fails the job for a wanted column that no record has. */
void carry_check_wanted(const carrying *all, const scan *state);
bool carry_worker_ok(const carry_worker *own, failure *error);
void carry_worker_free(carry_worker *freed);
void carrying_free(carrying *freed);
