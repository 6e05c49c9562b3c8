/* Takes sources or games out of an index, all in one pass. */
#include "index/store/sql_writer.h"

/* These are of a row. A source loses its path before its rows. */
#define IS_OF_EMPTIED_SOURCE "(SELECT path = '' FROM fx_source WHERE fx_source.id = source)"
#define GAME_OF_ROW "((source - 1) << 32) + CASE WHEN line < 0 THEN -line >> 12 ELSE game END"
#define IS_OF_LISTED_GAME GAME_OF_ROW " IN fx_removed_game"

typedef struct {
    const char *list_positions; /* from the highest id down: closing a gap moves only higher ones */
    const char *delete_repeats;
    const char *replace_first;
    const char *list_sources; /* of a position's records, where those must be counted */
} removal;

/* clang-format off */
#define REMOVAL(is_removed) \
    "SELECT id FROM fx_position WHERE " is_removed \
    " UNION SELECT position_id FROM fx_repeat WHERE " is_removed " ORDER BY 1 DESC", \
    "DELETE FROM fx_repeat WHERE position_id = ?1 AND " is_removed, \
    "UPDATE fx_position SET (" OCCURRENCE_COLUMNS ") = (SELECT " OCCURRENCE_COLUMNS " FROM fx_repeat" \
    " WHERE position_id = ?1 AND line <> 0 ORDER BY n LIMIT 1) WHERE id = ?1 AND " is_removed

static const removal OF_SOURCES = {REMOVAL(IS_OF_EMPTIED_SOURCE)};
static const removal OF_GAMES = {
    REMOVAL(IS_OF_LISTED_GAME),
    "SELECT source FROM fx_position WHERE id = ?1 AND " IS_OF_LISTED_GAME " UNION ALL"
    " SELECT source FROM fx_repeat WHERE position_id = ?1 AND line <> 0 AND " IS_OF_LISTED_GAME};
/* clang-format on */

static bool run_with(database *db, const char *sql, int64_t first, int64_t second) {
    return values_insert(
        db, sql, (sql_value[]){number_value((uint64_t)first), number_value((uint64_t)second)},
        strstr(sql, "?2") ? 2 : 1);
}

/* A key whose hash was taken has the next free id, so later keys may have to move up into a gap. */
static bool close_gap(database *db, int64_t gap) {
    ranked_position next = {.id = gap};
    while (next.id < INT64_MAX && rows_find_id(db, next.id + 1, &next)) {
        if (hash_of(span_of(next.key)) > gap)
            continue;
        run_with(db, "UPDATE fx_position SET id = ?1 WHERE id = ?2", gap, next.id);
        run_with(db, "UPDATE fx_repeat SET position_id = ?1 WHERE position_id = ?2", gap, next.id);
        run_with(db, "UPDATE fx_summary SET position_id = ?1 WHERE position_id = ?2", gap, next.id);
        gap = next.id;
    }
    return !failed(db->error);
}

static bool promote_first_repeat(database *db, const removal *how, int64_t id) {
    run_with(db, how->delete_repeats, id, 0);
    run_with(db, how->replace_first, id, 0);
    if (sqlite3_changes(db->connection))
        run_with(db,
                 "DELETE FROM fx_repeat WHERE position_id = ?1 AND n = (SELECT n FROM fx_repeat "
                 "WHERE position_id = ?1 AND line <> 0 ORDER BY n LIMIT 1)",
                 id, 0);
    /* Without a repeat to take its place, the first occurrence has become NULL. */
    return run_with(db, "DELETE FROM fx_position WHERE id = ?1 AND source IS NULL", id, 0) &&
           !sqlite3_changes(db->connection);
}

static bool remove_from_position(sql_writer *writer, const removal *how, int64_t id) {
    database *db = writer->db;
    tally *totals = &writer->contents->totals;
    if (!rows_find_id(db, id, &writer->position))
        return database_damaged(db, "a position is missing, but has occurrences");
    uint64_t before = writer->position.count;
    sqlite3_stmt *row =
        how->list_sources ? query_with(db, how->list_sources, number_value((uint64_t)id)) : NULL;
    while (database_step(db, row))
        catalog_source(writer->contents, column_count(row, 0))->counts.records--;
    bool remains = promote_first_repeat(db, how, id);
    bool is_popular = remains && sql_summarize_rows(writer);
    uint64_t after = remains ? writer->records_read : 0;
    totals->records -= before - after;
    totals->positions -= !remains;
    totals->groups -= before > 1 && after < 2;
    return summary_store(db, id, is_popular ? &writer->summary : NULL) &&
           (remains ? run_with(db, "UPDATE fx_position SET count = ?2 WHERE id = ?1", id,
                               (int64_t)after)
                    : close_gap(db, id));
}

static bool remove_rows(sql_writer *writer, const removal *how, const char *tmp) {
    database *db = writer->db;
    spill ids = spill_new(tmp, db->error);
    for (sqlite3_stmt *row = database_statement(db, how->list_positions); database_step(db, row);)
        spill_append(&ids, BYTES_OF(&(uint64_t){column_count(row, 0)}));
    spill_cursor cursor = spill_cursor_at(&ids, 0, spill_size(&ids), 64 * KIB);
    int64_t position;
    for (const char *at; !failed(db->error) && (at = spill_peek(&cursor, sizeof position));
         spill_skip(&cursor, sizeof position)) {
        memcpy(&position, at, sizeof position);
        remove_from_position(writer, how, position);
    }
    spill_cursor_discard(&cursor);
    spill_free(&ids);
    tally *totals = &writer->contents->totals;
    *totals = (tally){totals->records, totals->positions, totals->groups};
    return catalog_rank(writer->contents, db,
                        "SELECT id, key, count FROM fx_position WHERE count > 1");
}

bool sql_writer_remove_sources(sql_writer *writer, const char *tmp) {
    return catalog_write_sources(writer->contents, 1, writer->db) &&
           remove_rows(writer, &OF_SOURCES, tmp) &&
           database_run(writer->db, "DELETE FROM fx_reject WHERE " IS_OF_EMPTIED_SOURCE ";"
                                    "DELETE FROM fx_game WHERE (id >> 32) + 1 IN (SELECT id FROM "
                                    "fx_source WHERE path = '')");
}

bool sql_writer_remove_games(sql_writer *writer, const buffer *games, const char *tmp,
                             uint64_t *removed) {
    database *db = writer->db;
    *removed = 0;
    if (!games->size)
        return true;
    database_run(db, "CREATE TEMP TABLE fx_removed_game(id INTEGER PRIMARY KEY)");
    for (EACH_ITEM(int64_t, id, games))
        run_with(db, "INSERT OR IGNORE INTO fx_removed_game VALUES (?1)", *id, 0);
    if (!database_run(db, "DELETE FROM fx_removed_game WHERE id IN (SELECT " GAME_OF_ROW
                          " FROM fx_position WHERE step >> 19 & 1 UNION SELECT " GAME_OF_ROW
                          " FROM fx_repeat WHERE step >> 19 & 1);"
                          "DELETE FROM fx_game WHERE id IN fx_removed_game"))
        return false;
    *removed = (uint64_t)sqlite3_changes(db->connection);
    return remove_rows(writer, &OF_GAMES, tmp);
}
