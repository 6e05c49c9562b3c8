/* Tells for most hashes that an index lacks them, without a search. Making it takes a pass over the
 * whole index, so that is done only once the searches have cost about as much. Threads share it. */
#pragma once

#include "index/query/index.h"

typedef struct {
    size_t memory; /* all else starts zeroed */
    _Atomic uint64_t asked;
    atomic_bool is_ready;
    uint64_t *words;
    size_t count;
} id_sieve;

/* `index` is the calling thread's, and held. */
bool id_sieve_may_have(id_sieve *sieve, fendex_index *index, int64_t hash);
void id_sieve_free(id_sieve *freed);
