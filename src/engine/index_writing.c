#include "engine/index_writing.h"

#include "store/bulk.h"
#include "store/sql_writer.h"

#include <stdlib.h>
#include <unistd.h>

/* Enough partitions in a shard that is built alone to keep its workers busy. */
#define LONE_SHARD_PARTS_MIN 32
#define PATH_CHAINS 32768

typedef struct {
    uint64_t source_id;
    uint64_t slice;
} held_slice;

static size_t parts_per_shard(const job_options *options) {
    size_t shards = MAX(options->shards, 1);
    size_t parts = (PARTITIONS + shards - 1) / shards;
    return options->shard == NO_SHARD ? parts : MAX(parts, LONE_SHARD_PARTS_MIN);
}

bool draft_init(index_draft *draft, fendex_job *job) {
    *draft = (index_draft){.job = job};
    if (!job_prepare(job))
        return false;
    draft->rejects = spill_new(job->options.tmp, &job->error);
    BUFFER_PUSH(&draft->source_ids, &(uint64_t){0});
    size_t parts = parts_per_shard(&job->options) * MAX(job->options.shards, 1);
    draft->last_in_chain = allocate(PATH_CHAINS, sizeof *draft->last_in_chain, &job->error);
    return draft->last_in_chain && buffer_ok(&draft->source_ids, &job->error) &&
           grouping_init(&draft->groups, job, parts, job_budget(job));
}

/* Chains the sources by path, so that a folder of many files takes no quadratic time. */
static size_t path_chain(const char *path) {
    return (uint64_t)hash_of(span_of(path)) % PATH_CHAINS;
}

static bool chain_new_sources(index_draft *draft) {
    for (uint64_t id = BUFFER_COUNT(uint64_t, &draft->earlier_in_chain) + 1;
         id <= catalog_source_count(&draft->contents); id++) {
        uint64_t *last =
            &draft->last_in_chain[path_chain(catalog_source(&draft->contents, id)->path)];
        BUFFER_PUSH(&draft->earlier_in_chain, last);
        *last = id;
    }
    return buffer_ok(&draft->earlier_in_chain, &draft->job->error);
}

static uint64_t find_source(const index_draft *draft, const source_info *wanted, bool *holds_path) {
    for (uint64_t id = draft->last_in_chain[path_chain(wanted->path)]; id;
         id = BUFFER_ITEMS(uint64_t, &draft->earlier_in_chain)[id - 1]) {
        const source_info *held = catalog_source(&draft->contents, id);
        if (strcmp(held->path, wanted->path) != 0)
            continue;
        *holds_path = true;
        if (strcmp(held->digest, wanted->digest) == 0)
            return id;
    }
    return 0;
}

static bool is_new_slice(const index_draft *draft, uint64_t id, uint64_t slice) {
    bool is_sliced = false;
    for (size_t i = 0; i < BUFFER_COUNT(held_slice, &draft->slices); i++) {
        const held_slice *held = &BUFFER_ITEMS(held_slice, &draft->slices)[i];
        if (held->source_id == id && held->slice == slice)
            return false;
        is_sliced |= held->source_id == id;
    }
    return slice && is_sliced;
}

bool draft_add_source(index_draft *draft, const source_info *added) {
    failure *error = &draft->job->error;
    if (!chain_new_sources(draft))
        return false;
    bool holds_path = false;
    uint64_t id = find_source(draft, added, &holds_path);
    if (!id) {
        if (holds_path && strcmp(added->path, "-") != 0)
            job_notice(draft->job, true,
                       "%s is already in the index, with other content; records that both versions "
                       "have now count twice",
                       added->path);
        if (!catalog_add_source(&draft->contents, added, error))
            return false;
        id = catalog_source_count(&draft->contents);
    } else if (is_new_slice(draft, id, added->slice)) {
        source_counts_add(&catalog_source(&draft->contents, id)->counts, &added->counts);
        catalog_source(&draft->contents, id)->slice = 0;
    } else {
        job_notice(draft->job, true, "%s is already in the index, with the same content; skipped",
                   added->path);
        id = 0;
    }
    if (id && added->slice)
        BUFFER_PUSH(&draft->slices, (&(held_slice){id, added->slice}));
    BUFFER_PUSH(&draft->source_ids, &id);
    return buffer_ok(&draft->slices, error) && buffer_ok(&draft->source_ids, error);
}

bool draft_open_target(index_draft *draft) {
    fendex_job *job = draft->job;
    const job_options *options = &job->options;
    const char *path = options->output;
    if (!path || strcmp(path, "-") == 0)
        return fail(&job->error, FENDEX_BAD_USAGE, "name a file for the index with -o");
    if (options->append && (options->force || options->shards))
        return fail(&job->error, FENDEX_BAD_USAGE, "--append does not go with --force or --shards");
    if (options->shard != NO_SHARD && options->shard >= options->shards)
        return fail(&job->error, FENDEX_BAD_USAGE, "--shard must be less than --shards");
    if (!job_check_output(job, path))
        return false;
    if (!options->append || access(path, F_OK) != 0)
        return target_create(&job->target, path, options->shard == NO_SHARD ? options->shards : 0,
                             options->force, &job->error);
    if (!target_append(&job->target, path, &job->error) ||
        !catalog_read(&draft->contents, &job->target.appended))
        return false;
    if (draft->contents.shards)
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "%s is one shard of an index, and cannot grow alone", path);
    return job_adopt_rules(job, &draft->contents.rules, path, true);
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
    uint16_t played = (uint16_t)(next->step >> STEP_MOVE_SHIFT);
    for (size_t i = 0; i < seen->count; i++)
        if (seen->moves[i] == played)
            return true;
    if (seen->count < MOVES_MAX)
        seen->moves[seen->count++] = played;
    return false;
}

/* The next entry to be written, with its occurrence; NULL at the end. */
static ALWAYS_INLINE const entry *next_occurrence(const index_draft *draft, sorter *sorted,
                                                  counted_moves *seen, occurrence *found) {
    for (const entry *next; (next = sorter_next(sorted));) {
        *found = occurrence_unpack(entry_payload(next));
        found->source = draft_source_id(draft, found->source);
        if ((found->step & STEP_COUNTS_MOVE) && is_counted(seen, next, found))
            found->step &= STEP_PLAYED;
        if (found->source && (found->line || (found->step & STEP_COUNTS_MOVE)))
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

static void write_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    file_plan *plan = context;
    bulk_segment *segment = &plan->segments[worker];
    segment->run.limit = MAX(plan->draft->groups.worker_memory, MIB);
    bulk_segment_begin(segment, &plan->writer, part - plan->first_part,
                       hash_part_range(part, plan->draft->groups.scattered.count));
    counted_moves seen = {0};
    occurrence found;
    for (const entry *next; (next = next_occurrence(plan->draft, sorted, &seen, &found));)
        if (!bulk_segment_add(segment, next->hash, entry_key(next), &found,
                              sorter_may_repeat(sorted, next)))
            return;
    bulk_segment_end(segment);
}

static bool write_file(index_draft *draft, int fd, size_t shard, bool duplicates_only) {
    fendex_job *job = draft->job;
    size_t parts = parts_per_shard(&job->options);
    bool is_scratch = job->target.file_count == 0;
    const char *name = is_scratch ? "a temporary file" : job->options.output;
    file_plan plan = {.draft = draft, .first_part = shard * parts};
    draft->contents.shard = shard;
    plan.segments = allocate(job->options.threads, sizeof *plan.segments, &job->error);
    if (plan.segments && bulk_begin(&plan.writer, fd, name, &draft->contents, &job->error)) {
        plan.writer.duplicates_only = duplicates_only;
        plan.writer.file.is_durable = !is_scratch;
        if (grouping_visit(&draft->groups, plan.first_part, parts, job->options.threads,
                           write_partition, &plan))
            bulk_finish(&plan.writer, shard == 0 && !is_scratch ? &draft->rejects : NULL,
                        BUFFER_ITEMS(uint64_t, &draft->source_ids));
        /* A shard is built without knowing its neighbour, so it may not take ids from it. */
        hash_range own = hash_part_range(shard, MAX(job->options.shards, 1));
        if (plan.writer.next_id > own.last && plan.writer.next_id - 1 != own.last)
            fail_ids_exhausted(&job->error);
    }
    for (size_t i = 0; plan.segments && i < job->options.threads; i++)
        bulk_segment_free(&plan.segments[i]);
    free(plan.segments);
    bulk_free(&plan.writer);
    return !failed(&job->error);
}

static bool write_new(index_draft *draft) {
    fendex_job *job = draft->job;
    const job_options *options = &job->options;
    draft->contents.shards = options->shards;
    draft->contents.build = catalog_build_id(&draft->contents);
    if (options->shard != NO_SHARD)
        return write_file(draft, job->target.files[0].fd, options->shard, false);
    tally all = {0};
    for (size_t shard = 0; shard < MAX(options->shards, 1); shard++) {
        if (!write_file(draft, job->target.files[shard].fd, shard, false))
            return false;
        tally_add(&all, &draft->contents.totals);
    }
    draft->contents.totals = all;
    return target_write_manifest(&job->target, &draft->contents);
}

typedef struct {
    index_draft *draft;
    sql_writer writer;
} append_plan;

static void append_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)worker, (void)part;
    append_plan *plan = context;
    counted_moves seen = {0};
    occurrence found;
    for (const entry *next; (next = next_occurrence(plan->draft, sorted, &seen, &found));)
        if (!sql_writer_add(&plan->writer, next->hash, entry_key(next), &found))
            return;
}

static bool write_appended(index_draft *draft) {
    database *db = &draft->job->target.appended;
    append_plan plan = {draft, {.db = db, .totals = &draft->contents.totals}};
    uint64_t first_new = catalog_source_count(&draft->contents) + 1;
    for (size_t number = BUFFER_COUNT(uint64_t, &draft->source_ids); number-- > 0;)
        first_new = draft_source_id(draft, number) ? draft_source_id(draft, number) : first_new;
    uint64_t records_before = draft->contents.totals.records;
    /* Readers go on until the changes outgrow this cache. */
    database_limit_cache(db, MIN(draft->groups.worker_memory, 256 * MIB));
    bool done = first_new > catalog_source_count(&draft->contents) ||
                (grouping_visit(&draft->groups, 0, draft->groups.scattered.count, 1,
                                append_partition, &plan) &&
                 sql_writer_finish(&plan.writer, &draft->rejects,
                                   BUFFER_ITEMS(uint64_t, &draft->source_ids)) &&
                 catalog_write_sources(&draft->contents, first_new, db) &&
                 catalog_write_totals(&draft->contents, db));
    source_counts counts = catalog_counts(&draft->contents);
    job_set_summary(draft->job, &draft->contents.totals, &counts);
    job_set_total(draft->job, "appended", draft->contents.totals.records - records_before);
    return done;
}

bool draft_write(index_draft *draft) {
    if (!grouping_close(&draft->groups))
        return false;
    if (draft->job->target.appended.connection)
        return write_appended(draft);
    bool done = write_new(draft);
    source_counts counts = catalog_counts(&draft->contents);
    job_set_summary(draft->job, &draft->contents.totals, &counts);
    return done;
}

bool draft_write_scratch(index_draft *draft, int fd, bool duplicates_only) {
    return grouping_close(&draft->groups) && write_file(draft, fd, 0, duplicates_only);
}

void draft_free(index_draft *draft) {
    grouping_free(&draft->groups);
    catalog_free(&draft->contents);
    spill_free(&draft->rejects);
    buffer_free(&draft->source_ids);
    buffer_free(&draft->slices);
    buffer_free(&draft->earlier_in_chain);
    free(draft->last_in_chain);
}
