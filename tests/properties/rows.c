/* Rows that a kernel takes into a batch are what the plain reader makes records of. */
#include "forms/reader.h"
#include "properties/properties.h"

size_t rows_batched[NEEDS_VALUES + 1];

typedef struct {
    reader in;
    record_batch batch;
    buffer events;
} row_log;

static void log_row(row_log *log, uint64_t line, span raw, const board_key *key,
                    batch_spelling spelled) {
    uint64_t numbers[] = {line, (uintptr_t)raw.data, raw.size, spelled.cut, spelled.tail.size};
    BUFFER_PUSH(&log->events, &numbers);
    buffer_append(&log->events, board_key_span(key));
    buffer_append(&log->events, spelled.tail);
    if (!log->in.options->no_labels)
        buffer_append(&log->events, spelled.label);
}

static void log_record(void *context, const record *read) {
    row_log *log = context;
    board_key key;
    size_t common = span_common_prefix(read->key, read->spelling);
    board_key_from_text(read->key, &key);
    log_row(
        log, read->line, read->raw, &key,
        (batch_spelling){read->key.size - common, span_from(read->spelling, common), read->label});
    if (log->batch.needs != NEEDS_VALUES)
        return;
    const fields *known = record_fields(read);
    int32_t values[] = {(int32_t)known->has, known->score, result_sign(known->result, WHITE)};
    BUFFER_PUSH(&log->events, &values);
}

static void log_batch(void *context, const tidy_row *rows, size_t count, uint64_t line) {
    row_log *log = context;
    for (size_t i = 0; i < count; i++) {
        const batch_place *place = &batch_places(&log->batch)[i];
        const board_key *key = &batch_keys(&log->batch)[i].key;
        log_row(log, line + i, (span){log->batch.text + place->offset, place->size}, key,
                BUFFER_ITEMS(batch_spelling, &log->batch.spellings)[i]);
        if (log->batch.needs != NEEDS_VALUES)
            continue;
        unsigned turned = key->state & STATE_BLACK_MOVES ? rows[i].movers : 0U;
        int32_t values[] = {HAS_SCORE | HAS_RESULT,
                            turned & HAS_SCORE ? -rows[i].score : rows[i].score,
                            turned & HAS_RESULT ? -rows[i].result_sign : rows[i].result_sign};
        BUFFER_PUSH(&log->events, &values);
    }
    rows_batched[log->batch.needs] += count;
    batch_clear(&log->batch);
}

static void log_rejection(void *context, const rejection *rejected) {
    uint64_t numbers[] = {rejected->line, rejected->code, rejected->raw.size};
    BUFFER_PUSH(&((row_log *)context)->events, &numbers);
}

static void log_aside(void *context, const record *of, aside_kind kind) {
    (void)kind;
    buffer_append(&((row_log *)context)->events, of->raw);
}

static buffer read_rows(span text, const layout *shape, const read_options *options,
                        row_needs needs) {
    row_log log = {
        .batch = {.text = text.data, .hashes_text = true, .keeps_spellings = true, .needs = needs}};
    reader_init(&log.in, options,
                (record_sink){log_record, log_rejection, log_aside, &log, NULL, log_batch});
    log.in.batch = &log.batch;
    log.in.cache.notes.asked = UINT32_MAX / 2; /* so none is kept back to be weighed */
    reader_read(&log.in, shape, &(chunk){text, {.line = 1}, true, true});
    reader_free(&log.in);
    batch_free(&log.batch);
    return log.events;
}

void check_rows(span input, size_t variant) {
    buffer padded = {0};
    span text = buffer_assign(&padded, input);
    row_needs needs = variant % 3;
    read_options options = {.simd = &SCALAR_KERNEL,
                            .label = needs == NEEDS_RANKS ? "depth" : NULL,
                            .pov = (unsigned)(variant / 3 % 3),
                            .strict = variant % 5 == 0,
                            .no_labels = needs == NEEDS_VALUES || (!needs && variant % 2),
                            .switches.reads_plainly = true};
    layout shape;
    if (layout_detect(text, "input", &options, &shape, &(failure){0}) &&
        (shape.form->traits & FORM_IS_ROWS) && !shape.has_games && !shape.has_puzzles) {
        text = span_from(text, shape.preamble);
        buffer plain = read_rows(text, &shape, &options, needs);
        options.switches.reads_plainly = false;
        for (size_t i = 0; (options.simd = kernel_at(i)); i++) {
            if (!options.simd->is_supported())
                continue;
            buffer batched = read_rows(text, &shape, &options, needs);
            REQUIRE(span_equal(buffer_span(&plain), buffer_span(&batched)));
            buffer_free(&batched);
        }
        buffer_free(&plain);
    }
    layout_free(&shape);
    buffer_free(&padded);
}
