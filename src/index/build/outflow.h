/* The occurrences of a sorted partition that go into the index. */
#pragma once

#include "index/build/draft.h"

/* Zero it, and set the first two. */
typedef struct {
    index_draft *draft;
    sorter *sorted;
    /* A game counts once for each position and move. Its occurrences of a position are neighbours.
     */
    key_tracker counted;
    int64_t game;
    size_t move_count;
    uint16_t moves[MOVES_MAX];
    /* For --only-new: the last position that was looked for, and the answer. */
    key_tracker asked;
    bool was_held;
    database *held; /* NULL where its occurrences come first in the partition */
} outflow;

static inline bool is_move_counted(outflow *from, const entry *of, const occurrence *next) {
    int64_t game = game_id(next->source, next->game);
    if (starts_new_key(&from->counted, of) || from->game != game)
        from->move_count = 0;
    from->game = game;
    for (size_t i = 0; i < from->move_count; i++)
        if (from->moves[i] == next->next)
            return true;
    if (from->move_count < MOVES_MAX)
        from->moves[from->move_count++] = next->next;
    return false;
}

/* In append.c. For one thread alone, and an occurrence that still has its source's number. */
bool outflow_is_known(outflow *from, const entry *of, const occurrence *found);

/* The next entry to be written, with its occurrence; NULL at the end. */
static ALWAYS_INLINE const entry *outflow_next(outflow *from, occurrence *found) {
    const index_draft *draft = from->draft;
    for (const entry *next; (next = sorter_next(from->sorted));) {
        occurrence_unpack(entry_payload(next), found);
        if (found->kind == OCCURRENCE_UNLISTED)
            return next;
        uint64_t id = source_list_ids(&draft->sources)[found->source];
        if (!id ||
            (draft->drops_rows && found->game &&
             draft_verdict(draft, game_id(found->source, found->game))) ||
            (draft->leaves_out_known && outflow_is_known(from, next, found)))
            continue;
        found->source = id;
        if (found->counts_move && is_move_counted(from, next, found))
            found->counts_move = false;
        if (is_record(found) || found->counts_move)
            return next;
    }
    return NULL;
}

/* What belongs to no position stands in the first shard. Call free() on `rejects_held`. */
other_rows draft_other_rows(index_draft *draft, size_t shard);
