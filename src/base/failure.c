#include "base/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_first(failure *error, fendex_status status) {
    int expected = FENDEX_OK;
    return atomic_compare_exchange_strong(&error->status, &expected, (int)status);
}

bool fail(failure *error, fendex_status status, const char *format, ...) {
    if (is_first(error, status)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool fail_errno(failure *error, const char *action, const char *path) {
    int cause = errno;
    if (cause == ENOMEM)
        return fail_memory(error);
    return fail(error, cause == EPIPE ? FENDEX_CLOSED_PIPE : FENDEX_IO_ERROR, "cannot %s %s: %s",
                action, path, strerror(cause));
}

bool fail_memory(failure *error) {
    return fail(error, FENDEX_NO_MEMORY,
                "out of memory; a lower --memory makes fendex spill sooner");
}

bool buffers_ok(buffer **list, failure *error) {
    while (*list && buffer_ok(*list, error))
        list++;
    return !*list;
}

void failure_cancel(failure *error) {
    is_first(error, FENDEX_CANCELLED);
}

const char *failure_message(const failure *error) {
    return failure_status(error) == FENDEX_CANCELLED ? "interrupted" : error->message;
}

void *allocate(size_t count, size_t size, failure *error) {
    void *memory = calloc(MAX(count, 1), size);
    if (!memory)
        fail_memory(error);
    return memory;
}

char *allocate_text(failure *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(size, 1, error);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}
