/* Workers share an index by ranges of its ids, each with its own connections. */
#pragma once

#include "index/store/games.h"
#include "index/store/walk.h"
#include "job/worker_pool.h"

/* Takes the positions of a walk that has been begun. */
typedef void range_fn(void *context, size_t worker, size_t range, index_walk *walk);

/* Visits all of an index, in so many ranges, which start in order. Fails if positions are missing.
 * Progress is shown under `stage`, unless that is NULL. */
bool index_visit(fendex_job *job, const index_set *set, size_t ranges, unsigned flags,
                 const char *stage, range_fn *visit, void *context);

/* The same without a job. */
bool index_visit_on(index_set *set, size_t threads, size_t ranges, range_fn *visit, void *context);

/* Takes the games of a range, which have been opened. */
typedef void games_fn(void *context, size_t worker, size_t range, game_rows *games);

/* The same for its stored games, on the thread that has opened it and on others. */
bool index_visit_games(index_set *set, size_t threads, bool with_copies, games_fn *visit,
                       void *context);

/* For workers that read an index beside other work, and so choose their ranges themselves. */
typedef struct {
    index_reader reader;
    cache_gap gap;
} index_walker;

/* A worker pool. */
index_walker *index_walkers_new(fendex_job *job, const index_set *set);
void index_walkers_free(index_walker *all);
