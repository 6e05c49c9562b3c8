#include "search/search.h"

static void warn_of_unstored_games(fendex_job *job, const catalog *contents) {
    for (size_t id = 1; id <= catalog_source_count(contents); id++) {
        const source_info *each = catalog_source(contents, id);
        /* Only a source from before format 2 has no selection. */
        if (each->path[0] && !each->stores_games && !each->selection && each->counts.records) {
            job_notice(job, false, "no games are stored for %s; if it has any, index it again",
                       each->path);
            return;
        }
    }
}

typedef struct {
    found_games *found;
    fendex_index *index;
    printer text;
    uint64_t count;
    term_usage terms;
} index_search;

static bool take_game(void *context, game_player *game) {
    index_search *run = context;
    limited_output *out = &run->found->out;
    const fendex_job *job = out->job;
    if (!job->options.sort) {
        printer_relieve(out->to);
        return out->written < job->options.limit && print_played_game(out->to, run->index, game) &&
               ++out->written < job->options.limit;
    }
    int64_t rank = where_rank(job->terms[TERM_OF_SORT], record_at_ply(&game->maker, 0),
                              job->options.reverse, &run->terms);
    run->text.text.size = 0;
    if (!print_played_game(&run->text, run->index, game) ||
        !buffer_ok(&run->text.text, run->index->error))
        return false;
    grouping_add(&run->found->sorted, 0, rank, run->count++, span_of(""),
                 buffer_span(&run->text.text));
    return true;
}

void search_index(found_games *found) {
    fendex_job *job = found->out.job;
    const fendex_position *position;
    index_search run = {found, job_open_games(job, &position)};
    if (run.index &&
        index_each_game(run.index, position, job->options.sort ? UNLIMITED : job->options.limit,
                        take_game, &run) &&
        game_filter_check(&run.index->filter)) {
        if (position && !position->count && !found->out.written && !run.count)
            job_notice(job, false, "the position is not in the index");
        warn_of_unstored_games(job, &run.index->set.contents);
        if (job->options.sort)
            where_check_usage(job->terms[TERM_OF_SORT], &run.terms, run.index->path, span_of(""),
                              &job->error);
    }
    buffer_free(&run.text.text);
    fendex_index_close(run.index);
}
