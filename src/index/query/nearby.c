#include "index/query/nearby.h"
#include "index/query/index.h"
#include "index/store/visit.h"

#include <stdlib.h>

#define SETS_MAX (NEIGHBOUR_DISTANCE_MAX + 1)
#define POSITIONS_A_RANGE 65536
#define RANGES_MAX 4096

/* One image of a query. */
typedef struct {
    sketch board; /* its id is the hash of the query's key */
    int turn;
    uint32_t earlier[SETS_MAX]; /* from 1: the query before it in its chain of each set */
} query_board;

typedef struct {
    fendex_index *index;
    query_board *queries;
    bitboard sets[SETS_MAX];
    uint32_t *chains;
    size_t chain_count;
    pthread_mutex_t lock;
} near_search;

void nearby_add(nearby *to, const key_rules *rules, span key) {
    board position;
    if (to->opening)
        nearby_free(to);
    if (!key_board(key, &position))
        return;
    const int images[] = {IMAGE_SAME, IMAGE_FLIP, IMAGE_MIRROR, IMAGE_FLIP | IMAGE_MIRROR};
    int allowed = (rules->symmetry & SYMMETRY_FLIP ? IMAGE_FLIP : 0) |
                  (rules->symmetry & SYMMETRY_MIRROR ? IMAGE_MIRROR : 0);
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        board turned = board_image(&position, images[i]);
        query_board added = {.board.id = (uint64_t)hash_of(key),
                             .turn = rules->ignore & IGNORE_TURN ? WHITE : turned.turn};
        board_planes(&turned, added.board.planes);
        if (!(images[i] & ~allowed))
            BUFFER_PUSH(&to->queries, &added);
    }
}

static ALWAYS_INLINE uint32_t *chain_of(const near_search *in, const sketch *of, int turn,
                                        size_t set) {
    bitboard own = in->sets[set];
    uint128 first =
        (uint128)((of->planes[0] & own) ^ XXH_PRIME64_1) * ((of->planes[1] & own) ^ XXH_PRIME64_2);
    uint128 second =
        (uint128)((of->planes[2] & own) ^ XXH_PRIME64_3) * ((of->planes[3] & own) ^ XXH_PRIME64_4);
    uint64_t hash = ((uint64_t)(first ^ second) + (uint64_t)((first ^ second) >> 64) + set * 2 +
                     (uint64_t)turn) *
                    XXH_PRIME64_5;
    return &in->chains[(uint128)hash * in->chain_count >> 64];
}

static void add_found(near_search *all, near_position found) {
    fendex_index *index = all->index;
    pthread_mutex_lock(&all->lock);
    BUFFER_PUSH(&index->near.found, &found);
    if (index->near.found.size > index->memory / 4)
        fail(index->error, FENDEX_NO_MEMORY,
             "--near has found more positions than --memory holds; ask for fewer at once, or give "
             "it more");
    pthread_mutex_unlock(&all->lock);
}

/* The kernel reads past a key, and would wait for a copy that was only just made. So they are
 * copied in runs. */
typedef struct {
    int64_t id;
    size_t size;
    char key[KEY_ROOM + BUFFER_SLACK];
} copied_key;

static ALWAYS_INLINE bool read_pieces(const kernel *simd, span key, board *position) {
    board_key packed;
    if (!simd->unpack_key)
        return key_board(key, position);
    if (!simd->key_from_text(key, &packed))
        return false;
    simd->unpack_key(&packed, position);
    position->turn = packed.state & STATE_BLACK_MOVES ? BLACK : WHITE;
    return true;
}

static ALWAYS_INLINE void compare_position(near_search *all, const copied_key *copy,
                                           const board *position) {
    size_t distance = all->index->near.distance;
    sketch own;
    board_planes(position, own.planes);
    for (size_t set = 0; set <= distance; set++) {
        for (uint32_t number = *chain_of(all, &own, position->turn, set); number;
             number = all->queries[number - 1].earlier[set]) {
            const query_board *query = &all->queries[number - 1];
            bitboard squares = sketches_differ(&own, &query->board);
            if ((size_t)count_squares(squares) <= distance && query->turn == position->turn &&
                (int64_t)query->board.id != hash_of((span){copy->key, copy->size}))
                add_found(all, (near_position){(int64_t)query->board.id, copy->id, squares});
        }
    }
}

CLONED static void search_range(void *context, size_t worker, size_t range, index_walk *walk) {
    (void)worker, (void)range;
    near_search *all = context;
    copied_key run[16] = {{0}};
    for (size_t count = COUNT_OF(run); count == COUNT_OF(run) && !failed(all->index->error);) {
        const stored_position *next;
        for (count = 0; count < COUNT_OF(run) && (next = walk_next_position(walk)); count++) {
            run[count].id = next->id;
            run[count].size = next->key.size;
            *span_copy(run[count].key, next->key) = '\0';
        }
        board position = {.ep = NO_SQUARE};
        for (const copied_key *each = run; each < run + count; each++)
            if (read_pieces(all->index->reading.simd, (span){each->key, each->size}, &position) ||
                database_damaged(walk->db, "a key is no position"))
                compare_position(all, each, &position);
    }
}

static int by_query(const void *one, const void *other) {
    return THREE_WAY(*(const int64_t *)one, *(const int64_t *)other);
}

static int by_position(const void *one, const void *other) {
    const near_position *a = one;
    const near_position *b = other;
    return a->query != b->query ? THREE_WAY(a->query, b->query)
           : a->id != b->id     ? THREE_WAY(a->id, b->id)
           : count_squares(a->squares) != count_squares(b->squares)
               ? count_squares(a->squares) - count_squares(b->squares)
               : THREE_WAY(a->squares, b->squares);
}

static int nearest_first(const void *one, const void *other) {
    const near_position *a = one;
    const near_position *b = other;
    int order = count_squares(a->squares) - count_squares(b->squares);
    return a->query != b->query || !order ? by_position(a, b) : order;
}

/* A position is found once for each set and image that it agrees with. */
static void sort_found(buffer *found) {
    size_t count = buffer_sort(found, sizeof(near_position), by_position);
    near_position *all = BUFFER_ITEMS(near_position, found);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || all[i].query != all[kept - 1].query || all[i].id != all[kept - 1].id)
            all[kept++] = all[i];
    found->size = kept * sizeof *all;
    buffer_sort(found, sizeof *all, nearest_first);
}

static int by_board_id(const void *one, const void *other) {
    return THREE_WAY(((const sketch *)one)->id, ((const sketch *)other)->id);
}

static bool search(fendex_index *index) {
    nearby *near = &index->near;
    size_t count = buffer_sort(&near->queries, sizeof(query_board), by_board_id);
    near_search all = {index, BUFFER_ITEMS(query_board, &near->queries),
                       .chain_count = 8 * count * SETS_MAX + 4 * KIB,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!buffer_ok(&near->queries, index->error) ||
        !(all.chains = allocate(all.chain_count, sizeof *all.chains, index->error)))
        return false;
    /* Along diagonals, so that each set has pieces from all over the board. */
    for (int square = 0; square < 64; square++)
        all.sets[(unsigned)(file_of(square) + rank_of(square)) % (near->distance + 1)] |=
            bit(square);
    for (uint32_t number = 0; number < count; number++) {
        query_board *each = &all.queries[number];
        for (size_t set = 0; set <= near->distance; set++) {
            uint32_t *chain = chain_of(&all, &each->board, each->turn, set);
            each->earlier[set] = *chain;
            *chain = number + 1;
        }
    }
    near->found.size = 0;
    index_visit_on(&index->set, index->threads,
                   MIN(index->set.contents.totals.positions / POSITIONS_A_RANGE + 1, RANGES_MAX),
                   search_range, &all);
    free(all.chains);
    sort_found(&near->found);
    near->opening =
        buffer_ok(&near->found, index->error) && !failed(index->error) ? index->openings : 0;
    return near->opening;
}

const near_position *nearby_find(fendex_index *index, span key, size_t *count) {
    static const near_position NONE;
    nearby *near = &index->near;
    int64_t hash = hash_of(key);
    *count = 0;
    if (!key.size)
        return &NONE;
    if (!near->opening ||
        !bsearch(&(sketch){.id = (uint64_t)hash}, buffer_span(&near->queries).data,
                 BUFFER_COUNT(query_board, &near->queries), sizeof(query_board), by_board_id))
        nearby_add(near, &index->reading.rules, key);
    if (near->opening != index->openings && !search(index))
        return NULL;
    const near_position *all = BUFFER_ITEMS(near_position, &near->found);
    const near_position *first =
        bsearch(&hash, buffer_span(&near->found).data, BUFFER_COUNT(near_position, &near->found),
                sizeof *first, by_query);
    if (!first)
        return &NONE;
    while (first > all && first[-1].query == hash)
        first--;
    while (first + *count < all + BUFFER_COUNT(near_position, &near->found) &&
           first[*count].query == hash)
        ++*count;
    return first;
}

fendex_status fendex_index_near(fendex_index *index, unsigned squares) {
    if (!index_enter(index))
        return index_status(index);
    if (squares > NEIGHBOUR_DISTANCE_MAX)
        fail(index->error, FENDEX_BAD_USAGE, "near takes up to %d squares", NEIGHBOUR_DISTANCE_MAX);
    else if (squares != index->near.distance)
        nearby_free(&index->near);
    index->near.distance = failed(index->error) ? 0 : squares;
    return index_leave(index);
}
