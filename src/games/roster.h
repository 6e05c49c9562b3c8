/* A list of games by their players and occasion, which finds those that do not contradict
 * another's. It is searched from its end. Where that grows costly it builds an index, so that a
 * million games with the same moves are not all compared with each other. */
#pragma once

#include "io/spill.h"
#include "record/player_names.h"

#define ROUND_PARTS 3

/* What a game may state of itself. Two games that state one of these differently are two games. */
typedef enum {
    FACT_MONTH,
    FACT_DAY,
    FACT_RESULT,
    FIRST_TELLING_FACT, /* few games share a value of these, so the index lists them */
    FACT_DATE = FIRST_TELLING_FACT,
    FACT_UTC_TIME,
    FACT_TIME,
    FACT_ID,
    FACT_SITE,
    FACT_LINK,
    FACTS
} fact;

/* When and where a game was played. Each member is 0 where it is unknown. */
typedef struct {
    uint32_t event;              /* a hash of its name; 0 also where the round is unknown */
    uint32_t round[ROUND_PARTS]; /* between its dots: even for a number, or a word's odd hash */
    uint32_t year;
    uint64_t facts[FACTS]; /* numbers or hashes */
} occasion;

typedef struct {
    span names[2]; /* as player_words() gives them */
    occasion when;
    uint64_t notes; /* as the game has them; they are only carried along */
    uint64_t place; /* in the roster, of a game that a search has found */
} pairing;

typedef struct {
    spill games;
    uint64_t last; /* where the last game starts */
    uint64_t count;
    uint64_t steps; /* taken without an index */
    spill table;    /* of the index's slots */
    spill postings;
    uint64_t slots;  /* 0 while there is no index */
    unsigned stated; /* a bit for each fact that a game has */
    buffer agreeing[2];
} roster;

roster roster_new(size_t memory, const char *folder, failure *error);
void roster_clear(roster *emptied);
void roster_free(roster *freed);

/* Marks where the next game will be added. */
static inline uint64_t roster_end(const roster *of) {
    return spill_size(&of->games);
}

void roster_add(roster *to, const pairing *players, uint64_t id);

/* Returns true to end the search. */
typedef bool roster_fn(void *context, uint64_t id, const pairing *game);

/* The games from the mark `first` on that are looked at. Those before the mark `first_equal` are
 * longer than the one that is asked about, and must also have a known player in common with it. */
typedef struct {
    uint64_t first;
    uint64_t first_equal;
} roster_range;

/* Visits the games that agree, some perhaps twice. True if it was ended. */
bool roster_search(roster *in, roster_range range, const pairing *players, roster_fn *visit,
                   void *context);

/* A listed game takes the facts that it lacks from its copy. Else a game without a date would be
 * the original of two games of different dates. */
void roster_join(roster *in, uint64_t place, const occasion *copy);
