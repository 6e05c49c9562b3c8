/* query/ answers questions to an index, and never changes it. An open index holds the working
 * memory of its queries, so one thread uses it at a time.
 *
 * A lookup finds one position (lookup.c). A cursor then gives its places, its moves or its games
 * one by one, within that memory. A place is an occurrence as users see it: a source, a line or
 * a game, and a label. A filter is a --where expression that all of these apply to the stored
 * games (game_filter.h). */
#pragma once

#include "index/query/game_filter.h"
#include "index/query/place_list.h"
#include "index/store/walk.h"

/* The state of nearby.h. It starts zeroed. */
typedef struct {
    unsigned distance; /* 0 while nothing is asked for */
    buffer queries;
    buffer found;     /* by their queries, the nearest first */
    uint64_t opening; /* of the index, when these were found; 0 before that */
} nearby;

static inline void nearby_free(nearby *freed) {
    BUFFERS_FREE(&freed->queries, &freed->found);
    freed->opening = 0;
}

struct fendex_index {
    failure *error; /* `own_error`, or a job's */
    failure own_error;
    char *path;
    char *tmp;
    size_t memory;
    size_t threads; /* for a pass over its games */
    index_set set;
    int asked_image; /* the symmetry that takes `asked` to its key */
    bool is_open;
    bool adds_chess960; /* to the index's own key options */
    uint64_t openings;  /* it grows whenever the index is found changed */
    size_t holds;
    read_options reading;
    reader queries;
    buffer query_text;
    fendex_problem unreadable; /* of the last lookup */
    char unreadable_message[sizeof((problem *)0)->message];
    board asked;       /* the last lookup's position, in its own orientation */
    board asked_start; /* these two led to it, where the query had moves from a start */
    buffer asked_moves;
    buffer address_text;
    ranked_position found;
    fendex_position position;
    game_filter filter;
    nearby near;
    bool takes_start;     /* of a query that is a game */
    bool lists_all_games; /* of a position, also where it was thinned */
    bool walks_replay;    /* the current walk reads the filter's, through these: */
    spill_cursor replay;
    occurrence replayed;
    position_summary summary;
    uint64_t matching_games; /* of the summarized position, under a filter */
    bool is_summary_of_rows; /* so the index has that position */
    char summarized_key[FENDEX_KEY_CAPACITY];
    buffer name_text;
    printer answer;
    fendex_place_cursor *spare_places; /* a closed one, whose memory the next can use */
};

/* An index that is not open yet. `error` is NULL for errors of each call. NULL when out of memory.
 */
fendex_index *index_new(const char *path, const char *tmp, size_t memory, size_t threads,
                        failure *error);

/* Starts a public call: forgets the last call's error, and holds the index. Unless it fails, call
 * fendex_index_release(). */
bool index_enter(fendex_index *index);

static inline fendex_status index_status(const fendex_index *index) {
    return failure_status(index->error);
}

/* Releases it, and returns the call's status. */
fendex_status index_leave(fendex_index *index);

/* The first member of a cursor that reads the index step by step, and holds it meanwhile. */
typedef struct {
    fendex_index *index;
    fendex_status status; /* one that has failed keeps it */
    uint64_t left;        /* how many more it may give */
    sorter ranked;        /* for its own use */
} cursor_head;

/* Enters the index, and allocates the whole cursor. The limit 0 means all. NULL on failure. */
void *cursor_open(fendex_index *index, size_t size, uint64_t limit);

/* Starts a call on a cursor. False where that has failed or ended. */
bool cursor_enter(const cursor_head *cursor);

/* Ends a step, and returns the new status. A cursor that has nothing has failed or is at its end.
 */
fendex_status cursor_end_step(cursor_head *cursor, bool has_next);

/* Also releases the index. */
void cursor_close(cursor_head *cursor);

/* Sets `unreadable`. */
void index_refuse_query(fendex_index *index, problem_code code, uint64_t column,
                        const char *message);

/* The count is 0 where the index has no such id. */
bool index_find_id(fendex_index *index, int64_t id, ranked_position *found);

/* A reader with the index's key options. */
reader *index_queries(fendex_index *index);

/* The next of a position's occurrences that the filter lets through. */
const occurrence *index_next_occurrence(fendex_index *index, index_walk *walk);

/* Starts a walk over the occurrences of one position. False where there are none. Under a filter,
 * or where it `needs_all`, it also has those of stored games that thinning has left out. */
bool index_walk_position(fendex_index *index, const fendex_position *position, bool needs_all,
                         index_walk *walk);

/* Whether a thinned index may lack some of a position's rows. */
bool index_lacks_rows(fendex_index *index, const fendex_position *position);

void place_cursor_free(fendex_place_cursor *freed);

/* A position's move totals and top games, until the next call. NULL on failure. */
const position_summary *index_summary(fendex_index *index, const fendex_position *position);

/* The same, but NULL also where the index lacks the key. */
const position_summary *index_summary_of_key(fendex_index *index, span key);

/* A move of a key, for the board that `image` takes to that key. A key that ignores a field may not
 * allow the move, and then its SAN is its UCI. */
fendex_move move_turned(fendex_move of, board position, int image);

/* Appends a fendex_move for each, turned so, without names and the most played first. */
bool summary_append_moves(const position_summary *summary, const board *turned, int image,
                          buffer *to, failure *error);
bool index_has_names(fendex_index *index);

/* As fendex_index_filter(), which also refuses a term that no stored game has. */
fendex_status index_apply_filter(fendex_index *index, const char *expression, bool needs_terms);

/* As where_check_usage(), for the games that the filter has seen. */
static inline bool index_check_terms(const fendex_index *index, failure *unmet) {
    return !index->filter.is_on ||
           where_check_usage(index->filter.expression, &index->filter.player.terms, index->path,
                             span_of(""), unmet);
}

/* Appends a key's ECO code and name, each with a terminator. */
bool index_append_name(fendex_index *index, span key, buffer *to);

/* The same as two texts, until the next call. A failure leaves both as they were. */
bool index_find_name(fendex_index *index, span key, span *eco, span *name);

/* The cursor over a position's places, as the library's own reports see it. */
struct fendex_place_cursor {
    cursor_head head;
    place_list list;
};

/* Reads only the first `limit` of them. */
fendex_status places_open(fendex_index *index, const fendex_position *position, uint64_t limit,
                          fendex_place_cursor **cursor);
