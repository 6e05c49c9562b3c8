#include "dedup/strata.h"

#include "base/hash.h"

#include <stdlib.h>

/* The ids are hashes. */
stratum *strata_find(const stratum_table *all, uint64_t id) {
    size_t slot = id % all->size;
    while (all->slots[slot].offered && all->slots[slot].id != id)
        slot = (slot + 1) % all->size;
    return &all->slots[slot];
}

static bool grow(stratum_table *all, fendex_job *job) {
    stratum_table wider = {NULL, MAX(2 * all->size, 64), all->count};
    if (wider.size * sizeof(stratum) > job_budget(job, MOST_FOR_STRATA))
        return fail(&job->error, FENDEX_NO_MEMORY,
                    "--per has met over %zu values, and more need more --memory", all->count);
    if (!(wider.slots = allocate(wider.size, sizeof(stratum), &job->error)))
        return false;
    for (size_t i = 0; i < all->size; i++)
        if (all->slots[i].offered)
            *strata_find(&wider, all->slots[i].id) = all->slots[i];
    free(all->slots);
    *all = wider;
    return true;
}

bool strata_offer(stratum_table *all, uint64_t id, fendex_job *job) {
    if (2 * all->count >= all->size && !grow(all, job))
        return false;
    stratum *own = strata_find(all, id);
    own->id = id;
    all->count += !own->offered++;
    return true;
}

/* Selection sampling: a record's chance is the number still wanted over the number not yet decided.
 */
bool stratum_chooses(stratum *from, amount size, uint64_t random) {
    double asked = size.is_share ? size.value * (double)from->offered + 0.5 : size.value;
    uint64_t wanted = (uint64_t)MIN(asked, (double)from->offered);
    uint64_t left = from->offered - from->passed++;
    bool is_chosen = (uint64_t)((uint128)random * left >> 64) < wanted - from->chosen;
    from->chosen += is_chosen;
    return is_chosen;
}
