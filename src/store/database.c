#include "store/database.h"

#include "base/text.h"
#include "io/file.h"
#include "store/schema.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOCK_POLL_MS 20
#define WRITER_PATIENCE_MS 2000
#define COMMIT_PATIENCE_MS 60000
#define READER_PATIENCE_MS 3600000
#define DEFAULT_CACHE (256 * KIB)

bool database_damaged(database *db, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    db->is_damaged |= !failed(db->error);
    return fail(db->error, FENDEX_BAD_INDEX, "%s is damaged: %s", db->path, cause);
}

static bool fail_sqlite(database *db) {
    const char *cause = sqlite3_errmsg(db->connection);
    int system_cause = db->connection ? sqlite3_system_errno(db->connection) : 0;
    switch (sqlite3_errcode(db->connection)) {
    case SQLITE_NOMEM:
        return fail_memory(db->error);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return fail(db->error, FENDEX_BUSY,
                    "%s is locked: another process is using it; try again when that has ended",
                    db->path);
    case SQLITE_NOTADB:
        return fail(db->error, FENDEX_BAD_INDEX,
                    "%s is not a fendex index; make one with 'fendex index'", db->path);
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
        return database_damaged(db, "%s", cause);
    default:
        return fail(db->error, FENDEX_IO_ERROR, "%s: %s%s%s", db->path, cause,
                    system_cause ? ": " : "", system_cause ? strerror(system_cause) : "");
    }
}

static int wait_for_lock(void *context, int tries) {
    const database *db = context;
    if (failed(db->error) || tries >= db->patience_ms / LOCK_POLL_MS)
        return 0;
    sqlite3_sleep(LOCK_POLL_MS);
    return 1;
}

static int is_cancelled(void *context) {
    return failure_status(((const database *)context)->error) == FENDEX_CANCELLED;
}

static bool connect(database *db, const char *path, const char *name, int flags, failure *error) {
    *db = (database){.path = allocate_text(error, "%s", path), .error = error};
    if (!db->path || !name)
        return false;
    if (sqlite3_open_v2(name, &db->connection, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return fail_sqlite(db);
    sqlite3_db_config(db->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_busy_handler(db->connection, wait_for_lock, db);
    sqlite3_progress_handler(db->connection, 100000, is_cancelled, db);
    return true;
}

/* Readers ask for write access too, or they could not roll back what a crash left. */
static bool connect_file(database *db, const char *path, failure *error) {
    /* A relative name could be taken for a URI, or for :memory:. */
    char *name = allocate_text(error, "%s%s", path[0] == '/' ? "" : "./", path);
    bool connected = connect(db, path, name, SQLITE_OPEN_READWRITE, error);
    free(name);
    return connected;
}

static bool check_identity(database *db) {
    int64_t application = 0;
    int64_t version = 0;
    if (!database_number(db, "PRAGMA application_id", &application) ||
        !database_number(db, "PRAGMA user_version", &version))
        return false;
    if (application != APPLICATION_ID || version < 1)
        return fail(db->error, FENDEX_BAD_INDEX, "%s is not a fendex index", db->path);
    return version <= FORMAT_VERSION ||
           fail(db->error, FENDEX_BAD_INDEX,
                "%s has the newer format version %lld, and this fendex reads up to %d; upgrade it",
                db->path, (long long)version, FORMAT_VERSION);
}

bool database_open(database *db, const char *path, access_mode mode, failure *error) {
    *db = (database){0};
    if (access(path, mode == FOR_WRITING ? R_OK | W_OK : R_OK) != 0)
        return fail_errno(error, "open", path);
    if (!connect_file(db, path, error))
        return false;
    db->patience_ms = mode == FOR_WRITING ? WRITER_PATIENCE_MS : READER_PATIENCE_MS;
    if (!database_run(db, mode == FOR_WRITING ? "BEGIN IMMEDIATE" : "BEGIN") || !check_identity(db))
        return false;
    db->patience_ms = COMMIT_PATIENCE_MS;
    database_limit_cache(db, DEFAULT_CACHE);
    return !failed(error);
}

bool database_open_memory(database *db, failure *error) {
    return connect(db, "the new index", ":memory:", SQLITE_OPEN_READWRITE, error);
}

bool database_open_scratch(database *db, const char *folder, int *fd, failure *error) {
    *db = (database){0};
    char *path = allocate_text(error, "%s/.fendex-XXXXXX", folder);
    *fd = path ? mkstemp(path) : -1;
    if (*fd < 0) {
        fail_errno(error, "create a file in", folder);
    } else {
        connect_file(db, path, error);
        unlink(path);
    }
    free(path);
    return !failed(error);
}

bool database_retire(database *db, const char *path, failure *error) {
    *db = (database){0};
    if (is_sqlite_file(path) && connect_file(db, path, error)) {
        /* Only a lock stops the replacement: a damaged file is a good one to replace. */
        db->patience_ms = WRITER_PATIENCE_MS;
        if (sqlite3_exec(db->connection, "PRAGMA wal_checkpoint(TRUNCATE); BEGIN IMMEDIATE", NULL,
                         NULL, NULL) == SQLITE_BUSY)
            return fail_sqlite(db);
    }
    static const char *const SIDE_FILES[] = {"-journal", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(SIDE_FILES) && !failed(error); i++) {
        char *side_file = allocate_text(error, "%s%s", path, SIDE_FILES[i]);
        if (side_file && unlink(side_file) != 0 && errno != ENOENT && errno != ENAMETOOLONG)
            fail_errno(error, "remove", side_file);
        free(side_file);
    }
    return !failed(error);
}

void database_close(database *db) {
    for (size_t i = 0; i < db->statement_count; i++)
        sqlite3_finalize(db->statements[i].prepared);
    if (db->connection && failed(db->error)) {
        /* After a failed write SQLite leaves its journal for the next reader. Be that reader. */
        db->patience_ms = 0;
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_exec(db->connection, "PRAGMA user_version", NULL, NULL, NULL);
    }
    sqlite3_close(db->connection);
    free(db->path);
    *db = (database){0};
}

void database_limit_cache(database *db, size_t bytes) {
    char sql[64];
    snprintf(sql, sizeof sql, "PRAGMA cache_size = -%zu", MIN(bytes / KIB, INT32_MAX));
    database_run(db, sql);
}

bool database_run(database *db, const char *sql) {
    return !failed(db->error) &&
           (sqlite3_exec(db->connection, sql, NULL, NULL, NULL) == SQLITE_OK || fail_sqlite(db));
}

bool database_number(database *db, const char *sql, int64_t *number) {
    sqlite3_stmt *row = database_statement(db, sql);
    if (database_step(db, row)) {
        *number = sqlite3_column_int64(row, 0);
        sqlite3_reset(row);
    }
    return !failed(db->error);
}

sqlite3_stmt *database_statement(database *db, const char *sql) {
    if (failed(db->error))
        return NULL;
    for (size_t i = 0; i < db->statement_count; i++) {
        if (db->statements[i].sql == sql) {
            sqlite3_reset(db->statements[i].prepared);
            return db->statements[i].prepared;
        }
    }
    if (db->statement_count == STATEMENTS_MAX) {
        fail_memory(db->error);
        return NULL;
    }
    sqlite3_stmt *prepared = NULL;
    if (sqlite3_prepare_v2(db->connection, sql, -1, &prepared, NULL) != SQLITE_OK) {
        fail_sqlite(db);
        return NULL;
    }
    db->statements[db->statement_count].sql = sql;
    db->statements[db->statement_count++].prepared = prepared;
    return prepared;
}

sqlite3_stmt *database_range(database *db, const char *sql, hash_range ids) {
    sqlite3_stmt *rows = database_statement(db, sql);
    if (rows) {
        sqlite3_bind_int64(rows, 1, ids.first);
        sqlite3_bind_int64(rows, 2, ids.last);
    }
    return rows;
}

bool database_step(database *db, sqlite3_stmt *statement) {
    if (!statement || failed(db->error))
        return false;
    /* A column that could not be read for want of memory shows only here. */
    if (sqlite3_errcode(db->connection) == SQLITE_NOMEM)
        return fail_memory(db->error);
    int result = sqlite3_step(statement);
    return result == SQLITE_ROW || (result != SQLITE_DONE && fail_sqlite(db));
}

bool database_finish(database *db, sqlite3_stmt *statement) {
    while (database_step(db, statement))
        continue;
    return !failed(db->error);
}

void bind_bytes(sqlite3_stmt *statement, int parameter, span bytes) {
    if (text_is_utf8(bytes))
        sqlite3_bind_text(statement, parameter, bytes.size ? bytes.data : "", (int)bytes.size,
                          SQLITE_STATIC);
    else
        sqlite3_bind_blob(statement, parameter, bytes.data, (int)bytes.size, SQLITE_STATIC);
}

void bind_counts(sqlite3_stmt *statement, int first_parameter, const uint64_t *counts,
                 size_t count) {
    for (size_t i = 0; i < count; i++)
        sqlite3_bind_int64(statement, first_parameter + (int)i, (int64_t)counts[i]);
}

span column_bytes(sqlite3_stmt *row, int column) {
    const char *data = sqlite3_column_blob(row, column);
    return data ? (span){data, (size_t)sqlite3_column_bytes(row, column)} : span_of("");
}
