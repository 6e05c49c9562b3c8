#include "index/store/games.h"

#include "base/text.h"
#include "chess/fen.h"
#include "chess/key.h"
#include "scan/occurrence.h"

#include <inttypes.h>

/* These tags have columns, and the others stay together. */
static const char *const COLUMN_TAGS[GAME_COLUMNS] = {
    [GAME_WHITE] = "White",        [GAME_BLACK] = "Black", [GAME_WHITE_ELO] = "WhiteElo",
    [GAME_BLACK_ELO] = "BlackElo", [GAME_DATE] = "Date",   [GAME_EVENT] = "Event"};

const table_shape GAME_TABLE = {
    "fx_game",
    "CREATE TABLE fx_game(id INTEGER PRIMARY KEY, line INTEGER, label TEXT, white TEXT, black TEXT,"
    " white_elo INTEGER, black_elo INTEGER, date TEXT, event TEXT, result TEXT, plies INTEGER,"
    " start TEXT, tags BLOB, moves BLOB)",
    "SELECT * FROM fx_game WHERE id BETWEEN ? AND ? ORDER BY id", .columns = GAME_COLUMNS,
    .text_columns = ~(1U << GAME_ID | 1U << GAME_LINE | 1U << GAME_WHITE_ELO |
                      1U << GAME_BLACK_ELO | 1U << GAME_PLIES)};

static bool take_column(sql_value *row, span name, span value) {
    uint64_t number;
    for (size_t column = GAME_WHITE; column <= GAME_EVENT; column++) {
        if (to_upper(name.data[0]) != COLUMN_TAGS[column][0] || !span_is(name, COLUMN_TAGS[column]))
            continue;
        if (column != GAME_WHITE_ELO && column != GAME_BLACK_ELO)
            row[column] = text_value(value);
        else if (text_to_count(value, &number) && number <= INT32_MAX)
            row[column] = number_value(number);
        return row[column].kind != VALUE_NULL;
    }
    return span_is(name, "Result") || span_is(name, "FEN") || span_is(name, "SetUp");
}

uint16_t game_rating(const sql_value *row) {
    int64_t white = row[GAME_WHITE_ELO].number;
    int64_t black = row[GAME_BLACK_ELO].number;
    return (uint16_t)MIN(white && black ? (white + black) / 2 : white + black, RATING_MAX);
}

void game_fill_row(sql_value row[GAME_COLUMNS], const record *first, span tags, buffer *room,
                   position_key *start) {
    const whole_game *game = first->game.whole;
    const sql_value filled[GAME_COLUMNS] = {
        [GAME_LINE] = number_value(first->line),
        [GAME_LABEL] = text_value(first->label),
        [GAME_RESULT] = text_value(span_of(result_text(game->result))),
        [GAME_PLIES] = number_value(game->all_plies),
        [GAME_MOVES] =
            blob_value((span){(const char *)game->moves, game->all_plies * sizeof(move)})};
    memcpy(row, filled, sizeof filled);
    span utc_date = {0}; /* Lichess may give no other */
    room->size = 0;
    for (span left = tags; left.size;) {
        span name = take_terminated(&left);
        span value = take_terminated(&left);
        utc_date = span_is(name, "UTCDate") ? value : utc_date;
        if (!take_column(row, name, value))
            buffer_append(room, span_between(name.data, left.data));
    }
    if (row[GAME_DATE].kind == VALUE_NULL)
        row[GAME_DATE] = text_value(utc_date);
    row[GAME_TAGS] = blob_value(buffer_span(room));
    clean_fen_of(game->start, EP_WRITTEN, CASTLING_AS_KEY, start);
    span text = key_with_clocks(start, game->start);
    row[GAME_START] =
        text_value(span_head(text, span_equal(text, span_of(START_FEN)) ? 0 : text.size));
}

static bool fail_game(database *db, int64_t id, const char *fault) {
    return database_damaged(db, "game %" PRId64 " %s", id, fault);
}

bool game_find(database *db, int64_t id, size_t columns, sql_value row[GAME_COLUMNS]) {
    /* SQLite loads every column that a query names, and a game's tags and moves may fill MiB. */
    const char *sql =
        columns <= GAME_PLACE_COLUMNS ? "SELECT id, line, label FROM fx_game WHERE id = ?"
        : columns <= GAME_HEADING_COLUMNS
            ? "SELECT id, line, label, white, black, white_elo, black_elo, date, event,"
              " result, plies, start, tags FROM fx_game WHERE id = ?"
            : "SELECT * FROM fx_game WHERE id = ?";
    return db->version > 1 &&
           values_next(db, query_with(db, sql, number_value((uint64_t)id)), row, columns);
}

bool game_read(database *db, int64_t id, size_t columns, sql_value row[GAME_COLUMNS]) {
    return game_find(db, id, columns, row) || fail_game(db, id, "is missing");
}

static bool are_pairs(span tags) {
    uint8_t terminators = 0; /* their parity, in a byte so that many are counted at once */
    for (size_t i = 0; i < tags.size; i++)
        terminators ^= !tags.data[i];
    return !tags.size || (terminators % 2 == 0 && !span_end(tags)[-1]);
}

static bool is_rating(sql_value value) {
    return value.kind == VALUE_NULL ||
           (value.kind == VALUE_NUMBER && (uint64_t)value.number <= INT32_MAX);
}

bool game_check_heading(database *db, const catalog *contents, const sql_value *row) {
    int64_t id = row[GAME_ID].number;
    game_result result = RESULT_UNKNOWN;
    result_parse(row[GAME_RESULT].bytes, &result);
    if (game_source(id) > catalog_source_count(contents) ||
        !catalog_source(contents, game_source(id))->stores_games)
        return fail_game(db, id, "has no source");
    if (row[GAME_LINE].number < 1)
        return fail_game(db, id, "has no line");
    if (!span_is(row[GAME_RESULT].bytes, result_text(result)))
        return fail_game(db, id, "has an unreadable result");
    if (!is_rating(row[GAME_WHITE_ELO]) || !is_rating(row[GAME_BLACK_ELO]))
        return fail_game(db, id, "has an unreadable rating");
    return (row[GAME_TAGS].kind == VALUE_BLOB && are_pairs(row[GAME_TAGS].bytes)) ||
           fail_game(db, id, "has unreadable tags");
}

static void append_heading(const sql_value *row, buffer *to) {
    for (size_t column = GAME_WHITE; column <= GAME_EVENT; column++) {
        char digits[24];
        if (row[column].kind == VALUE_NULL)
            continue;
        append_terminated(to, span_of(COLUMN_TAGS[column]));
        append_terminated(
            to, row[column].kind == VALUE_NUMBER
                    ? span_between(digits, text_write_count(digits, (uint64_t)row[column].number))
                    : row[column].bytes);
    }
}

void game_append_tags(const sql_value *row, buffer *to) {
    append_heading(row, to);
    buffer_append(to, row[GAME_TAGS].bytes);
}

void game_rows_open(game_rows *games, database *db) {
    table_cursor_open(&games->cursor, db, &GAME_TABLE, ALL_HASHES, BY_PAGES);
    db->walks++;
}

bool game_rows_next(game_rows *games) {
    if (!table_cursor_next(&games->cursor))
        return false;
    for (size_t i = 0; i < GAME_COLUMNS; i++) {
        stored_value value = games->cursor.row[i];
        games->row[i] = i >= GAME_TAGS                     ? blob_value(value.bytes)
                        : GAME_TABLE.text_columns >> i & 1 ? text_value(value.bytes)
                        : value.number                     ? number_value((uint64_t)value.number)
                                                           : (sql_value){0};
    }
    return true;
}

void game_rows_close(game_rows *games) {
    games->cursor.db->walks--;
    table_cursor_close(&games->cursor);
}

bool stored_line_take_tags(stored_line *into, const sql_value *row, failure *error) {
    into->heading.size = 0;
    append_heading(row, &into->heading);
    into->other_tags = row[GAME_TAGS].bytes;
    return buffer_ok(&into->heading, error);
}

bool stored_line_take(stored_line *into, database *db, const catalog *contents,
                      const sql_value *row, bool with_moves) {
    if (!game_check_heading(db, contents, row) || !stored_line_take_tags(into, row, db->error) ||
        (with_moves && !game_read_moves(db, row, &into->start, &into->moves)))
        return false;
    into->whole = (whole_game){0};
    if (with_moves)
        into->whole = (whole_game){&into->start, .moves = BUFFER_ITEMS(move, &into->moves),
                                   .plies = (uint32_t)BUFFER_COUNT(move, &into->moves)};
    result_parse(row[GAME_RESULT].bytes, &into->whole.result);
    return true;
}

void stored_line_free(stored_line *freed) {
    BUFFERS_FREE(&freed->heading, &freed->moves);
}

bool game_read_moves(database *db, const sql_value *row, board *start, buffer *moves) {
    *start = board_start();
    if (row[GAME_START].bytes.size && !key_board(row[GAME_START].bytes, start))
        return fail_game(db, row[GAME_ID].number, "has no first position");
    buffer_assign(moves, row[GAME_MOVES].bytes);
    if (!buffer_ok(moves, db->error))
        return false;
    board position = *start;
    for (EACH_ITEM(move, next, moves)) {
        if (*next != NULL_MOVE && !move_is_legal(&position, *next))
            return fail_game(db, row[GAME_ID].number, "has an illegal move");
        move_play(&position, *next);
    }
    return moves->size == (uint64_t)row[GAME_PLIES].number * sizeof(move) ||
           fail_game(db, row[GAME_ID].number, "has lost moves");
}
