/* The part of `dedup` that cannot be decided while reading. Those chunks wait while their keys are
 * grouped. The bytes of a plain file are then read from it again, and any others from a copy. */
#pragma once

#include "dedup/keep_rank.h"
#include "dedup/plan.h"
#include "dedup/seen.h"
#include "games/copies.h"
#include "games/lines.h"

/* An entry's order: the filters sort before the records, whose order is their chunk's number and
 * their own in its batch. */
enum { ORDER_EXCLUDED, ORDER_ONLY };
/* Set in the order of a record that goes to the holdout only if the main output lacks its key. */
#define ORDER_HELD ((uint64_t)1 << 62)

/* A position's held records come after its others, and so can see that they must leave. */
static inline uint64_t order_of(const dedup_plan *plan, uint64_t ticket, const batch_place *places,
                                size_t number) {
    bool is_held = plan->split == SPLIT_GAMES_APART && (places[number].flags & IS_HELD_OUT);
    return record_order(ticket, number) | (is_held ? ORDER_HELD : 0);
}

/* A chunk with the places and fates of its records. */
typedef struct {
    source *from;
    uint64_t ticket;
    uint64_t offset; /* of its bytes in the source */
    route way;
    span text;     /* the places are in this: the input's bytes, or what was encoded of them */
    chunk records; /* what its reader was given */
    size_t places_before;  /* those that the reader did not hand over, such as the header's */
    bool has_written_fens; /* which most games have not */
    batch_place *places;
    size_t count;
    const uint64_t *strata; /* for each place, the numbers that its frame starts with */
} judged_chunk;

typedef struct {
    uint64_t positions;
    uint64_t groups;
    uint64_t kept;
    uint64_t excluded;    /* records */
    uint64_t overlapping; /* records that left the holdout */
    uint64_t scored;
    uint64_t judged; /* the records that the output's form can take */
    uint64_t altered;
    uint64_t incomplete;
    uint64_t unfit;
    uint64_t left_late; /* of those two, the ones that were judged first */
    uint64_t too_short; /* of the incomplete ones, for --cut */
    uint64_t marked;
    uint64_t copied_rejects;
} run_tally;

/* Adds each count, and clears it in `from`. */
static inline void run_tally_move(run_tally *to, run_tally *from) {
    for (size_t i = 0; i < sizeof *to / sizeof(uint64_t); i++)
        ((uint64_t *)to)[i] += ((uint64_t *)from)[i];
    *from = (run_tally){0};
}

/* What decides which repeat stays. */
typedef struct {
    ranked_value value;
    bool has_value;
    bool is_skipped;
} keep_rank;

/* A position's payload is empty, or a byte of these, then any value's head, the size and bytes of
 * any tail, and any values (merge_values.h). */
enum { RANK_HAS_VALUE = 1, RANK_IS_SKIPPED = 2, RANK_HAS_TAIL = 4 };

/* A bit for each record. Most records stay, and setting a bit misses the cache, so it is the losers
 * that get one. The last two are only for whole games. */
enum { MARK_LOSES, MARK_EXCLUDED, MARK_WANTED, MARKS };

typedef struct {
    fendex_job *job;
    const dedup_plan *plan;
    atomic_bool has_position_filters;
    atomic_bool has_game_filters;
    atomic_bool has_line_filters;
    seen_set seen; /* the keys of the chunks that did not wait */
    grouping positions;
    grouping games;
    merged_store merged;
    chunk_store chunks;
    buffer first_records; /* of each chunk, as numbers among all that wait */
    uint64_t first_ticket;
    uint64_t record_count;
    _Atomic uint64_t *marks[MARKS];
} second_pass;

/* Call second_free() whatever the result. */
bool second_init(second_pass *second, const dedup_plan *plan, size_t memory);

/* Adds what --exclude and --only hold. */
bool second_add_filters(second_pass *second);

static inline void second_add_position(second_pass *second, size_t worker, uint64_t order,
                                       int64_t hash, span key, keep_rank own, span values) {
    open_entry opened;
    span tail = own.value.tail;
    char *to =
        partitions_start_entry(&second->positions.scattered, worker, hash, order, key,
                               9 + (tail.size ? VARINT_MAX + tail.size : 0) + values.size, &opened);
    if (to && (own.has_value || own.is_skipped || values.size)) {
        *to++ = (char)(own.has_value * RANK_HAS_VALUE | own.is_skipped * RANK_IS_SKIPPED |
                       (tail.size ? RANK_HAS_TAIL : 0));
        memcpy(to, &own.value.head, sizeof own.value.head);
        to += own.has_value * sizeof own.value.head;
        to = span_copy(tail.size ? span_copy(varint_put(to, tail.size), tail) : to, values);
    }
    if (to)
        partitions_end_entry(&opened, to);
}

/* Stores a chunk, side by side with other workers. */
bool second_store_chunk(second_pass *second, const judged_chunk *judged, buffer *room);

/* Then, in input order. Once one chunk waits, every later one must. */
bool second_number_chunk(second_pass *second, const judged_chunk *judged);

static inline size_t second_chunk_count(const second_pass *second) {
    return BUFFER_COUNT(uint64_t, &second->first_records);
}

/* Decides the open records within `memory`. */
bool second_decide(second_pass *second, size_t memory, run_tally *counts);

/* Gives a chunk back, in `room` and `places`, with all its fates. */
bool second_take_chunk(const second_pass *second, size_t number, judged_chunk *judged, buffer *room,
                       buffer *places);
void second_free(second_pass *second);

/* For the deciding, which decide.c does: */
void second_mark(second_pass *second, int mark, uint64_t order);
bool second_is_marked(const second_pass *second, int mark, uint64_t order);
void second_mark_losers(second_pass *second, size_t memory, run_tally *counts);
