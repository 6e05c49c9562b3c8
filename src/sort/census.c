#include "sort/census.h"

static void tally_partition(void *totals, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    tally *own = &((tally *)totals)[worker];
    key_tracker last = {0};
    uint64_t run = 0;
    for (const entry *next; (next = sorter_next(sorted)); own->records++) {
        run = starts_new_key(&last, next) ? 1 : run + 1;
        own->positions += run == 1;
        own->groups += run == 2;
    }
}

bool census_take(census *taken, fendex_job *job, const read_options *reading, scan_sink sink) {
    read_options unlabelled = *reading;
    unlabelled.no_labels = true;
    unlabelled.label = NULL;
    sink.context = taken;
    bool counts = job->switches.count_positions;
    tally *counted = counts ? WORKER_POOL(tally, job) : NULL;
    if (counts)
        grouping_init(&taken->groups, job, PARTITIONS, job_budget(job, FOR_ONLY_PART));
    bool done = !failed(&job->error) && scan_inputs(&taken->scanned, job, &unlabelled, &sink) &&
                (!counts || grouping_run(&taken->groups, tally_partition, counted));
    tally totals = {0};
    for (EACH_WORKER(tally, own, counted))
        tally_add(&totals, own);
    summarize(&job->totals, counts ? &totals : NULL, &taken->scanned.counts);
    worker_pool_free(counted);
    grouping_free(&taken->groups);
    return done;
}
