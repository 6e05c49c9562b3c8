#include "index/store/visit.h"

#include <stdlib.h>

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

static index_walker *new_walkers(const index_set *set, size_t threads) {
    index_walker *all = allocate(threads, sizeof *all, set->error);
    for (size_t i = 0; all && i < threads; i++)
        all[i].reader.set = set;
    return all;
}

static bool free_walkers(const index_set *set, index_walker *all, size_t threads) {
    for (size_t i = 0; all && i < threads; i++)
        index_reader_close(&all[i].reader);
    free(all);
    return !failed(set->error);
}

bool index_visit_on(index_set *set, size_t threads, size_t ranges, range_fn *visit, void *context) {
    visit_plan plan = {NULL, new_walkers(set, threads), ranges, .visit = visit, .context = context};
    if (plan.walkers && workers_for(threads, ranges, visit_range, &plan, set->error))
        index_set_check_total(set, plan.positions);
    return free_walkers(set, plan.walkers, threads);
}

typedef struct {
    index_set *set;
    bool with_copies;
    games_fn *visit;
    void *context;
    buffer ranges;
    index_walker *walkers;
} games_plan;

static void visit_games(void *context, size_t worker, size_t range) {
    games_plan *plan = context;
    index_reader *own = worker ? &plan->walkers[worker].reader : &plan->set->reader;
    database *db = index_reader_shard(own, 0);
    game_rows games;
    if (!db)
        return;
    game_rows_open(&games, db, BUFFER_ITEMS(hash_range, &plan->ranges)[range], plan->with_copies);
    plan->visit(plan->context, worker, range, &games);
    game_rows_close(&games);
}

bool index_visit_games(index_set *set, size_t threads, bool with_copies, games_fn *visit,
                       void *context) {
    games_plan plan = {set, with_copies, visit, context};
    database *db = index_set_stores_games(set) ? index_reader_shard(&set->reader, 0) : NULL;
    if (db && game_ranges(db, with_copies, &plan.ranges) &&
        (plan.walkers = new_walkers(set, threads)))
        workers_for(threads, BUFFER_COUNT(hash_range, &plan.ranges), visit_games, &plan,
                    set->error);
    buffer_free(&plan.ranges);
    return free_walkers(set, plan.walkers, threads);
}
