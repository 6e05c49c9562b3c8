#include "export/export.h"

#include <stdlib.h>

/* A range's text then fits what a worker may hold. */
#define POSITIONS_A_RANGE 16384
/* A damaged index may state any number of positions. */
#define RANGES_MAX ((size_t)1 << 20)
#define HELD_TEXT_MAX (4 * MIB)

/* Returns whether --where let the position through. `walk` is only for `take`. */
static bool export_position(exporting *run, size_t worker, span key, uint64_t count,
                            index_walk *walk) {
    const job_options *options = &run->job->options;
    export_worker *own = &run->workers[worker];
    const record *as_record = NULL;
    if ((run->writer || run->job->filter) &&
        (!(as_record = record_of_stored_key(&own->maker, run->index, key)) ||
         !reader_wants(&own->maker.in, as_record)))
        return false;
    printer *to = &own->out.text;
    write_options writing = {&options->reading, (castling_style)options->castling};
    if (run->take) {
        run->take(run, worker, walk, as_record);
    } else if (!run->writer) {
        print_visible(to, key);
        print(to, "\n");
    } else if (run->writer->encode_count) {
        run->writer->encode_count(to, as_record, count, &writing);
    } else {
        run->writer->encode(to, as_record, &writing);
    }
    printer_relieve(to);
    return true;
}

static void export_range(void *context, size_t worker, size_t range) {
    exporting *run = context;
    export_worker *own = &run->workers[worker];
    uint64_t least = run->take ? 0 : run->job->options.min_count;
    own->out.number = range;
    index_walk walk;
    walk_begin(&walk, &own->reader, hash_part_range(range, run->ranges),
               run->take ? WALK_OCCURRENCES : 0);
    for (const stored_position *next;
         !failed(&run->job->error) && (next = walk_next_position(&walk));)
        if (next->count >= least)
            export_position(run, worker, next->key, next->count, &walk);
    walk_end(&walk);
    own->positions += walk.positions;
    if (!run->take)
        ordered_printer_end_piece(&own->out);
}

bool export_walk(exporting *run) {
    size_t threads = run->job->options.threads;
    run->ranges =
        MIN(run->index->set.contents.totals.positions / POSITIONS_A_RANGE + 1, RANGES_MAX);
    uint64_t positions = 0;
    workers_for(threads, run->ranges, export_range, run, &run->job->error);
    for (size_t i = 0; i < threads; i++)
        positions += run->workers[i].positions;
    return !failed(&run->job->error) && index_set_check_total(&run->index->set, positions);
}

/* A limit, or the order of the counts, needs the positions one after another. */
static void export_in_turn(exporting *run) {
    fendex_position_query query = job_position_query(run->job);
    query.limit = run->job->filter ? 0 : query.limit;
    fendex_position_cursor *cursor;
    if (fendex_positions_open(run->index, &query, &cursor) != FENDEX_OK)
        return;
    uint64_t left = run->job->options.limit;
    for (const fendex_position *next; left && fendex_positions_next(cursor, &next) == FENDEX_OK;)
        left -= export_position(run, 0, span_of(next->key), next->count, NULL);
    fendex_positions_close(cursor);
    ordered_printer_end_piece(&run->workers[0].out);
}

void export_index(exporting *run, printer *to) {
    fendex_job *job = run->job;
    export_worker *end = run->workers + job->options.threads;
    for (export_worker *own = run->workers; own < end; own++) {
        own->reader.set = &run->index->set;
        record_maker_init(&own->maker, &job->options.reading);
        ordered_printer_init(&own->out, &run->out, HELD_TEXT_MAX);
    }
    print(to, run->writer && run->writer->encode_count ? run->writer->count_header : "");
    printer_flush(to);
    if (run->writer && (run->writer->traits & FORM_IS_BOOK))
        export_book(run);
    else if (job->options.limit == UNLIMITED && job->options.order == ORDER_ID)
        export_walk(run);
    else
        export_in_turn(run);
    term_usage terms = {0};
    for (export_worker *own = run->workers; own < end; own++) {
        term_usage_add(&terms, &own->maker.in.terms);
        reader_ok(&own->maker.in, &job->error);
        reader_free(&own->maker.in);
        index_reader_close(&own->reader);
        ordered_printer_free(&own->out);
    }
    if (job->filter)
        where_check_usage(job->filter, &terms, "the keys of an index", span_of(""), &job->error);
}
