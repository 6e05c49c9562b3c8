/* Reading an index. A handle and its cursors belong to one thread at a time; threads can each have
 * their own. A handle holds a lock on the index only during a call and while a cursor is open. In
 * between it picks up an index that has grown or been replaced. */
#ifndef FENDEX_INDEX_H
#define FENDEX_INDEX_H

#include <fendex/job.h>
#include <fendex/position.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fendex_index fendex_index;

/* Opens an index file or a folder of shards. Unless memory has run out, `*index` is set even on
 * failure, for its error and to be closed. A failed call does not spoil later ones. */
FENDEX_API fendex_status fendex_index_connect(const char *path, fendex_index **index);

/* Close its cursors first. */
FENDEX_API void fendex_index_close(fendex_index *index);

/* Why the last call on the index or one of its cursors failed, or why its query was unreadable. */
FENDEX_API const char *fendex_index_error(const fendex_index *index);

/* A member of the index's summary, as of the last call; 0 for an unknown name. */
FENDEX_API uint64_t fendex_index_total(const fendex_index *index, const char *name);

/* Between these two, all calls see one state of the index, and spare the cost of locking. */
FENDEX_API fendex_status fendex_index_hold(fendex_index *index);
FENDEX_API void fendex_index_release(fendex_index *index);

typedef struct fendex_position {
    int64_t id;
    const char *key;
    uint64_t count;
} fendex_position;

/* How a spelling differs from a position's first. */
enum {
    FENDEX_DIFFERS_CLOCKS = 1 << 0,
    FENDEX_DIFFERS_EN_PASSANT = 1 << 1,
    FENDEX_DIFFERS_CASTLING = 1 << 2,
    FENDEX_DIFFERS_TURN = 1 << 3,
    FENDEX_DIFFERS_SYMMETRY = 1 << 4,
    FENDEX_DIFFERS_MOVES = 1 << 5,
    FENDEX_DIFFERS_NOTATION = 1 << 6
};

/* The name of the difference 1 << bit, or NULL past the last. */
FENDEX_API const char *fendex_difference_name(unsigned bit);

typedef struct fendex_spelling {
    fendex_text fen;
    uint64_t count;
    unsigned differs;
} fendex_spelling;

typedef struct fendex_place {
    const char *source;
    uint64_t line;
    fendex_text label; /* empty where there is none */
    uint64_t game;     /* from 1; 0 outside PGN */
    uint64_t ply;
    bool played; /* reached by playing moves */
} fendex_place;

typedef struct fendex_move {
    char uci[8];
    char san[8];
    uint64_t games, white, draws, black;
    uint64_t rating;       /* the mean of its rated games; 0 where there is none */
    fendex_text eco, name; /* of the position that it leads to; empty where there is none */
} fendex_move;

/* What a tag does not say is empty or 0. */
typedef struct fendex_game {
    int64_t id;
    uint64_t ply; /* at which it first reaches the position */
    uint64_t plies;
    const char *source;
    uint64_t line;
    fendex_text white, black, date, event;
    uint64_t white_elo, black_elo;
    const char *result; /* as in PGN */
} fendex_game;

/* `query` is a FEN in any spelling, moves from the start, or an id. On FENDEX_NOT_FOUND the
 * position has a count of 0, and its key unless the query was an id. FENDEX_UNREADABLE is for any
 * other query. The position lasts until the next lookup. */
FENDEX_API fendex_status fendex_index_lookup(fendex_index *index, const char *query, size_t size,
                                             const fendex_position **position);

/* The same query, answered with the line of JSON that `fendex lookup` prints, also where it misses
 * or is unreadable. At most `places` are listed. The text lasts until the next such call. */
FENDEX_API fendex_status fendex_index_answer(fendex_index *index, const char *query, size_t size,
                                             uint64_t places, fendex_text *json);

/* From now on, moves, games, places and answers count only the games for which an expression of
 * --where holds. NULL ends that, and so does a failure. An index in which no game has a term of it
 * refuses it. */
FENDEX_API fendex_status fendex_index_filter(fendex_index *index, const char *expression);

/* From now on, an answer also lists the positions that differ from its own on up to that many
 * squares, as --near does. That takes a pass over the index. 0 ends it. */
FENDEX_API fendex_status fendex_index_near(fendex_index *index, unsigned squares);

/* Both are empty where the position has no name, and last until the next such call. */
FENDEX_API fendex_status fendex_index_name(fendex_index *index, const fendex_position *position,
                                           fendex_text *eco, fendex_text *name);

/* ---- Cursors ----
 * `*cursor` is NULL on failure. Each `next` gives FENDEX_END after the last item, and an item lasts
 * until the next call. Any number of cursors may be open at once. */

typedef struct fendex_position_cursor fendex_position_cursor;
typedef struct fendex_place_cursor fendex_place_cursor;
typedef struct fendex_move_cursor fendex_move_cursor;
typedef struct fendex_game_cursor fendex_game_cursor;

/* Zero it and set `size` to its sizeof. Members that later versions add will default to zero. */
typedef struct fendex_position_query {
    size_t size;
    uint64_t min_count;
    uint64_t limit; /* 0 for all */
    bool by_count;  /* the most frequent first, and then by key; else by id */
    bool conflicts; /* only where fields or labels disagree; fails if the labels do not tell */
} fendex_position_query;

/* `query` may be NULL. */
FENDEX_API fendex_status fendex_positions_open(fendex_index *index,
                                               const fendex_position_query *query,
                                               fendex_position_cursor **cursor);
FENDEX_API fendex_status fendex_positions_next(fendex_position_cursor *cursor,
                                               const fendex_position **position);
FENDEX_API void fendex_positions_close(fendex_position_cursor *cursor);

/* Every place of a position, spelling by spelling in order of first occurrence. */
FENDEX_API fendex_status fendex_places_open(fendex_index *index, const fendex_position *position,
                                            fendex_place_cursor **cursor);
FENDEX_API fendex_status fendex_places_next(fendex_place_cursor *cursor,
                                            const fendex_spelling **spelling,
                                            const fendex_place **place);
FENDEX_API void fendex_places_close(fendex_place_cursor *cursor);

/* The moves played from a position, the most played first. */
FENDEX_API fendex_status fendex_moves_open(fendex_index *index, const fendex_position *position,
                                           fendex_move_cursor **cursor);
FENDEX_API fendex_status fendex_moves_next(fendex_move_cursor *cursor, const fendex_move **next);
FENDEX_API void fendex_moves_close(fendex_move_cursor *cursor);

/* The stored games that reach a position, the highest rated first. `limit` is 0 for all; up to 10,
 * the cost does not grow with the index. */
FENDEX_API fendex_status fendex_games_open(fendex_index *index, const fendex_position *position,
                                           uint64_t limit, fendex_game_cursor **cursor);
FENDEX_API fendex_status fendex_games_next(fendex_game_cursor *cursor, const fendex_game **next);
/* Of the game that was given last. */
FENDEX_API fendex_status fendex_games_pgn(fendex_game_cursor *cursor, fendex_text *pgn);
FENDEX_API void fendex_games_close(fendex_game_cursor *cursor);

#ifdef __cplusplus
}
#endif

#endif
