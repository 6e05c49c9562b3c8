/* How each format version lays out its tables and rows. docs/index-format.md explains them. */
#pragma once

#include "index/store/pages/page_cursor.h"
#include "index/store/values.h"
#include "scan/occurrence.h"

/* A position's row starts with these, and a repeat's with those. An occurrence follows. */
enum { POSITION_ID, POSITION_KEY, POSITION_COUNT, POSITION_OCCURRENCE };
enum { REPEAT_ID, REPEAT_NUMBER, REPEAT_OCCURRENCE };

#define OCCURRENCE_COLUMNS "source, line, cut, tail, label, step, game, ply"
#define CLOCKS_ROOM 48

extern const table_shape POSITION_TABLE, REPEAT_TABLE, GAME_TABLE, COPY_TABLE;

/* These write an SQLite record, and return its end. `first` is NULL under --places 0. */
char *layout_write_position(char *to, span key, uint64_t count, const occurrence *first);
char *layout_write_repeat(char *to, int64_t id, uint64_t number, const occurrence *repeat);

/* The same columns for an insertion. `values` start as NULL. */
void layout_occurrence_values(const occurrence *of, sql_value *values);

/* A brief row has its clocks as numbers, whose text goes into `room`. */
void layout_read_occurrence(const stored_value *values, occurrence *read, char room[CLOCKS_ROOM]);

/* For an empty database. */
bool schema_create(database *db);

/* Brings an index to the newest version, within the transaction that is open. */
bool schema_upgrade(database *db);

/* True for an index that holds nothing of a user's own, and has its usual kind of journal. */
bool schema_is_all_ours(database *db);

/* Gives an index the rows of another, within the transaction that is open. */
bool schema_take_rows(database *db, const char *path);
