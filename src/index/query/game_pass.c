/* One pass over an index's games, on all threads. */
#include "index/query/game_filter.h"
#include "index/store/visit.h"

#include <stdlib.h>

typedef struct pass pass;

typedef struct {
    const pass *all;
    game_player player;
    buffer matches;
    buffer found;
    buffer moves; /* that the current game has played from the position */
    cache_gap gap;
} pass_worker;

typedef struct {
    game_rule rule;
    _Atomic uint64_t records;
} source_replay;

struct pass {
    game_filter *filter;
    bool finds_answers;
    bool uses_answers;
    span key;
    board sought;
    int piece_count;
    bool is_exact; /* a position with the key has that very board */
    source_replay *sources;
    pass_worker *workers;
    turnstile gate;
};

static void add_match(buffer *runs, int64_t id) {
    size_t count = BUFFER_COUNT(id_run, runs);
    if (!count || BUFFER_ITEMS(id_run, runs)[count - 1].first != (id & ~63))
        BUFFER_ADD(id_run, runs, id & ~63, (uint64_t)1 << (id & 63));
    else
        BUFFER_ITEMS(id_run, runs)[count - 1].bits |= (uint64_t)1 << (id & 63);
}

/* No piece comes back, and no pawn to its first square. */
static ALWAYS_INLINE sifting sift(void *context, const board *position) {
    const pass_worker *own = context;
    const board *sought = &own->all->sought;
    int count = count_squares(occupied(position));
    bool is_past = count < own->all->piece_count;
    bool may_be_it = count == own->all->piece_count;
    if (own->all->is_exact) {
        bitboard at_home = (pieces(sought, WHITE, PAWN) & rank_squares(1)) |
                           (pieces(sought, BLACK, PAWN) & rank_squares(6));
        is_past |= (at_home & ~position->kinds[PAWN]) &&
                   !(own->player.game.start.kinds[PAWN] & (rank_squares(0) | rank_squares(7)));
        may_be_it = occupied(position) == occupied(sought);
    }
    /* A side line may start earlier. */
    return may_be_it                                       ? TAKE_POSITION
           : is_past && !own->player.game.whole.step_count ? SKIP_REST
                                                           : SKIP_POSITION;
}

static void take(void *context, const record *position) {
    pass_worker *own = context;
    const sql_value *row = own->player.row;
    if (!span_equal(position->key, own->all->key))
        return;
    occurrence found;
    occurrence_fill(&found, game_source(row[GAME_ID].number), position);
    occurrence_add_move(&found, position, game_rating(row), false);
    for (EACH_ITEM(move, earlier, &own->moves))
        found.counts_move = found.counts_move && *earlier != found.next;
    if (found.counts_move)
        BUFFER_ADD(move, &own->moves, found.next);
    uint32_t size;
    char *room = buffer_reserve(&own->found, sizeof size + occurrence_packed_most(&found));
    if (!room || !(is_record(&found) || found.counts_move))
        return;
    char *end = occurrence_pack(room + sizeof size, &found);
    size = (uint32_t)((size_t)(end - room) - sizeof size);
    memcpy(room, &size, sizeof size);
    buffer_end_at(&own->found, end);
}

CLONED static void replay_game(pass_worker *own, const game_rule *by) {
    own->moves.size = 0;
    player_play(&own->player, by, sift, take, own);
}

static void visit_range(void *context, size_t worker, size_t range, game_rows *games) {
    pass *all = context;
    game_filter *filter = all->filter;
    pass_worker *own = &all->workers[worker];
    failure *error = filter->set->error;
    source_replay *origin = NULL;
    uint64_t records = 0;
    id_run last = {-1};
    while (game_rows_next(games) &&
           game_check_heading(games->db, &filter->set->contents, games->row) &&
           player_load(&own->player, games->row)) {
        int64_t id = games->row[GAME_ID].number;
        bool holds = all->finds_answers
                         ? player_holds(&own->player, filter->expression, 0, 0)
                         : !all->uses_answers || game_filter_matches(filter, id, &last);
        if (holds && all->finds_answers)
            add_match(&own->matches, id);
        if (!all->sources)
            continue;
        origin = &all->sources[game_source(id) - 1];
        records += player_count_records(&own->player, &origin->rule);
        if (holds)
            replay_game(own, &origin->rule);
    }
    if (origin)
        origin->records += records;
    if (!BUFFERS_OK(error, &own->matches, &own->found, &own->moves) ||
        !turnstile_enter(&all->gate, range, error))
        return;
    buffer_append(&filter->matches, buffer_span(&own->matches));
    spill_append(&filter->replayed, buffer_span(&own->found));
    turnstile_leave(&all->gate);
    own->matches.size = own->found.size = 0;
}

static bool prepare_replay(pass *all) {
    const catalog *contents = &all->filter->set->contents;
    failure *error = all->filter->set->error;
    spill_clear(&all->filter->replayed);
    all->filter->replayed_key[0] = '\0';
    key_board(all->key, &all->sought);
    all->piece_count = count_squares(occupied(&all->sought));
    all->is_exact = !contents->rules.symmetry;
    all->sources = allocate(catalog_source_count(contents), sizeof *all->sources, error);
    for (size_t i = 0; all->sources && i < catalog_source_count(contents); i++)
        if (catalog_source(contents, i + 1)->stores_games)
            all->sources[i].rule =
                recipe_rule(catalog_source(contents, i + 1), &DEFAULT_OPTIONS, error);
    return !failed(error);
}

static void end_replay(pass *all) {
    const index_set *set = all->filter->set;
    for (size_t i = 0; i < catalog_source_count(&set->contents); i++) {
        const source_info *info = catalog_source(&set->contents, i + 1);
        if (info->stores_games &&
            (all->sources[i].rule.needs_text || all->sources[i].records != info->counts.records))
            fail_cannot_replay(set->error, set->path, info);
        where_free(all->sources[i].rule.filter);
    }
    free(all->sources);
    *span_copy(all->filter->replayed_key, span_head(all->key, failed(set->error) ? 0 : KEY_MAX)) =
        '\0';
}

bool game_filter_pass(game_filter *filter, span key) {
    failure *error = filter->set->error;
    bool is_of_games = filter->is_on && where_is_of_game(filter->expression);
    pass all = {filter, is_of_games && !filter->has_all_answers, is_of_games, key,
                .gate = TURNSTILE_INIT};
    if (all.finds_answers)
        filter->matches.size = 0;
    if (!(all.workers = allocate(filter->threads, sizeof *all.workers, error)))
        return false;
    pass_worker *end = all.workers + filter->threads;
    for (pass_worker *own = all.workers; own < end; own++) {
        own->all = &all;
        player_init(&own->player, &filter->player.reading, error);
        own->player.path = filter->set->path;
    }
    if (!key.size || prepare_replay(&all))
        index_visit_games(filter->set, filter->threads, false, visit_range, &all);
    for (pass_worker *own = all.workers; own < end; own++) {
        term_usage_add(&filter->player.terms, &own->player.terms);
        player_free(&own->player);
        BUFFERS_FREE(&own->matches, &own->found, &own->moves);
    }
    free(all.workers);
    buffer_ok(&filter->matches, error);
    if (all.sources)
        end_replay(&all);
    filter->has_all_answers |= all.finds_answers && !failed(error);
    return !failed(error);
}
