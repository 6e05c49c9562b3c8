#include "index/store/reject_log.h"

typedef struct {
    uint64_t source;
    uint64_t line;
    uint64_t sizes[3];
} log_header;

bool reject_log_add(spill *log, const stored_reject *rejected) {
    log_header header = {rejected->source,
                         rejected->line,
                         {rejected->code.size, rejected->message.size, rejected->text.size}};
    return spill_append(log, BYTES_OF(&header)) && spill_append(log, rejected->code) &&
           spill_append(log, rejected->message) && spill_append(log, rejected->text);
}

static bool replay(const spill *log, const other_rows *others, reject_fn *call, void *context) {
    if (!log)
        return true;
    spill_cursor cursor = spill_cursor_at(log, 0, spill_size(log), 256 * KIB);
    for (const char *at; spill_size(log) && (at = spill_peek(&cursor, sizeof(log_header)));) {
        log_header header;
        memcpy(&header, at, sizeof header);
        size_t size = sizeof header + header.sizes[0] + header.sizes[1] + header.sizes[2];
        if (!(at = spill_peek(&cursor, size)))
            break;
        span code = {at + sizeof header, header.sizes[0]};
        span message = {span_end(code), header.sizes[1]};
        sql_value row[] = {number_value(others->source_ids[header.source]),
                           number_value(header.line), string_value(code), string_value(message),
                           string_value((span){span_end(message), header.sizes[2]})};
        if (others->rejects_held && others->rejects_held[header.source])
            others->rejects_held[header.source]--;
        else if (row[REJECT_SOURCE].number && !call(context, row))
            break;
        spill_skip(&cursor, size);
    }
    buffer_free(&cursor.window);
    return !failed(log->error);
}

bool reject_log_replay(const other_rows *others, reject_fn *call, void *context) {
    return replay(others->earlier_rejects, others, call, context) &&
           replay(others->rejects, others, call, context);
}
