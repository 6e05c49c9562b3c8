/* A game counts once. Of copies (games/copies.h) that name the same players or have the same id,
 * the longest stays, and one with other side lines stays too. Only the games whose first moves may
 * repeat are sorted.
 *
 * Under --only-new a held game always stays, and any copy of one is left out. */
#include "index/build/draft.h"

#include "forms/field_map.h"
#include "games/copies.h"
#include "games/occasion.h"

#include <stdlib.h>

#define SIEVE_BYTES_A_GAME 4
#define ORIGINALS_TRIED 256

/* The walk's lists, of places in the worker's `room`. The last two are for --only-new. */
enum { GAMES_THAT_STAY, HELD_GAMES, NEW_GAMES };

typedef struct {
    index_draft *draft;
    sieve *openings;
    int times;
    grouping games;
    game_walk *walks;
} search;

/* The way between two squares is the same in every image. */
uint64_t opening_hash(const sql_value *row) {
    span moves = row[GAME_MOVES].bytes;
    uint8_t ways[LONG_GAME];
    size_t count = MIN(moves.size / sizeof(move), LONG_GAME);
    for (size_t i = 0; i < count; i++) {
        move next;
        memcpy(&next, moves.data + i * sizeof next, sizeof next);
        ways[i] = (uint8_t)(move_from(next) ^ move_to(next));
    }
    return XXH3_64bits(ways, count);
}

static void list_openings(void *context, size_t worker, size_t task) {
    const search *all = context;
    for (game_cursor games = game_cursor_at(&all->draft->games, worker, task);
         game_cursor_next(&games);) {
        uint64_t hash = opening_hash(game_cursor_row(&games));
        for (int i = 0; i < all->times; i++)
            sieve_add(all->openings, hash);
    }
}

bool draft_list_openings(index_draft *draft, sieve *to, int times) {
    fendex_job *job = draft->job;
    size_t size = MIN(MAX(draft->games.count * SIEVE_BYTES_A_GAME, 64 * KIB),
                      job_budget(job, FOR_DRAFTS_GAMES) / 4);
    return sieve_init(to, size, &job->error) && draft_sort_games(draft) &&
           workers_for(job->options.threads, game_store_tasks(&draft->games), list_openings,
                       &(search){draft, to, times}, &job->error);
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

/* Of the side lines and their places; 0 for none. */
static uint64_t side_lines_hash(const whole_game *of) {
    uint64_t hash = 0;
    for (size_t i = 0, depth = 0; i < of->step_count; i++) {
        depth += of->steps[i] == SIDE_LINE_OPENS;
        hash = depth ? XXH3_64bits_withSeed(&of->steps[i], sizeof(move), hash + i) : hash;
        depth -= depth && of->steps[i] == SIDE_LINE_CLOSES;
    }
    return hash;
}

static void add_candidates(void *context, size_t worker, size_t task) {
    search *all = context;
    index_draft *draft = all->draft;
    draft_worker *own = &draft->workers[worker];
    whole_game *whole = &own->player.game.whole;
    for (game_cursor games = game_cursor_at(&draft->games, worker, task);
         game_cursor_next(&games);) {
        const sql_value *row = game_cursor_row(&games);
        if (!sieve_may_repeat(all->openings, opening_hash(row)) ||
            draft_fate(draft, games.head.id) != GAME_COUNTS || !player_load(&own->player, row) ||
            !player_load_moves(&own->player))
            continue;
        const record *game = record_at_ply(&own->player.maker, 0);
        whole->notes = side_lines_hash(whole);
        game_verdict mark = {games.head.id, games.head.records, games.head.arrival};
        if (draft->job->options.only_new || !is_nameless(game, &draft->job->error))
            game_entry_add(&all->games, worker, &own->room, game, TAKE_GAME, !whole->notes,
                           (uint64_t)draft_final_id(draft, mark.id), BYTES_OF(&mark));
    }
}

typedef struct {
    const index_draft *draft;
    draft_worker *own;
    const pairing *players;
    game_verdict current;
    size_t tries;
    uint64_t place; /* of the original, in its list */
} meeting;

static game_verdict listed(const meeting *m, uint64_t number) {
    return BUFFER_ITEMS(game_verdict, &m->own->room)[number];
}

static bool is_as_is(const index_draft *draft, game_verdict game) {
    return game.arrival != HELD_COPY &&
           catalog_source(&draft->contents, game_source(draft_final_id(draft, game.id)))->is_as_is;
}

static bool meet_original(void *context, uint64_t number, const pairing *players) {
    meeting *m = context;
    game_verdict other = listed(m, number);
    bool is_held = m->current.arrival == HELD_GAME;
    /* An append leaves the games of the index as they are to each other. */
    bool is_settled =
        (is_held && other.arrival == HELD_GAME && m->draft->job->options.append) ||
        (m->current.arrival != HELD_COPY && is_as_is(m->draft, other) &&
         draft_final_id(m->draft, other.id) > draft_final_id(m->draft, m->current.id));
    if (!is_settled && (!m->players->notes || m->players->notes == players->notes) &&
        ((names_both(players) && names_both(m->players)) ||
         have_one_id(&players->when, &m->players->when)))
        m->current.fate = GAME_IS_COPY;
    m->place = players->place;
    return m->current.fate || ++m->tries == ORIGINALS_TRIED;
}

static bool meet_any(void *context, uint64_t number, const pairing *players) {
    (void)context, (void)number, (void)players;
    return true;
}

static bool leave_out_new(void *context, uint64_t number, const pairing *players) {
    (void)players;
    const meeting *m = context;
    game_verdict known = listed(m, number);
    known.fate = GAME_IS_KNOWN;
    BUFFER_PUSH(&m->own->verdicts, &known);
    return false;
}

/* A game follows those that continue it, so it looks for its original among those before. */
static void judge_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    const search *all = context;
    const job_options *options = &all->draft->job->options;
    game_walk *walk = &all->walks[worker];
    draft_worker *own = &all->draft->workers[worker];
    game_walk_restart(walk);
    int64_t opening = 0;
    for (const entry *next;
         buffer_ok(&own->room, &all->draft->job->error) && (next = sorter_next(sorted));) {
        meeting m = {all->draft, own, &walk->players};
        memcpy(&m.current, game_entry_extra(next).data, sizeof m.current);
        own->room.size = next->sort_code == opening ? own->room.size : 0;
        opening = next->sort_code;
        game_walk_step(walk, next);
        bool is_new = m.current.arrival < HELD_GAME;
        bool stays = is_as_is(all->draft, m.current) ||
                     (options->only_new && m.current.arrival == HELD_GAME);
        if (!stays && (is_new ? knows_by_games(options) : true))
            game_walk_search(walk, GAMES_THAT_STAY, meet_original, &m);
        if (m.current.fate)
            game_walk_join(walk, GAMES_THAT_STAY, (original){.place = m.place});
        else if (options->only_new && knows_by_games(options) &&
                 game_walk_search(walk, is_new ? HELD_GAMES : NEW_GAMES,
                                  is_new ? meet_any : leave_out_new, &m))
            m.current.fate = GAME_IS_KNOWN;
        if (m.current.fate) {
            BUFFER_PUSH(&own->verdicts, &m.current);
            continue;
        }
        game_walk_list(walk, GAMES_THAT_STAY, BUFFER_COUNT(game_verdict, &own->room));
        if (options->only_new)
            game_walk_list(walk, is_new ? NEW_GAMES : HELD_GAMES,
                           BUFFER_COUNT(game_verdict, &own->room));
        BUFFER_PUSH(&own->room, &m.current);
    }
}

bool draft_find_copies(index_draft *draft) {
    fendex_job *job = draft->job;
    size_t memory = job_budget(job, FOR_DRAFTS_GAMES);
    sieve openings = {0};
    search all = {draft, &openings};
    if (draft_sort_verdicts(draft) && draft->games.count &&
        draft_list_openings(draft, &openings, 1) &&
        grouping_init(&all.games, job, PARTITIONS, memory / 4 * 3))
        workers_for(job->options.threads, game_store_tasks(&draft->games), add_candidates, &all,
                    &job->error);
    sieve_free(&openings);
    all.games.is_quiet = true;
    if (all.games.job &&
        (all.walks = game_walks_new(job, memory / 4, job->options.only_new ? GAME_LISTS : 1)))
        grouping_run(&all.games, judge_partition, &all);
    grouping_free(&all.games);
    game_walks_free(all.walks);
    return draft_sort_verdicts(draft);
}

/* ---- The verdicts ---- */

static int by_id(const void *one, const void *other) {
    return THREE_WAY(((const game_verdict *)one)->id, ((const game_verdict *)other)->id);
}

bool draft_sort_verdicts(index_draft *draft) {
    failure *error = &draft->job->error;
    for (EACH_WORKER(draft_worker, own, draft->workers)) {
        buffer_ok(&own->verdicts, error);
        buffer_append(&draft->verdicts, buffer_span(&own->verdicts));
        buffer_free(&own->verdicts);
    }
    size_t count = buffer_sort(&draft->verdicts, sizeof(game_verdict), by_id);
    game_verdict *all = BUFFER_ITEMS(game_verdict, &draft->verdicts);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (!distinct || all[i].id != all[distinct - 1].id)
            all[distinct++] = all[i];
    draft->verdicts.size = distinct * sizeof *all;
    return buffer_ok(&draft->verdicts, error) && !failed(error);
}

const game_verdict *draft_verdict(const index_draft *draft, int64_t id) {
    return bsearch(&(game_verdict){id}, buffer_span(&draft->verdicts).data,
                   BUFFER_COUNT(game_verdict, &draft->verdicts), sizeof(game_verdict), by_id);
}

game_fate draft_fate(const index_draft *draft, int64_t id) {
    const held_part *part = growth_part(&draft->grown, game_source(id));
    const game_verdict *found = draft_verdict(draft, id);
    return part && (uint32_t)id < part->next_game ? GAME_IS_KNOWN
           : found                                ? found->fate
                                                  : GAME_COUNTS;
}

/* What the verdicts on one source add up to. */
typedef struct {
    uint64_t records;
    uint64_t known;
    uint64_t unwanted;
    bool has_rows;
    bool changes_index; /* that it is held in */
} source_verdicts;

static source_verdicts take_verdicts(const index_draft *draft, uint64_t number, size_t *next) {
    const game_verdict *all = BUFFER_ITEMS(game_verdict, &draft->verdicts);
    const game_origin *origin = draft_origin(draft, number);
    source_verdicts sum = {0};
    uint64_t copies = 0;
    for (; *next < BUFFER_COUNT(game_verdict, &draft->verdicts) &&
           game_source(all[*next].id) == number;
         ++*next) {
        const game_verdict *each = &all[*next];
        sum.records += each->records;
        copies += each->arrival == HELD_COPY;
        sum.unwanted += each->fate == GAME_IS_UNWANTED;
        sum.known += each->arrival != HELD_COPY && each->fate != GAME_IS_UNWANTED;
        sum.has_rows |= each->arrival == READ_WITH_POSITIONS ||
                        (each->arrival == HELD_GAME && !origin->is_replayed);
        sum.changes_index |= each->arrival == HELD_GAME;
    }
    sum.changes_index |= copies < origin->held_copies;
    return sum;
}

bool draft_changes_held_games(const index_draft *draft) {
    size_t next = 0;
    for (uint64_t number = 1; number <= BUFFER_COUNT(game_origin, &draft->origins); number++)
        if (take_verdicts(draft, number, &next).changes_index)
            return true;
    return false;
}

bool draft_settle_counts(index_draft *draft) {
    fendex_job *job = draft->job;
    size_t next = 0;
    uint64_t unwanted = 0;
    for (uint64_t number = 1; number <= BUFFER_COUNT(game_origin, &draft->origins); number++) {
        source_verdicts sum = take_verdicts(draft, number, &next);
        const game_origin *origin = draft_origin(draft, number);
        const held_index *held = origin->held;
        uint64_t id = source_list_ids(&draft->sources)[number];
        if (!id || (held && !sum.changes_index && !origin->is_cut))
            continue;
        source_info *info = catalog_source(&draft->contents, id);
        if (held && !origin->is_sound)
            return fail_cannot_replay(&job->error, held->set.path, info);
        if (held && held->gives_rows && held->set.contents.places)
            return fail_has_other_records(&job->error, held->set.path);
        info->counts.records += origin->records - origin->held_records - sum.records;
        draft->known += sum.known;
        draft->drops_rows |= sum.has_rows;
        unwanted += sum.unwanted;
    }
    if (unwanted)
        job_set_total(job, "filtered", total_of(&job->totals, "filtered") + unwanted);
    return !failed(&job->error);
}
