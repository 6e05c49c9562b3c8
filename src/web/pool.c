#include "web/pool.h"

/* Best is one that has the request's answer at hand, and then one that has no other to lose. */
static int fitness(const explorer *site, const request *asked) {
    span filter = request_value(asked, "where");
    const char *last_filter = site->index ? site->index->filter.text : NULL;
    if (filter.size && last_filter)
        return span_equal(filter, span_of(last_filter)) ? 2 : 0;
    return site->groups_opening && strcmp(asked->path, "/api/duplicates") == 0 ? 2 : 1;
}

static explorer *take_explorer(explorer_pool *pool, const request *asked) {
    pthread_mutex_lock(&pool->lock);
    explorer *best = NULL;
    for (;; pthread_cond_wait(&pool->freed, &pool->lock)) {
        for (explorer *site = pool->all; site < pool->all + EXPLORERS_MAX; site++)
            if (!site->is_busy && (!best || fitness(site, asked) > fitness(best, asked)))
                best = site;
        if (best)
            break;
    }
    best->is_busy = true;
    pthread_mutex_unlock(&pool->lock);
    return best;
}

void explorers_answer(explorer_pool *pool, request *asked) {
    if (explorer_answer_without_index(asked))
        return;
    fendex_job *job = pool->job;
    explorer *site = take_explorer(pool, asked);
    /* Its failures are its own, since one request's must not be the job's. */
    if (!site->index && (site->index = index_new(job_input_path(job, 0), job->options.tmp,
                                                 job_budget(job, FOR_ONLY_PART) / EXPLORERS_MAX,
                                                 job->options.threads, NULL)))
        site->index->adds_chess960 = job->options.reading.rules.chess960;
    if (site->index)
        explorer_answer(site, asked);
    else
        request_refuse(asked, 500, "out of memory");
    pthread_mutex_lock(&pool->lock);
    site->is_busy = false;
    pthread_cond_signal(&pool->freed);
    pthread_mutex_unlock(&pool->lock);
}

void explorers_free(explorer_pool *freed) {
    for (size_t i = 0; i < EXPLORERS_MAX; i++) {
        fendex_index_close(freed->all[i].index);
        buffer_free(&freed->all[i].group_ids);
    }
}
