/* The cursor over an index's positions, by id or by count. */
#include "index/query/conflicts.h"
#include "index/query/index.h"
#include "sort/rank.h"

struct fendex_position_cursor {
    cursor_head head; /* each ranked payload is a count */
    fendex_position_query query;
    index_walk walk;
    conflict_test conflicts;
    char key[FENDEX_KEY_CAPACITY];
    fendex_position current;
};

static bool is_selected(fendex_position_cursor *cursor, const stored_position *position) {
    if (position->count < cursor->query.min_count || !cursor->query.conflicts)
        return position->count >= cursor->query.min_count;
    conflicts_begin(&cursor->conflicts);
    for (const occurrence *found;
         (found = walk_next_occurrence(&cursor->walk)) && walk_complete_place(&cursor->walk);)
        conflicts_add(&cursor->conflicts, &cursor->head.index->set.contents, position->key, found,
                      (span){0}, cursor->head.index->error);
    return cursor->conflicts.disagrees != 0;
}

static const stored_position *next_selected(fendex_position_cursor *cursor) {
    const stored_position *next;
    while ((next = walk_next_position(&cursor->walk)) && !is_selected(cursor, next))
        continue;
    return next;
}

static bool rank(fendex_position_cursor *cursor, const stored_position *added) {
    return sorter_add(&cursor->head.ranked, (int64_t)report_rank(added->count, added->key),
                      (uint64_t)added->id, added->key, BYTES_OF(&added->count));
}

static void rank_all(fendex_position_cursor *cursor) {
    const fendex_position_query *query = &cursor->query;
    const tally *totals = &cursor->head.index->set.contents.totals;
    /* The index lists its largest groups, so that they need no walk. */
    if (cursor->head.left <= LARGEST_KEPT && query->min_count > 1 && !query->conflicts) {
        for (const ranked_position *large = totals->largest;
             large < totals->largest + totals->largest_count; large++)
            if (large->count >= query->min_count)
                rank(cursor, &(stored_position){large->id, span_of(large->key), large->count});
    } else {
        for (const stored_position *next; (next = next_selected(cursor)) && rank(cursor, next);)
            continue;
    }
    sorter_sort(&cursor->head.ranked);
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
    fendex_position_cursor *opened = *cursor = cursor_open(index, sizeof *opened, 0);
    if (opened && (!query || take_query(query, &opened->query, index->error))) {
        opened->head.left = opened->query.limit ? opened->query.limit : UNLIMITED;
        walk_begin(&opened->walk, &index->set.reader, ALL_HASHES,
                   opened->query.conflicts ? WALK_OCCURRENCES : 0);
        if (opened->query.by_count)
            rank_all(opened);
    }
    if (failed(index->error)) {
        fendex_positions_close(opened);
        *cursor = NULL;
    }
    return index_status(index);
}

static const stored_position *next_ranked(sorter *ranked, stored_position *room) {
    const entry *next = sorter_next(ranked);
    if (!next)
        return NULL;
    *room = (stored_position){(int64_t)next->order, entry_key(next)};
    memcpy(&room->count, entry_payload(next).data, sizeof room->count);
    return room;
}

fendex_status fendex_positions_next(fendex_position_cursor *cursor,
                                    const fendex_position **position) {
    stored_position room;
    const stored_position *next = NULL;
    if (cursor_enter(&cursor->head) && cursor->head.left)
        next = cursor->query.by_count ? next_ranked(&cursor->head.ranked, &room)
                                      : next_selected(cursor);
    if (next) {
        *span_copy(cursor->key, next->key) = '\0';
        cursor->current = (fendex_position){next->id, cursor->key, next->count};
    }
    *position = next ? &cursor->current : NULL;
    return cursor_end_step(&cursor->head, next);
}

void fendex_positions_close(fendex_position_cursor *cursor) {
    if (!cursor)
        return;
    walk_end(&cursor->walk);
    conflicts_free(&cursor->conflicts);
    cursor_close(&cursor->head);
}
