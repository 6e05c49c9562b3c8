/* api/ hands records and keys to a program that pulls them, through <fendex/records.h> and
 * <fendex/arrow.h>. Nothing is read before the program asks for it.
 *
 * Records come from a scan that goes on by one step whenever the last is used up. Workers pack
 * their chunks' records side by side. In turn, those go into Arrow's batch, or else wait. */
#include "scan/scan.h"

#include <stdlib.h>

/* Enough that a worker seldom waits for the others at the end of a step. */
#define CHUNKS_A_WORKER 4

typedef struct {
    printer rows;
    cache_gap gap;
} packed_chunk;

struct fendex_records {
    scan state;
    bool has_ended;
    buffer waiting;
    size_t used; /* of that */
    fendex_record current;
    column_builder *batch;
    int64_t batch_size; /* or INT64_MAX, where it takes whole chunks */
    size_t chunk_count;
    packed_chunk chunks[];
};

static printer *packed_rows(const scan_worker *worker) {
    return &((fendex_records *)scan_context(worker))->chunks[worker->number].rows;
}

/* Returns the size of the rows that the batch has taken, if there is one. */
static size_t add_to_batch(const fendex_records *own, span rows) {
    return own->batch ? columns_unpack(own->batch, RECORD_COLUMNS, rows, own->batch_size) : 0;
}

static void hand_on(scan_worker *worker) {
    fendex_records *own = scan_context(worker);
    buffer *rows = &packed_rows(worker)->text;
    if (buffer_ok(rows, &own->state.job->error))
        buffer_append(&own->waiting,
                      span_from(buffer_span(rows), add_to_batch(own, buffer_span(rows))));
    buffer_ok(&own->waiting, &own->state.job->error);
    buffer_reset(rows);
}

/* For a job that is prepared. NULL on failure. */
static fendex_records *begin(fendex_job *job, void (*pack)(scan_worker *worker, const record *read),
                             size_t chunks) {
    fendex_records *own = allocate(1, sizeof *own + chunks * sizeof *own->chunks, &job->error);
    if (own && scan_begin(&own->state, job, &job->options.reading,
                          &(scan_sink){.accept = pack,
                                       .commit = hand_on,
                                       .context = own,
                                       .chunks_a_step = own->chunk_count = chunks}))
        return own;
    fendex_records_close(own);
    return NULL;
}

/* For when nothing is waiting. */
static void step(fendex_records *own) {
    own->used = own->waiting.size = 0;
    own->has_ended = !scan_step(&own->state);
    summarize(&own->state.job->totals, NULL, &own->state.counts);
}

void fendex_records_close(fendex_records *records) {
    if (!records)
        return;
    scan_free(&records->state);
    for (size_t i = 0; i < records->chunk_count; i++)
        buffer_free(&records->chunks[i].rows.text);
    buffer_free(&records->waiting);
    free(records);
}

/* ---- One at a time. Each is packed as its struct, and then its texts ---- */

_Static_assert((int)FENDEX_HAS_SCORE == HAS_SCORE && (int)FENDEX_HAS_MATE == HAS_MATE &&
                   (int)FENDEX_HAS_RESULT == HAS_RESULT && (int)FENDEX_HAS_MOVE == HAS_MOVE,
               "the public bits are the record's");

static void pack_struct(scan_worker *worker, const record *read) {
    const board *position = record_board(read);
    const fields *known = record_fields(read);
    position_key room;
    record_clean_fen(read, &worker->owner->reading.rules, CASTLING_AS_KEY, &room);
    fendex_record kept = {.source = worker->current.from->in.name,
                          .line = read->line,
                          .game = read->game.number,
                          .ply = read->game.number ? read->game.ply : fields_ply(known, position),
                          .key = read->key,
                          .hash = hash_of(read->key),
                          .fen = key_with_clocks(&room, position),
                          .label = read->label,
                          .has = known->has & (HAS_SCORE | HAS_MATE | HAS_RESULT | HAS_MOVE),
                          .score = known->has & HAS_SCORE ? known->score : 0,
                          .mate = known->mate,
                          .result = known->has & HAS_RESULT ? fields_points(known) : 0};
    if (known->has & HAS_MOVE)
        move_write_uci(move_for_key(position, known->best, IMAGE_SAME), kept.move);
    printer *to = packed_rows(worker);
    BUFFER_PUSH(&to->text, &kept);
    print_span(to, kept.key);
    print_span(to, kept.fen);
    print_span(to, kept.label);
}

fendex_records *fendex_records_open(fendex_job *job) {
    return job_prepare(job) ? begin(job, pack_struct, 1) : NULL;
}

fendex_status fendex_records_next(fendex_records *records, const fendex_record **next) {
    fendex_job *job = records->state.job;
    *next = NULL;
    while (records->used == records->waiting.size && !records->has_ended)
        step(records);
    if (failed(&job->error))
        return job_status(job);
    if (records->has_ended)
        return FENDEX_END;
    const char *packed = records->waiting.data + records->used;
    fendex_record *given = memcpy(&records->current, packed, sizeof *given);
    given->key.data = packed + sizeof *given;
    given->fen.data = span_end(given->key);
    given->label.data = span_end(given->fen);
    records->used += (size_t)(span_end(given->label) - packed);
    *next = given;
    return FENDEX_OK;
}

/* ---- As Arrow's batches ---- */

static void pack_row(scan_worker *worker, const record *read) {
    pack_record_with_ply(packed_rows(worker), read, &worker->owner->reading);
}

static void fill(void *context, column_builder *columns) {
    fendex_records *own = context;
    fendex_job *job = own->state.job; /* NULL once the scan is freed */
    own->batch = columns;
    own->used += add_to_batch(own, span_from(buffer_span(&own->waiting), own->used));
    while (!own->has_ended &&
           columns->rows < (job->switches.batch_size ? own->batch_size : BATCH_ROWS))
        step(own);
    /* After a failure the tables stay open until the reader releases the stream, since closing one
     * may run code of the host's that would swallow an interrupt. */
    if (job && own->has_ended && !failed(&job->error)) {
        scan_free(&own->state);
        fendex_job_commit(job);
    }
}

static void release(void *records) {
    fendex_records_close(records);
}

fendex_status fendex_records_stream(fendex_job *job, struct ArrowArrayStream *records) {
    fendex_records *own =
        job_prepare(job)
            ? begin(job, pack_row,
                    job->options.threads > 1 ? job->options.threads * CHUNKS_A_WORKER : 1)
            : NULL;
    if (own) {
        own->batch_size = job->switches.batch_size
                              ? (int64_t)MIN(job->switches.batch_size, INT64_MAX)
                              : INT64_MAX;
        batches_export((batch_maker){RECORD_COLUMNS, fill, release, own, &job->error}, records);
    }
    return job_status(job);
}
