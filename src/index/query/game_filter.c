#include "index/query/game_filter.h"

#include "base/text.h"

#include <stdlib.h>

/* One pass costs about as much as looking up the games of a position that has this share of all
 * records. */
#define RECORDS_A_LOOKUP 2000
#define LOOKUPS_ALWAYS_CHEAP 500

typedef struct {
    int64_t first; /* an id, and a multiple of 64 */
    uint64_t bits;
} id_run;

void game_filter_forget(game_filter *filter) {
    buffer_free(&filter->matches);
    filter->has_all_answers = false;
    filter->maker.in.terms = (term_usage){0};
}

bool game_filter_set(game_filter *filter, const char *text, const read_options *reading,
                     failure *error) {
    filter->is_on = false;
    if (text && !(filter->text && strcmp(text, filter->text) == 0)) {
        game_filter_free(filter);
        filter->reading = (read_options){.simd = reading->simd, .switches.needs_no_text = true};
        record_maker_init(&filter->maker, &filter->reading);
        if ((filter->reading.filter = filter->expression = where_parse(text, "where", error)))
            filter->text = allocate_text(error, "%s", text);
    }
    filter->is_on = text && filter->text;
    return !failed(error);
}

static void begin_game(game_filter *filter, const stored_line *game) {
    record_maker_begin_game(&filter->maker, &game->whole, buffer_span(&game->heading),
                            game->other_tags);
}

static bool holds_for_tags(game_filter *filter, const stored_line *game) {
    begin_game(filter, game);
    return reader_wants(&filter->maker.in, record_of_tags(&filter->maker));
}

bool game_filter_holds_anywhere(game_filter *filter, const stored_line *game) {
    if (where_is_of_game(filter->expression))
        return holds_for_tags(filter, game);
    begin_game(filter, game);
    for (uint32_t ply = 0; ply <= game->whole.plies; ply++)
        if (reader_wants(&filter->maker.in, record_at_ply(&filter->maker, ply)))
            return true;
    return false;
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

bool game_filter_check(game_filter *filter, index_set *set) {
    database *db =
        filter->is_on && !has_met_terms(filter) ? index_reader_shard(&set->reader, 0) : NULL;
    if (!db)
        return !failed(set->error);
    const term_usage *usage = &filter->maker.in.terms;
    buffer names = {0};
    game_rows games;
    game_rows_open(&games, db);
    for (bool is_met = false; !is_met && game_rows_next(&games) &&
                              stored_line_take(&filter->current, db, &set->contents, games.row,
                                               !where_is_of_game(filter->expression));) {
        term_usage before = *usage;
        game_filter_holds_anywhere(filter, &filter->current);
        is_met =
            !usage->asked || (memcmp(&before, usage, sizeof before) != 0 && has_met_terms(filter));
        if (!is_met && !names.size)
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
    while (game_rows_next(&games) &&
           stored_line_take(&filter->current, db, &set->contents, games.row, false))
        if (holds_for_tags(filter, &filter->current))
            add_match(&filter->matches, games.row[GAME_ID].number);
    game_rows_close(&games);
    filter->has_all_answers = buffer_ok(&filter->matches, set->error) && !failed(set->error);
}

bool game_filter_enter(game_filter *filter, index_set *set, uint64_t count) {
    filter->last_id = 0;
    filter->last_holds = false;
    filter->index_stores_games = filter->is_on && index_set_stores_games(set);
    if (filter->index_stores_games && !filter->has_all_answers &&
        where_is_of_game(filter->expression) &&
        count > MAX(set->contents.totals.records / RECORDS_A_LOOKUP, LOOKUPS_ALWAYS_CHEAP))
        answer_for_all(filter, set);
    return !failed(set->error);
}

/* A position's games come in the order of their ids, so mostly the last run or the next is it. */
static bool is_match(game_filter *filter, int64_t id) {
    const id_run *runs = BUFFER_ITEMS(id_run, &filter->matches);
    size_t count = BUFFER_COUNT(id_run, &filter->matches);
    size_t low = MIN(filter->next_run, count);
    int64_t first = id & ~63;
    if ((low && runs[low - 1].first >= first) || (low < count && runs[low].first < first)) {
        low = 0;
        for (size_t high = count; low < high;) {
            size_t middle = (low + high) / 2;
            if (runs[middle].first < first)
                low = middle + 1;
            else
                high = middle;
        }
    }
    filter->next_run = low;
    return low < count && runs[low].first == first && runs[low].bits >> (id & 63) & 1;
}

static bool look_at_game(game_filter *filter, index_set *set, int64_t id, uint32_t ply) {
    database *db = index_reader_shard(&set->reader, 0);
    bool needs_moves = !where_is_of_game(filter->expression);
    sql_value row[GAME_COLUMNS];
    if (!db || !game_read(db, id, needs_moves ? GAME_COLUMNS : GAME_HEADING_COLUMNS, row) ||
        !stored_line_take(&filter->current, db, &set->contents, row, needs_moves))
        return false;
    if (!needs_moves)
        return holds_for_tags(filter, &filter->current);
    begin_game(filter, &filter->current);
    return reader_wants(&filter->maker.in, record_at_ply(&filter->maker, ply));
}

bool game_filter_holds(game_filter *filter, index_set *set, const occurrence *of) {
    if (!filter->is_on)
        return true;
    /* A side line's board is not stored. */
    if (!of->game || !catalog_source(&set->contents, of->source)->stores_games ||
        !filter->index_stores_games ||
        ((of->in_side_line || !is_record(of)) && !where_is_of_game(filter->expression)))
        return false;
    int64_t id = game_id(of->source, of->game);
    if (id != filter->last_id)
        filter->last_holds = filter->has_all_answers
                                 ? is_match(filter, id)
                                 : look_at_game(filter, set, id, (uint32_t)of->ply);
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
