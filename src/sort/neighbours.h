/* Finds the boards that differ on few squares, without comparing all pairs. Two that differ on at
 * most N squares agree on one of any N + 1 sets of squares. So the boards are grouped by each set
 * in turn, and each group is split again by the squares that still vary in it. */
#pragma once

#include "base/buffer.h"

#define NEIGHBOUR_DISTANCE_MAX 4

/* Four bits for each square, one in each plane. */
typedef struct {
    uint64_t planes[4];
    uint64_t id;
} sketch;

static inline uint64_t sketches_differ(const sketch *a, const sketch *b) {
    return (a->planes[0] ^ b->planes[0]) | (a->planes[1] ^ b->planes[1]) |
           (a->planes[2] ^ b->planes[2]) | (a->planes[3] ^ b->planes[3]);
}

/* Returns false to end the search. */
typedef bool neighbour_fn(void *context, const sketch *a, const sketch *b);

/* Calls `found` once for each pair, and changes the boards' order. */
void find_neighbours(sketch *boards, size_t count, int distance, neighbour_fn *found,
                     void *context);
