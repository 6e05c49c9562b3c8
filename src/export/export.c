#include "export/export.h"

#include "job/report_sink.h"

#define POSITIONS_A_RANGE 16384
/* A damaged index may state any number of positions. */
#define RANGES_MAX ((size_t)1 << 20)
#define HELD_TEXT_MAX (4 * MIB)

const record *export_select(exporting *run, size_t worker, span key) {
    record_maker *maker = &run->workers[worker].maker;
    const record *made = record_of_key(maker, key);
    if (!made)
        fail(&run->job->error, FENDEX_BAD_INDEX, "%s is damaged: a key is no position",
             run->index->path);
    return made && reader_wants(&maker->in, made) ? made : NULL;
}

/* Returns whether --where let the position through. */
static bool export_position(exporting *run, size_t worker, span key, uint64_t count) {
    const job_options *options = &run->job->options;
    const record *selected = NULL;
    if ((run->writer || run->job->filter) && !(selected = export_select(run, worker, key)))
        return false;
    printer *to = &run->workers[worker].out.text;
    write_options writing = {&options->reading, (castling_style)options->castling};
    if (!run->writer) {
        print_visible(to, key);
        print(to, "\n");
    } else if (run->writer->encode_count) {
        run->writer->encode_count(to, selected, count, &writing);
    } else {
        run->writer->encode(to, selected, &writing);
    }
    printer_relieve(to);
    run->workers[worker].written++;
    return true;
}

static void export_range(void *context, size_t worker, size_t range, index_walk *walk) {
    exporting *run = context;
    run->workers[worker].out.number = range;
    for (const stored_position *next;
         !failed(&run->job->error) && (next = walk_next_position(walk));)
        if (next->count >= run->job->options.min_count)
            export_position(run, worker, next->key, next->count);
    ordered_printer_end_piece(&run->workers[worker].out);
}

bool export_visit(exporting *run, unsigned flags, range_fn *visit, void *context) {
    const index_set *set = &run->index->set;
    size_t ranges = MIN(set->contents.totals.positions / POSITIONS_A_RANGE + 1, RANGES_MAX);
    return index_visit(run->job, set, ranges, flags, NULL, visit, context);
}

/* A limit, or the order of the counts, needs the positions one after another. */
static void export_in_turn(exporting *run) {
    const job_options *options = &run->job->options;
    uint64_t left = options->limit;
    fendex_position_query query = {sizeof query, .min_count = options->min_count,
                                   .limit = run->job->filter ? 0 : left,
                                   .by_count = options->order == ORDER_COUNT};
    fendex_position_cursor *cursor;
    if (!left || fendex_positions_open(run->index, &query, &cursor) != FENDEX_OK)
        return;
    for (const fendex_position *next; left && fendex_positions_next(cursor, &next) == FENDEX_OK;)
        left -= export_position(run, 0, span_of(next->key), next->count);
    fendex_positions_close(cursor);
    ordered_printer_end_piece(&run->workers->out);
}

void export_index(fendex_job *job, const char *path, const form_writer *writer, printer *to) {
    exporting run = {job, job_open_index(job, path, true), writer, ordered_new(report_output(to))};
    if (!run.index || !index_enter(run.index) || !(run.workers = WORKER_POOL(export_worker, job))) {
        fendex_index_close(run.index);
        return;
    }
    for (EACH_WORKER(export_worker, own, run.workers)) {
        record_maker_init(&own->maker, &job->options.reading);
        ordered_printer_init(&own->out, &run.out, HELD_TEXT_MAX);
    }
    print(to, writer && writer->encode_count ? writer->count_header : "");
    printer_flush(to);
    if (writer && (writer->traits & FORM_IS_BOOK))
        export_book(&run);
    else if (job->options.limit == UNLIMITED && job->options.order == ORDER_ID)
        export_visit(&run, 0, export_range, &run);
    else
        export_in_turn(&run);
    term_usage terms = {0};
    for (EACH_WORKER(export_worker, own, run.workers)) {
        job->written += own->written;
        term_usage_add(&terms, &own->maker.in.terms);
        reader_ok(&own->maker.in, &job->error);
        reader_free(&own->maker.in);
        ordered_printer_free(&own->out);
    }
    if (job->filter)
        where_check_usage(job->filter, &terms, "the keys of an index", span_of(""), &job->error);
    worker_pool_free(run.workers);
    fendex_index_close(run.index);
}
