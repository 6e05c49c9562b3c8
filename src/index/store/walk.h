/* Goes through an index's positions in id order, and through each one's occurrences. It checks as
 * it goes that no row is out of order, missing or unreadable. */
#pragma once

#include "index/store/index_set.h"
#include "index/store/summary.h"
#include "index/store/table_cursor.h"

enum {
    WALK_OCCURRENCES = 1,
    WALK_BY_HASH = 2, /* also the positions whose hashes are in the range, and perhaps a few more */
    WALK_ANY_COUNTS = 4, /* the caller judges counts and totals */
    WALK_BY_PAGES = 8    /* also for one position, since it has many rows */
};

typedef struct {
    int64_t id;
    span key;
    uint64_t count;
} stored_position;

typedef struct {
    index_reader *reader;
    hash_range range;
    unsigned flags;
    size_t next_shard;
    size_t last_shard;
    database *db;
    table_cursor firsts;
    table_cursor repeats;
    bool has_repeat;
    bool has_position;
    uint64_t positions; /* so far */
    stored_position position;
    uint64_t rows; /* of that position, so far */
    uint64_t records;
    bool holds_repeat; /* `found` points into the repeats' row */
    occurrence found;
    char clocks[CLOCKS_ROOM];
} index_walk;

/* A walk over ALL_HASHES checks its total at its end. Several that share the hashes among them give
 * the sum of their `positions` to index_set_check_total(). */
void walk_begin(index_walk *walk, index_reader *reader, hash_range range, unsigned flags);

/* NULL at the end and on failure. Each result lasts until the next call of its function. */
const stored_position *walk_next_position(index_walk *walk);
const occurrence *walk_next_occurrence(index_walk *walk);

/* Gives the last occurrence the line and label that its game holds for it, which costs a search. */
bool walk_complete_place(index_walk *walk);

/* In place of the current position's occurrences: what they add up to. */
void walk_summarize(index_walk *walk, position_summary *into);

/* How many records of a position have a row. */
static inline uint64_t listed_count(const catalog *contents, uint64_t count) {
    return catalog_caps_places(contents) ? MIN(count, contents->places) : count;
}

void walk_end(index_walk *walk);
