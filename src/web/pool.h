/* Each request is answered by an explorer of its own, with its own connection to the index, so a
 * slow one holds up no other. An explorer is used again, above all for what it has worked out. */
#pragma once

#include "web/explorer.h"

#include <pthread.h>

#define EXPLORERS_MAX 8

typedef struct {
    fendex_job *job;
    pthread_mutex_t lock;
    pthread_cond_t freed;
    explorer all[EXPLORERS_MAX];
} explorer_pool;

/* For any thread. */
void explorers_answer(explorer_pool *pool, request *asked);
void explorers_free(explorer_pool *freed);
