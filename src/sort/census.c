#include "sort/census.h"

bool census_take(census *taken, fendex_job *job, const read_options *reading, scan_sink sink) {
    read_options unlabelled = *reading;
    unlabelled.no_labels = true;
    unlabelled.label = NULL;
    sink.context = taken;
    bool counts = job->switches.count_positions;
    tally totals = {0};
    bool done = !failed(&job->error) &&
                (!counts ||
                 grouping_init(&taken->groups, job, PARTITIONS, job_budget(job, FOR_ONLY_PART))) &&
                scan_inputs(&taken->scanned, job, &unlabelled, &sink) &&
                (!counts || grouping_tally(&taken->groups, &totals));
    summarize(&job->totals, counts ? &totals : NULL, &taken->scanned.counts);
    grouping_free(&taken->groups);
    return done;
}
