#include "job/worker_pool.h"

#include <stdlib.h>

/* Lies before the first struct. */
typedef struct {
    _Alignas(max_align_t) failure *error;
    size_t size;
    char *end;
} pool_head;

void *worker_pool_new(fendex_job *job, size_t size) {
    size_t bytes = job->options.threads * size;
    pool_head *head = allocate(1, sizeof *head + bytes, &job->error);
    if (!head)
        return NULL;
    *head = (pool_head){&job->error, size, (char *)(head + 1) + bytes};
    return head + 1;
}

void *worker_pool_end(const void *pool) {
    return pool ? ((const pool_head *)pool)[-1].end : NULL;
}

void worker_pool_free_with(void *pool, buffer *const *buffers) {
    if (!pool)
        return;
    pool_head *head = (pool_head *)pool - 1;
    for (; buffers && *buffers; buffers++)
        for (char *own = (char *)*buffers; own < head->end; own += head->size) {
            buffer_ok((void *)own, head->error);
            buffer_free((void *)own);
        }
    free(head);
}
