/* The positions of an index that differ from a query's on only a few squares. One pass over the
 * index serves any number of queries. Two boards that differ on N squares agree on one of any N + 1
 * sets of squares, so each position is compared only with the queries that it agrees with on one.
 */
#pragma once

#include "index/query/index.h"
#include "sort/neighbours.h"

typedef struct {
    int64_t query; /* the hash of its key */
    int64_t id;
    uint64_t squares; /* that differ, on the position's own key */
} near_position;

/* Forgets the queries that have their answers, and then adds this key. */
void nearby_add(nearby *to, const key_rules *rules, span key);

/* Those of a key. Unless it has been added and searched for, that is done now. NULL on failure. */
const near_position *nearby_find(fendex_index *index, span key, size_t *count);
