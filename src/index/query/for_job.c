/* An index that is opened through a job, and the calls that read it with callbacks. */
#include "commands/command.h"
#include "index/build/draft.h"
#include "index/query/index.h"

#include <unistd.h>

static fendex_index *new_index(fendex_job *job, const char *path) {
    if (!job_prepare(job))
        return NULL;
    fendex_index *index =
        index_new(path, job->options.tmp, job_budget(job, FOR_ONLY_PART), &job->error);
    if (!index) {
        fail_memory(&job->error);
        return NULL;
    }
    index->job = job;
    index->on_unreadable = job_problem;
    index->adds_chess960 = job->options.reading.rules.chess960;
    return index;
}

static fendex_index *finish_opening(fendex_index *index) {
    if (failed(index->error)) {
        fendex_index_close(index);
        return NULL;
    }
    job_summarize_index(index->job, &index->set.contents);
    return index;
}

fendex_index *job_open_index(fendex_job *job, const char *path, bool reads_text) {
    fendex_index *index = path ? new_index(job, path) : NULL;
    if (!index)
        return NULL;
    if (index_enter(index)) {
        fendex_index_release(index);
        job_adopt_rules(job, &index->set.contents.rules, path, reads_text);
    }
    return finish_opening(index);
}

fendex_index *fendex_index_open(fendex_job *job, const char *path) {
    return job_open_index(job, path, true);
}

static void build_duplicates(fendex_index *index) {
    fendex_job *job = index->job;
    int fd = -1;
    index_draft draft = {0};
    bool built = index_set_open_scratch(&index->set, job->options.tmp, &fd, &job->error) &&
                 draft_init(&draft, job, FOR_ONLY_PART) && draft_read_inputs(&draft) &&
                 draft_write_scratch(&draft, fd, job->options.min_count != 1);
    draft_free(&draft);
    if (fd >= 0)
        close(fd);
    if (built)
        index_read_scratch(index);
}

fendex_index *fendex_index_open_duplicates(fendex_job *job) {
    const char *path = job_index_input(job, false);
    fendex_index *index = path ? job_open_index(job, path, false) : new_index(job, "");
    if (index && !path) {
        build_duplicates(index);
        index = finish_opening(index);
    }
    if (index)
        index->is_for_duplicates = true;
    return index;
}

fendex_position_query job_position_query(const fendex_job *job) {
    const job_options *options = &job->options;
    /* To a query, the limit 0 means all. */
    return (fendex_position_query){.size = sizeof(fendex_position_query),
                                   .min_count = options->limit ? options->min_count : UINT64_MAX,
                                   .limit = options->limit,
                                   .by_count = options->order == ORDER_COUNT,
                                   .conflicts = options->conflicts};
}

fendex_status fendex_index_positions(fendex_index *index, fendex_position_fn *call, void *context) {
    fendex_position_query query = {.size = sizeof query};
    if (index->job)
        query = job_position_query(index->job);
    if (index->is_for_duplicates) {
        query.by_count = true;
        query.min_count = query.min_count ? query.min_count : 2;
    }
    fendex_position_cursor *cursor;
    if (fendex_positions_open(index, &query, &cursor) == FENDEX_OK)
        for (const fendex_position *next;
             fendex_positions_next(cursor, &next) == FENDEX_OK && call(context, next);)
            continue;
    fendex_positions_close(cursor);
    return failure_status(index->error);
}

fendex_status fendex_index_places(fendex_index *index, const fendex_position *position,
                                  fendex_place_fn *call, void *context) {
    fendex_place_cursor *cursor;
    const fendex_spelling *spelling;
    const fendex_place *place;
    if (fendex_places_open(index, position, &cursor) == FENDEX_OK)
        while (fendex_places_next(cursor, &spelling, &place) == FENDEX_OK &&
               call(context, spelling, place, cursor->list.number))
            continue;
    fendex_places_close(cursor);
    return failure_status(index->error);
}

fendex_status fendex_index_moves(fendex_index *index, const fendex_position *position,
                                 fendex_move_fn *call, void *context) {
    fendex_move_cursor *cursor;
    if (fendex_moves_open(index, position, &cursor) == FENDEX_OK)
        for (const fendex_move *next;
             fendex_moves_next(cursor, &next) == FENDEX_OK && call(context, next);)
            continue;
    fendex_moves_close(cursor);
    return failure_status(index->error);
}
