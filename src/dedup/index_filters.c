#include "dedup/index_filters.h"

#include "base/workers.h"
#include "chess/board_key.h"
#include "index/store/walk.h"

#include <stdlib.h>

typedef struct {
    index_reader reader;
    index_walk walk;
    const stored_position *next;
    cache_gap gap;
} filter_cursor;

struct index_filter {
    index_filter *next;
    index_set set;
    unsigned kind;
    _Atomic uint64_t positions_walked;
    size_t workers;
    filter_cursor cursors[];
};

bool index_filters_add(index_filters *all, fendex_job *job, const char *path, bool is_only) {
    size_t workers = job->options.threads;
    index_filter *added = allocate(1, sizeof *added + workers * sizeof(filter_cursor), &job->error);
    if (!added)
        return false;
    added->next = all->first;
    added->kind = is_only ? IN_ONLY : IN_EXCLUDED;
    added->workers = workers;
    all->first = added;
    for (size_t i = 0; i < workers; i++)
        added->cursors[i].reader.set = &added->set;
    return index_set_open(&added->set, path, &job->error);
}

void index_filters_enter(index_filters *all, size_t worker, hash_range range) {
    for (index_filter *each = all->first; each; each = each->next) {
        filter_cursor *own = &each->cursors[worker];
        walk_begin(&own->walk, &own->reader, range, 0);
        own->next = walk_next_position(&own->walk);
    }
}

/* A colliding key takes a later id, so if this id is free, no key has this hash. */
static bool holds(filter_cursor *own, int64_t hash, span packed_key) {
    while (own->next && own->next->id < hash)
        own->next = walk_next_position(&own->walk);
    if (!own->next || own->next->id != hash)
        return false;
    char room[KEY_ROOM];
    span key = board_key_text((const board_key *)packed_key.data, room);
    ranked_position found;
    return span_equal(key, own->next->key) ||
           (rows_find(own->walk.db, hash, key, &found) && found.count);
}

unsigned index_filters_find(index_filters *all, size_t worker, int64_t hash, span packed_key) {
    unsigned found = 0;
    for (index_filter *each = all->first; each; each = each->next)
        found |= holds(&each->cursors[worker], hash, packed_key) ? each->kind : 0;
    return found;
}

void index_filters_leave(index_filters *all, size_t worker) {
    for (index_filter *each = all->first; each; each = each->next) {
        filter_cursor *own = &each->cursors[worker];
        while (own->next)
            own->next = walk_next_position(&own->walk);
        walk_end(&own->walk);
        each->positions_walked += own->walk.positions;
    }
}

void index_filters_check(const index_filters *all) {
    for (const index_filter *each = all->first; each; each = each->next)
        index_set_check_total(&each->set, each->positions_walked);
}

void index_filters_free(index_filters *all) {
    for (index_filter *freed; (freed = all->first);) {
        all->first = freed->next;
        for (size_t i = 0; i < freed->workers; i++)
            index_reader_close(&freed->cursors[i].reader);
        index_set_close(&freed->set);
        free(freed);
    }
}
