/* The rows of games. fx_game has those that count, and fx_copy those that were left out as copies,
 * so that one can stand in for a game that is taken out later.
 *
 * A row has all that is needed to give its positions again. For the few games that need more than
 * the columns, the tags start with some of fendex's own. */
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

/* Adds ranges of ids, in order, that cover the games. Each is within one source, and small. */
bool game_ranges(database *db, bool with_copies, buffer *ranges);

/* Games in the order of their ids, from their pages. `db` must not have written yet. */
typedef struct {
    database *db;
    table_cursor tables[2]; /* the second has the copies */
    bool has_row[2];
    bool is_copy;
    sql_value row[GAME_COLUMNS];
} game_rows;

void game_rows_open(game_rows *games, database *db, hash_range ids, bool with_copies);
bool game_rows_next(game_rows *games);
void game_rows_close(game_rows *games);

/* A game as a record needs it. It starts zeroed, and lasts only as long as its row. */
typedef struct {
    buffer heading; /* the tags that have columns */
    span other_tags;
    span first_fen; /* as it was written; empty for the usual start */
    bool starts_played;
    span written_steps;
    buffer moves;
    buffer steps;
    board start;
    whole_game whole;
} stored_line;

/* Takes only its tags and its result. */
bool stored_line_take_tags(stored_line *into, const sql_value *row, failure *error);

/* Then the rest, without playing it. False, and no failure, for what cannot be read. */
bool stored_line_take_moves(stored_line *into, const sql_value *row);
void stored_line_free(stored_line *freed);

/* After game_check_heading(): its tags whole again, its first position, and its moves, which are
 * checked. */
void game_append_tags(const sql_value *row, buffer *to);
bool game_read_moves(database *db, const sql_value *row, board *start, buffer *moves);
