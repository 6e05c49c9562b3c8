/* Each request is answered by an explorer of its own, with its own connection to the index, so a
 * slow one holds up no other. An explorer is used again, above all for what it has worked out. */
#pragma once

#include "web/explorer.h"

#include <pthread.h>

#define EXPLORERS_MAX 8

/* Set the members up to `freed`, and zero the rest. */
typedef struct {
    const char *path;
    const char *tmp;
    size_t memory; /* for all */
    bool adds_chess960;
    pthread_mutex_t lock;
    pthread_cond_t freed;
    explorer all[EXPLORERS_MAX];
    bool is_busy[EXPLORERS_MAX];
} explorer_pool;

/* For any thread. */
void explorers_answer(explorer_pool *pool, const request *asked, reply *into);
void explorers_free(explorer_pool *freed);

/* Answers over HTTP, on 127.0.0.1 alone, until `error` is set. */
typedef void listening_fn(void *context, unsigned port);
void http_serve(uint16_t port, explorer_pool *pool, listening_fn *on_listening, void *context,
                failure *error);
