#include "index/query/game_filter.h"

#include "base/text.h"

#include <stdlib.h>

/* One pass costs about as much as looking up the games of a position that has this share of all
 * records. */
#define RECORDS_A_LOOKUP 2000
#define LOOKUPS_ALWAYS_CHEAP 500

void game_filter_forget(game_filter *filter) {
    buffer_free(&filter->matches);
    filter->has_all_answers = false;
    filter->maker.in.terms = (term_usage){0};
}

bool game_filter_set(game_filter *filter, const char *text, const read_options *reading,
                     index_set *set) {
    failure *error = set->error;
    filter->is_on = false;
    if (text && !(filter->text && strcmp(text, filter->text) == 0)) {
        game_filter_free(filter);
        filter->reading = (read_options){.simd = reading->simd, .switches.needs_no_text = true};
        record_maker_init(&filter->maker, &filter->reading);
        if ((filter->reading.filter = filter->expression = where_parse(text, "where", error)))
            filter->text = allocate_text(error, "%s", text);
    }
    filter->set = set;
    filter->is_on = text && filter->text;
    return !failed(error);
}

/* Whether it holds for a game's row, at any ply from `first` to `last`. False also on failure. */
static bool holds_between(game_filter *filter, database *db, const sql_value *row, uint32_t first,
                          uint32_t last) {
    stored_line *game = &filter->current;
    record_maker *maker = &filter->maker;
    bool needs_moves = !where_is_of_game(filter->expression);
    if (!stored_line_take(game, db, &filter->set->contents, row, needs_moves))
        return false;
    record_maker_begin_game(maker, &game->whole, buffer_span(&game->heading), game->other_tags);
    if (!needs_moves)
        return reader_wants(&maker->in, record_of_tags(maker));
    for (uint32_t ply = first; ply == first || ply <= MIN(last, game->whole.plies); ply++)
        if (reader_wants(&maker->in, record_at_ply(maker, ply)))
            return true;
    return false;
}

bool game_filter_next(game_filter *filter, game_rows *games, bool *holds) {
    if (!game_rows_next(games))
        return false;
    *holds = holds_between(filter, games->cursor.db, games->row, 0, UINT32_MAX);
    return !failed(filter->set->error);
}

static bool has_met_terms(const game_filter *filter) {
    const term_usage *usage = &filter->maker.in.terms;
    return usage->asked &&
           where_check_usage(filter->expression, usage, "", span_of(""), &(failure){0});
}

static void append_tag_names(const sql_value *row, buffer *to) {
    buffer tags = {0};
    game_append_tags(row, &tags);
    for (span left = buffer_span(&tags); left.size && !tags.failed; take_terminated(&left))
        append_terminated(to, take_terminated(&left));
    buffer_free(&tags);
}

bool game_filter_check(game_filter *filter) {
    index_set *set = filter->set;
    database *db =
        filter->is_on && !has_met_terms(filter) ? index_reader_shard(&set->reader, 0) : NULL;
    if (!db)
        return !failed(set->error);
    const term_usage *usage = &filter->maker.in.terms;
    buffer names = {0};
    game_rows games;
    game_rows_open(&games, db);
    term_usage before = *usage;
    for (bool holds; game_filter_next(filter, &games, &holds); before = *usage) {
        if (!usage->asked || (memcmp(&before, usage, sizeof before) != 0 && has_met_terms(filter)))
            break;
        if (!names.size)
            append_tag_names(games.row, &names);
    }
    game_rows_close(&games);
    if (buffer_ok(&names, set->error))
        where_check_usage(filter->expression, usage, set->path, buffer_span(&names), set->error);
    buffer_free(&names);
    return !failed(set->error);
}

static void add_match(buffer *runs, int64_t id) {
    size_t count = BUFFER_COUNT(id_run, runs);
    if (!count || BUFFER_ITEMS(id_run, runs)[count - 1].first != (id & ~63))
        BUFFER_ADD(id_run, runs, id & ~63, (uint64_t)1 << (id & 63));
    else
        BUFFER_ITEMS(id_run, runs)[count - 1].bits |= (uint64_t)1 << (id & 63);
}

static void answer_for_all(game_filter *filter, index_set *set) {
    database *db = index_reader_shard(&set->reader, 0);
    if (!db)
        return;
    game_rows games;
    game_rows_open(&games, db);
    filter->matches.size = 0;
    for (bool holds; game_filter_next(filter, &games, &holds);)
        if (holds)
            add_match(&filter->matches, games.row[GAME_ID].number);
    game_rows_close(&games);
    filter->has_all_answers = buffer_ok(&filter->matches, set->error) && !failed(set->error);
}

bool game_filter_enter(game_filter *filter, uint64_t count) {
    index_set *set = filter->set;
    if (!filter->is_on)
        return true;
    filter->last_id = 0;
    filter->last_run.first = -1;
    filter->last_holds = false;
    filter->index_stores_games = index_set_stores_games(set);
    if (filter->index_stores_games && !filter->has_all_answers &&
        where_is_of_game(filter->expression) &&
        count > MAX(set->contents.totals.records / RECORDS_A_LOOKUP, LOOKUPS_ALWAYS_CHEAP))
        answer_for_all(filter, set);
    return !failed(set->error);
}

static int by_first_id(const void *one, const void *other) {
    return THREE_WAY(((const id_run *)one)->first, ((const id_run *)other)->first);
}

/* A position's games come in the order of their ids, so mostly the last run is it. */
static bool is_match(game_filter *filter, int64_t id) {
    id_run *last = &filter->last_run;
    if (last->first != (id & ~63)) {
        *last = (id_run){id & ~63};
        const id_run *found =
            bsearch(last, buffer_span(&filter->matches).data,
                    BUFFER_COUNT(id_run, &filter->matches), sizeof *last, by_first_id);
        last->bits = found ? found->bits : 0;
    }
    return last->bits >> (id & 63) & 1;
}

static bool look_at_game(game_filter *filter, int64_t id, uint32_t ply) {
    database *db = index_reader_shard(&filter->set->reader, 0);
    size_t columns = where_is_of_game(filter->expression) ? GAME_HEADING_COLUMNS : GAME_COLUMNS;
    sql_value row[GAME_COLUMNS];
    return db && game_read(db, id, columns, row) && holds_between(filter, db, row, ply, ply);
}

bool game_filter_holds(game_filter *filter, const occurrence *of) {
    if (!filter->is_on)
        return true;
    /* A side line's board is not stored. */
    if (!of->game || !catalog_source(&filter->set->contents, of->source)->stores_games ||
        !filter->index_stores_games ||
        ((of->in_side_line || !is_record(of)) && !where_is_of_game(filter->expression)))
        return false;
    int64_t id = game_id(of->source, of->game);
    if (id != filter->last_id)
        filter->last_holds = filter->has_all_answers ? is_match(filter, id)
                                                     : look_at_game(filter, id, (uint32_t)of->ply);
    filter->last_id = id;
    return filter->last_holds;
}

void game_filter_free(game_filter *freed) {
    free(freed->text);
    where_free(freed->expression);
    reader_free(&freed->maker.in);
    stored_line_free(&freed->current);
    buffer_free(&freed->matches);
    *freed = (game_filter){0};
}
