/* The keys, or the bitboards, of an Arrow column of FENs. The caller's thread takes the rows of a
 * batch for each worker, and they make those batches side by side. */
#include "base/workers.h"
#include "forms/field_map.h"
#include "io/arrow/batch_reader.h"
#include "io/arrow/batch_writer.h"
#include "io/arrow/cells.h"
#include "job/job.h"

#include <stdlib.h>

#define NAME "the column"

typedef struct {
    buffer runs;
    column_builder keys;
    size_t first_row;
    rights_evidence rights;
    cache_gap gap;
} key_batch;

typedef struct {
    fendex_job *job;
    batch_reader fens;
    key_batch *batches; /* one for each thread */
    size_t made;
    size_t given;
    size_t rows;
    uint64_t *boards; /* where set, these are made and no keys */
    size_t rows_most;
    layout shape; /* for its field map alone */
    rights_evidence rights;
} key_batches;

/* False if there is no row left. */
static bool take_rows(key_batches *own, key_batch *into) {
    buffer *runs = &into->runs;
    into->first_row = own->rows;
    failure *error = &own->job->error;
    for (int64_t rows = 0; rows < BATCH_ROWS && buffer_reserve(runs, sizeof(row_run)) &&
                           batches_have_row(&own->fens, NAME, error);) {
        row_run taken = batches_take(&own->fens, BATCH_ROWS - rows);
        rows += taken.end - taken.first;
        own->rows += (size_t)(taken.end - taken.first);
        BUFFER_PUSH(runs, &taken);
    }
    if (own->boards && own->rows > own->rows_most)
        return fail(error, FENDEX_BAD_USAGE, NAME " has more rows than there is room for");
    return buffer_ok(runs, error) && runs->size;
}

/* `position` is NULL for a row that cannot be read. */
static void store_bitboards(uint64_t *to, const board *position) {
    for (int side = WHITE; side <= BLACK; side++)
        for (int kind = PAWN; kind <= KING; kind++)
            *to++ = position ? pieces(position, side, kind) : 0;
}

static void make_batch(void *context, size_t worker, size_t number) {
    (void)worker;
    key_batches *own = context;
    key_batch *made = &own->batches[number];
    buffer padded = {0}; /* a kernel reads past the end of its text */
    reader in;
    reader_init(&in, &own->job->options.reading, (record_sink){0});
    in.is_chess960 |= own->shape.map.is_chess960;
    size_t next_row = made->first_row;
    made->rights = (rights_evidence){0};
    if (!own->boards)
        buffer_reserve(&made->keys.text, (size_t)BATCH_ROWS * 64);
    FOR_EACH_ROW (row, &made->runs) {
        span text = cell_text(&own->fens.schema, row.batch, row.number);
        record read = {.raw = buffer_assign(&padded, text)};
        span rest;
        bool is_read = read.raw.size && reader_identify(&in, &read, read.raw, (span){0}, &rest);
        if (is_read &&
            ((read.dropped & DROPPED_CASTLING) || made->rights.kept || own->shape.map.is_chess960))
            note_rights(&made->rights, record_fen(&read));
        if (own->boards)
            store_bitboards(own->boards + FENDEX_BITBOARDS * next_row++,
                            is_read ? record_board(&read) : NULL);
        else
            column_add_text(&made->keys, is_read ? read.key : span_of(""));
    }
    buffer_ok(&padded, &own->job->error);
    buffer_free(&padded);
    reader_free(&in);
}

/* As the start of any other source, the first batch tells whether it is Chess960. Its keys are then
 * made again. */
static bool settle_rules(key_batches *own) {
    const read_options *options = &own->job->options.reading;
    if (own->batches[0].first_row || own->boards || options->is_standard ||
        options->rules.chess960 || own->shape.map.is_chess960 ||
        judge_standard(&own->batches[0].rights) != OVERRULED)
        return false;
    for (size_t i = 0; i < own->made; i++) {
        column_free(&own->batches[i].keys);
        own->batches[i].keys = (column_builder){0};
    }
    return own->shape.map.is_chess960 = true;
}

static bool check_rules(key_batches *own) {
    evidence all = {.rights = own->rights};
    for (size_t i = 0; i < own->made; i++)
        evidence_add(&all, &(evidence){.rights = own->batches[i].rights});
    own->rights = all.rights;
    const char *cause = own->made || own->boards
                            ? NULL
                            : field_map_refuted(&own->shape, &own->job->options.reading, &all);
    return !cause || fail(&own->job->error, FENDEX_BAD_INPUT, NAME ": %s", cause);
}

/* One for each thread. False at the end. */
static bool make_batches(key_batches *own) {
    size_t threads = own->job->options.threads;
    own->given = own->made = 0;
    while (own->made < threads && take_rows(own, &own->batches[own->made]))
        own->made++;
    bool done = workers_for(threads, own->made, make_batch, own, &own->job->error);
    if (done && own->made && settle_rules(own))
        done = workers_for(threads, own->made, make_batch, own, &own->job->error);
    done = done && check_rules(own);
    for (size_t i = 0; i < own->made; i++)
        runs_clear(&own->batches[i].runs);
    return done && own->made;
}

static void fill(void *context, column_builder *keys) {
    key_batches *own = context;
    if (own->given == own->made && !make_batches(own))
        return;
    key_batch *next = &own->batches[own->given++];
    *keys = next->keys;
    next->keys = (column_builder){0};
}

static void release(void *context) {
    key_batches *own = context;
    for (size_t i = 0; own->batches && i < own->job->options.threads; i++) {
        runs_clear(&own->batches[i].runs);
        buffer_free(&own->batches[i].runs);
        column_free(&own->batches[i].keys);
    }
    batches_end(&own->fens);
    free(own->batches);
    free(own);
}

/* Takes `fens` over. The result is to be released also where the job has failed, unless it is NULL.
 */
static key_batches *begin(fendex_job *job, struct ArrowArrayStream *fens) {
    key_batches *own = allocate(1, sizeof *own, &job->error);
    if (!own) {
        fens->release(fens);
        return NULL;
    }
    *own = (key_batches){job, {*fens}};
    fens->release = NULL;
    if (job_prepare(job) && batches_begin(&own->fens, NAME, &job->error) &&
        !is_text_kind(cells_of(&own->fens.schema)))
        fail(&job->error, FENDEX_BAD_INPUT, "keys and bitboards are made from one column of text");
    if (!failed(&job->error))
        own->batches = allocate(job->options.threads, sizeof *own->batches, &job->error);
    return own;
}

fendex_status fendex_bitboards(fendex_job *job, struct ArrowArrayStream *fens, uint64_t *boards,
                               size_t rows) {
    key_batches *own = begin(job, fens);
    if (!own)
        return job_status(job);
    own->boards = boards;
    own->rows_most = rows;
    while (rows && own->batches && !failed(&job->error) && make_batches(own))
        continue;
    release(own);
    return job_status(job);
}

fendex_status fendex_keys_stream(fendex_job *job, struct ArrowArrayStream *fens,
                                 struct ArrowArrayStream *keys) {
    static const column_shape COLUMN = {"key", "U"};
    key_batches *own = begin(job, fens);
    if (own)
        batches_export((batch_maker){{&COLUMN, 1}, fill, release, own, &job->error}, keys);
    return job_status(job);
}
