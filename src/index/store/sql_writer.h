/* Changes an index through SQL. Every change to an existing index goes this way, and it is the
 * reference for bulk.h. */
#pragma once

#include "index/store/rows.h"
#include "index/store/thinning.h"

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
    uint64_t rows_read; /* by the last pass over a position */
    uint64_t records_read;
    bool has_summary;
    position_summary summary;
    thinner best;
} sql_writer;

/* In the order of hash, key and occurrence. */
bool sql_writer_add(sql_writer *writer, int64_t hash, span key, const occurrence *added);
bool sql_writer_finish(sql_writer *writer, const other_rows *others);
void sql_writer_free(sql_writer *freed);

/* Takes out all that the sources with an empty path in the catalog gave, before anything is added.
 */
bool sql_writer_remove_sources(sql_writer *writer, const char *tmp);

/* The same for the stored games with these ids, but not those of which it holds side lines. Sets
 * `*removed` to their number, and lowers their sources' counts in the catalog. */
bool sql_writer_remove_games(sql_writer *writer, const buffer *games, const char *tmp,
                             uint64_t *removed);

/* Makes `summary` from the rows of the current position. True if it is popular. */
bool sql_summarize_rows(sql_writer *writer);
