/* From the games that count to their positions. Under --min-count most positions come only once, so
 * a first replay fills a sieve, and the second passes on only what may repeat. Whole keys still
 * decide.
 */
#include "index/build/draft.h"

#include <stdlib.h>

typedef struct {
    index_draft *draft;
    sieve positions; /* without cells where all are passed on */
    bool is_first_pass;
    const char *stage;
} replay;

/* One game in one worker. */
typedef struct {
    const replay *all;
    draft_worker *own;
    size_t worker;
    uint64_t source;
    uint64_t order;
    const uint64_t *next_hash;
    const uint64_t *hashes_end; /* after the last that may repeat */
} game_in_play;

bool draft_sort_games(index_draft *draft) {
    size_t count = BUFFER_COUNT(game_origin, &draft->origins);
    uint64_t *first_orders = allocate(count + 1, sizeof *first_orders, &draft->job->error);
    /* A held game that is replayed comes after the rows of its index. */
    for (size_t number = 1; first_orders && number <= count; number++)
        if (draft_origin(draft, number)->held)
            first_orders[number] =
                draft_origin(draft, number)->held->first_order + UINT32_MAX * (uint64_t)16;
    bool done = first_orders &&
                game_store_sort(&draft->games, source_list_ids(&draft->sources), first_orders);
    free(first_orders);
    return done;
}

/* Equal keys have equal placements, unless there is a symmetry. */
static ALWAYS_INLINE sifting note_hash(void *context, const board *position) {
    const game_in_play *game = context;
    bitboard planes[4];
    board_planes(position, planes);
    uint64_t hash = XXH3_64bits(planes, sizeof planes);
    __builtin_prefetch(sieve_cell_of(&game->all->positions, hash));
    BUFFER_ADD(uint64_t, &game->own->hashes, hash);
    return SKIP_POSITION;
}

static ALWAYS_INLINE sifting sift(void *context, const board *position) {
    (void)position;
    game_in_play *game = context;
    if (!game->next_hash)
        return TAKE_POSITION;
    if (game->next_hash == game->hashes_end)
        return SKIP_REST;
    return sieve_may_repeat(&game->all->positions, *game->next_hash++) ? TAKE_POSITION
                                                                       : SKIP_POSITION;
}

static void take(void *context, const record *position) {
    game_in_play *game = context;
    index_draft *draft = game->all->draft;
    occurrence found;
    occurrence_fill(&found, game->source, position);
    occurrence_add_move(&found, position, game->own->rating, draft->writes_briefly);
    draft_add_record(draft, game->worker, game->order++, position, &found);
}

CLONED static void replay_game(replay *all, game_in_play *game, const game_rule *by) {
    draft_worker *own = game->own;
    if (all->positions.cells) {
        own->hashes.size = 0;
        player_play(&own->player, by, note_hash, NULL, game);
        if (!own->hashes.size || !buffer_ok(&own->hashes, &all->draft->job->error))
            return;
        game->next_hash = BUFFER_ITEMS(uint64_t, &own->hashes);
        game->hashes_end = game->next_hash + BUFFER_COUNT(uint64_t, &own->hashes);
        while (all->is_first_pass && game->next_hash < game->hashes_end)
            sieve_add(&all->positions, *game->next_hash++);
        while (game->hashes_end > game->next_hash &&
               !sieve_may_repeat(&all->positions, game->hashes_end[-1]))
            game->hashes_end--;
    }
    if (!all->is_first_pass)
        player_play(&own->player, by, sift, take, game);
}

static void replay_task(void *context, size_t worker, size_t task) {
    replay *all = context;
    index_draft *draft = all->draft;
    draft_worker *own = &draft->workers[worker];
    for (game_cursor games = game_cursor_at(&draft->games, worker, task);
         game_cursor_next(&games);) {
        const game_origin *origin = draft_origin(draft, game_source(games.head.id));
        game_arrival arrival = games.head.arrival;
        if (arrival == READ_WITH_POSITIONS || (arrival == HELD_GAME && !origin->is_replayed) ||
            draft_fate(draft, games.head.id) != GAME_COUNTS ||
            !player_load(&own->player, game_cursor_row(&games)))
            continue;
        own->rating = game_rating(games.row);
        own->player.path = origin->held ? origin->held->set.path : own->player.path;
        replay_game(all,
                    &(game_in_play){all, own, worker, game_source(games.head.id), games.head.order},
                    &origin->rule);
    }
    if (worker == 0)
        job_progress(draft->job, all->stage, task, game_store_tasks(&draft->games));
}

/* The sieve must see every occurrence. */
static bool can_sift(const index_draft *draft) {
    for (uint64_t number = 1; number <= BUFFER_COUNT(game_origin, &draft->origins); number++) {
        uint64_t id = source_list_ids(&draft->sources)[number];
        const source_info *info = id ? catalog_source(&draft->contents, id) : NULL;
        if (info && info->counts.records &&
            !(info->stores_games && draft_origin(draft, number)->is_replayed))
            return false;
    }
    return draft->contents.min_count && !draft->contents.rules.symmetry;
}

bool draft_replay(index_draft *draft) {
    fendex_job *job = draft->job;
    replay all = {draft, .is_first_pass = true, .stage = "sifting"};
    if (!draft_sort_games(draft))
        return false;
    size_t tasks = game_store_tasks(&draft->games);
    if (can_sift(draft) &&
        sieve_init(&all.positions,
                   MIN(catalog_counts(&draft->contents).records, job_budget(job, FOR_DRAFTS_GAMES)),
                   &job->error))
        workers_for(job->options.threads, tasks, replay_task, &all, &job->error);
    all.is_first_pass = false;
    all.stage = "replaying";
    workers_for(job->options.threads, tasks, replay_task, &all, &job->error);
    sieve_free(&all.positions);
    return !failed(&job->error);
}
