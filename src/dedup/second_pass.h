/* The part of `dedup` that cannot be decided while reading. Those chunks wait while their keys are
 * grouped. The bytes of a plain file are then read from it again, and any others from a copy. */
#pragma once

#include "dedup/index_filters.h"
#include "dedup/keep_rank.h"
#include "dedup/merged_values.h"
#include "dedup/seen.h"
#include "games/copies.h"
#include "games/lines.h"

/* An entry's order: the filters sort before the records, whose order is their chunk's number and
 * their own in its batch. */
enum { ORDER_EXCLUDED, ORDER_ONLY };
/* Set in the order of a record that goes to the holdout only if the main output lacks its key. */
#define ORDER_HELD ((uint64_t)1 << 62)

/* A chunk with the places and fates of its records. */
typedef struct {
    source *from;
    uint64_t ticket;
    uint64_t offset; /* of its bytes in the source */
    bool is_encoded; /* as it was read, so that `text` holds the output's bytes and not those */
    span text;       /* the places are in this */
    chunk records;   /* what its reader was given */
    size_t places_before; /* those that the reader did not hand over, such as the header's */
    bool has_fens_to_fix;
    batch_place *places;
    size_t count;
    const uint64_t *strata; /* under --per, an id for each place */
} judged_chunk;

typedef struct {
    uint64_t positions;
    uint64_t groups;
    uint64_t kept;
    uint64_t excluded;    /* records */
    uint64_t overlapping; /* records that left the holdout */
} dedup_counts;

/* What decides which repeat stays. */
typedef struct {
    ranked_value value;
    bool has_value;
    bool is_skipped;
} merit;

/* A position's payload is empty, or a byte of these, then any value's head, the size and bytes of
 * any tail, and any offer (join.h). */
enum { MERIT_HAS_VALUE = 1, MERIT_IS_SKIPPED = 2, MERIT_HAS_TAIL = 4 };

/* A bit for each record. Most records stay, and setting a bit misses the cache, so it is the losers
 * that get one. The last two are only for whole games. */
enum { MARK_LOSES, MARK_EXCLUDED, MARK_WANTED, MARKS };

typedef struct {
    fendex_job *job;
    bool keeps_repeats;
    bool hashes_text;    /* of keys, as an index does, and not their boards */
    bool compares_games; /* as a whole; `positions` then only serves --exclude and --only */
    atomic_bool has_position_filters;
    atomic_bool has_game_filters;
    atomic_bool has_line_filters;
    const seen_set *seen; /* the keys of the chunks that did not wait */
    grouping positions;
    grouping games;
    gift_store gifts; /* without a job, unless repeats are joined */
    index_filters indexes;
    spill chunks;
    buffer directory;
    uint64_t first_ticket;
    uint64_t record_count;
    _Atomic uint64_t *marks[MARKS];
} deferred;

/* Call deferred_free() whatever the result. */
bool deferred_init(deferred *later, fendex_job *job, bool compares_games, size_t memory);

/* Adds what --exclude and --only hold. `rows_are_games` as for the inputs. */
bool deferred_add_filters(deferred *later, bool rows_are_games);

static inline void deferred_add_position(deferred *later, size_t worker, uint64_t order,
                                         const batch_key *key, merit own, span offer) {
    open_entry opened;
    span tail = own.value.tail;
    char *to = partitions_start_entry(
        &later->positions.scattered, worker, key->hash, order, board_key_span(&key->key),
        9 + (tail.size ? VARINT_MAX + tail.size : 0) + offer.size, &opened);
    if (to && (own.has_value || own.is_skipped || offer.size)) {
        *to++ = (char)(own.has_value * MERIT_HAS_VALUE | own.is_skipped * MERIT_IS_SKIPPED |
                       (tail.size ? MERIT_HAS_TAIL : 0));
        memcpy(to, &own.value.head, sizeof own.value.head);
        to += own.has_value * sizeof own.value.head;
        to = span_copy(tail.size ? span_copy(varint_put(to, tail.size), tail) : to, offer);
    }
    if (to)
        partitions_end_entry(&opened, to);
}

/* Packs a chunk into `room`, side by side with other workers. */
bool deferred_pack_chunk(const deferred *later, const judged_chunk *judged, buffer *room);

/* In input order. Once one chunk is added, every later one must be. */
bool deferred_add_chunk(deferred *later, const judged_chunk *judged, span packed);
size_t deferred_chunk_count(const deferred *later);

/* Decides the open records within `memory`. */
bool deferred_decide(deferred *later, size_t memory, dedup_counts *counts);

/* Gives a chunk back, in `room`, with all its fates. */
bool deferred_take_chunk(const deferred *later, size_t number, buffer *room, judged_chunk *judged);
void deferred_free(deferred *later);

/* For the deciding, which decide.c does: */
void deferred_mark(deferred *later, int mark, uint64_t order);
bool deferred_is_marked(const deferred *later, int mark, uint64_t order);
void deferred_mark_losers(deferred *later, size_t memory, dedup_counts *counts);

static inline void dedup_counts_add(dedup_counts *to, const dedup_counts *more) {
    to->positions += more->positions;
    to->groups += more->groups;
    to->kept += more->kept;
    to->excluded += more->excluded;
    to->overlapping += more->overlapping;
}
