/* Queries on one index file. A callback returns false to stop; each query returns false if it was
 * stopped or failed. */
#pragma once

#include "base/hash.h"
#include "store/catalog.h"
#include "store/occurrence.h"
#include "store/reject_log.h"
#include "store/table_cursor.h"

typedef struct {
    int64_t id;
    span key;
    uint64_t count;
} stored_position;

typedef bool position_fn(void *context, const stored_position *position);

/* `row` is 0 for a position's first occurrence. */
typedef bool occurrence_fn(void *context, const stored_position *position, uint64_t row,
                           const occurrence *found);

/* Where the key is absent, `found` has a count of 0 and the id that it would get. False on failure,
 * and when no id is free. */
bool rows_find(database *db, int64_t hash, span key, ranked_position *found);

/* In id order. With `conflicts`, only positions that have two different labels. */
bool rows_positions(database *db, hash_range ids, uint64_t min_count, bool conflicts,
                    position_fn *call, void *context);

/* Branches included. Fails on a row that names a source past `sources`, or no position. */
bool rows_occurrences(database *db, hash_range ids, read_route route, uint64_t sources,
                      occurrence_fn *call, void *context);

/* Widens a range of hashes to the ids that their positions may have. */
bool rows_id_range(database *db, hash_range *range);

bool rows_rejects(database *db, reject_fn *call, void *context);

/* Calls back with each line of SQLite's own check that is not "ok". */
bool rows_check_file(database *db, void (*call)(void *context, span line), void *context);

/* Appends the occurrence's spelling to an emptied buffer. */
span occurrence_spelling(const occurrence *of, span key, buffer *room);
