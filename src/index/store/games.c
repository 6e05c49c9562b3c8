#include "index/store/games.h"

#include "base/text.h"
#include "chess/fen.h"
#include "chess/key.h"
#include "index/store/codec.h"
#include "scan/occurrence.h"

#include <inttypes.h>

/* These tags have columns, and the others stay together. */
static const char *const COLUMN_TAGS[GAME_COLUMNS] = {
    [GAME_WHITE] = "White",        [GAME_BLACK] = "Black", [GAME_WHITE_ELO] = "WhiteElo",
    [GAME_BLACK_ELO] = "BlackElo", [GAME_DATE] = "Date",   [GAME_EVENT] = "Event"};

/* clang-format off */
#define TABLE_OF_GAMES(name) { \
    name, \
    "CREATE TABLE " name "(id INTEGER PRIMARY KEY, line INTEGER, label TEXT, white TEXT, black TEXT," \
    " white_elo INTEGER, black_elo INTEGER, date TEXT, event TEXT, result TEXT, plies INTEGER," \
    " start TEXT, tags BLOB, moves BLOB)", \
    "SELECT * FROM " name " WHERE id BETWEEN ? AND ? ORDER BY id", \
    "INSERT INTO " name " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", \
    .columns = GAME_COLUMNS, \
    .text_columns = ~(1U << GAME_ID | 1U << GAME_LINE | 1U << GAME_WHITE_ELO | \
                      1U << GAME_BLACK_ELO | 1U << GAME_PLIES)}
/* clang-format on */
const table_shape GAME_TABLE = TABLE_OF_GAMES("fx_game");
const table_shape COPY_TABLE = TABLE_OF_GAMES("fx_copy");

/* fendex's own tags, in this order. The first position is spelled so, or else was reached by moves;
 * and these are the steps, in three printable bytes each. */
static const char SPELLED_TAG[] = "\1fen", PLAYED_TAG[] = "\1played", STEPS_TAG[] = "\1steps";

#define GAMES_A_RANGE 4096

static void append_own_tags(buffer *to, const record *first, span start) {
    const whole_game *game = first->game.whole;
    span spelling = game->first_spelling;
    if (!spelling.size || !span_equal(spelling, start)) {
        append_terminated(to, span_of(spelling.size ? SPELLED_TAG : PLAYED_TAG));
        append_terminated(to, spelling);
    }
    if (game->step_count <= game->plies)
        return;
    append_terminated(to, span_of(STEPS_TAG));
    for (size_t i = 0; i < game->step_count; i++)
        for (unsigned shift = 0; shift < 18; shift += 6)
            buffer_append_byte(to, (char)('0' + (game->steps[i] >> shift & 63)));
    buffer_append_byte(to, '\0');
}

/* Without data where `tags` do not start with it. */
static span take_own_tag(span *tags, const char *name) {
    if (!span_starts(*tags, "\1") || strcmp(tags->data, name) != 0)
        return (span){0};
    take_terminated(tags);
    return take_terminated(tags);
}

static void take_own_tags(stored_line *into, const sql_value *row) {
    into->other_tags = row[GAME_TAGS].bytes;
    span spelling = take_own_tag(&into->other_tags, SPELLED_TAG);
    into->first_fen = spelling.size ? spelling : row[GAME_START].bytes;
    into->starts_played = take_own_tag(&into->other_tags, PLAYED_TAG).data;
    into->written_steps = take_own_tag(&into->other_tags, STEPS_TAG);
}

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
    span text = span_of(START_FEN);
    if (!span_equal(game->first_spelling, text)) {
        clean_fen_of(game->start, EP_WRITTEN, CASTLING_AS_KEY, start);
        text = key_with_clocks(start, game->start);
    }
    row[GAME_START] =
        text_value(span_head(text, span_equal(text, span_of(START_FEN)) ? 0 : text.size));
    span utc_date = {0}; /* Lichess may give no other */
    room->size = 0;
    append_own_tags(room, first, text);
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

static game_result result_of(const sql_value *row) {
    span text = row[GAME_RESULT].bytes;
    return text.size > 3         ? RESULT_DRAW
           : text.size < 3       ? RESULT_UNKNOWN
           : text.data[0] == '1' ? RESULT_WHITE
                                 : RESULT_BLACK;
}

bool game_check_heading(database *db, const catalog *contents, const sql_value *row) {
    int64_t id = row[GAME_ID].number;
    if (game_source(id) > catalog_source_count(contents) ||
        !catalog_source(contents, game_source(id))->stores_games)
        return fail_game(db, id, "has no source");
    if (row[GAME_LINE].number < 1)
        return fail_game(db, id, "has no line");
    if (!span_equal(row[GAME_RESULT].bytes, span_of(result_text(result_of(row)))))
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
    stored_line parts;
    take_own_tags(&parts, row);
    append_heading(row, to);
    buffer_append(to, parts.other_tags);
}

static bool has_copies(database *db) {
    return table_root(db, COPY_TABLE.name);
}

bool game_ranges(database *db, bool with_copies, buffer *ranges) {
    const char *sql = with_copies && has_copies(db)
                          ? "SELECT min(id) FROM (SELECT min(id) AS id FROM fx_game WHERE id >= ?1"
                            " UNION ALL SELECT min(id) FROM fx_copy WHERE id >= ?1)"
                          : "SELECT min(id) FROM fx_game WHERE id >= ?1";
    sql_value first;
    for (int64_t last = INT64_MIN;
         last < INT64_MAX &&
         values_next(db, query_with(db, sql, number_value((uint64_t)last + 1)), &first, 1) &&
         first.kind == VALUE_NUMBER;) {
        last = first.number | (GAMES_A_RANGE - 1);
        BUFFER_ADD(hash_range, ranges, first.number, last);
    }
    sqlite3_reset(database_statement(db, sql));
    return buffer_ok(ranges, db->error) && !failed(db->error);
}

void game_rows_open(game_rows *games, database *db, hash_range ids, bool with_copies) {
    *games = (game_rows){db, .has_row = {true, false}};
    table_cursor_open(&games->tables[0], db, &GAME_TABLE, ids, BY_PAGES);
    if (with_copies && has_copies(db)) {
        table_cursor_open(&games->tables[1], db, &COPY_TABLE, ids, BY_PAGES);
        games->has_row[1] = table_cursor_next(&games->tables[1]);
    }
    db->walks++;
}

bool game_rows_next(game_rows *games) {
    bool *has_row = games->has_row;
    table_cursor *tables = games->tables;
    has_row[games->is_copy] = has_row[games->is_copy] && table_cursor_next(&tables[games->is_copy]);
    games->is_copy = has_row[1] &&
                     (!has_row[0] || tables[1].row[GAME_ID].number < tables[0].row[GAME_ID].number);
    if (!has_row[games->is_copy])
        return false;
    for (size_t i = 0; i < GAME_COLUMNS; i++) {
        const stored_value *value = &tables[games->is_copy].row[i];
        games->row[i] = i >= GAME_TAGS                     ? blob_value(value->bytes)
                        : GAME_TABLE.text_columns >> i & 1 ? text_value(value->bytes)
                        : i == GAME_ID || !value->is_null  ? number_value((uint64_t)value->number)
                                                           : (sql_value){0};
    }
    return true;
}

void game_rows_close(game_rows *games) {
    games->db->walks--;
    table_cursor_close(&games->tables[0]);
    table_cursor_close(&games->tables[1]);
}

bool stored_line_take_tags(stored_line *into, const sql_value *row, failure *error) {
    into->heading.size = 0;
    append_heading(row, &into->heading);
    take_own_tags(into, row);
    into->whole =
        (whole_game){.result = result_of(row), .all_plies = (uint32_t)row[GAME_PLIES].number};
    return buffer_ok(&into->heading, error);
}

bool stored_line_take_moves(stored_line *into, const sql_value *row) {
    span moves = buffer_assign(&into->moves, row[GAME_MOVES].bytes);
    into->steps.size = 0;
    for (span left = into->written_steps; left.size >= 3; left = span_from(left, 3))
        BUFFER_ADD(move, &into->steps,
                   (move)(((left.data[0] - '0') & 63) | ((left.data[1] - '0') & 63) << 6 |
                          ((left.data[2] - '0') & 15) << 12));
    whole_game *whole = &into->whole;
    into->start = board_start();
    whole->start = &into->start;
    whole->moves = BUFFER_ITEMS(move, &into->moves);
    whole->plies = whole->all_plies = (uint32_t)(moves.size / sizeof(move));
    whole->steps = BUFFER_ITEMS(move, &into->steps);
    whole->step_count = BUFFER_COUNT(move, &into->steps);
    return moves.size == (uint64_t)row[GAME_PLIES].number * sizeof(move) && !into->steps.failed &&
           (!row[GAME_START].bytes.size || key_board(row[GAME_START].bytes, &into->start));
}

void stored_line_free(stored_line *freed) {
    BUFFERS_FREE(&freed->heading, &freed->moves, &freed->steps);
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
