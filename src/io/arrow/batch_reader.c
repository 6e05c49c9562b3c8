#include "io/arrow/batch_reader.h"

#include <stdlib.h>

static bool fail_batches(batch_reader *from, int code, const char *name, failure *error) {
    const char *cause = from->source.get_last_error(&from->source);
    cause = cause ? cause : strerror(code);
    /* pyarrow wraps an exception of Python's in these words, and adds its traceback. */
    cause += span_starts(span_of(cause), "Unknown error: ") ? strlen("Unknown error: ") : 0;
    const char *detail = strstr(cause, ". Detail: Python exception");
    size_t size = MIN(strcspn(cause, "\n"), detail ? (size_t)(detail - cause) : SIZE_MAX);
    return fail(error, FENDEX_BAD_INPUT, "cannot read %s: %.*s", name, (int)size, cause);
}

bool batches_begin(batch_reader *from, const char *name, failure *error) {
    int code = from->source.get_schema(&from->source, &from->schema);
    return !code || fail_batches(from, code, name, error);
}

static void run_release(row_run *released) {
    shared_batch *batch = released->batch;
    *released = (row_run){0};
    if (!batch || --batch->users)
        return;
    if (batch->array.release)
        batch->array.release(&batch->array);
    free(batch);
}

bool batches_have_row(batch_reader *from, const char *name, failure *error) {
    while (from->source.release && from->left.first == from->left.end) {
        run_release(&from->left);
        shared_batch *next = from->left.batch = allocate(1, sizeof *next, error);
        if (!next)
            return false;
        next->users = 1;
        int code = from->source.get_next(&from->source, &next->array);
        if (code)
            return fail_batches(from, code, name, error);
        if (next->array.release)
            from->left.end = next->array.length;
        else
            from->source.release(&from->source);
    }
    return from->left.first < from->left.end;
}

row_run batches_take(batch_reader *from, int64_t most) {
    row_run taken = from->left;
    from->left.first = taken.end = MIN(taken.end, taken.first + most);
    taken.batch->users++;
    return taken;
}

void runs_clear(buffer *runs) {
    for (size_t i = 0; i < BUFFER_COUNT(row_run, runs); i++)
        run_release(&BUFFER_ITEMS(row_run, runs)[i]);
    runs->size = 0;
}

void batches_end(batch_reader *from) {
    run_release(&from->left);
    if (from->schema.release)
        from->schema.release(&from->schema);
    if (from->source.release)
        from->source.release(&from->source);
}
