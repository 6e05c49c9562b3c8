#include "index/query/id_sieve.h"

/* A search costs as much as so many positions of the pass. */
#define POSITIONS_A_SEARCH 200
#define POSITIONS_A_WORD 4

static uint64_t bits_of(int64_t id) {
    return (uint64_t)1 << (id & 63) | (uint64_t)1 << (id >> 6 & 63) |
           (uint64_t)1 << (id >> 12 & 63);
}

/* A key whose hash was taken has a later id, but then that hash is some position's id too. */
static void make(id_sieve *sieve, fendex_index *index) {
    sieve->count = MIN(index->set.contents.totals.positions / POSITIONS_A_WORD,
                       sieve->memory / sizeof(uint64_t)) +
                   1;
    if (!(sieve->words = pages_map(sieve->count * sizeof(uint64_t)))) {
        fail_memory(index->error);
        return;
    }
    index_walk walk;
    walk_begin(&walk, &index->set.reader, ALL_HASHES, 0);
    for (const stored_position *next; (next = walk_next_position(&walk));)
        sieve->words[hash_part(next->id, sieve->count)] |= bits_of(next->id);
    walk_end(&walk);
    sieve->is_ready = !failed(index->error);
}

bool id_sieve_may_have(id_sieve *sieve, fendex_index *index, int64_t hash) {
    if (sieve->is_ready)
        return !(bits_of(hash) & ~sieve->words[hash_part(hash, sieve->count)]);
    if (sieve->asked++ == index->set.contents.totals.positions / POSITIONS_A_SEARCH)
        make(sieve, index);
    return true;
}

void id_sieve_free(id_sieve *freed) {
    pages_unmap(freed->words, freed->count * sizeof(uint64_t));
}
