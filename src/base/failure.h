/* base/ holds what every layer needs, and knows nothing of chess. A span is a borrowed run of
 * bytes, a buffer an owned one that grows, and a printer a buffer of text that drains to an
 * output.
 *
 * A failure records why a job stopped. All threads of the job share one, and the first cause
 * wins. A function that can fail takes it, words the cause there, and returns false or NULL.
 * Nothing in the library prints or exits. A buffer only remembers that it could not grow, so
 * that a hot loop can check once at its end, with buffer_ok(). */
#pragma once

#include "base/buffer.h"

#include <stdatomic.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef struct {
    atomic_int status;
    char message[1024];
} failure;

static inline fendex_status failure_status(const failure *error) {
    return (fendex_status)atomic_load_explicit(&error->status, memory_order_relaxed);
}

static inline bool failed(const failure *error) {
    return failure_status(error) != FENDEX_OK;
}

/* These all return false. */
PRINTF_LIKE(3) bool fail(failure *error, fendex_status status, const char *format, ...);
bool fail_errno(failure *error, const char *action, const char *path);
bool fail_memory(failure *error);

/* Safe in a signal handler. */
void failure_cancel(failure *error);
const char *failure_message(const failure *error);

static inline bool buffer_ok(const buffer *checked, failure *error) {
    return !checked->failed || fail_memory(error);
}

#define BUFFERS_OK(error, ...) buffers_ok(BUFFER_LIST(__VA_ARGS__), error)
bool buffers_ok(buffer **list, failure *error);

/* Zeroed. */
void *allocate(size_t count, size_t size, failure *error);
PRINTF_LIKE(2) char *allocate_text(failure *error, const char *format, ...);
