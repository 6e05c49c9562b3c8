/* Opening names on their way into an index. sql_writer_finish() stores those of an append, where
 * each replaces any old name of its position. */
#pragma once

#include "index/store/games.h"
#include "index/store/rows.h"
#include "job/job.h"

typedef struct {
    buffer records;
    buffer directory;

    size_t next;
    hash_range range;
} opening_names;

/* Of the names of one position, the least `order` stays. */
bool opening_names_add(opening_names *to, fendex_job *job, uint64_t order,
                       const sql_value row[NAME_COLUMNS]);

/* Adds those of the job's --names. */
bool opening_names_read(opening_names *into, fendex_job *job);

/* The rows whose ids lie in `range`, in their order. Ask for one range at a time, in rising order.
 */
row_feed opening_names_feed(opening_names *of, hash_range range);
void opening_names_free(opening_names *freed);
