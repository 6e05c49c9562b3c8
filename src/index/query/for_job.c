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
