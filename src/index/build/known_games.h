/* Finds the games of an append that the index already has a copy of (copies.h). Both sides are
 * compared as the index stores them. Of its games, only those are sorted whose first moves could be
 * those of a new one.
 *
 * Under --only-new any copy counts. Else it must name the same players or have the same id, and
 * bring no side lines; and where it is longer than the stored game, it takes that one's place. */
#pragma once

#include "forms/record_maker.h"
#include "games/copies.h"
#include "index/build/growth.h"
#include "index/store/games.h"

/* It starts zeroed, and then knows no game. */
typedef struct {
    fendex_job *job;
    const growth *grown;
    grouping games;
    struct known_worker *workers;
    _Atomic uint8_t *openings; /* a bit for the hash of each new game's first moves */
    size_t openings_size;
    game_walk *walks;
    buffer ids;     /* of the known games, in order, with their sources' numbers in the scan */
    buffer shorter; /* the ids of the stored games that a new one continues */
    atomic_bool has_met_games;
} known_games;

/* Call known_games_free() whatever the result. */
bool known_games_init(known_games *all, const growth *grown);

/* `row` is the new game's row, and `whole` has its moves. */
void known_games_add(known_games *all, size_t worker, int64_t id, const sql_value *row,
                     const whole_game *whole);

/* Fills `ids` with the new games of which the index has a copy. */
bool known_games_find(known_games *all, database *db);
/* Puts `ids` in order again after others were pushed. */
bool known_games_sort(known_games *all, failure *error);
bool known_games_has(const known_games *all, int64_t id);
void known_games_free(known_games *freed);
