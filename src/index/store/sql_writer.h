/* Adds rows to an index that is not thinned, through SQL. That suits a few of them, and is the
 * reference for bulk.h. */
#pragma once

#include "index/store/rows.h"
#include "index/store/summary.h"

/* Zero it, and set the first two. */
typedef struct {
    database *db;
    catalog *contents; /* whose totals it keeps up */
    bool has_position;
    bool has_first_row; /* written already, in the attempt to find the position */
    ranked_position position;
    uint64_t count_before;
    uint64_t count_stored;
    uint64_t next_row;
    bool has_summary;
    position_summary summary;
} sql_writer;

/* In the order of hash, key and occurrence. */
bool sql_writer_add(sql_writer *writer, int64_t hash, span key, const occurrence *added);
bool sql_writer_finish(sql_writer *writer, const other_rows *others);
void sql_writer_free(sql_writer *freed);
