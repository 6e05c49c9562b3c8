#include "store/opening_names.h"

bool name_read(database *db, span key, sql_value row[NAME_COLUMNS]) {
    return values_find(db, "SELECT * FROM fx_name WHERE id = ?", hash_of(key), row, NAME_COLUMNS) &&
           span_equal(row[NAME_KEY].bytes, key);
}

bool names_each(database *db, values_fn *call, void *context) {
    return values_each(db, "SELECT * FROM fx_name ORDER BY id", NAME_COLUMNS, call, context);
}
