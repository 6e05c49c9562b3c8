#include "unit.h"

#include "base/workers.h"

#include <unistd.h>

typedef struct {
    pthread_key_t key;
    atomic_int started;
    atomic_int ended;
} thread_counts;

/* The leader is always waited for, so it ends at once and the others late. */
static _Thread_local bool is_slow_to_end;

static void count_end(void *context) {
    if (is_slow_to_end)
        usleep(50000);
    ((thread_counts *)context)->ended++;
}

static void count_start(void *context, size_t worker) {
    thread_counts *counts = context;
    is_slow_to_end = worker > 0;
    counts->started++;
    pthread_setspecific(counts->key, counts);
}

TEST(no_thread_is_still_ending_when_the_caller_may_fork) {
#ifdef __clang__
    skip(); /* LLVM's runtime keeps its threads, and has its own handlers for a fork. */
#endif
    static thread_counts counts;
    assert_int_equal(pthread_key_create(&counts.key, count_end), 0);
    workers_run(4, count_start, &counts);
    assert_int_equal(counts.ended, 4);
    assert_int_equal(counts.started, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {RUN(no_thread_is_still_ending_when_the_caller_may_fork)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
