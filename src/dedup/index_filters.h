/* The indexes among --exclude and --only. An index is in hash order already, so it is walked beside
 * each sorted partition, and its keys are neither copied nor sorted. */
#pragma once

#include "job/job.h"

enum { IN_EXCLUDED = 1, IN_ONLY = 2 };

typedef struct index_filter index_filter;

typedef struct {
    index_filter *first;
} index_filters;

/* The index has the job's key options. `path` must outlast the filters. */
bool index_filters_add(index_filters *all, fendex_job *job, const char *path, bool is_only);

/* A worker enters a range, asks for packed keys in the order of their hashes, and leaves it. */
void index_filters_enter(index_filters *all, size_t worker, hash_range range);
unsigned index_filters_find(index_filters *all, size_t worker, int64_t hash, span packed_key);
void index_filters_leave(index_filters *all, size_t worker);

/* Once every range was entered: fails the job if an index has lost rows. */
void index_filters_check(const index_filters *all);
void index_filters_free(index_filters *all);
