/* A job's records as an Arrow table. */
#include "base/text.h"
#include "io/arrow/batch_writer.h"
#include "pipeline/job.h"

#include <stdlib.h>

enum { FEN, SCORE, MATE, RESULT, MOVE, LABEL, PLY };
static const column_shape COLUMNS[] = {{"fen", "U"},    {"score", "i"}, {"mate", "i"},
                                       {"result", "g"}, {"move", "U"},  {"label", "U"},
                                       {"ply", "l"}};

typedef struct {
    fendex_job *job;
    fendex_records *records;
    printer label;
} record_batches;

static void add_record(record_batches *own, const fendex_record *added, column_builder *columns) {
    column_add_text(&columns[FEN], added->fen);
    column_add(&columns[SCORE], added->has & FENDEX_HAS_SCORE, &added->score, sizeof added->score);
    column_add(&columns[MATE], added->has & FENDEX_HAS_MATE, &added->mate, sizeof added->mate);
    column_add(&columns[RESULT], added->has & FENDEX_HAS_RESULT, &added->result,
               sizeof added->result);
    column_add_text(&columns[MOVE], span_of(added->move));
    span label = added->label;
    /* Arrow's text must be UTF-8. */
    if (!text_is_utf8(label)) {
        own->label.text.size = 0;
        print_visible(&own->label, label);
        label = buffer_span(&own->label.text);
    }
    column_add_text(&columns[LABEL], label);
    column_add(&columns[PLY], true, &added->ply, sizeof added->ply);
}

static void fill(void *context, column_builder *columns) {
    record_batches *own = context;
    fendex_status status = FENDEX_OK;
    for (const fendex_record *next;
         own->records && columns->rows < BATCH_ROWS &&
         (status = fendex_records_next(own->records, &next)) == FENDEX_OK;)
        add_record(own, next, columns);
    if (buffer_ok(&own->label.text, &own->job->error) && status == FENDEX_END) {
        fendex_records_close(own->records);
        own->records = NULL;
        fendex_job_commit(own->job);
    }
}

static void release(void *context) {
    record_batches *own = context;
    fendex_records_close(own->records);
    buffer_free(&own->label.text);
    free(own);
}

fendex_status fendex_records_stream(fendex_job *job, struct ArrowArrayStream *records) {
    record_batches *own = allocate(1, sizeof *own, &job->error);
    if (own) {
        *own = (record_batches){job, fendex_records_open(job)};
        batches_export((batch_maker){COLUMNS, COUNT_OF(COLUMNS), fill, release, own, &job->error},
                       records);
    }
    return job_status(job);
}
