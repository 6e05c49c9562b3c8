#include "index/build/draft.h"

#include "index/store/bulk.h"
#include "index/store/sql_writer.h"
#include "io/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

bool fail_has_min_count(failure *error, const char *path) {
    return fail(error, FENDEX_BAD_USAGE,
                "%s was made with --min-count, and so cannot grow or merge; build it again from "
                "all its inputs",
                path);
}

static const char *conflict_of(const fendex_job *job) {
    const job_options *options = &job->options;
    if (!options->output || path_descriptor(options->output, STDOUT_FILENO) >= 0)
        return "name a file for the index with -o";
    if (job->target.error)
        return "this job already holds an index; commit it before building another";
    if (options->append && (options->force || options->shards))
        return "--append does not go with --force or --shards";
    if (options->shard != NO_SHARD && options->shard >= options->shards)
        return "--shard must be less than --shards";
    if (options->replace && !options->append)
        return "--replace goes with --append; --force replaces a whole index";
    if (options->only_new && !options->append)
        return "--only-new goes with --append; dedup removes the repeats within files";
    if (options->slice && options->append)
        return "--slice does not go with --append; index each slice alone, and merge them";
    return NULL;
}

bool draft_open_target(index_draft *draft) {
    fendex_job *job = draft->job;
    const job_options *options = &job->options;
    const char *path = options->output;
    const char *conflict = conflict_of(job);
    if (conflict)
        return fail(&job->error, FENDEX_BAD_USAGE, "%s", conflict);
    if (!job_check_output(job, path))
        return false;
    job->target = (index_target){&job->error, options->is_part || options->shard != NO_SHARD};
    if (options->append && !target_wait_turn(&job->target, path))
        return false;
    if (!options->append || access(path, F_OK) != 0) {
        draft->contents.min_count = options->min_count > 1 ? options->min_count : 0;
        draft->contents.places = options->places;
        return target_create(&job->target, path, options->shard == NO_SHARD ? options->shards : 0,
                             options->force);
    }
    if (is_folder(path))
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "--append cannot add to shards; index the new input alone, and merge the two");
    if (!database_open(&job->target.appended, path, FOR_WRITING, &job->error) ||
        !catalog_read(&draft->contents, &job->target.appended))
        return false;
    if (draft->contents.shards)
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "%s is one shard of an index, and cannot grow alone", path);
    if (draft->contents.min_count && input_count(&job->inputs))
        return fail_has_min_count(&job->error, path);
    if (options->min_count > 1 || (options->places && options->places != draft->contents.places))
        return fail(
            &job->error, FENDEX_BAD_USAGE,
            "--append cannot change the --min-count or --places of %s; merge can, into a new index",
            path);
    if (options->replace && draft->contents.places)
        return fail(
            &job->error, FENDEX_BAD_USAGE,
            "%s was made with --places, and no longer knows all that a file gave; build it again",
            path);
    if (!job_adopt_rules(job, &draft->contents.rules, path, true) ||
        !source_list_hold(&draft->sources))
        return false;
    if (options->as_is && !options->only_new)
        return true;
    return (options->replace || options->only_new || growth_init(&draft->grown)) &&
           (!knows_by_games(options) || known_games_init(&draft->known, &draft->grown));
}

/* A game counts once for each position and move. Its occurrences of a position are neighbours. */
typedef struct {
    key_tracker position;
    uint64_t source;
    uint64_t game;
    size_t count;
    uint16_t moves[MOVES_MAX];
} counted_moves;

static bool is_counted(counted_moves *seen, const entry *of, const occurrence *next) {
    if (starts_new_key(&seen->position, of) || seen->game != next->game ||
        seen->source != next->source)
        seen->count = 0;
    seen->source = next->source;
    seen->game = next->game;
    for (size_t i = 0; i < seen->count; i++)
        if (seen->moves[i] == next->next)
            return true;
    if (seen->count < MOVES_MAX)
        seen->moves[seen->count++] = next->next;
    return false;
}

/* The next entry to be written, with its occurrence; NULL at the end. */
static ALWAYS_INLINE const entry *next_occurrence(const index_draft *draft, sorter *sorted,
                                                  counted_moves *seen, occurrence *found) {
    for (const entry *next; (next = sorter_next(sorted));) {
        occurrence_unpack(entry_payload(next), found);
        if (found->kind == OCCURRENCE_UNLISTED)
            return next;
        found->source = source_list_ids(&draft->sources)[found->source];
        if (found->counts_move && is_counted(seen, next, found))
            found->counts_move = false;
        if (found->source && (is_record(found) || found->counts_move))
            return next;
    }
    return NULL;
}

typedef struct {
    index_draft *draft;
    bulk_writer writer;
    bulk_segment *segments;
    size_t first_part;
} file_plan;

typedef struct {
    bulk_segment *segment;
    key_tracker position;
    char room[KEY_ROOM];
} thinned_position;

static bool write_thinned(void *context, const occurrence *found) {
    thinned_position *of = context;
    return bulk_segment_add(of->segment, of->position.hash,
                            board_key_text((const board_key *)of->position.key, of->room), found,
                            true);
}

static void write_thinned_partition(const index_draft *draft, bulk_segment *segment,
                                    sorter *sorted) {
    failure *error = &draft->job->error;
    thinned_position current = {segment};
    thinner thinning = {draft->contents.min_count, draft->contents.places, write_thinned, &current};
    counted_moves seen = {0};
    occurrence found;
    for (const entry *next;
         !failed(error) && (next = next_occurrence(draft, sorted, &seen, &found));) {
        if (!has_tracked_key(&current.position, next)) {
            thinner_end_position(&thinning, error);
            starts_new_key(&current.position, next);
        }
        thinner_add(&thinning, &found, error);
    }
    if (thinner_end_position(&thinning, error))
        bulk_segment_end(segment);
    thinner_free(&thinning);
}

static void write_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    file_plan *plan = context;
    bulk_segment *segment = &plan->segments[worker];
    segment->run.limit = MAX(plan->draft->groups.worker_memory, MIB);
    bulk_segment_begin(segment, &plan->writer, part - plan->first_part,
                       hash_part_range(part, plan->draft->groups.scattered.count));
    if (catalog_is_thinned(&plan->draft->contents)) {
        write_thinned_partition(plan->draft, segment, sorted);
        return;
    }
    counted_moves seen = {0};
    occurrence found;
    char room[KEY_ROOM];
    const kernel *simd = job_kernel(plan->draft->job);
    for (const entry *next; (next = next_occurrence(plan->draft, sorted, &seen, &found));)
        if (!bulk_segment_add(segment, next->sort_code, simd->key_text(entry_board_key(next), room),
                              &found, sorter_may_repeat(sorted, next)))
            return;
    bulk_segment_end(segment);
}

static bool next_game(void *context, int64_t *id, span *row) {
    index_draft *draft = context;
    for (const entry *next; (next = sorter_next(&draft->games.workers[0].entries));) {
        uint64_t source_id = source_list_ids(&draft->sources)[next->order];
        *id = game_id(source_id, (uint32_t)next->sort_code);
        *row = entry_payload(next);
        if (growth_adds_game(&draft->grown, next->order, next->sort_code) &&
            !known_games_has(&draft->known, next->sort_code))
            return true;
    }
    return false;
}

/* What belongs to no position stands in the first shard. */
static other_rows others_for(index_draft *draft, size_t shard) {
    other_rows others = {
        .source_ids = source_list_ids(&draft->sources),
        .names = opening_names_feed(&draft->names,
                                    hash_part_range(shard, MAX(draft->job->options.shards, 1)))};
    sorter *games = &draft->games.workers[0].entries;
    if (shard == 0 && grouping_close(&draft->games) &&
        partitions_load(&draft->games.scattered, 0, games) && sorter_sort(games))
        others.games = (row_feed){next_game, draft};
    others.rejects = shard == 0 ? &draft->rejects : NULL;
    return others;
}

static bool write_file(index_draft *draft, int fd, size_t shard) {
    fendex_job *job = draft->job;
    size_t parts = draft->parts_per_shard;
    file_plan plan = {.draft = draft, .first_part = shard * parts};
    draft->contents.shard = shard;
    plan.segments = WORKER_POOL(bulk_segment, job);
    if (plan.segments &&
        bulk_begin(&plan.writer, fd, job->options.output, &draft->contents, &job->error)) {
        if (grouping_visit(&draft->groups, plan.first_part, parts, job->options.threads,
                           write_partition, &plan))
            bulk_finish(&plan.writer, (other_rows[]){others_for(draft, shard)});
        /* A shard is built without knowing its neighbour, so it may not take ids from it. */
        hash_range own = hash_part_range(shard, MAX(job->options.shards, 1));
        if (plan.writer.next_id > own.last && plan.writer.next_id - 1 != own.last)
            fail_ids_exhausted(&job->error);
    }
    for (EACH_WORKER(bulk_segment, own, plan.segments))
        bulk_segment_free(own);
    worker_pool_free(plan.segments);
    bulk_free(&plan.writer);
    return !failed(&job->error);
}

static bool write_new(index_draft *draft) {
    fendex_job *job = draft->job;
    const job_options *options = &job->options;
    draft->contents.shards = options->shards;
    draft->contents.build = catalog_build_id(&draft->contents);
    if (options->shard != NO_SHARD)
        return write_file(draft, job->target.files[0].fd, options->shard);
    tally all = {0};
    for (size_t shard = 0; shard < MAX(options->shards, 1); shard++) {
        if (!write_file(draft, job->target.files[shard].fd, shard))
            return false;
        tally_add(&all, &draft->contents.totals);
    }
    draft->contents.totals = all;
    char room[MANIFEST_ROOM];
    return !options->shards ||
           file_write(job->target.files[options->shards].fd,
                      manifest_text(options->shards, draft->contents.build, room), 0,
                      job->target.folder.path, &job->error);
}

/* Rows come in order, so a cache only spaces out the syncs of the journal. */
#define APPEND_CACHE_MAX (32 * MIB)

typedef struct {
    index_draft *draft;
    sql_writer writer;
    key_tracker asked; /* for --only-new: the last position that was looked for, and the answer */
    bool was_held;
    bool leaves_out; /* any record of a source that it adds */
} append_plan;

/* A position is looked for at its first occurrence, before any of them is written. */
static bool is_known(append_plan *plan, const entry *of, span key, const occurrence *found) {
    index_draft *draft = plan->draft;
    const job_options *options = &draft->job->options;
    ranked_position stored;
    occurrence as_read;
    occurrence_unpack(entry_payload(of), &as_read);
    const held_part *part = growth_part(&draft->grown, as_read.source);
    if (part && of->order < part->next_order)
        return true;
    if (options->only_new && starts_new_key(&plan->asked, of))
        plan->was_held = rows_find(plan->writer.db, of->sort_code, key, &stored) && stored.count;
    source_info *from = catalog_source(&draft->contents, found->source);
    bool is_game = found->game && from->stores_games;
    int64_t id = game_id(as_read.source, found->game);
    if (is_game && knows_by_games(options) ? !known_games_has(&draft->known, id) : !plan->was_held)
        return false;
    if (is_game && !knows_by_games(options))
        BUFFER_PUSH(&draft->known.ids, &id);
    draft->known_records += !is_game;
    from->counts.records -= is_record(found);
    return true;
}

static bool find_known_games(index_draft *draft) {
    fendex_job *job = draft->job;
    if (draft->known.job && !known_games_find(&draft->known, &job->target.appended))
        return false;
    return !draft->known.shorter.size || !draft->contents.places ||
           fail(&job->error, FENDEX_BAD_USAGE,
                "a new game continues one that %s has, and an index made with --places cannot take "
                "that out; --only-new keeps the old game, and --as-is both",
                job->options.output);
}

static void append_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)worker, (void)part;
    append_plan *plan = context;
    counted_moves seen = {0};
    occurrence found;
    char room[KEY_ROOM];
    for (const entry *next; (next = next_occurrence(plan->draft, sorted, &seen, &found));) {
        span key = job_kernel(plan->draft->job)->key_text(entry_board_key(next), room);
        if (!(plan->leaves_out && is_known(plan, next, key, &found)) &&
            !sql_writer_add(&plan->writer, next->sort_code, key, &found))
            return;
    }
}

static bool add_rows(append_plan *plan) {
    index_draft *draft = plan->draft;
    failure *error = &draft->job->error;
    size_t count = source_list_count(&draft->sources);
    uint64_t *rejects_held = allocate(count + 1, sizeof *rejects_held, error);
    plan->leaves_out = draft->job->options.only_new || draft->known.ids.size;
    for (size_t number = 1; rejects_held && number <= count; number++) {
        const held_part *part = growth_part(&draft->grown, number);
        rejects_held[number] = part ? part->counts.rejected : 0;
        plan->leaves_out |= part != NULL;
    }
    if (rejects_held &&
        grouping_visit(&draft->groups, 0, draft->groups.scattered.count, 1, append_partition,
                       plan) &&
        known_games_sort(&draft->known, error)) {
        other_rows others = others_for(draft, 0);
        others.rejects_held = rejects_held;
        sql_writer_finish(&plan->writer, &others);
    }
    free(rejects_held);
    return !failed(error);
}

static bool write_appended(index_draft *draft) {
    database *db = &draft->job->target.appended;
    const char *tmp = draft->job->options.tmp;
    append_plan plan = {draft, {.db = db, .contents = &draft->contents}};
    if (!find_known_games(draft))
        return false;
    database_limit_cache(db, MIN(draft->groups.worker_memory, APPEND_CACHE_MAX));
    bool has_news = draft->sources.held < catalog_source_count(&draft->contents) ||
                    draft->names.directory.size || draft->retired;
    if (has_news && db->version < NEWEST_VERSION)
        job_notice(draft->job, false,
                   "%s moves to format version %d; its earlier games stay unstored until it is "
                   "built again",
                   db->path, NEWEST_VERSION);
    uint64_t displaced = 0;
    bool done = !has_news ||
                (database_exclude_readers(db) && schema_upgrade(db) &&
                 (!draft->retired || sql_writer_remove_sources(&plan.writer, tmp)) &&
                 sql_writer_remove_games(&plan.writer, &draft->known.shorter, tmp, &displaced));
    draft->known_records += displaced;
    uint64_t records_before = draft->contents.totals.records;
    done = done &&
           (!has_news ||
            (add_rows(&plan) &&
             catalog_write_sources(&draft->contents, displaced ? 1 : draft->sources.held + 1, db) &&
             catalog_write_totals(&draft->contents, db)));
    sql_writer_free(&plan.writer);
    job_summarize_index(draft->job, &draft->contents);
    job_set_total(draft->job, "appended", draft->contents.totals.records - records_before);
    return done;
}

bool draft_write(index_draft *draft) {
    if (!grouping_close(&draft->groups))
        return false;
    bool appends = draft->job->target.appended.connection;
    bool done = appends ? write_appended(draft) : write_new(draft);
    if (appends || draft->job->options.only_new)
        job_set_total(draft->job, "known",
                      draft->known_records + BUFFER_COUNT(int64_t, &draft->known.ids));
    if (appends)
        return done;
    job_summarize_index(draft->job, &draft->contents);
    if (draft->contents.min_count && draft->job->options.shard == NO_SHARD)
        job_set_total(draft->job, "rare",
                      catalog_counts(&draft->contents).records - draft->contents.totals.records);
    return done;
}
