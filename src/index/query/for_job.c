#include "index/query/for_job.h"

fendex_index *job_open_index(fendex_job *job, const char *path, bool reads_text) {
    if (!path || !job_prepare(job))
        return NULL;
    fendex_index *index = index_new(path, job->options.tmp, job_budget(job, FOR_ONLY_PART),
                                    job->options.threads, &job->error);
    if (!index)
        return NULL;
    index->adds_chess960 = job->options.reading.rules.chess960;
    if (index_enter(index) && index_leave(index) == FENDEX_OK &&
        job_adopt_rules(job, &index->set.contents.rules, path, reads_text)) {
        job_summarize_index(job, &index->set.contents);
        return index;
    }
    fendex_index_close(index);
    return NULL;
}

static bool check_stores_games(fendex_job *job, fendex_index *index) {
    database *db = index_reader_shard(&index->set.reader, 0);
    if (!db || index_set_stores_games(&index->set))
        return db != NULL;
    return fail(&job->error, FENDEX_BAD_USAGE,
                "%s %s; build it again from the games: fendex index GAMES.pgn -o DB --force",
                index->path,
                db->version > 1 ? "stores no games" : "has format 1, which stores no games");
}

fendex_index *job_open_games(fendex_job *job, const fendex_position **position) {
    fendex_index *index = job_open_index(job, job->queried_index, true);
    const char *query = path_count(&job->queries) ? path_at(&job->queries, 0) : NULL;
    *position = NULL;
    if (index && index_enter(index) && check_stores_games(job, index) &&
        game_filter_set(&index->filter, job->options.where) && game_filter_check(&index->filter) &&
        query && fendex_index_lookup(index, query, strlen(query), position) == FENDEX_UNREADABLE)
        fail(&job->error, FENDEX_BAD_USAGE, "the query is unreadable: %s",
             index->unreadable.message);
    if (!failed(&job->error))
        return index;
    fendex_index_close(index);
    return NULL;
}
