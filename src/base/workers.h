/* The one parallel region, and the turnstile that puts workers back in input order.
 *
 * Each piece of work has a ticket, which is its number in that order, from 0. A worker has the
 * turn from when turnstile_enter() admits its ticket until it leaves. Only one worker has the
 * turn at a time, so as little as possible is done in it. */
#pragma once

#include "base/failure.h"

#include <pthread.h>

#define WORKERS_MAX 1024

/* Keeps neighbouring workers' state off each other's cache lines. */
typedef struct {
    char bytes[128];
} cache_gap;

/* Fewer than `count` may start, so workers must claim their work, not be assigned it. */
void workers_run(size_t count, void (*work)(void *context, size_t worker), void *context);

/* Calls `work` for each task; tasks start in order. Stops at the first failure. */
bool workers_for(size_t count, size_t tasks,
                 void (*work)(void *context, size_t worker, size_t task), void *context,
                 failure *error);

typedef struct {
    _Atomic uint64_t serving;
    atomic_int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
} turnstile;

#define TURNSTILE_INIT                                                                             \
    ((turnstile){.lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER})

/* Waits until tickets 0 to ticket - 1 have left; false once the job has failed. The holder may
 * enter again. */
bool turnstile_enter(turnstile *gate, uint64_t ticket, const failure *error);
void turnstile_leave(turnstile *gate);

/* Work that runs beside the workers, on a thread of its own. Where no thread can start, it runs
 * when it is waited for. */
typedef struct {
    void *(*run)(void *context); /* NULL once it has been waited for */
    void *context;
    pthread_t thread;
    bool has_thread;
} background_task;

void background_task_start(background_task *started, void *(*run)(void *context), void *context);
void background_task_wait(background_task *of);
