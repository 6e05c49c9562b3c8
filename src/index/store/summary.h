/* What a position's occurrences add up to: its moves' totals and its highest rated games. A popular
 * position has them stored, so that a lookup need not read its rows. */
#pragma once

#include "index/store/catalog.h"
#include "index/store/values.h"
#include "scan/occurrence.h"

/* A position with this many rows is popular. */
#define POPULAR_ROWS 32
#define TOP_GAMES 10

typedef struct __attribute__((packed, may_alias)) {
    uint64_t move;
    uint64_t results[4]; /* games, by their game_result */
    uint64_t rated;
    uint64_t ratings; /* the sum of those */
} move_total;

typedef struct {
    int64_t id;
    uint32_t ply;
    uint32_t rating;
} top_game;

typedef struct {
    buffer moves; /* in their own order */
    size_t top_count;
    top_game top[TOP_GAMES];
    int64_t last_game;
    bool has_unlisted; /* so the rows alone do not give it */
} position_summary;

/* Under --places any position may have one, and then its rows alone understate the totals. */
static inline bool may_have_summary(const catalog *contents, uint64_t rows) {
    return catalog_caps_places(contents) || rows >= POPULAR_ROWS;
}

static inline uint64_t games_of(const move_total *total) {
    return total->results[0] + total->results[1] + total->results[2] + total->results[3];
}

/* True for a position on the main line of a stored game. The source is its id in the catalog. */
static inline bool is_in_stored_game(const catalog *contents, const occurrence *of) {
    return of->game && is_record(of) && !of->in_side_line &&
           catalog_source(contents, of->source)->stores_games;
}

static inline void summary_reset(position_summary *emptied) {
    emptied->moves.size = emptied->top_count = 0;
    emptied->last_game = 0;
    emptied->has_unlisted = false;
}

void summary_add_move(position_summary *to, const occurrence *added);

/* In the order of the rows. */
void summary_add(position_summary *to, const catalog *contents, const occurrence *added);

/* A placeholder for records without rows. It points into `of->moves`. */
static inline occurrence summary_as_unlisted(const position_summary *of, uint64_t records) {
    return (occurrence){.source = 1,
                        .line = records,
                        .label = buffer_span(&of->moves),
                        .kind = OCCURRENCE_UNLISTED};
}

/* Fills row `number`: 0 has the top games, and each later one a move. Returns how many values. */
size_t summary_row(const position_summary *of, int64_t id, size_t number,
                   sql_value values[VALUES_MAX]);

/* False where none is stored. */
bool summary_read(database *db, int64_t id, position_summary *into);

/* How many positions have one stored. */
uint64_t summary_count(database *db);

bool summary_store(database *db, int64_t id, const position_summary *of);
