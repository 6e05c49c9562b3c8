/* A worker pool is an array with one zeroed struct for each of a job's threads. It knows its own
 * length, and checks and frees the buffers in its structs:
 *
 *     counter *all = WORKER_POOL(counter, job);
 *     ... worker number n uses all[n] ...
 *     for (EACH_WORKER(counter, own, all))
 *         total += own->count;
 *     WORKER_POOL_FREE(all, &all->key, &all->line);
 *
 * A pool is NULL where memory ran out, and then has no workers. */
#pragma once

#include "base/workers.h"
#include "job/job.h"

#define WORKER_POOL(type, job) ((type *)worker_pool_new(job, sizeof(type)))

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define EACH_WORKER(type, own, pool)                                                               \
    type *own = (pool);                                                                            \
    own &&own < (type *)worker_pool_end(pool);                                                     \
    own++
// NOLINTEND(bugprone-macro-parentheses)

/* The buffers are named in the first struct, and freed in all. One that could not grow fails the
 * job. */
#define WORKER_POOL_FREE(pool, ...)                                                                \
    worker_pool_free_with(pool, (pool) ? (buffer *[]){__VA_ARGS__, NULL} : NULL)

void *worker_pool_new(fendex_job *job, size_t size);
void *worker_pool_end(const void *pool);
void worker_pool_free_with(void *pool, buffer *const *buffers);

static inline void worker_pool_free(void *pool) {
    worker_pool_free_with(pool, NULL);
}
