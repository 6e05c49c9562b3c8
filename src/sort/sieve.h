/* Two bit sets, "met" and "met again", which tell most hashes that come only once from those that
 * may repeat. It never fails one that does repeat. Any number of threads may add to it. */
#pragma once

#include "base/arena.h"
#include "base/failure.h"
#include "base/hash.h"

typedef struct {
    _Atomic uint64_t met;
    _Atomic uint64_t again;
} sieve_cell;

typedef struct {
    sieve_cell *cells;
    size_t count;
} sieve;

/* With a byte for each hash, about one in forty of the lone ones gets through. */
static inline bool sieve_init(sieve *made, size_t bytes, failure *error) {
    made->count = bytes / sizeof(sieve_cell) + 1;
    return (made->cells = pages_map(made->count * sizeof(sieve_cell))) || fail_memory(error);
}

static inline void sieve_free(sieve *freed) {
    pages_unmap(freed->cells, freed->count * sizeof(sieve_cell));
    *freed = (sieve){0};
}

static inline sieve_cell *sieve_cell_of(const sieve *in, uint64_t hash) {
    return &in->cells[(size_t)((uint128)hash * in->count >> 64)];
}

static inline uint64_t sieve_bits(uint64_t hash) {
    return (uint64_t)1 << (hash & 63) | (uint64_t)1 << (hash >> 6 & 63) |
           (uint64_t)1 << (hash >> 12 & 63);
}

static inline bool sieve_may_repeat(const sieve *in, uint64_t hash) {
    return !(sieve_bits(hash) &
             ~atomic_load_explicit(&sieve_cell_of(in, hash)->again, memory_order_relaxed));
}

static inline void sieve_add(sieve *to, uint64_t hash) {
    sieve_cell *cell = sieve_cell_of(to, hash);
    uint64_t bits = sieve_bits(hash);
    if (!sieve_may_repeat(to, hash) &&
        !(bits & ~atomic_fetch_or_explicit(&cell->met, bits, memory_order_relaxed)))
        atomic_fetch_or_explicit(&cell->again, bits, memory_order_relaxed);
}
