#include "chess/fen_text.h"
#include "index/query/nearby.h"
#include "job/report_sink.h"
#include "report/group.h"
#include "search/search.h"

#include <poll.h>
#include <unistd.h>

#define QUERY_MAX (64 * KIB)
/* Text shows only a few places, so it need not read those of a billion games. */
#define PLACES_FOR_TEXT 1000
/* Under --near, queries share a pass over the index until no more come for this long. */
#define PAUSE_MS 100
#define BYTES_A_NEAR_QUERY 2048

typedef struct {
    fendex_job *job;
    printer *to;
    fendex_index *index;
    const char *origin;
    uint64_t number; /* of the query, or of its line */
    uint64_t answered;
    bool is_holding;
    buffer waiting; /* under --near: each query's number, size and text */
    size_t waiting_count;
} lookup;

/* Queries that are already waiting share one lock. It is given up before anything that can block.
 */
static void end_batch(lookup *l) {
    if (l->is_holding)
        fendex_index_release(l->index);
    l->is_holding = false;
    report_flush(l->to);
}

static void answer(lookup *l, span query) {
    fendex_index *index = l->index;
    const fendex_position *position = NULL;
    if (!l->is_holding && !(l->is_holding = index_enter(index)))
        return;
    fendex_status status = FENDEX_UNREADABLE;
    if (query.size <= QUERY_MAX)
        status = fendex_index_lookup(index, query.data, query.size, &position);
    else
        index_refuse_query(index, PROBLEM_TOO_LONG, 1, "the query is longer than 64 KiB");
    if (failed(index->error))
        return;
    if (status == FENDEX_UNREADABLE) {
        index->unreadable.source = l->origin;
        index->unreadable.line = l->number;
        job_problem(l->job, &index->unreadable);
    }
    l->job->has_findings |=
        status == FENDEX_NOT_FOUND || (status == FENDEX_UNREADABLE && !l->job->options.skip_bad);
    uint64_t places = l->job->options.limit;
    if (l->job->options.format == FORMAT_JSON) {
        lookup_json(l->to, index, query.size > QUERY_MAX ? span_head(query, 64) : query, position,
                    places);
    } else if (position) {
        print(l->to, l->answered++ ? "\n" : "");
        lookup_text(l->to, index, position, places == UNLIMITED ? PLACES_FOR_TEXT : places);
        lookup_near(l->to, index, span_of(position->key), FORMAT_TEXT, places);
    }
    if (l->to->text.size >= 256 * KIB)
        end_batch(l);
}

static span take_waiting(lookup *l, span *left) {
    uint64_t head[2];
    memcpy(head, left->data, sizeof head);
    span query = {left->data + sizeof head, head[1]};
    *left = span_after(*left, query);
    l->number = head[0];
    return query;
}

static void answer_waiting(lookup *l) {
    uint64_t number = l->number;
    const fendex_position *position;
    if (l->waiting.size && buffer_ok(&l->waiting, &l->job->error) &&
        (l->is_holding || (l->is_holding = index_enter(l->index)))) {
        for (span left = buffer_span(&l->waiting); left.size && !failed(&l->job->error);) {
            span query = take_waiting(l, &left);
            if (query.size <= QUERY_MAX &&
                fendex_index_lookup(l->index, query.data, query.size, &position) <=
                    FENDEX_NOT_FOUND &&
                position)
                nearby_add(&l->index->near, &l->index->reading.rules, span_of(position->key));
        }
        for (span left = buffer_span(&l->waiting); left.size && !failed(&l->job->error);)
            answer(l, take_waiting(l, &left));
    }
    l->waiting.size = l->waiting_count = 0;
    l->number = number;
    end_batch(l);
}

static void ask(lookup *l, span query) {
    if (!l->job->options.near) {
        answer(l, query);
        return;
    }
    uint64_t head[] = {l->number, query.size};
    BUFFER_PUSH(&l->waiting, &head);
    buffer_append(&l->waiting, query);
    if (l->waiting.size + ++l->waiting_count * BYTES_A_NEAR_QUERY > l->index->memory / 2)
        answer_waiting(l);
}

static void answer_line(lookup *l, buffer *line) {
    l->number++;
    if (buffer_ok(line, &l->job->error) && !is_blank_or_comment(buffer_span(line)))
        ask(l, buffer_span(line));
    line->size = 0;
}

/* Whoever waits for an answer before asking again must get it, so each read is answered whole. */
static void answer_lines(lookup *l) {
    stream *queries = stream_of_descriptor(STDIN_FILENO, "standard input", &l->job->error);
    buffer line = {0};
    char bytes[16 * KIB];
    char previous = 0;
    for (size_t size; queries && queries->fill(queries, bytes, sizeof bytes, &size) && size;) {
        for (size_t i = 0; i < size; previous = bytes[i++]) {
            if (!is_line_end(bytes[i]) && line.size <= QUERY_MAX)
                buffer_append_byte(&line, bytes[i]);
            else if (bytes[i] == '\r' || (bytes[i] == '\n' && previous != '\r'))
                answer_line(l, &line);
        }
        if (!l->waiting.size || poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, PAUSE_MS) <= 0)
            answer_waiting(l);
    }
    answer_line(l, &line);
    buffer_free(&line);
    stream_close(queries, NULL);
}

void answer_queries(fendex_job *job, printer *to) {
    lookup l = {job, to, job_open_index(job, job_input_path(job, 0), true), .origin = "query"};
    if (!l.index || fendex_index_filter(l.index, job->options.where) != FENDEX_OK ||
        fendex_index_near(l.index, (unsigned)job->options.near) != FENDEX_OK) {
        fendex_index_close(l.index);
        return;
    }
    to->limit = 4 * MIB;
    l.index->takes_start = job->options.reading.take == TAKE_START;
    size_t count = path_count(&job->queries);
    if (!count || (count == 1 && strcmp(path_at(&job->queries, 0), "-") == 0)) {
        l.origin = "-";
        answer_lines(&l);
    } else {
        while (l.number++ < count)
            ask(&l, span_of(path_at(&job->queries, l.number - 1)));
    }
    answer_waiting(&l);
    buffer_free(&l.waiting);
    /* A field may only now have been taken for a number. */
    if (l.index->filter.is_on && index_enter(l.index))
        game_filter_check(&l.index->filter);
    fendex_index_close(l.index);
}
