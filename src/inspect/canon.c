/* Prints each record's key. */
#include "sort/census.h"

typedef struct {
    const char *aligned_to; /* in the worker's chunk; NULL at its start */
    cache_gap gap;
} aligner;

typedef struct {
    census taken;
    aligner *workers; /* NULL without --aligned */
} canon;

static void print_empty_lines(scan_worker *worker, size_t count) {
    char *room = buffer_extend(&worker->out, count);
    if (room)
        memset(room, '\n', count);
}

/* Prints a line for each blank line or comment before `raw`, and passes that too. */
static void align(scan_worker *worker, span raw) {
    const char **at = &((canon *)scan_context(worker))->workers[worker->number].aligned_to;
    span gap = span_between(*at ? *at : worker->current.preamble.data, raw.data);
    if (has_trait(worker->current.from, FORM_IS_ROWS) && gap.data < raw.data) {
        bool is_open = !raw.size && !is_line_end(raw.data[-1]) && !span_is(gap, UTF8_BOM);
        print_empty_lines(
            worker, job_kernel(worker->owner->job)->count_line_ends(gap.data, raw.data) + is_open);
    }
    *at = raw.data + raw.size;
}

static void print_no_key(scan_worker *worker, span raw) {
    align(worker, raw);
    print_empty_lines(worker, raw.data != worker->current.oversize.data ||
                                  !worker->current.oversize.size ||
                                  worker->current.oversize_starts);
}

static void reject(scan_worker *worker, const rejection *rejected) {
    print_no_key(worker, rejected->raw);
}

static void set_aside(scan_worker *worker, const record *of, aside_kind kind) {
    if (kind != ASIDE_PREAMBLE)
        print_no_key(worker, of->raw);
}

static void end_chunk(scan_worker *worker) {
    span text = claimed_text(&worker->current);
    align(worker, span_from(text, text.size));
    ((canon *)scan_context(worker))->workers[worker->number].aligned_to = NULL;
}

static bool check_alignable(void *context, const source *next) {
    fendex_job *job = ((canon *)context)->taken.scanned.job;
    bool has_many_keys = next->shape.has_games && job->options.reading.take == TAKE_ALL;
    return (!has_many_keys && !has_trait(next, FORM_HAS_NO_SLICES)) ||
           fail(&job->error, FENDEX_BAD_USAGE,
                "--aligned cannot act on %s, where one line or game may give several keys%s",
                next->in.name, has_many_keys ? "; add --take start or --take end" : "");
}

static void print_key(scan_worker *worker, const record *printed) {
    if (((canon *)scan_context(worker))->workers)
        align(worker, printed->raw);
    char *to = buffer_reserve(&worker->out, KEY_ROOM);
    if (!to)
        return;
    if (worker->owner->job->options.hash) {
        uint64_t hash = (uint64_t)hash_of(printed->key);
        for (int shift = 60; shift >= 0; shift -= 4)
            *to++ = "0123456789abcdef"[hash >> shift & 15];
        *to++ = '\t';
    }
    to = span_copy(to, printed->key);
    *to++ = '\n';
    worker->out.size = (size_t)(to - worker->out.data);
    census_count(worker, printed);
    scan_relieve(worker);
}

fendex_status fendex_canon(fendex_job *job) {
    canon state = {0};
    job_prepare(job);
    scan_sink sink = {.accept = print_key, .out = job_open_output(job, job->options.output)};
    if (job->options.aligned && !failed(&job->error)) {
        state.workers = WORKER_POOL(aligner, job);
        sink = (scan_sink){
            print_key,      reject, set_aside, end_chunk, .start_source = check_alignable,
            .out = sink.out};
    }
    read_options reading = job->options.reading;
    reading.switches.field_use = USES_NO_FIELDS;
    reading.switches.keeps_side_lines = reading.take == TAKE_END && !job->options.aligned;
    if (census_take(&state.taken, job, &reading, sink))
        scan_check_any_accepted(&state.taken.scanned);
    scan_free(&state.taken.scanned);
    worker_pool_free(state.workers);
    return job_status(job);
}
