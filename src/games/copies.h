/* Finds the copies of games by sorting. An entry's key is the game's line: its first position and
 * its moves. A game sorts right after those that continue it, and after its equals of higher rank.
 * So the only games that it can be a copy of are the ones just before it. */
#pragma once

#include "games/roster.h"
#include "sort/grouping.h"

/* With this many plies, a game may be a cut copy, and its tags need only not contradict. */
#define LONG_GAME 20

/* `room` is the worker's. Of equal lines, those that name their players come first, then the least
 * `rank`, and then the least `order`. A record that is no game counts as one without moves. */
void game_entry_add(grouping *groups, size_t worker, buffer *room, const record *game,
                    take_rule take, uint64_t rank, uint64_t order, span extra);

/* The rank under --take game: the most annotation first. */
static inline uint64_t rank_by_annotation(const record *game) {
    return ~(uint64_t)(game->game.whole ? game->game.whole->annotation : 0);
}

span game_entry_extra(const entry *of);

#define GAME_LISTS 3

/* One worker's way through sorted entries. It keeps lists of the games that it has passed. */
typedef struct {
    roster lists[GAME_LISTS];
    buffer line; /* of the current game */
    int64_t hash;
    pairing players;
    buffer forks;
    roster_range ranges[GAME_LISTS]; /* of the games that are or continue the current one */
    cache_gap gap;
} game_walk;

/* One for each of the job's threads, with that much memory together. NULL on failure. */
game_walk *game_walks_new(fendex_job *job, size_t memory, size_t lists_used);
void game_walks_free(game_walk *walks);

void game_walk_restart(game_walk *walk);

/* The entry must last for the calls below. */
void game_walk_step(game_walk *walk, const entry *next);

static inline void game_walk_list(game_walk *walk, size_t list, uint64_t id) {
    roster_add(&walk->lists[list], &walk->players, id);
}

/* Visits the listed games that the current one is a copy of. */
static inline bool game_walk_search(game_walk *walk, size_t list, roster_fn *visit, void *context) {
    return roster_search(&walk->lists[list], walk->ranges[list], &walk->players, visit, context);
}

typedef struct {
    size_t count;   /* how many were looked at; 0 where the current game is no copy */
    uint64_t id;    /* of the one that has its notes, or else of the first */
    uint64_t place; /* the same, in its list */
    bool has_notes; /* the current game has none, or just those of that one */
} original;

original game_walk_find(game_walk *walk, size_t list);

/* For a game that goes as the copy of `kept`. */
static inline void game_walk_join(game_walk *walk, size_t list, original kept) {
    roster_join(&walk->lists[list], kept.place, &walk->players.when);
}
