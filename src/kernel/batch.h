/* A batch is a chunk's records as two arrays with the same numbering: where each record lies, and
 * its key. A kernel fills it from tidy lines in one loop, and any other record is added singly.
 * Each later stage is then a loop over the arrays. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "chess/board_key.h"

/* What becomes of a record. `dedup` decides this; other commands leave it open. */
typedef enum {
    FATE_OPEN,
    FATE_KEEP,
    FATE_REMOVE, /* it goes to --removed */
    FATE_DROP,   /* it goes nowhere */
    FATE_HEADER  /* it goes to every output */
} fate;

enum {
    IS_HELD_OUT = 1,
    IS_MARKED_TO_SKIP = 2,
    IS_ALTERED = 4,
    HAS_COUNTED_FIELDS = 8,
    WAS_FLIPPED = 16 /* into its key, under NEEDS_VALUES; the sink takes this off */
};

typedef struct {
    uint32_t offset; /* of its bytes, in the batch's text */
    uint32_t size;
    uint8_t fate;
    uint8_t flags;
} batch_place;

typedef struct {
    int64_t hash;
    board_key key;
} batch_key;

/* For an index or a report. The spelling is the key less `cut` bytes, and then `tail`. */
typedef struct {
    size_t cut;
    span tail;
    span label;
} batch_spelling;

/* A row whose form has found its FEN and its label. */
typedef struct {
    span raw;
    span fen;
    span label;
    /* Under NEEDS_VALUES, as they are written: */
    int16_t score;
    int8_t result_sign;
    uint8_t movers; /* HAS_SCORE and HAS_RESULT, for those that are not White's */
} tidy_row;

/* What a sink needs of each row beside its key: nothing, a label that is a whole number, or a score
 * and a result. */
typedef enum { NEEDS_KEYS, NEEDS_RANKS, NEEDS_VALUES } row_needs;

typedef struct {
    span text; /* trimmed and without its quotes and guard; inner quotes are still doubled */
    bool quoted;
} csv_cell;

#define TIDY_CELLS_MAX 64

typedef struct {
    buffer places;
    buffer keys;
    buffer spellings; /* only of tidy lines, under `keeps_spellings` */
    const char *text;
    /* Index ids, index filters and holdouts are defined by the hash of a key's text. Where none of
     * them is involved, the board's bytes are hashed, and no text is needed. */
    bool hashes_text;
    bool keeps_spellings; /* only with `hashes_text` */
    row_needs needs;
    char separator; /* where the lines are rows that start with their FEN; else 0 */
    bool is_strict; /* so a tidy position must be plainly valid too */
    /* Of the tidy lines, since these were last taken away: */
    uint64_t ep_dropped;
    uint64_t castling_dropped;
} record_batch;

static inline size_t batch_count(const record_batch *of) {
    return BUFFER_COUNT(batch_place, &of->places);
}

static inline batch_place *batch_places(const record_batch *of) {
    return BUFFER_ITEMS(batch_place, &of->places);
}

static inline batch_key *batch_keys(const record_batch *of) {
    return BUFFER_ITEMS(batch_key, &of->keys);
}

static inline void batch_clear(record_batch *emptied) {
    buffer_reset(&emptied->places);
    buffer_reset(&emptied->keys);
    buffer_reset(&emptied->spellings);
}

static inline void batch_free(record_batch *freed) {
    BUFFERS_FREE(&freed->places, &freed->keys, &freed->spellings);
}

/* The rare long key is hashed by its start alone. */
static ALWAYS_INLINE int64_t board_key_hash(const board_key *key) {
    return hash_of((span){(const char *)key, SHORT_KEY_SIZE});
}
