#include "index/store/visit.h"

index_walker *index_walkers_new(fendex_job *job, const index_set *set) {
    index_walker *all = WORKER_POOL(index_walker, job);
    for (EACH_WORKER(index_walker, own, all))
        own->reader.set = set;
    return all;
}

index_walk *index_walker_begin(index_walker *own, hash_range range, unsigned flags) {
    walk_end(&own->walk);
    own->positions += own->walk.positions;
    walk_begin(&own->walk, &own->reader, range, flags);
    return &own->walk;
}

bool index_walkers_check_total(const index_walker *all) {
    uint64_t positions = 0;
    for (EACH_WORKER(const index_walker, own, all))
        positions += own->positions + own->walk.positions;
    return all && index_set_check_total(all->reader.set, positions);
}

void index_walkers_free(index_walker *all) {
    for (EACH_WORKER(index_walker, own, all)) {
        walk_end(&own->walk);
        index_reader_close(&own->reader);
    }
    worker_pool_free(all);
}

typedef struct {
    fendex_job *job;
    index_walker *walkers;
    size_t ranges;
    unsigned flags;
    const char *stage;
    range_fn *visit;
    void *context;
} visit_plan;

static void visit_range(void *context, size_t worker, size_t range) {
    const visit_plan *plan = context;
    plan->visit(plan->context, worker, range,
                index_walker_begin(&plan->walkers[worker], hash_part_range(range, plan->ranges),
                                   plan->flags));
    if (worker == 0 && plan->stage)
        job_progress(plan->job, plan->stage, range, plan->ranges);
}

bool index_visit(fendex_job *job, const index_set *set, size_t ranges, unsigned flags,
                 const char *stage, range_fn *visit, void *context) {
    visit_plan plan = {job, index_walkers_new(job, set), ranges, flags, stage, visit, context};
    bool done = workers_for(job->options.threads, ranges, visit_range, &plan, &job->error) &&
                index_walkers_check_total(plan.walkers);
    index_walkers_free(plan.walkers);
    return done;
}
