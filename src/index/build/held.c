/* Takes over an index that exists. Its games go to the store. A thinned index lacks rows, so its
 * positions are replayed from those games; any other gives its rows.
 *
 * A large index stays open, and each worker reads from it the range of the hash that it is about to
 * write. A small one is read at once, and grouped like records. */
#include "index/build/draft.h"
#include "sort/occurrence_entry.h"

#include <inttypes.h>
#include <stdlib.h>

/* With fewer records to write, finding a range costs more than reading it. */
#define STREAMED_RECORDS_MIN 50000

bool fail_is_bare(failure *error, const char *path) {
    return fail(
        error, FENDEX_BAD_USAGE,
        "%s was made with --places 0, and has no games to build on; build it again from its files",
        path);
}

bool fail_has_other_records(failure *error, const char *path) {
    return fail(error, FENDEX_BAD_USAGE,
                "%s was thinned by --min-count or --places, and holds other records than games, "
                "which it cannot give again; build it again from its files",
                path);
}

/* ---- Games ---- */

typedef struct {
    index_draft *draft;
    held_index *from;
    const sieve *openings;
    const where *filter;
    const uint64_t *own_max_plies; /* by its sources' ids */
} game_taking;

static void take_games(void *context, size_t worker, size_t range, game_rows *games) {
    (void)range;
    const game_taking *all = context;
    index_draft *draft = all->draft;
    draft_worker *own = &draft->workers[worker];
    const catalog *contents = &all->from->set.contents;
    game_origin *origin = NULL;
    uint64_t records = 0, held_records = 0, copies = 0;
    own->player.path = all->from->set.path;
    while (!failed(&draft->job->error) && game_rows_next(games)) {
        const sql_value *row = games->row;
        uint64_t id = game_source(row[GAME_ID].number);
        uint64_t number = all->from->first_source + id;
        if ((id <= catalog_source_count(contents) && !source_list_ids(&draft->sources)[number]) ||
            (all->openings && !sieve_may_repeat(all->openings, opening_hash(row))) ||
            !game_check_heading(games->db, contents, row) || !player_load(&own->player, row) ||
            !player_load_moves(&own->player))
            continue;
        origin = draft_origin(draft, number);
        game_rule as_held = {all->own_max_plies[id], origin->rule.take, origin->rule.filter};
        game_head head = {game_id(number, (uint32_t)row[GAME_ID].number),
                          .records = (uint32_t)player_count_records(&own->player, &as_held),
                          .arrival = games->is_copy ? HELD_COPY : HELD_GAME};
        held_records += games->is_copy ? 0 : head.records;
        if (all->filter && !player_holds(&own->player, all->filter, 0, UINT32_MAX)) {
            if (!games->is_copy)
                BUFFER_ADD(game_verdict, &own->verdicts, head.id, 0, HELD_GAME, GAME_IS_UNWANTED);
            continue;
        }
        if (origin->is_cut)
            head.records = (uint32_t)player_count_records(&own->player, &origin->rule);
        records += head.records;
        copies += games->is_copy;
        game_store_add(&draft->games, worker, head, row);
    }
    game_store_end_piece(&draft->games, worker);
    if (!origin)
        return;
    origin->records += records;
    origin->held_records += held_records;
    origin->held_copies += copies;
}

/* `merge` may select games, and lower --max-ply. Those of an append are for its inputs. */
bool held_take_games(index_draft *draft, held_index *from, const sieve *openings) {
    fendex_job *job = draft->job;
    const job_options *options = &job->options;
    const catalog *contents = &from->set.contents;
    size_t count = catalog_source_count(contents);
    uint64_t *own_max_plies = allocate(count + 1, sizeof *own_max_plies, &job->error);
    while (BUFFER_COUNT(game_origin, &draft->origins) > from->first_source) {
        draft->origins.size -= sizeof(game_origin);
        where_free(
            BUFFER_ITEMS(game_origin, &draft->origins)[BUFFER_COUNT(game_origin, &draft->origins)]
                .rule.filter);
    }
    for (uint64_t id = 1;
         own_max_plies && id <= count && buffer_reserve(&draft->origins, sizeof(game_origin));
         id++) {
        const source_info *info = catalog_source(contents, id);
        game_rule by =
            info->stores_games ? recipe_rule(info, options, &job->error) : (game_rule){0};
        own_max_plies[id] = by.max_ply;
        by.max_ply = options->append ? by.max_ply : MIN(by.max_ply, options->reading.max_ply);
        BUFFER_ADD(game_origin, &draft->origins, by, from,
                   .is_cut = by.max_ply < own_max_plies[id]);
    }
    if (buffer_ok(&draft->origins, &job->error) && !failed(&job->error) && draft_start_games(draft))
        index_visit_games(&from->set, options->threads, true, take_games,
                          &(game_taking){draft, from, openings,
                                         options->append ? NULL : job->filter, own_max_plies});
    free(own_max_plies);
    return !failed(&job->error);
}

/* Decides which of its sources are replayed. */
static bool settle_sources(index_draft *draft, held_index *from) {
    const catalog *contents = &from->set.contents;
    failure *error = &draft->job->error;
    const source_info *obstacle = NULL; /* to replaying all */
    bool loses_source = false;
    uint64_t kept = 0;
    for (uint64_t id = 1; id <= catalog_source_count(contents); id++) {
        const source_info *info = catalog_source(contents, id);
        game_origin *origin = draft_origin(draft, from->first_source + id);
        origin->is_sound = info->stores_games && !origin->rule.needs_text &&
                           origin->held_records == info->counts.records;
        bool stays = source_list_ids(&draft->sources)[from->first_source + id];
        loses_source |= !stays && info->counts.records;
        kept += stays;
        if (stays && info->counts.records && !origin->is_sound && !obstacle)
            obstacle = info;
    }
    from->gives_rows = obstacle || (kept && !catalog_is_thinned(contents));
    if (obstacle && (contents->min_count || (contents->places && loses_source)))
        return obstacle->stores_games ? fail_cannot_replay(error, from->set.path, obstacle)
                                      : fail_has_other_records(error, from->set.path);
    for (uint64_t id = 1; id <= catalog_source_count(contents); id++) {
        game_origin *origin = draft_origin(draft, from->first_source + id);
        origin->is_replayed = !from->gives_rows || origin->is_cut;
    }
    return true;
}

/* ---- Rows ---- */

typedef struct {
    index_draft *draft;
    size_t worker;
    sorter *into; /* NULL for the partitions */
    int64_t hash;
    uint64_t order;
    span key;
} destination;

static ALWAYS_INLINE void deliver(destination *to, const occurrence *moved) {
    if (to->into)
        sort_occurrence(to->into, to->hash, to->order++, to->key, moved);
    else
        draft_add(to->draft, to->worker, to->hash, to->order++, (const board_key *)to->key.data,
                  moved);
}

/* Where an index has left places out, its summary has the moves of them all. Returns the number of
 * records. */
static uint64_t copy_position(destination *to, const held_index *from, index_walk *walk,
                              position_summary *summary) {
    const catalog *contents = &from->set.contents;
    bool has_summary = contents->places && summary_read(walk->db, walk->position.id, summary);
    for (const occurrence *found; (found = walk_next_occurrence(walk));) {
        uint64_t number = from->first_source + found->source;
        if (!source_list_ids(&to->draft->sources)[number] ||
            draft_origin(to->draft, number)->is_replayed)
            continue;
        bool is_brief = to->draft->writes_briefly && found->game &&
                        catalog_source(contents, found->source)->stores_games;
        if (!is_brief && !walk_complete_place(walk))
            break;
        occurrence moved = *found;
        moved.source = number;
        moved.counts_move &= !has_summary;
        if ((moved.is_brief = is_brief))
            moved.label.size = 0;
        deliver(to, &moved);
    }
    if (has_summary)
        deliver(to,
                (occurrence[]){summary_as_unlisted(summary, walk->position.count - walk->records)});
    return has_summary ? walk->position.count : walk->records;
}

/* Copies the positions whose hashes are in a range to a sorter or, where that is NULL, to the
 * partitions. */
static void copy_range(index_draft *draft, held_index *from, index_reader *through,
                       hash_range range, size_t worker, sorter *into) {
    uint64_t records = 0;
    position_summary summary = {0};
    char padded[KEY_ROOM + BUFFER_SLACK] = {0};
    index_walk walk;
    walk_begin(&walk, through, range, WALK_OCCURRENCES | WALK_BY_HASH);
    for (const stored_position *position; (position = walk_next_position(&walk));) {
        int64_t hash = hash_of(position->key);
        if (hash < range.first || hash > range.last)
            continue;
        board_key room = {0};
        char *end = span_copy(padded, position->key);
        *end = '\0';
        if (!job_kernel(draft->job)->key_from_text(span_between(padded, end), &room))
            database_damaged(walk.db, "position %016" PRIx64 " has no valid key",
                             (uint64_t)position->id);
        records += copy_position(
            &(destination){draft, worker, into, hash, from->first_order, board_key_span(&room)},
            from, &walk, &summary);
    }
    walk_end(&walk);
    buffer_free(&summary.moves);
    from->records_read += records;
}

static bool load_range(void *context, size_t worker, size_t part, sorter *into) {
    index_draft *draft = context;
    const partitions *scattered = &draft->groups.scattered;
    for (held_index *each = draft->held; each < draft->held + draft->held_count; each++)
        if (each->walkers)
            copy_range(draft, each, &each->walkers[worker].reader,
                       hash_part_range(part, scattered->count), worker, into);
    return !failed(into->error) && partitions_load(scattered, part, into);
}

static bool copy_names_and_rejects(index_draft *draft, held_index *from) {
    uint64_t own_shard = draft->job->options.shard;
    const catalog *contents = &from->set.contents;
    database *db;
    for (size_t shard = 0;
         shard < from->set.shards && (db = index_reader_shard(&from->set.reader, shard)); shard++) {
        /* A name that is appended replaces the old one. */
        for (row_cursor names = rows_of(db, contents, NAME_ROWS); rows_next(&names);)
            opening_names_add(&draft->names, draft->job,
                              APPENDED_ORDER + draft->names.directory.size, names.row);
        if (shard > 0 || (own_shard != NO_SHARD && own_shard > 0))
            continue;
        for (row_cursor rejects = rows_of(db, contents, REJECT_ROWS); rows_next(&rejects);)
            reject_log_add(
                &draft->held_rejects,
                &(stored_reject){(uint64_t)rejects.row[REJECT_SOURCE].number + from->first_source,
                                 (uint64_t)rejects.row[REJECT_LINE].number,
                                 rejects.row[REJECT_CODE].bytes, rejects.row[REJECT_MESSAGE].bytes,
                                 rejects.row[REJECT_TEXT].bytes});
    }
    return !failed(&draft->job->error);
}

bool held_take_rest(index_draft *draft, held_index *from, bool may_stay_open) {
    fendex_job *job = draft->job;
    size_t shards = job->options.shard == NO_SHARD ? 1 : job->options.shards;
    if (!settle_sources(draft, from) || !copy_names_and_rejects(draft, from))
        return false;
    draft->groups.load = load_range;
    draft->groups.load_context = draft;
    if (from->gives_rows && may_stay_open &&
        from->set.contents.totals.records / shards >= STREAMED_RECORDS_MIN)
        return (from->walkers = index_walkers_new(job, &from->set));
    if (from->gives_rows)
        copy_range(draft, from, &from->set.reader,
                   hash_part_range(shards > 1 ? job->options.shard : 0, shards),
                   (size_t)(from - draft->held) % job->options.threads, NULL);
    index_reader_close(&from->set.reader);
    return !failed(&job->error);
}

bool held_close(index_draft *draft) {
    for (held_index *each = draft->held; draft->held_count; draft->held_count--, each++) {
        uint64_t stated = each->set.contents.totals.records;
        if (each->gives_rows && each->records_read != stated &&
            draft->job->options.shard == NO_SHARD)
            fail(&draft->job->error, FENDEX_BAD_INDEX,
                 "%s is damaged: %" PRIu64 " of its %" PRIu64 " records can be read; run verify",
                 each->set.path, (uint64_t)each->records_read, stated);
        index_walkers_free(each->walkers);
        index_set_close(&each->set);
    }
    free(draft->held);
    draft->held = NULL;
    return !draft->job || !failed(&draft->job->error);
}
