#include "index/query/for_job.h"

#include "index/query/index.h"

fendex_index *job_open_index(fendex_job *job, const char *path, bool reads_text) {
    if (!path || !job_prepare(job))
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
    if (index_enter(index)) {
        fendex_index_release(index);
        job_adopt_rules(job, &index->set.contents.rules, path, reads_text);
    }
    if (failed(&job->error)) {
        fendex_index_close(index);
        return NULL;
    }
    job_summarize_index(job, &index->set.contents);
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
