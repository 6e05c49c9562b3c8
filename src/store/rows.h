/* Queries on one index file. A callback returns false to stop; each query returns false if it was
 * stopped or failed. */
#pragma once

#include "base/hash.h"
#include "store/catalog.h"
#include "store/codec.h"
#include "store/reject_log.h"

/* Where the key is absent, `found` has a count of 0 and the id that it would get. False on failure,
 * and when no id is free. */
bool rows_find(database *db, int64_t hash, span key, ranked_position *found);

bool rows_find_id(database *db, int64_t id, ranked_position *found);
bool rows_has_id(database *db, int64_t id);

/* Widens a range of hashes to the ids that their positions may have. */
bool rows_id_range(database *db, hash_range *range);

bool rows_rejects(database *db, reject_fn *call, void *context);

/* Calls back with each line of SQLite's own check that is not "ok". */
bool rows_check_file(database *db, void (*call)(void *context, span line), void *context);
