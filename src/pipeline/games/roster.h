/* A list of games by their players and occasion, which finds those that do not contradict
 * another's. It is searched from its end. Where that grows costly it builds an index, so that a
 * million games with the same moves are not all compared with each other. */
#pragma once

#include "io/scratch.h"
#include "record/player_names.h"

#define ROUND_PARTS 3

/* When a game was played. Each member is 0 where it is unknown. */
typedef struct {
    uint32_t event;              /* a hash of its name; 0 also where the round is unknown */
    uint32_t round[ROUND_PARTS]; /* between its dots: even for a number, or a word's odd hash */
    uint32_t year;
} occasion;

typedef struct {
    span names[2]; /* as player_words() gives them */
    occasion when;
    uint32_t annotation; /* in bytes; it is only carried along */
} pairing;

typedef struct {
    scratch games;
    uint64_t last; /* where the last game starts */
    uint64_t count;
    uint64_t steps; /* taken without an index */
    scratch index;
    uint64_t slots; /* 0 while there is no index */
    buffer agreeing[2];
} roster;

roster roster_new(size_t memory, const char *folder, failure *error);
void roster_clear(roster *emptied);
void roster_free(roster *freed);

/* Marks where the next game will be added. */
static inline uint64_t roster_end(const roster *of) {
    return of->games.size;
}

void roster_add(roster *to, const pairing *players, uint64_t id);

/* Returns true to end the search. */
typedef bool roster_fn(void *context, uint64_t id, const pairing *game);

/* Visits the games from the mark `first` on that agree, some perhaps twice. True if it was ended.
 */
bool roster_search(roster *in, uint64_t first, const pairing *players, roster_fn *visit,
                   void *context);
