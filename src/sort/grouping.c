#include "sort/grouping.h"

/* More records than this no longer sort within a core's cache. Each partition's blocks must still
 * be worth a write, though. */
#define PARTITION_RECORDS 64000
#define PARTITION_MEMORY_MIN (64 * KIB)
#define PARTITIONS_MAX 4096

bool grouping_init(grouping *groups, fendex_job *job, size_t parts, size_t memory) {
    *groups = (grouping){.job = job, .memory = memory};
    groups->workers = WORKER_POOL(group_worker, job);
    return partitions_init(&groups->scattered, parts, job->options.threads, memory / 4 * 3,
                           job->options.tmp, &job->error);
}

size_t grouping_parts_for(const fendex_job *job, size_t memory) {
    size_t parts = PARTITIONS;
    while (parts < PARTITIONS_MAX && job->likely_records / parts > PARTITION_RECORDS &&
           memory / job->options.threads / parts >= PARTITION_MEMORY_MIN)
        parts *= 2;
    return parts;
}

bool grouping_close(grouping *groups) {
    const job_options *options = &groups->job->options;
    if (groups->is_closed || failed(&groups->job->error))
        return !failed(&groups->job->error);
    groups->is_closed = true;
    size_t held = partitions_close(&groups->scattered);
    size_t share = (groups->memory - MIN(held, groups->memory / 4 * 3)) / options->threads;
    groups->worker_memory = share / 3;
    for (EACH_WORKER(group_worker, own, groups->workers))
        own->entries = sorter_new(MAX(share / 2, 2 * HUGE_PAGE), options->tmp, &groups->job->error);
    return !failed(&groups->job->error);
}

int64_t code_by_text(const void *simd, const entry *of) {
    char room[KEY_ROOM];
    return hash_of(((const kernel *)simd)->key_text(entry_board_key(of), room));
}

typedef struct {
    grouping *groups;
    size_t first;
    partition_fn *visit;
    void *context;
} visit_plan;

static void visit_partition(void *context, size_t worker, size_t task) {
    const visit_plan *plan = context;
    grouping *groups = plan->groups;
    size_t part = plan->first + task;
    sorter *entries = &groups->workers[worker].entries;
    sorter_reset(entries);
    entries->keys = groups->keys;
    bool loaded = groups->load ? groups->load(groups->load_context, worker, part, entries)
                               : partitions_load(&groups->scattered, part, entries);
    if (loaded && sorter_sort(entries))
        plan->visit(plan->context, worker, part, entries);
    if (groups->keeps_parts)
        return;
    partitions_release(&groups->scattered, part);
    size_t done = ++groups->parts_done;
    if (worker == 0 && !groups->is_quiet)
        job_progress(groups->job, "grouping", done, groups->scattered.count);
}

bool grouping_visit(grouping *groups, size_t first, size_t count, size_t threads,
                    partition_fn *visit, void *context) {
    visit_plan plan = {groups, first, visit, context};
    if (!grouping_close(groups))
        return false;
    bool done = workers_for(threads, count, visit_partition, &plan, &groups->job->error);
    if (groups->parts_done == groups->scattered.count)
        partitions_release_all(&groups->scattered);
    return done;
}

bool grouping_run(grouping *groups, partition_fn *visit, void *context) {
    bool done = grouping_visit(groups, 0, groups->scattered.count, groups->job->options.threads,
                               visit, context);
    if (!groups->keeps_parts)
        grouping_free(groups);
    return done;
}

void grouping_free(grouping *groups) {
    for (EACH_WORKER(group_worker, own, groups->workers))
        sorter_free(&own->entries);
    worker_pool_free(groups->workers);
    partitions_free(&groups->scattered);
    *groups = (grouping){0};
}
