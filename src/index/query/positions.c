/* The cursor over an index's positions, by id or by count. */
#include "index/query/conflicts.h"
#include "index/query/index.h"
#include "sort/rank.h"

#include <stdlib.h>

struct fendex_position_cursor {
    fendex_index *index;
    fendex_status status;
    fendex_position_query query;
    uint64_t given;
    bool takes_largest; /* which the index lists, so that they need no walk */
    index_walk walk;
    conflict_test conflicts;
    sorter ranked; /* each payload is a count */
    char key[FENDEX_KEY_CAPACITY];
    fendex_position current;
};

static bool is_selected(fendex_position_cursor *cursor, const stored_position *position) {
    if (position->count < cursor->query.min_count || !cursor->query.conflicts)
        return position->count >= cursor->query.min_count;
    conflicts_begin(&cursor->conflicts);
    for (const occurrence *found;
         (found = walk_next_occurrence(&cursor->walk)) && walk_complete_place(&cursor->walk);)
        conflicts_add(&cursor->conflicts, &cursor->index->set.contents, position->key, found,
                      (span){0}, cursor->index->error);
    return cursor->conflicts.has_conflict;
}

static const stored_position *next_selected(fendex_position_cursor *cursor) {
    const stored_position *next;
    while ((next = walk_next_position(&cursor->walk)) && !is_selected(cursor, next))
        continue;
    return next;
}

static void rank_all(fendex_position_cursor *cursor) {
    for (const stored_position *next; (next = next_selected(cursor));)
        if (!sorter_add(&cursor->ranked, (int64_t)report_rank(next->count, next->key),
                        (uint64_t)next->id, next->key, BYTES_OF(&next->count)))
            return;
    sorter_sort(&cursor->ranked);
}

static void start(fendex_position_cursor *cursor) {
    const fendex_position_query *query = &cursor->query;
    cursor->takes_largest = query->by_count && query->limit - 1 < LARGEST_KEPT &&
                            query->min_count > 1 && !query->conflicts;
    walk_begin(&cursor->walk, &cursor->index->set.reader, ALL_HASHES,
               query->conflicts ? WALK_OCCURRENCES : 0);
    if (query->by_count && !cursor->takes_largest)
        rank_all(cursor);
}

/* A larger struct from a newer caller is taken only if its extra bytes are zero. */
static bool take_query(const fendex_position_query *given, fendex_position_query *own,
                       failure *error) {
    if (given->size < offsetof(fendex_position_query, limit))
        return fail(error, FENDEX_BAD_USAGE, "set a query's size to its sizeof");
    for (size_t i = sizeof *own; i < given->size; i++)
        if (((const char *)given)[i])
            return fail(error, FENDEX_BAD_USAGE, "the query needs a newer fendex");
    memcpy(own, given, MIN(given->size, sizeof *own));
    return true;
}

fendex_status fendex_positions_open(fendex_index *index, const fendex_position_query *query,
                                    fendex_position_cursor **cursor) {
    *cursor = NULL;
    fendex_position_cursor *opened = index_enter_cursor(index, sizeof *opened);
    if (!opened)
        return index_status(index);
    opened->index = index;
    opened->ranked = sorter_new(MAX(index->memory / 3, 2 * HUGE_PAGE), index->tmp, index->error);
    if (!query || take_query(query, &opened->query, index->error))
        start(opened);
    if (failed(index->error))
        fendex_positions_close(opened);
    else
        *cursor = opened;
    return index_status(index);
}

static bool take_next(fendex_position_cursor *cursor, stored_position *next) {
    if (cursor->query.limit && cursor->given == cursor->query.limit)
        return false;
    if (cursor->takes_largest) {
        const ranked_position *large = &cursor->index->set.contents.totals.largest[cursor->given];
        *next = (stored_position){large->id, span_of(large->key), large->count};
        return large->count >= cursor->query.min_count;
    }
    if (!cursor->query.by_count) {
        const stored_position *selected = next_selected(cursor);
        *next = selected ? *selected : *next;
        return selected != NULL;
    }
    const entry *ranked = sorter_next(&cursor->ranked);
    if (ranked) {
        *next = (stored_position){(int64_t)ranked->order, entry_key(ranked), 0};
        memcpy(&next->count, entry_payload(ranked).data, sizeof next->count);
    }
    return ranked != NULL;
}

fendex_status fendex_positions_next(fendex_position_cursor *cursor,
                                    const fendex_position **position) {
    fendex_index *index = cursor->index;
    stored_position next = {0};
    *position = NULL;
    if (index_step(index, cursor->status) && take_next(cursor, &next)) {
        *span_copy(cursor->key, next.key) = '\0';
        cursor->current = (fendex_position){next.id, cursor->key, next.count};
        cursor->given++;
        *position = &cursor->current;
    }
    return cursor->status = index_end_step(index, cursor->status, *position);
}

void fendex_positions_close(fendex_position_cursor *cursor) {
    if (!cursor)
        return;
    walk_end(&cursor->walk);
    conflicts_free(&cursor->conflicts);
    sorter_free(&cursor->ranked);
    fendex_index_release(cursor->index);
    free(cursor);
}
