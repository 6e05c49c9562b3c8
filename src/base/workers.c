#include "base/workers.h"

#include <omp.h>
#include <sched.h>
#include <time.h>

/* Most waits are shorter than a sleep and its wake-up. */
#define YIELDS_BEFORE_SLEEP 200
/* A failed worker never leaves its turn, and a signal handler cannot wake anyone. */
#define FAILURE_POLL_NS 10000000L

static void *wait_for_release(void *held) {
    pthread_mutex_lock(held);
    pthread_mutex_unlock(held);
    return NULL;
}

/* How many threads, up to `wanted`, can exist at once. libgomp ends the process where it cannot
 * start one, so they are tried out first. */
static size_t count_startable(size_t wanted) {
    pthread_t tried[WORKERS_MAX];
    pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
    size_t count = 0;
    pthread_mutex_lock(&held);
    while (count < MIN(wanted, WORKERS_MAX) &&
           pthread_create(&tried[count], NULL, wait_for_release, &held) == 0)
        count++;
    pthread_mutex_unlock(&held);
    for (size_t i = 0; i < count; i++)
        pthread_join(tried[i], NULL);
    return count;
}

static int team_size(size_t wanted) {
    size_t startable = count_startable(wanted - 1);
    /* Near a limit, leave room for the work itself, and for tried threads that are not yet gone. */
    return 1 + (int)(startable == wanted - 1 ? startable : startable / 2);
}

/* libgomp keeps the threads of an outermost region in a pool, which the child of a fork would wait
 * for forever. Those of a nested region are new, and simply return at its end. This needs nothing
 * newer than OpenMP 4.0, since the host program may have loaded an old runtime first. */
void workers_run(size_t count, void (*work)(void *context, size_t worker), void *context) {
    if (count <= 1) {
        work(context, 0);
        return;
    }
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(team_size(count))
    work(context, (size_t)omp_get_thread_num());
}

typedef struct {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t worker, size_t task);
    void *context;
    failure *error;
} task_list;

static void take_tasks(void *context, size_t worker) {
    task_list *tasks = context;
    while (!failed(tasks->error)) {
        size_t task = atomic_fetch_add(&tasks->next, 1);
        if (task >= tasks->count)
            return;
        tasks->work(tasks->context, worker, task);
    }
}

bool workers_for(size_t count, size_t tasks,
                 void (*work)(void *context, size_t worker, size_t task), void *context,
                 failure *error) {
    task_list list = {.count = tasks, .work = work, .context = context, .error = error};
    workers_run(MIN(count, tasks), take_tasks, &list);
    return !failed(error);
}

static void sleep_until_turn(turnstile *gate, uint64_t ticket, const failure *error) {
    pthread_mutex_lock(&gate->lock);
    gate->sleepers++;
    while (gate->serving != ticket && !failed(error)) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += FAILURE_POLL_NS;
        until.tv_sec += until.tv_nsec / 1000000000L;
        until.tv_nsec %= 1000000000L;
        pthread_cond_timedwait(&gate->moved, &gate->lock, &until);
    }
    gate->sleepers--;
    pthread_mutex_unlock(&gate->lock);
}

bool turnstile_enter(turnstile *gate, uint64_t ticket, const failure *error) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && gate->serving != ticket; i++)
        sched_yield();
    if (gate->serving != ticket)
        sleep_until_turn(gate, ticket, error);
    return !failed(error);
}

void turnstile_leave(turnstile *gate) {
    gate->serving++;
    if (gate->sleepers > 0) {
        pthread_mutex_lock(&gate->lock);
        pthread_cond_broadcast(&gate->moved);
        pthread_mutex_unlock(&gate->lock);
    }
}

void background_task_start(background_task *started, void *(*run)(void *context), void *context) {
    *started = (background_task){run, context};
    started->has_thread = pthread_create(&started->thread, NULL, run, context) == 0;
}

void background_task_wait(background_task *of) {
    if (of->run && of->has_thread)
        pthread_join(of->thread, NULL);
    else if (of->run)
        of->run(of->context);
    of->run = NULL;
}
