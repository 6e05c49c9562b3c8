/* Adds to an index through SQL. Every change to an existing index goes this way, and it is the
 * reference for bulk.h. */
#pragma once

#include "store/occurrence.h"
#include "store/reject_log.h"
#include "store/rows.h"

typedef struct {
    database *db;
    tally *totals;
    bool has_position;
    ranked_position position;
    uint64_t count_before;
    uint64_t count_stored;
    uint64_t next_row;
} sql_writer;

/* In the order of hash, key and occurrence. */
bool sql_writer_add(sql_writer *writer, int64_t hash, span key, const occurrence *added);
bool sql_writer_finish(sql_writer *writer, const spill *rejects, const uint64_t *source_ids);
