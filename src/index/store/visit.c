#include "index/store/visit.h"

index_walker *index_walkers_new(fendex_job *job, const index_set *set) {
    index_walker *all = WORKER_POOL(index_walker, job);
    for (EACH_WORKER(index_walker, own, all))
        own->reader.set = set;
    return all;
}

void index_walkers_free(index_walker *all) {
    for (EACH_WORKER(index_walker, own, all))
        index_reader_close(&own->reader);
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
    _Atomic uint64_t positions;
} visit_plan;

static void visit_range(void *context, size_t worker, size_t range) {
    visit_plan *plan = context;
    index_walk walk;
    walk_begin(&walk, &plan->walkers[worker].reader, hash_part_range(range, plan->ranges),
               plan->flags);
    plan->visit(plan->context, worker, range, &walk);
    walk_end(&walk);
    plan->positions += walk.positions;
    if (worker == 0 && plan->stage)
        job_progress(plan->job, plan->stage, range, plan->ranges);
}

bool index_visit(fendex_job *job, const index_set *set, size_t ranges, unsigned flags,
                 const char *stage, range_fn *visit, void *context) {
    visit_plan plan = {job, index_walkers_new(job, set), ranges, flags, stage, visit, context};
    bool done = workers_for(job->options.threads, ranges, visit_range, &plan, &job->error) &&
                index_set_check_total(set, plan.positions);
    index_walkers_free(plan.walkers);
    return done;
}
