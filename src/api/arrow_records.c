/* A job's records as an Arrow table. Workers pack their chunks' records side by side, and add them
 * to the batch in turn. */
#include "scan/scan.h"

#include <stdlib.h>

/* Enough that a worker seldom waits for the others at the end of a step. */
#define CHUNKS_A_WORKER 4

typedef struct {
    printer rows;
    cache_gap gap;
} packed_chunk;

typedef struct {
    scan state; /* without a job after its end */
    size_t chunk_count;
    packed_chunk *chunks;
    column_builder *batch;
    int64_t batch_size; /* or INT64_MAX, where it takes whole chunks */
    buffer spare;       /* the rows that did not fit */
    size_t spare_used;
} record_batches;

static void pack(scan_worker *worker, const record *read) {
    record_batches *own = scan_context(worker);
    pack_record_with_ply(&own->chunks[worker->number].rows, read, &own->state.reading);
}

static void add_to_batch(scan_worker *worker) {
    record_batches *own = scan_context(worker);
    buffer *rows = &own->chunks[worker->number].rows.text;
    if (buffer_ok(rows, &own->state.job->error))
        buffer_append(&own->spare, span_from(buffer_span(rows),
                                             columns_unpack(own->batch, RECORD_COLUMNS,
                                                            buffer_span(rows), own->batch_size)));
    buffer_ok(&own->spare, &own->state.job->error);
    buffer_reset(rows);
}

static void fill(void *context, column_builder *columns) {
    record_batches *own = context;
    fendex_job *job = own->state.job;
    own->batch = columns;
    bool goes_on = job != NULL;
    own->spare_used +=
        columns_unpack(columns, RECORD_COLUMNS,
                       span_from(buffer_span(&own->spare), own->spare_used), own->batch_size);
    if (own->spare_used == own->spare.size)
        own->spare_used = own->spare.size = 0;
    while (goes_on && columns->rows < (job->switches.batch_size ? own->batch_size : BATCH_ROWS)) {
        goes_on = scan_step(&own->state);
        summarize(&job->totals, NULL, &own->state.counts);
    }
    /* After a failure the tables stay open until the reader releases the stream, since closing one
     * may run code of the host's that would swallow an interrupt. */
    if (job && !goes_on && !failed(&job->error)) {
        scan_free(&own->state);
        fendex_job_commit(job);
    }
}

static void release(void *context) {
    record_batches *own = context;
    scan_free(&own->state);
    for (size_t i = 0; own->chunks && i < own->chunk_count; i++)
        buffer_free(&own->chunks[i].rows.text);
    free(own->chunks);
    buffer_free(&own->spare);
    free(own);
}

fendex_status fendex_records_stream(fendex_job *job, struct ArrowArrayStream *records) {
    record_batches *own = job_prepare(job) ? allocate(1, sizeof *own, &job->error) : NULL;
    if (!own)
        return job_status(job);
    own->batch_size =
        job->switches.batch_size ? (int64_t)MIN(job->switches.batch_size, INT64_MAX) : INT64_MAX;
    own->chunk_count = job->options.threads > 1 ? job->options.threads * CHUNKS_A_WORKER : 1;
    own->chunks = allocate(own->chunk_count, sizeof *own->chunks, &job->error);
    scan_begin(&own->state, job, &job->options.reading,
               &(scan_sink){.accept = pack,
                            .commit = add_to_batch,
                            .context = own,
                            .chunks_a_step = own->chunk_count});
    batches_export((batch_maker){RECORD_COLUMNS, fill, release, own, &job->error}, records);
    return job_status(job);
}
