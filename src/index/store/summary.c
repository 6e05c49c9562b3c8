#include "index/store/summary.h"

/* The row of the top games comes before the moves', and has them in the column `games`. */
#define TOP_ROW (-1)
enum { POSITION, MOVE, GAMES, WHITE_WINS, DRAWS, BLACK_WINS, RATED, RATINGS, SUMMARY_COLUMNS };

static void add_total(buffer *moves, const move_total *added) {
    size_t count = BUFFER_COUNT(move_total, moves);
    size_t place = 0;
    while (place < count && BUFFER_ITEMS(move_total, moves)[place].move < added->move)
        place++;
    if (place == count || BUFFER_ITEMS(move_total, moves)[place].move != added->move) {
        if (!buffer_extend(moves, sizeof *added))
            return;
        move_total *slot = &BUFFER_ITEMS(move_total, moves)[place];
        memmove(slot + 1, slot, (count - place) * sizeof *slot);
        *slot = *added;
        return;
    }
    move_total *total = &BUFFER_ITEMS(move_total, moves)[place];
    for (size_t result = 0; result < 4; result++)
        total->results[result] += added->results[result];
    total->rated += added->rated;
    total->ratings += added->ratings;
}

void summary_add_move(position_summary *to, const occurrence *added) {
    if (added->counts_move) {
        move_total one = {added->next, .rated = added->rating > 0, .ratings = added->rating};
        one.results[added->result] = 1;
        add_total(&to->moves, &one);
    }
    to->has_unlisted |= added->kind == OCCURRENCE_UNLISTED;
    for (size_t at = 0; added->kind == OCCURRENCE_UNLISTED && at < added->label.size;
         at += sizeof(move_total))
        add_total(&to->moves, (const move_total *)(added->label.data + at));
}

void summary_add(position_summary *to, const catalog *contents, const occurrence *added) {
    summary_add_move(to, added);
    if (!is_in_stored_game(contents, added) || game_id(added->source, added->game) == to->last_game)
        return;
    top_game game = {to->last_game = game_id(added->source, added->game), (uint32_t)added->ply,
                     added->rating};
    size_t place = to->top_count;
    to->top_count += place < TOP_GAMES;
    for (; place && (to->top[place - 1].rating < game.rating ||
                     (to->top[place - 1].rating == game.rating && to->top[place - 1].id > game.id));
         place--)
        if (place < TOP_GAMES)
            to->top[place] = to->top[place - 1];
    if (place < TOP_GAMES)
        to->top[place] = game;
}

size_t summary_row(const position_summary *of, int64_t id, size_t number,
                   sql_value values[VALUES_MAX]) {
    values[POSITION] = number_value((uint64_t)id);
    if (number == 0) {
        values[MOVE] = number_value((uint64_t)TOP_ROW);
        values[GAMES] = blob_value((span){(const char *)of->top, of->top_count * sizeof *of->top});
        return GAMES + 1;
    }
    const move_total *total = &BUFFER_ITEMS(move_total, &of->moves)[number - 1];
    uint64_t numbers[] = {total->move,       games_of(total), total->results[1], total->results[2],
                          total->results[3], total->rated,    total->ratings};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        values[MOVE + i] = number_value(numbers[i]);
    return SUMMARY_COLUMNS;
}

bool summary_read(database *db, int64_t id, position_summary *into) {
    summary_reset(into);
    if (db->version < 2)
        return false;
    sqlite3_stmt *row =
        query_with(db, "SELECT * FROM fx_summary WHERE position_id = ? ORDER BY move",
                   number_value((uint64_t)id));
    bool is_stored = false;
    for (; database_step(db, row); is_stored = true) {
        if (sqlite3_column_int64(row, MOVE) == TOP_ROW) {
            span top = span_head(column_bytes(row, GAMES), sizeof into->top);
            span_copy((char *)into->top, top);
            into->top_count = top.size / sizeof *into->top;
            continue;
        }
        move_total total = {column_count(row, MOVE) & 0x7FFF,
                            {0, column_count(row, WHITE_WINS), column_count(row, DRAWS),
                             column_count(row, BLACK_WINS)},
                            column_count(row, RATED),
                            column_count(row, RATINGS)};
        total.results[0] = column_count(row, GAMES) - games_of(&total);
        BUFFER_PUSH(&into->moves, &total);
    }
    return buffer_ok(&into->moves, db->error) && !failed(db->error) && is_stored;
}

uint64_t summary_count(database *db) {
    int64_t count = 0;
    if (db->version > 1)
        database_number(db, "SELECT count(DISTINCT position_id) FROM fx_summary", &count);
    return (uint64_t)count;
}

bool summary_store(database *db, int64_t id, const position_summary *of) {
    sql_value values[VALUES_MAX] = {number_value((uint64_t)id)};
    bool done = buffer_ok(&of->moves, db->error) &&
                values_insert(db, "DELETE FROM fx_summary WHERE position_id = ?", values, 1);
    for (size_t number = 0; done && number <= BUFFER_COUNT(move_total, &of->moves); number++)
        done = values_insert(db, "INSERT INTO fx_summary VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values,
                             summary_row(of, id, number, values));
    return done;
}
