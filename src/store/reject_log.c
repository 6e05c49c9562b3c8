#include "store/reject_log.h"

typedef struct {
    uint64_t source;
    uint64_t line;
    uint64_t sizes[3];
} log_header;

bool reject_log_add(spill *log, const stored_reject *rejected) {
    log_header header = {rejected->source,
                         rejected->line,
                         {rejected->code.size, rejected->message.size, rejected->text.size}};
    return spill_append(log, (span){(const char *)&header, sizeof header}) &&
           spill_append(log, rejected->code) && spill_append(log, rejected->message) &&
           spill_append(log, rejected->text);
}

bool reject_log_replay(const spill *log, const uint64_t *source_ids, reject_fn *call,
                       void *context) {
    spill_cursor cursor = spill_cursor_at(log, 0, spill_size(log), 256 * KIB);
    for (const char *at; spill_size(log) && (at = spill_peek(&cursor, sizeof(log_header)));) {
        log_header header;
        memcpy(&header, at, sizeof header);
        size_t size = sizeof header + header.sizes[0] + header.sizes[1] + header.sizes[2];
        if (!(at = spill_peek(&cursor, size)))
            break;
        stored_reject next = {.source = source_ids[header.source], .line = header.line};
        next.code = (span){at + sizeof header, header.sizes[0]};
        next.message = (span){span_end(next.code), header.sizes[1]};
        next.text = (span){span_end(next.message), header.sizes[2]};
        if (next.source && !call(context, &next))
            break;
        spill_skip(&cursor, size);
    }
    buffer_free(&cursor.window);
    return !failed(log->error);
}
