#include "index/build/outflow.h"
#include "index/store/bulk.h"
#include "index/store/thinning.h"
#include "io/path.h"

#include <stdlib.h>
#include <unistd.h>

/* Pages are written in order, so a cache only spaces out the syncs of the journal. */
#define COPY_CACHE_MAX (64 * MIB)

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
    job->target = (index_target){&job->error, options->is_part || options->shard != NO_SHARD,
                                 .cache = MIN(job_budget(job, FOR_ONLY_PART), COPY_CACHE_MAX)};
    if (options->append && !target_wait_turn(&job->target, path))
        return false;
    if (!options->append || access(path, F_OK) != 0) {
        draft->contents.min_count = options->min_count > 1 ? options->min_count : 0;
        draft->contents.places = options->places == UNLIMITED ? 0 : options->places;
        draft->contents.is_bare = !options->places;
        return target_create(&job->target, path, options->shard == NO_SHARD ? options->shards : 0,
                             options->force);
    }
    return draft_open_held(draft, path);
}

typedef struct {
    index_draft *draft;
    bulk_writer writer;
    bulk_segment *segments;
    size_t first_part;
} file_plan;

typedef struct {
    bulk_segment *segment;
    const kernel *simd;
    key_tracker position;
    span text; /* of its key, once that is needed */
    char room[KEY_ROOM];
} thinned_position;

static bool write_thinned(void *context, const occurrence *found) {
    thinned_position *of = context;
    if (!of->text.size)
        of->text = of->simd->key_text((const board_key *)of->position.key, of->room);
    return bulk_segment_add(of->segment, of->position.hash, of->text, found, true);
}

static void write_thinned_partition(outflow *from, bulk_segment *segment) {
    const catalog *contents = &from->draft->contents;
    failure *error = &from->draft->job->error;
    thinned_position current = {segment, job_kernel(from->draft->job)};
    thinner thinning = {contents->min_count,
                        catalog_caps_places(contents) ? contents->places : UNLIMITED, write_thinned,
                        &current};
    occurrence found;
    for (const entry *next; !failed(error) && (next = outflow_next(from, &found));) {
        if (!has_tracked_key(&current.position, next)) {
            thinner_end_position(&thinning, error);
            starts_new_key(&current.position, next);
            current.text.size = 0;
        }
        thinner_add(&thinning, &found, error);
    }
    if (thinner_end_position(&thinning, error))
        bulk_segment_end(segment);
    thinner_free(&thinning);
}

static bulk_segment *begin_segment(file_plan *plan, size_t worker, size_t number,
                                   hash_range range) {
    bulk_segment *segment = &plan->segments[worker];
    segment->run.limit = MAX(plan->draft->groups.worker_memory, MIB);
    bulk_segment_begin(segment, &plan->writer, number, range);
    return segment;
}

static void write_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    file_plan *plan = context;
    bulk_segment *segment =
        begin_segment(plan, worker, part - plan->first_part,
                      hash_part_range(part, plan->draft->groups.scattered.count));
    outflow from = {plan->draft, sorted};
    if (catalog_is_thinned(&plan->draft->contents)) {
        write_thinned_partition(&from, segment);
        return;
    }
    occurrence found;
    char room[KEY_ROOM];
    const kernel *simd = job_kernel(plan->draft->job);
    for (const entry *next; (next = outflow_next(&from, &found));)
        if (!bulk_segment_add(segment, next->sort_code, simd->key_text(entry_board_key(next), room),
                              &found, sorter_may_repeat(sorted, next)))
            return;
    bulk_segment_end(segment);
}

static void write_games(void *context, size_t worker, size_t task) {
    file_plan *plan = context;
    const index_draft *draft = plan->draft;
    bulk_segment *segment = begin_segment(plan, worker, draft->parts_per_shard + task, ALL_HASHES);
    for (game_cursor games = game_cursor_at(&draft->games, worker, task);
         game_cursor_next(&games);) {
        game_fate decided = draft_fate(draft, games.head.id);
        if (decided <= GAME_IS_COPY &&
            !bulk_segment_add_game(segment, decided, draft_final_id(draft, games.head.id),
                                   games.record))
            return;
    }
    bulk_segment_end(segment);
}

other_rows draft_other_rows(index_draft *draft, size_t shard) {
    size_t count = source_list_count(&draft->sources);
    other_rows others = {
        shard == 0 ? &draft->rejects : NULL, shard == 0 ? &draft->held_rejects : NULL,
        source_list_ids(&draft->sources),
        allocate(count + 1, sizeof *others.rejects_held, &draft->job->error),
        opening_names_feed(&draft->names,
                           hash_part_range(shard, MAX(draft->job->options.shards, 1)))};
    for (size_t number = 1; others.rejects_held && number <= count; number++) {
        const held_part *part = growth_part(&draft->grown, number);
        others.rejects_held[number] = part ? part->counts.rejected : 0;
    }
    return others;
}

bool draft_write_file(index_draft *draft, int fd, size_t shard) {
    fendex_job *job = draft->job;
    size_t parts = draft->parts_per_shard;
    file_plan plan = {.draft = draft, .first_part = shard * parts};
    size_t game_tasks =
        shard == 0 && !draft->contents.is_bare ? game_store_tasks(&draft->games) : 0;
    draft->contents.shard = shard;
    plan.segments = WORKER_POOL(bulk_segment, job);
    if (plan.segments &&
        bulk_begin(&plan.writer, fd, job->target.error ? job->options.output : "a temporary index",
                   &draft->contents, &job->error)) {
        plan.writer.file.is_temporary = !job->target.file_count;
        other_rows others = draft_other_rows(draft, shard);
        if (grouping_visit(&draft->groups, plan.first_part, parts,
                           job->options.only_new ? 1 : job->options.threads, write_partition,
                           &plan) &&
            draft_sort_verdicts(draft) &&
            workers_for(job->options.threads, game_tasks, write_games, &plan, &job->error))
            bulk_finish(&plan.writer, &others);
        free(others.rejects_held);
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

static bool write_files(index_draft *draft) {
    fendex_job *job = draft->job;
    const job_options *options = &job->options;
    for (EACH_ITEM(source_info, each, &draft->contents.sources))
        each->stores_games &= !draft->contents.is_bare;
    draft->contents.shards = options->shards;
    draft->contents.build = catalog_build_id(&draft->contents);
    if (options->shard != NO_SHARD)
        return draft_write_file(draft, job->target.files[0].fd, options->shard);
    tally all = {0};
    for (size_t shard = 0; shard < MAX(options->shards, 1); shard++) {
        if (!draft_write_file(draft, job->target.files[shard].fd, shard))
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

void draft_set_totals(const index_draft *draft) {
    fendex_job *job = draft->job;
    job_summarize_index(job, &draft->contents);
    if (draft->known || job->options.append)
        job_set_total(job, "known", draft->known);
    if (draft->contents.min_count && job->options.shard == NO_SHARD)
        job_set_total(job, "rare",
                      catalog_counts(&draft->contents).records - draft->contents.totals.records);
}

bool draft_write_new(index_draft *draft) {
    bool done = draft_find_copies(draft) && draft_settle_counts(draft) && draft_replay(draft) &&
                write_files(draft);
    draft_set_totals(draft);
    return done;
}
