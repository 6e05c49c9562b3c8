#include "io/database/database.h"

#include "io/file.h"
#include "io/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* To end the reading that is under way, new readers are held off for a moment at a time. */
#define HOLD_OFF_MS 200
#define LET_IN_MS 400
#define HOLD_OFFS 100
#define READER_PATIENCE_MS 3600000
#define DEFAULT_CACHE (256 * KIB)
#define PAGES_A_COPY_STEP 1024

bool database_damaged(database *db, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    db->is_damaged |= !failed(db->error);
    return fail(db->error, FENDEX_BAD_INDEX, "%s is damaged: %s", db->path, cause);
}

bool fail_locked(failure *error, const char *path) {
    return fail(error, FENDEX_BUSY,
                "%s is locked: another process is using it; try again when that has ended", path);
}

static bool fail_sqlite(database *db) {
    const char *cause = sqlite3_errmsg(db->connection);
    int system_cause = db->connection ? sqlite3_system_errno(db->connection) : 0;
    switch (sqlite3_errcode(db->connection)) {
    case SQLITE_NOMEM:
        return fail_memory(db->error);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return fail_locked(db->error, db->path);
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
bool database_connect(database *db, const char *path, failure *error) {
    /* A relative name could be taken for a URI, or for :memory:. */
    char *name = allocate_text(error, "%s%s", path[0] == '/' ? "" : "./", path);
    bool connected = connect(db, path, name, SQLITE_OPEN_READWRITE, error);
    free(name);
    return connected;
}

sqlite3_file *database_file(sqlite3 *connection) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file;
}

database_kind database_kind_of(const char *path, failure *error) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return NO_DATABASE;
    char name[PATH_MAX + 2];
    snprintf(name, sizeof name, "%s%s", path[0] == '/' ? "" : "./", path);
    char header[100] = {0};
    sqlite3 *connection = NULL;
    int result = sqlite3_open_v2(name, &connection, SQLITE_OPEN_READONLY, NULL);
    if (result == SQLITE_NOMEM)
        fail_memory(error);
    if (result == SQLITE_OK) {
        sqlite3_file *file = database_file(connection);
        file->pMethods->xRead(file, header, sizeof header, 0);
    }
    sqlite3_close(connection);
    if (memcmp(header, SQLITE_MAGIC, sizeof SQLITE_MAGIC) != 0)
        return NO_DATABASE;
    return memcmp(header + 68, "FENX", 4) == 0 ? OUR_DATABASE : OTHER_DATABASE;
}

bool database_has_moved(const database *db) {
    int has_moved = 0;
    sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved;
}

/* SQLite notices whole pages that are missing, but fills a part of one with zeros. */
static bool check_size(database *db) {
    sqlite3_file *file = database_file(db->connection);
    sqlite3_int64 size = 0;
    int64_t page_size = 1;
    file->pMethods->xFileSize(file, &size);
    return database_number(db, "PRAGMA page_size", &page_size) &&
           (size % page_size == 0 || database_damaged(db, "it ends inside a page"));
}

static bool check_identity(database *db) {
    int64_t application = 0;
    if (!database_number(db, "PRAGMA application_id", &application) ||
        !database_number(db, "PRAGMA user_version", &db->version))
        return false;
    if (application != APPLICATION_ID || db->version < 1)
        return fail(db->error, FENDEX_BAD_INDEX, "%s is not a fendex index", db->path);
    return db->version <= NEWEST_VERSION ||
           fail(db->error, FENDEX_BAD_INDEX,
                "%s has the newer format version %lld, and this fendex reads up to %d; upgrade it",
                db->path, (long long)db->version, NEWEST_VERSION);
}

bool database_open(database *db, const char *path, access_mode mode, failure *error) {
    *db = (database){0};
    if (access(path, mode == FOR_WRITING ? R_OK | W_OK : R_OK) != 0)
        return fail_errno(error, "open", path);
    if (!database_connect(db, path, error))
        return false;
    db->patience_ms = mode == FOR_WRITING ? WRITER_PATIENCE_MS : READER_PATIENCE_MS;
    if (database_run(db, mode == FOR_WRITING ? "BEGIN IMMEDIATE" : "BEGIN") && check_identity(db) &&
        check_size(db))
        database_limit_cache(db, DEFAULT_CACHE);
    return !failed(error);
}

/* SQLite's own wait for readers keeps all new ones out meanwhile, and where a full cache caused it,
 * starts again for every page. */
bool database_exclude_readers(database *db) {
    int64_t before = 0;
    int64_t after = 0;
    database_number(db, "PRAGMA data_version", &before);
    db->patience_ms = HOLD_OFF_MS;
    for (int tries = 1; !failed(db->error); tries++) {
        int result = sqlite3_exec(db->connection, "ROLLBACK; BEGIN EXCLUSIVE", NULL, NULL, NULL);
        if (result == SQLITE_OK)
            break;
        if (result != SQLITE_BUSY || tries == HOLD_OFFS)
            return fail_sqlite(db);
        if (database_run(db, "BEGIN IMMEDIATE"))
            sqlite3_sleep(LET_IN_MS);
    }
    return database_number(db, "PRAGMA data_version", &after) &&
           ((after == before && !database_has_moved(db)) ||
            fail(db->error, FENDEX_BUSY, "another process changed %s meanwhile; try again",
                 db->path));
}

bool database_open_memory(database *db, failure *error) {
    return connect(db, "the new index", ":memory:", SQLITE_OPEN_READWRITE, error);
}

bool database_open_replaced(database *db, const char *path, failure *error) {
    *db = (database){0};
    if (database_kind_of(path, error) != NO_DATABASE && database_connect(db, path, error) &&
        !sqlite3_db_readonly(db->connection, "main")) {
        db->patience_ms = WRITER_PATIENCE_MS;
        int result = sqlite3_exec(db->connection, "BEGIN IMMEDIATE; ROLLBACK", NULL, NULL, NULL);
        if (result != SQLITE_NOTADB && result != SQLITE_CORRUPT && result != SQLITE_READONLY)
            return result == SQLITE_OK || fail_sqlite(db);
    }
    static const char *const SIDE_FILES[] = {"-journal", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(SIDE_FILES) && !failed(error); i++) {
        char *side_file = allocate_text(error, "%s%s", path, SIDE_FILES[i]);
        if (side_file && unlink(side_file) != 0 && errno != ENOENT && errno != ENAMETOOLONG)
            fail_errno(error, "remove", side_file);
        free(side_file);
    }
    return false;
}

bool database_overwrite(database *db, database *with) {
    sqlite3_backup *copy = sqlite3_backup_init(db->connection, "main", with->connection, "main");
    if (!copy)
        return fail_sqlite(db);
    db->patience_ms = HOLD_OFF_MS;
    int result = SQLITE_OK;
    for (int tries = 0; result == SQLITE_OK && !failed(db->error);) {
        result = sqlite3_backup_step(copy, PAGES_A_COPY_STEP);
        if (result == SQLITE_BUSY && ++tries < HOLD_OFFS) {
            sqlite3_sleep(LET_IN_MS);
            result = SQLITE_OK;
        }
    }
    sqlite3_backup_finish(copy);
    return result == SQLITE_DONE || fail_sqlite(db);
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

static sqlite3_stmt *prepare(database *db, const char *sql) {
    sqlite3_stmt *prepared = NULL;
    if (sqlite3_prepare_v2(db->connection, sql, -1, &prepared, NULL) != SQLITE_OK)
        fail_sqlite(db);
    return prepared;
}

static size_t statement_number(const database *db, const char *sql) {
    size_t number = 0;
    while (number < db->statement_count && db->statements[number].sql != sql)
        number++;
    return number;
}

sqlite3_stmt *database_statement(database *db, const char *sql) {
    if (failed(db->error))
        return NULL;
    size_t number = statement_number(db, sql);
    if (number < db->statement_count) {
        sqlite3_reset(db->statements[number].prepared);
        return db->statements[number].prepared;
    }
    if (number == STATEMENTS_MAX) {
        fail_memory(db->error);
        return NULL;
    }
    db->statements[number].sql = sql;
    db->statements[number].prepared = prepare(db, sql);
    db->statement_count += db->statements[number].prepared != NULL;
    return db->statements[number].prepared;
}

sqlite3_stmt *database_lend(database *db, const char *sql) {
    size_t number = statement_number(db, sql);
    if (number < db->statement_count && db->statements[number].is_lent)
        return prepare(db, sql);
    sqlite3_stmt *lent = database_statement(db, sql);
    if (lent)
        db->statements[number].is_lent = true;
    return lent;
}

void database_take_back(database *db, sqlite3_stmt *statement) {
    for (size_t i = 0; i < db->statement_count; i++) {
        if (db->statements[i].prepared == statement) {
            db->statements[i].is_lent = false;
            sqlite3_reset(statement);
            return;
        }
    }
    sqlite3_finalize(statement);
}

void database_pause(database *db) {
    for (size_t i = 0; i < db->statement_count; i++)
        sqlite3_reset(db->statements[i].prepared);
    if (db->connection && !sqlite3_get_autocommit(db->connection))
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
}

bool database_resume(database *db) {
    return !sqlite3_get_autocommit(db->connection) ||
           database_finish(db, database_statement(db, "BEGIN"));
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

uint32_t table_root(database *db, const char *name_or_definition) {
    sqlite3_stmt *row =
        database_statement(db, "SELECT rootpage FROM sqlite_master WHERE ? IN (name, sql)");
    if (row)
        sqlite3_bind_text(row, 1, name_or_definition, -1, SQLITE_STATIC);
    uint32_t root = database_step(db, row) ? (uint32_t)column_count(row, 0) : 0;
    sqlite3_reset(row);
    return root;
}

span column_bytes(sqlite3_stmt *row, int column) {
    const char *data = sqlite3_column_blob(row, column);
    return data ? (span){data, (size_t)sqlite3_column_bytes(row, column)} : span_of("");
}
