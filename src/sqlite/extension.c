/* fen_key(), fen_id() and fen_error() as a loadable SQLite extension. */
#include <fendex/fendex.h>

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT1

typedef enum { GIVES_KEY, GIVES_ID, GIVES_ERROR } function_kind;

static const struct {
    const char *name;
    function_kind kind;
} FUNCTIONS[] = {{"fen_key", GIVES_KEY}, {"fen_id", GIVES_ID}, {"fen_error", GIVES_ERROR}};

static void call(sqlite3_context *context, int count, sqlite3_value **arguments) {
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    const char *options = count > 1 ? (const char *)sqlite3_value_text(arguments[1]) : NULL;
    if (!text) {
        if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
            sqlite3_result_error_nomem(context);
        return;
    }
    fendex_key_result result;
    fendex_status status =
        fendex_key(text, (size_t)sqlite3_value_bytes(arguments[0]), options, &result);
    function_kind kind = *(const function_kind *)sqlite3_user_data(context);
    if (status == FENDEX_BAD_USAGE) {
        sqlite3_result_error(context, result.message, -1);
    } else if (status == FENDEX_OK && kind == GIVES_KEY) {
        sqlite3_result_text(context, result.key, -1, SQLITE_TRANSIENT);
    } else if (status == FENDEX_OK && kind == GIVES_ID) {
        sqlite3_result_int64(context, result.hash);
    } else if (status != FENDEX_OK && kind == GIVES_ERROR) {
        char message[sizeof result.message + 32];
        sqlite3_snprintf(sizeof message, message, "%s [%s]", result.message, result.code);
        sqlite3_result_text(context, message, -1, SQLITE_TRANSIENT);
    }
}

/* SQLite derives this name from the file's, by keeping its letters. */
FENDEX_API int sqlite3_fendexsqlite_init(sqlite3 *db, char **message,
                                         const sqlite3_api_routines *api);

int sqlite3_fendexsqlite_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    (void)message;
    SQLITE_EXTENSION_INIT2(api)
    int result = SQLITE_OK;
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof FUNCTIONS[0]; i++)
        for (int count = 1; count <= 2 && result == SQLITE_OK; count++)
            result = sqlite3_create_function(db, FUNCTIONS[i].name, count,
                                             SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                                             (void *)&FUNCTIONS[i].kind, call, NULL, NULL);
    return result;
}
