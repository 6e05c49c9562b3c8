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

#define EACH_WORKER(type, own, pool)                                                               \
    __typeof__(type) *(own) = (pool);                                                              \
    (own) != worker_pool_end(pool);                                                                \
    (own)++

/* The buffers are named in the first struct, and freed in all. One that could not grow fails the
 * job. */
#define WORKER_POOL_FREE(pool, ...)                                                                \
    worker_pool_free_with(pool, (pool) ? BUFFER_LIST(__VA_ARGS__) : NULL)

void *worker_pool_new(fendex_job *job, size_t size);
void *worker_pool_end(const void *pool);
void worker_pool_free_with(void *pool, buffer *const *buffers);

static inline void worker_pool_free(void *pool) {
    worker_pool_free_with(pool, NULL);
}
