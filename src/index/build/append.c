/* Adds a draft to an index that exists. A few rows go in through SQL. Any larger change, and any
 * that takes something out or is thinned, writes the index anew, and copies that over the old one
 * within the append's transaction. */
#include "index/build/outflow.h"
#include "index/store/sql_writer.h"
#include "io/path.h"

#include <stdlib.h>

/* A row through SQL costs about as much as this many in a rebuild. */
#define SQL_COST 16
#define SQL_RECORDS_ALWAYS 20000

bool draft_open_held(index_draft *draft, const char *path) {
    fendex_job *job = draft->job;
    const job_options *options = &job->options;
    const catalog *contents = &draft->contents;
    if (is_folder(path))
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "--append cannot add to shards; index the new input alone, and merge the two");
    if (!database_open(&job->target.appended, path, FOR_WRITING, &job->error) ||
        !catalog_read(&draft->contents, &job->target.appended))
        return false;
    if (contents->shards)
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "%s is one shard of an index, and cannot grow alone", path);
    if (contents->is_bare && input_count(&job->inputs))
        return fail_is_bare(&job->error, path);
    for (EACH_ITEM(source_info, each, &contents->sources))
        if (contents->min_count && input_count(&job->inputs) && !options->replace &&
            each->counts.records && !each->stores_games)
            return fail_has_other_records(&job->error, path);
    if ((options->min_count && options->min_count != MAX(contents->min_count, 1)) ||
        (options->places != UNLIMITED &&
         (options->places != contents->places || !catalog_caps_places(contents))))
        return fail(
            &job->error, FENDEX_BAD_USAGE,
            "--append cannot change the --min-count or --places of %s; merge can, into a new index",
            path);
    draft->groups.scattered.compresses = catalog_is_thinned(contents);
    return job_adopt_rules(job, &contents->rules, path, true) &&
           source_list_hold(&draft->sources) &&
           (options->as_is || options->replace || options->only_new || growth_init(&draft->grown));
}

/* A position is looked for at its first occurrence, before any of them is written. */
bool outflow_is_known(outflow *from, const entry *of, const occurrence *found) {
    index_draft *draft = from->draft;
    const job_options *options = &draft->job->options;
    const held_part *part = growth_part(&draft->grown, found->source);
    if (!options->only_new)
        return part && of->order < part->next_order;
    if (starts_new_key(&from->asked, of)) {
        char room[KEY_ROOM];
        ranked_position stored;
        from->was_held =
            from->held
                ? rows_find(from->held, of->sort_code,
                            job_kernel(draft->job)->key_text(entry_board_key(of), room), &stored) &&
                      stored.count
                : of->order < APPENDED_ORDER;
    }
    source_info *info =
        catalog_source(&draft->contents, source_list_ids(&draft->sources)[found->source]);
    bool is_game = found->game && info->stores_games;
    if (of->order < APPENDED_ORDER || !from->was_held || (is_game && knows_by_games(options)))
        return false;
    if (is_game)
        BUFFER_ADD(game_verdict, &draft->workers->verdicts, game_id(found->source, found->game),
                   .fate = GAME_IS_KNOWN);
    draft->known += is_record(found);
    info->counts.records -= is_record(found);
    return true;
}

/* ---- Through SQL ---- */

typedef struct {
    index_draft *draft;
    sql_writer writer;
} insertion;

static void insert_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)worker, (void)part;
    insertion *plan = context;
    outflow from = {plan->draft, sorted, .held = plan->writer.db};
    occurrence found;
    char room[KEY_ROOM];
    for (const entry *next; (next = outflow_next(&from, &found));)
        if (!sql_writer_add(&plan->writer, next->sort_code,
                            job_kernel(plan->draft->job)->key_text(entry_board_key(next), room),
                            &found))
            return;
}

static bool insert_games(index_draft *draft, database *db) {
    for (size_t task = 0; task < game_store_tasks(&draft->games); task++) {
        for (game_cursor games = game_cursor_at(&draft->games, 0, task);
             game_cursor_next(&games);) {
            game_fate decided = draft_fate(draft, games.head.id);
            game_cursor_row(&games);
            games.row[GAME_ID].number = draft_final_id(draft, games.head.id);
            if (decided <= GAME_IS_COPY)
                values_insert(db, (decided ? &COPY_TABLE : &GAME_TABLE)->insertion, games.row,
                              GAME_COLUMNS);
        }
    }
    return !failed(db->error);
}

static bool insert_draft(index_draft *draft) {
    index_target *target = &draft->job->target;
    database *db = &target->appended;
    insertion plan = {draft, {.db = db, .contents = &draft->contents}};
    other_rows others = draft_other_rows(draft, 0);
    bool done = held_close(draft) && grouping_close(&draft->groups);
    database_limit_cache(db, MIN(draft->groups.worker_memory, target->cache));
    done = done && database_exclude_readers(db) && schema_upgrade(db) &&
           grouping_visit(&draft->groups, 0, draft->groups.scattered.count, 1, insert_partition,
                          &plan) &&
           sql_writer_finish(&plan.writer, &others) && draft_sort_verdicts(draft) &&
           insert_games(draft, db) &&
           catalog_write_sources(&draft->contents,
                                 draft->changes_sources ? 1 : draft->sources.held + 1, db) &&
           catalog_write_totals(&draft->contents, db);
    sql_writer_free(&plan.writer);
    free(others.rejects_held);
    return done;
}

/* ---- By a rebuild ---- */

/* Pages are copied fastest, but would replace a user's own tables too. */
static bool copy_in(index_draft *draft, const char *rebuilt) {
    index_target *target = &draft->job->target;
    database *db = &target->appended;
    if (!database_exclude_readers(db))
        return false;
    database_limit_cache(db, target->cache);
    if (schema_is_all_ours(db))
        return database_connect(&target->finished, rebuilt, db->error);
    return schema_upgrade(db) && schema_take_rows(db, rebuilt);
}

static bool rebuild(index_draft *draft) {
    fendex_job *job = draft->job;
    pending_file file;
    bool done = pending_open_beside(&file, job->options.output, &job->error) &&
                draft_write_file(draft, file.fd, 0) && held_close(draft);
    grouping_free(&draft->groups);
    game_store_free(&draft->games);
    done = done && pending_take_hidden_name(&file, &job->error) && copy_in(draft, file.hidden_name);
    pending_discard(&file);
    return done;
}

/* ---- Which of the two ---- */

static uint64_t new_records(const index_draft *draft) {
    uint64_t records = 0;
    for (uint64_t id = draft->sources.held + 1; id <= catalog_source_count(&draft->contents); id++)
        records += catalog_source(&draft->contents, id)->counts.records;
    return records;
}

static held_index *open_held(index_draft *draft) {
    fendex_job *job = draft->job;
    held_index *held = draft->held = allocate(1, sizeof *held, &job->error);
    if (!held)
        return NULL;
    draft->held_count = 1;
    held->first_source = source_list_count(&draft->sources);
    for (uint64_t id = 1; id <= draft->sources.held; id++)
        source_list_number(&draft->sources, catalog_source(&draft->contents, id)->path[0] ? id : 0);
    return !failed(&job->error) && index_set_open(&held->set, job->options.output, &job->error)
               ? held
               : NULL;
}

/* Only the held games that start as a new one does are looked at. False also on failure. */
static bool only_adds(index_draft *draft, held_index *held) {
    sieve openings = {0};
    bool adds =
        !draft->games.count ||
        (draft_list_openings(draft, &openings, 2) && held_take_games(draft, held, &openings) &&
         draft_find_copies(draft) && !draft_changes_held_games(draft));
    sieve_free(&openings);
    game_store_drop_after(&draft->games, held->first_source);
    draft->verdicts.size = adds ? draft->verdicts.size : 0;
    return adds;
}

static bool add_draft(index_draft *draft) {
    uint64_t added = new_records(draft);
    held_index *held = open_held(draft);
    if (!held)
        return false;
    bool inserts = !draft->retired && !(added && catalog_is_thinned(&draft->contents)) &&
                   added <= MAX(draft->contents.totals.records / SQL_COST, SQL_RECORDS_ALWAYS) &&
                   only_adds(draft, held);
    draft->leaves_out_known = draft->job->options.only_new;
    for (uint64_t number = 1; number <= held->first_source; number++)
        draft->leaves_out_known |= growth_part(&draft->grown, number) != NULL;
    return (inserts || (held_take_games(draft, held, NULL) && held_take_rest(draft, held, true) &&
                        draft_find_copies(draft))) &&
           draft_settle_counts(draft) && draft_replay(draft) &&
           (inserts ? insert_draft : rebuild)(draft);
}

bool draft_append(index_draft *draft) {
    database *db = &draft->job->target.appended;
    bool has_news = draft->sources.held < catalog_source_count(&draft->contents) ||
                    draft->names.directory.size || draft->retired || draft->changes_sources;
    if (has_news && db->version < NEWEST_VERSION)
        job_notice(draft->job, false,
                   "%s moves to format version %d; its earlier games stay unstored until it is "
                   "built again",
                   db->path, NEWEST_VERSION);
    bool done = !has_news || add_draft(draft);
    draft_set_totals(draft);
    job_set_total(draft->job, "appended", new_records(draft));
    return done;
}
