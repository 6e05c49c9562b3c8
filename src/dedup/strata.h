/* --sample, one record at a time. Under --per it draws from each stratum on its own: from each
 * game, or from the records with one value of a term. */
#pragma once

#include "job/job.h"

typedef struct {
    uint64_t id;
    uint64_t offered; /* 0 in an empty slot */
    uint64_t passed;
    uint64_t chosen;
} stratum;

/* A hash table. It starts zeroed. */
typedef struct {
    stratum *slots;
    size_t size;
    size_t count;
} stratum_table;

/* Counts one more record of a stratum. */
bool strata_offer(stratum_table *all, uint64_t id, fendex_job *job);

/* For an id that was offered. */
stratum *strata_find(const stratum_table *all, uint64_t id);

/* Decides the stratum's next record by a uniform random number. */
bool stratum_chooses(stratum *from, amount size, uint64_t random);
