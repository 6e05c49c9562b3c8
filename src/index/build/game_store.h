/* The games of a draft, as their rows. They wait in a spill file, in pieces that any worker can
 * read. Each later step is a pass over them: finding the copies, replaying, and writing their
 * table. */
#pragma once

#include "index/store/games.h"
#include "io/spill.h"
#include "job/worker_pool.h"

/* Where a game comes from. */
typedef enum { READ_WITH_POSITIONS, READ_FOR_REPLAY, HELD_GAME, HELD_COPY } game_arrival;

typedef struct __attribute__((packed, may_alias)) {
    int64_t id;     /* by its source's number in the draft */
    uint64_t order; /* of its first occurrence; the store gives that of a held game */
    uint32_t records;
    uint32_t size; /* of its row, which follows */
    uint8_t arrival;
} game_head;

typedef struct {
    fendex_job *job;
    pthread_mutex_t lock;
    spill file;
    buffer pieces;
    buffer tasks; /* the first piece of each, and then their end */
    _Atomic uint64_t count;
    struct store_worker *workers;
} game_store;

/* Call game_store_free() whatever the result. */
bool game_store_init(game_store *store, fendex_job *job);
void game_store_free(game_store *freed);

/* A worker adds games of one source, by rising ids, and then ends their piece. */
void game_store_add(game_store *to, size_t worker, game_head head, const sql_value *row);
void game_store_end_piece(game_store *to, size_t worker);

/* The game that it added last; NULL where its piece has ended since. */
game_head *game_store_last(const game_store *of, size_t worker);

/* Of the source with that number. */
uint64_t game_store_count(const game_store *of, uint64_t number);

/* Forgets those of the sources past a number. */
void game_store_drop_after(game_store *from, uint64_t number);

/* Orders the games as the index will have them. The two arrays go by a source's number, and give
 * its id, or 0 to leave it out, and the least order of its held games. */
bool game_store_sort(game_store *store, const uint64_t *source_ids, const uint64_t *first_orders);

static inline size_t game_store_tasks(const game_store *of) {
    return MAX(BUFFER_COUNT(size_t, &of->tasks), 1) - 1;
}

/* Goes through the games of one task. */
typedef struct {
    const game_store *store;
    size_t next_piece;
    size_t end_piece;
    buffer *room;
    span left;
    uint64_t first_order;
    game_head head;
    span record;
    sql_value row[GAME_COLUMNS];
} game_cursor;

game_cursor game_cursor_at(const game_store *store, size_t worker, size_t task);

/* Sets `head` and `record`. */
bool game_cursor_next(game_cursor *cursor);
const sql_value *game_cursor_row(game_cursor *cursor);
