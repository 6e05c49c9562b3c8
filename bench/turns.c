/* Linked into the program, this measures its serial sections, which bound its speed on many cores.
 * At exit it prints "turns ALL LONGEST ALONE": the seconds of CPU time of the whole process, inside
 * the one turnstile or mutex that took most, and outside any team of workers. */
#include "turns.h"

#include "base/workers.h"

#include <stdio.h>
#include <time.h>

#define GATES_MAX 4096
#define HELD_MAX 16

typedef void team_fn(void *context, size_t worker);
typedef void task_fn(void *context, size_t worker, size_t task);

static struct {
    const void *_Atomic address;
    _Atomic int64_t nanoseconds;
} gates[GATES_MAX];

static _Thread_local struct {
    const void *address;
    int64_t since;
} held[HELD_MAX];

static _Thread_local int team_depth;
static int64_t in_teams; /* of the main thread's time */

static int64_t before_start;

static int64_t cpu_time(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void turns_start_now(void) {
    before_start = cpu_time(CLOCK_PROCESS_CPUTIME_ID);
}

static size_t place_of(const void *gate) {
    size_t place = 0;
    while (place + 1 < HELD_MAX && held[place].address != gate)
        place++;
    return place;
}

static void note_entry(const void *gate) {
    if (held[place_of(gate)].address == gate)
        return;
    size_t place = place_of(NULL);
    held[place].address = gate;
    held[place].since = cpu_time(CLOCK_THREAD_CPUTIME_ID);
}

static void note_exit(const void *gate) {
    size_t place = place_of(gate);
    if (held[place].address != gate)
        return;
    held[place].address = NULL;
    for (size_t i = 0; i < GATES_MAX; i++) {
        const void *found = NULL;
        if (atomic_compare_exchange_strong(&gates[i].address, &found, gate) || found == gate) {
            gates[i].nanoseconds += cpu_time(CLOCK_THREAD_CPUTIME_ID) - held[place].since;
            return;
        }
    }
}

/* A team of one is no team. */
static void note_team(size_t count, int step) {
    team_depth += step;
    if (count > 1 && team_depth == (step > 0))
        in_teams -= step * cpu_time(CLOCK_THREAD_CPUTIME_ID);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
bool __real_turnstile_enter(turnstile *gate, uint64_t ticket, const failure *error);
void __real_turnstile_leave(turnstile *gate);
int __real_pthread_mutex_lock(pthread_mutex_t *lock);
int __real_pthread_mutex_trylock(pthread_mutex_t *lock);
int __real_pthread_mutex_unlock(pthread_mutex_t *lock);
void __real_workers_run(size_t count, team_fn *work, void *context);
bool __real_workers_for(size_t count, size_t tasks, task_fn *work, void *context, failure *error);

bool __wrap_turnstile_enter(turnstile *gate, uint64_t ticket, const failure *error) {
    bool entered = __real_turnstile_enter(gate, ticket, error);
    note_entry(gate);
    return entered;
}

void __wrap_turnstile_leave(turnstile *gate) {
    note_exit(gate);
    __real_turnstile_leave(gate);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *lock) {
    int result = __real_pthread_mutex_lock(lock);
    note_entry(lock);
    return result;
}

int __wrap_pthread_mutex_trylock(pthread_mutex_t *lock) {
    int result = __real_pthread_mutex_trylock(lock);
    if (result == 0)
        note_entry(lock);
    return result;
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *lock) {
    note_exit(lock);
    return __real_pthread_mutex_unlock(lock);
}

void __wrap_workers_run(size_t count, team_fn *work, void *context) {
    note_team(count, 1);
    __real_workers_run(count, work, context);
    note_team(count, -1);
}

bool __wrap_workers_for(size_t count, size_t tasks, task_fn *work, void *context, failure *error) {
    note_team(MIN(count, tasks), 1);
    bool done = __real_workers_for(count, tasks, work, context, error);
    note_team(MIN(count, tasks), -1);
    return done;
}
/* NOLINTEND(bugprone-reserved-identifier) */

__attribute__((destructor)) static void report(void) {
    int64_t longest = 0;
    for (size_t i = 0; i < GATES_MAX; i++)
        longest = MAX(longest, gates[i].nanoseconds);
    fprintf(stderr, "turns %f %f %f\n",
            (double)(cpu_time(CLOCK_PROCESS_CPUTIME_ID) - before_start) / 1e9,
            (double)longest / 1e9,
            (double)(cpu_time(CLOCK_THREAD_CPUTIME_ID) - in_teams - before_start) / 1e9);
}
