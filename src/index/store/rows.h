/* Queries on one index file. Each returns false on failure. */
#pragma once

#include "index/store/catalog.h"
#include "index/store/codec.h"
#include "index/store/reject_log.h"

/* Where the key is absent, `found` has a count of 0 and the id that it would get. False on failure,
 * and when no id is free. */
bool rows_find(database *db, int64_t hash, span key, ranked_position *found);

bool rows_find_id(database *db, int64_t id, ranked_position *found);

/* Widens a range of hashes to the ids that their positions may have. */
bool rows_id_range(database *db, hash_range *range);

enum { NAME_ID, NAME_KEY, NAME_ECO, NAME_NAME, NAME_COLUMNS };

/* False where the key has no name. */
bool name_read(database *db, span key, sql_value row[NAME_COLUMNS]);

bool names_exist(database *db);

typedef enum { REJECT_ROWS, NAME_ROWS, GAME_ROWS, COPY_ROWS } other_table;

/* All rows of one of those tables, in order. Each is checked, but for a game's moves. */
typedef struct {
    database *db;
    const catalog *contents;
    other_table table;
    sqlite3_stmt *query;
    sql_value row[VALUES_MAX];
} row_cursor;

row_cursor rows_of(database *db, const catalog *contents, other_table table);
bool rows_next(row_cursor *cursor);

/* Calls back with each line of SQLite's own check that is not "ok". */
bool rows_check_file(database *db, void (*call)(void *context, span line), void *context);
