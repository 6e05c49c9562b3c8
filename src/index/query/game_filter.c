#include "index/query/game_filter.h"

#include "base/text.h"

#include <stdlib.h>

/* One pass costs about as much as looking up the games of a position that has this share of all
 * records. */
#define RECORDS_A_LOOKUP 2000
#define LOOKUPS_ALWAYS_CHEAP 500

static void forget_answers(game_filter *filter) {
    buffer_free(&filter->matches);
    filter->has_all_answers = false;
    filter->player.terms = (term_usage){0};
}

void game_filter_reset(game_filter *filter, index_set *set, const read_options *reading,
                       const char *tmp, size_t threads) {
    forget_answers(filter);
    player_free(&filter->player);
    spill_free(&filter->replayed);
    player_init(&filter->player, reading, set->error);
    filter->player.path = set->path;
    filter->set = set;
    filter->threads = threads;
    filter->replayed = spill_new(tmp, set->error);
    filter->replayed_key[0] = '\0';
}

bool game_filter_set(game_filter *filter, const char *text) {
    failure *error = filter->set->error;
    bool is_other = text && !(filter->text && strcmp(text, filter->text) == 0);
    if (is_other || filter->is_on != (text != NULL))
        filter->replayed_key[0] = '\0';
    if (is_other) {
        forget_answers(filter);
        free(filter->text);
        where_free(filter->expression);
        filter->expression = where_parse(text, "where", error);
        filter->text = filter->expression ? allocate_text(error, "%s", text) : NULL;
    }
    filter->is_on = text && filter->text;
    return !failed(error);
}

/* Whether it holds for a game's row, at any ply from `first` to `last`. False also on failure. */
static bool holds_between(game_filter *filter, database *db, const sql_value *row, uint32_t first,
                          uint32_t last) {
    return game_check_heading(db, &filter->set->contents, row) &&
           player_load(&filter->player, row) &&
           player_holds(&filter->player, filter->expression, first, last);
}

bool game_filter_next(game_filter *filter, game_rows *games, bool *holds) {
    if (!game_rows_next(games))
        return false;
    *holds = holds_between(filter, games->db, games->row, 0, UINT32_MAX);
    return !failed(filter->set->error);
}

static bool has_met_terms(const game_filter *filter) {
    const term_usage *usage = &filter->player.terms;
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
    const term_usage *usage = &filter->player.terms;
    buffer names = {0};
    game_rows games;
    game_rows_open(&games, db, ALL_HASHES, false);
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
        game_filter_pass(filter, span_of(""));
    return !failed(set->error);
}

static int by_first_id(const void *one, const void *other) {
    return THREE_WAY(((const id_run *)one)->first, ((const id_run *)other)->first);
}

bool game_filter_matches(const game_filter *filter, int64_t id, id_run *last) {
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
        filter->last_holds = filter->has_all_answers
                                 ? game_filter_matches(filter, id, &filter->last_run)
                                 : look_at_game(filter, id, (uint32_t)of->ply);
    filter->last_id = id;
    return filter->last_holds;
}

void game_filter_free(game_filter *freed) {
    free(freed->text);
    where_free(freed->expression);
    player_free(&freed->player);
    spill_free(&freed->replayed);
    buffer_free(&freed->matches);
    *freed = (game_filter){0};
}
