/* The other columns (formats/columns.h) on their way through the flow. As records are read, their
 * columns are surveyed. A job that carries columns writes nothing until it knows them all. One that
 * does not still surveys them, to name what it drops. */
#pragma once

#include "commands/dedup/gifts.h"

typedef struct {
    carry_rule rule; /* without a writer where the output has no room for columns */
    column_table wanted;
    column_table found;
} carrying;

typedef struct {
    column_table found; /* in the current chunk */
    uint64_t surveyed;  /* of its records */
    uint64_t last_game;
    buffer list;
    buffer values;
    chunk_gifts gifts;
    buffer gift_room;
} carry_worker;

/* Reads the value of --columns. */
bool carrying_init(carrying *all, const char *names, failure *error);

/* Once the rule has its writer: puts the wanted columns first, in the order asked for. */
void carry_name_wanted(carrying *all, failure *error);

/* Surveys a record that may be written. Returns its list, which is only whole if `needs_list`. */
span carry_survey(const carrying *all, carry_worker *own, const record *of, bool needs_list);

/* In input order. */
void carry_end_chunk(carrying *all, carry_worker *own, failure *error);

/* Encodes the record of this number in its chunk, with its columns and its gift. */
write_outcome carry_encode(const carrying *all, carry_worker *own, const form_writer *writer,
                           printer *to, const record *of, size_t number,
                           const job_options *options);

/* Names the columns that were dropped, or asked for in vain. */
void carry_warn(const carrying *all, fendex_job *job, const char *form_name);
bool carry_worker_ok(const carry_worker *own, failure *error);
void carry_worker_free(carry_worker *freed);
void carrying_free(carrying *freed);
