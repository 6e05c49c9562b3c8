#include "io/arrow/batch_reader.h"

static bool fail_batches(batch_reader *from, int code, const char *name, failure *error) {
    const char *cause = from->source.get_last_error(&from->source);
    cause = cause ? cause : strerror(code);
    return fail(error, FENDEX_BAD_INPUT, "cannot read %s: %.*s", name, (int)strcspn(cause, "\n"),
                cause);
}

bool batches_begin(batch_reader *from, const char *name, failure *error) {
    int code = from->source.get_schema(&from->source, &from->schema);
    return !code || fail_batches(from, code, name, error);
}

bool batches_have_row(batch_reader *from, const char *name, failure *error) {
    while (from->source.release && from->row == from->batch.length) {
        if (from->batch.release)
            from->batch.release(&from->batch);
        from->batch = (struct ArrowArray){0};
        from->row = 0;
        int code = from->source.get_next(&from->source, &from->batch);
        if (code)
            return fail_batches(from, code, name, error);
        if (!from->batch.release) {
            from->batch.length = 0;
            from->source.release(&from->source);
        }
    }
    return from->row < from->batch.length;
}

void batches_end(batch_reader *from) {
    if (from->batch.release)
        from->batch.release(&from->batch);
    if (from->schema.release)
        from->schema.release(&from->schema);
    if (from->source.release)
        from->source.release(&from->source);
}
