/* For the commands that look at each record alone, and count positions only to fill a summary. */
#pragma once

#include "sort/grouping.h"

typedef struct {
    grouping groups; /* unused where the job does not count positions */
    scan scanned;
} census;

/* Scans the job's inputs and sets its summary. The sink's context starts with the census. Call
 * scan_free() on `scanned` whatever the result. */
bool census_take(census *taken, fendex_job *job, const read_options *reading, scan_sink sink);

/* For the sink's `accept` to call. */
static inline void census_count(scan_worker *worker, const record *counted) {
    census *taken = scan_context(worker);
    if (taken->groups.job)
        grouping_add(&taken->groups, worker->number, hash_of(counted->key), 0, counted->key,
                     span_of(""));
}
