/* One SQLite connection, with its errors worded for users. */
#pragma once

#include "base/failure.h"
#include "base/hash.h"

#include <sqlite3.h>

#define APPLICATION_ID 0x46454E58 /* "FENX" */

#define STATEMENTS_MAX 48
#define LOCK_POLL_MS 20
#define WRITER_PATIENCE_MS 2000

/* Version 2 adds tables and a brief kind of row to version 1, so one reader serves both. Only the
 * newest is written. */
#define NEWEST_VERSION 2

typedef struct {
    sqlite3 *connection;
    int64_t version; /* of its format; 1 has no games, names or summaries */
    char *path;
    failure *error;
    bool is_damaged;
    size_t walks;    /* under way, so it must stay open */
    int patience_ms; /* how long to wait for a lock */
    size_t statement_count;
    struct {
        const char *sql;
        sqlite3_stmt *prepared;
        bool is_lent;
    } statements[STATEMENTS_MAX];
} database;

typedef enum { NO_DATABASE, OTHER_DATABASE, OUR_DATABASE } database_kind;

/* Reads the header through SQLite. Closing a descriptor of our own would drop every lock that this
 * process holds on the file ("How To Corrupt An SQLite Database File", 2.2). */
database_kind database_kind_of(const char *path, failure *error);

/* SQLite's own handle, for the same reason. */
sqlite3_file *database_file(sqlite3 *connection);

typedef enum { FOR_READING, FOR_WRITING } access_mode;

/* Opens an index and starts a transaction that lasts until it is paused or closed. Refuses a file
 * that is not ours or is too new. Call database_close() whatever the result, for all the openers.
 */
bool database_open(database *db, const char *path, access_mode mode, failure *error);
bool database_open_memory(database *db, failure *error);

/* Ends a reader's transaction, and so its lock; and starts another, unless one is open. */
void database_pause(database *db);
bool database_resume(database *db);

/* Before a writer's first change: waits a minute at most for readers to finish, and keeps new ones
 * out from then on. */
bool database_exclude_readers(database *db);

/* True when the path no longer leads to the open file. Such a connection must not read again: it
 * would take the new file's journal for its own, and delete it (the same document, 2.4). */
bool database_has_moved(const database *db);

/* Opens the database that a new index is to overwrite. False also where SQLite can write none at
 * `path`, such as a damaged one. That is no failure, and any journal that SQLite would replay over
 * a new file is then removed. */
bool database_open_replaced(database *db, const char *path, failure *error);

/* Opens any file, and starts no transaction. */
bool database_connect(database *db, const char *path, failure *error);

/* Overwrites a database in one transaction, so that its other clients just see it change. */
bool database_overwrite(database *db, database *with);

/* Rolls back what was not committed. */
void database_close(database *db);

void database_limit_cache(database *db, size_t bytes);
bool database_run(database *db, const char *sql);
bool database_number(database *db, const char *sql, int64_t *number);

/* `sql` is a string constant; its statement is prepared once and reset. NULL on failure. */
sqlite3_stmt *database_statement(database *db, const char *sql);

/* The same for a cursor, which has it to itself until it gives it back. */
sqlite3_stmt *database_lend(database *db, const char *sql);
void database_take_back(database *db, sqlite3_stmt *statement);

/* True for a row. False at the end, on failure, and for a NULL statement. */
bool database_step(database *db, sqlite3_stmt *statement);

/* Runs a statement to its end. */
bool database_finish(database *db, sqlite3_stmt *statement);

/* The number of its first page; 0 where there is no such table. */
uint32_t table_root(database *db, const char *name_or_definition);

/* Both return false. */
bool fail_locked(failure *error, const char *path);
PRINTF_LIKE(2) bool database_damaged(database *db, const char *format, ...);

span column_bytes(sqlite3_stmt *row, int column);

static inline uint64_t column_count(sqlite3_stmt *row, int column) {
    return (uint64_t)sqlite3_column_int64(row, column);
}
