#include "index/build/known_games.h"

#include "forms/field_map.h"
#include "games/occasion.h"

#include <stdlib.h>

#define OPENINGS_SIZE_MAX (16 * MIB)

/* The walk's lists, of places in `passed`. An entry's order is 0 for a stored game. */
enum { STORED_GAMES, NEW_GAMES };

/* An entry's extra. */
typedef struct __attribute__((packed)) {
    int64_t id;
    uint32_t plies;
} game_mark;

typedef struct known_worker {
    record_maker maker;
    stored_line current;
    buffer room;
    buffer passed; /* the marks of the games with the current first moves */
    buffer ids;
    buffer shorter;
    cache_gap gap;
} known_worker;

bool known_games_init(known_games *all, const growth *grown) {
    fendex_job *job = grown->sources->job;
    size_t memory = job_budget(job, FOR_KNOWN_GAMES);
    *all = (known_games){job, grown, .openings_size = MIN(memory / 8, OPENINGS_SIZE_MAX)};
    all->workers = WORKER_POOL(known_worker, job);
    for (EACH_WORKER(known_worker, own, all->workers))
        record_maker_init(&own->maker, &job->options.reading);
    all->openings = allocate(all->openings_size, 1, &job->error);
    return !failed(&job->error) && grouping_init(&all->games, job, PARTITIONS, memory / 8 * 5);
}

/* Copies have the same first moves. The way between two squares is the same in every image. */
static size_t opening_bit(const known_games *all, span moves) {
    uint8_t ways[LONG_GAME];
    size_t count = MIN(moves.size / sizeof(move), LONG_GAME);
    for (size_t i = 0; i < count; i++) {
        move next;
        memcpy(&next, moves.data + i * sizeof next, sizeof next);
        ways[i] = (uint8_t)(move_from(next) ^ move_to(next));
    }
    return XXH3_64bits(ways, count) % (8 * all->openings_size);
}

static bool have_one_id(const occasion *one, const occasion *other) {
    for (fact kind = FACT_ID; kind <= FACT_LINK; kind++)
        if (one->facts[kind] && one->facts[kind] == other->facts[kind])
            return true;
    return false;
}

static bool is_nameless(const record *game, failure *error) {
    if (!is_missing_text(record_field(game, "White")) &&
        !is_missing_text(record_field(game, "Black")))
        return false;
    occasion when = occasion_of(game, error);
    return !have_one_id(&when, &when);
}

static bool names_both(const pairing *game) {
    return game->names[WHITE].size && game->names[BLACK].size;
}

static bool add_entry(known_games *all, size_t worker, const whole_game *whole, int64_t id,
                      bool is_new) {
    known_worker *own = &all->workers[worker];
    record_maker_begin_game(&own->maker, whole, buffer_span(&own->current.heading),
                            own->current.other_tags);
    const record *game = record_at_ply(&own->maker, 0);
    game_mark mark = {id, whole->plies};
    if (!all->job->options.only_new && is_nameless(game, &all->job->error))
        return false;
    game_entry_add(&all->games, worker, &own->room, game, TAKE_GAME, 0, is_new ? (uint64_t)id : 0,
                   BYTES_OF(&mark));
    return true;
}

void known_games_add(known_games *all, size_t worker, int64_t id, const sql_value *row,
                     const whole_game *whole) {
    known_worker *own = &all->workers[worker];
    whole_game stored = *whole;
    stored.plies = whole->all_plies;
    if ((whole->step_count > whole->plies && !all->job->options.only_new) ||
        !stored_line_take_tags(&own->current, row, &all->job->error) ||
        !add_entry(all, worker, &stored, id, true))
        return;
    size_t bit_number = opening_bit(all, row[GAME_MOVES].bytes);
    atomic_fetch_or_explicit(&all->openings[bit_number / 8], (uint8_t)(1 << bit_number % 8),
                             memory_order_relaxed);
    if (!all->has_met_games)
        all->has_met_games = true;
}

static bool add_stored_games(known_games *all, database *db) {
    const source_list *sources = all->grown->sources;
    const catalog *contents = sources->contents;
    game_rows games;
    game_rows_open(&games, db);
    for (size_t added = 0; game_rows_next(&games);) {
        uint64_t source_id = game_source(games.row[GAME_ID].number);
        size_t bit_number = opening_bit(all, games.row[GAME_MOVES].bytes);
        /* A source that is being replaced has lost its path. */
        if (!(all->openings[bit_number / 8] >> bit_number % 8 & 1) ||
            (source_id <= sources->held && !catalog_source(contents, source_id)->path[0]))
            continue;
        size_t worker = added++ / 1024 % all->job->options.threads;
        stored_line *game = &all->workers[worker].current;
        if (stored_line_take(game, db, contents, games.row, true))
            add_entry(all, worker, &game->whole, games.row[GAME_ID].number, false);
    }
    game_rows_close(&games);
    return !failed(&all->job->error);
}

typedef struct {
    known_worker *own;
    const pairing *players;
    game_mark current;
    bool is_new;
    bool keeps_longest; /* and takes only the same players or id for a copy */
} meeting;

/* Ends a new game's search once it is known. */
static bool meet(void *context, uint64_t place, const pairing *players) {
    meeting *m = context;
    game_mark other = BUFFER_ITEMS(game_mark, &m->own->passed)[place];
    const game_mark *stored = m->is_new ? &other : &m->current;
    const game_mark *added = m->is_new ? &m->current : &other;
    if (m->keeps_longest && !(names_both(players) && names_both(m->players)) &&
        !have_one_id(&players->when, &m->players->when))
        return false;
    bool displaces = m->keeps_longest && added->plies > stored->plies;
    BUFFER_ADD(int64_t, displaces ? &m->own->shorter : &m->own->ids,
               displaces ? stored->id : added->id);
    return m->is_new || displaces;
}

/* A game follows those that continue it, so each side looks for the other's among those before. */
static void match_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    known_games *all = context;
    game_walk *walk = &all->walks[worker];
    meeting m = {&all->workers[worker], &walk->players,
                 .keeps_longest = !all->job->options.only_new};
    buffer *passed = &m.own->passed;
    game_walk_restart(walk);
    int64_t opening = 0;
    for (const entry *next; buffer_ok(passed, &all->job->error) && (next = sorter_next(sorted));) {
        memcpy(&m.current, game_entry_extra(next).data, sizeof m.current);
        m.is_new = next->order;
        if (m.is_new && m.keeps_longest &&
            !growth_adds_game(all->grown, game_source(m.current.id), m.current.id))
            continue;
        passed->size = next->sort_code == opening ? passed->size : 0;
        opening = next->sort_code;
        game_walk_step(walk, next);
        if (game_walk_search(walk, m.is_new ? STORED_GAMES : NEW_GAMES, meet, &m) && m.is_new)
            continue;
        game_walk_list(walk, m.is_new ? NEW_GAMES : STORED_GAMES, BUFFER_COUNT(game_mark, passed));
        BUFFER_PUSH(passed, &m.current);
    }
}

static int compare_ids(const void *one, const void *other) {
    return THREE_WAY(*(const int64_t *)one, *(const int64_t *)other);
}

bool known_games_find(known_games *all, database *db) {
    all->games.is_quiet = true;
    if (all->has_met_games && db->version > 1 && add_stored_games(all, db) &&
        (all->walks = game_walks_new(all->job, job_budget(all->job, FOR_KNOWN_GAMES) / 4)))
        grouping_run(&all->games, match_partition, all);
    grouping_free(&all->games);
    for (EACH_WORKER(known_worker, own, all->workers)) {
        buffer_ok(&own->ids, &all->job->error);
        buffer_ok(&own->shorter, &all->job->error);
        buffer_append(&all->ids, buffer_span(&own->ids));
        buffer_append(&all->shorter, buffer_span(&own->shorter));
    }
    return buffer_ok(&all->shorter, &all->job->error) && known_games_sort(all, &all->job->error);
}

bool known_games_sort(known_games *all, failure *error) {
    int64_t *ids = BUFFER_ITEMS(int64_t, &all->ids);
    size_t count = buffer_sort(&all->ids, sizeof *ids, compare_ids);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (!distinct || ids[i] != ids[distinct - 1])
            ids[distinct++] = ids[i];
    all->ids.size = distinct * sizeof *ids;
    return buffer_ok(&all->ids, error) && !failed(error);
}

bool known_games_has(const known_games *all, int64_t id) {
    return all->ids.size &&
           bsearch(&id, all->ids.data, BUFFER_COUNT(int64_t, &all->ids), sizeof id, compare_ids);
}

void known_games_free(known_games *freed) {
    known_worker *all = freed->workers;
    for (EACH_WORKER(known_worker, own, all)) {
        reader_free(&own->maker.in);
        stored_line_free(&own->current);
    }
    WORKER_POOL_FREE(all, &all->room, &all->passed, &all->ids, &all->shorter);
    game_walks_free(freed->walks);
    grouping_free(&freed->games);

    free(freed->openings);
    BUFFERS_FREE(&freed->ids, &freed->shorter);
}
