/* The rows of games. */
#pragma once

#include "chess/key.h"

#include "index/store/catalog.h"
#include "index/store/table_cursor.h"
#include "record/record.h"

enum {
    GAME_ID,
    GAME_LINE,
    GAME_LABEL,
    GAME_WHITE,
    GAME_BLACK,
    GAME_WHITE_ELO,
    GAME_BLACK_ELO,
    GAME_DATE,
    GAME_EVENT,
    GAME_RESULT,
    GAME_PLIES,
    GAME_START,
    GAME_TAGS,
    GAME_MOVES,
    GAME_COLUMNS
};

/* A reader may stop after the label, or before the moves. */
enum { GAME_PLACE_COLUMNS = GAME_LABEL + 1, GAME_HEADING_COLUMNS = GAME_MOVES };

/* The mean of its players' ratings, or 0. */
uint16_t game_rating(const sql_value *row);

/* For the game of a record. `tags` has each name and value with a terminator. The row points into
 * all the other arguments. */
void game_fill_row(sql_value row[GAME_COLUMNS], const record *first, span tags, buffer *room,
                   position_key *start);

/* The first `columns` of a game's row, valid until the next is read. Both are false where it is
 * missing, and game_read() calls that damage. */
bool game_find(database *db, int64_t id, size_t columns, sql_value row[GAME_COLUMNS]);
bool game_read(database *db, int64_t id, size_t columns, sql_value row[GAME_COLUMNS]);

/* Calls it damage where a column before the moves has what no game has. */
bool game_check_heading(database *db, const catalog *contents, const sql_value *row);

/* All games in the order of their ids, from their pages. `db` must not have written yet. */
typedef struct {
    table_cursor cursor;
    sql_value row[GAME_COLUMNS];
} game_rows;

void game_rows_open(game_rows *games, database *db);
bool game_rows_next(game_rows *games);
void game_rows_close(game_rows *games);

/* A game as a record needs it. It starts zeroed, and lasts only as long as its row. */
typedef struct {
    buffer heading; /* the tags that have columns */
    span other_tags;
    buffer moves;
    board start;
    whole_game whole;
} stored_line;

bool stored_line_take_tags(stored_line *into, const sql_value *row, failure *error);

/* The same for a row that was read, and so is checked. */
bool stored_line_take(stored_line *into, database *db, const catalog *contents,
                      const sql_value *row, bool with_moves);
void stored_line_free(stored_line *freed);

/* After game_check_heading(): its tags whole again, its first position, and its moves, which are
 * checked. */
void game_append_tags(const sql_value *row, buffer *to);
bool game_read_moves(database *db, const sql_value *row, board *start, buffer *moves);
