#include "web/pool.h"

/* Best is one that has the request's answer at hand, and then one that has no other to lose. */
static int merit_for(const explorer *site, const request *asked) {
    span filter = asked->parameter(asked->context, "where");
    const char *last_filter = site->index ? site->index->filter.text : NULL;
    if (filter.size && last_filter)
        return span_equal(filter, span_of(last_filter)) ? 2 : 0;
    return site->groups_opening && strcmp(asked->path, "/api/duplicates") == 0 ? 2 : 1;
}

static size_t take_explorer(explorer_pool *pool, const request *asked) {
    pthread_mutex_lock(&pool->lock);
    size_t best = EXPLORERS_MAX;
    for (;; pthread_cond_wait(&pool->freed, &pool->lock)) {
        for (size_t i = 0; i < EXPLORERS_MAX; i++)
            if (!pool->is_busy[i] &&
                (best == EXPLORERS_MAX ||
                 merit_for(&pool->all[i], asked) > merit_for(&pool->all[best], asked)))
                best = i;
        if (best < EXPLORERS_MAX)
            break;
    }
    pool->is_busy[best] = true;
    pthread_mutex_unlock(&pool->lock);
    return best;
}

void explorers_answer(explorer_pool *pool, const request *asked, reply *into) {
    if (explorer_answer_without_index(asked, into))
        return;
    size_t number = take_explorer(pool, asked);
    explorer *site = &pool->all[number];
    /* Its failures are its own, since one request's must not be the job's. */
    if (!site->index &&
        (site->index = index_new(pool->path, pool->tmp, pool->memory / EXPLORERS_MAX, NULL)))
        site->index->adds_chess960 = pool->adds_chess960;
    if (site->index)
        explorer_answer(site, asked, into);
    else
        reply_refuse(into, 500, "out of memory");
    pthread_mutex_lock(&pool->lock);
    pool->is_busy[number] = false;
    pthread_cond_signal(&pool->freed);
    pthread_mutex_unlock(&pool->lock);
}

void explorers_free(explorer_pool *freed) {
    for (size_t i = 0; i < EXPLORERS_MAX; i++)
        explorer_free(&freed->all[i]);
}
