#include "job/budget.h"

/* Chunks, huge pages partly used, stacks and the like. */
#define MEMORY_PER_THREAD (6 * MIB)
#define MEMORY_FOR_PROGRAM (8 * MIB)

/* In thousandths: of what the program and its threads leave, or for a cap, of all. */
static const uint64_t SHARES[] = {
    [FOR_ONLY_PART] = 1000,

    [FOR_INDEX_DRAFT] = 850,         [FOR_MERGED_DRAFT] = 600,
    [FOR_DRAFTS_GAMES] = 150,

    [FOR_REPORT_DRAFT] = 660,        [FOR_REPORT_RANKING] = 333,
    [FOR_REPORT_PRINTING] = 500, /* the draft is gone by then */
    [FOR_GAMES_REPORT_PART] = 333,   [FOR_NEAR_DRAFT] = 333,
    [FOR_NEAR_PUZZLES] = 333,        [FOR_NEAR_REPORT_RANKING] = 250,
    [FOR_NEAR_PAIRS] = 166,          [FOR_NEAR_CANDIDATES] = 62,

    [FOR_SHUFFLE_BESIDE_KEYS] = 333, [FOR_BESIDE_INDEX] = 500,

    [MOST_FOR_NAMES] = 125,          [MOST_FOR_STRATA] = 125,
    [MOST_FOR_NEAR_SKETCHES] = 250,  [MOST_FOR_MARKS] = 250,
    [MOST_FOR_UNPACKING] = 63,
};

size_t share_of(uint64_t memory, uint64_t threads, memory_use use) {
    if (use < FIRST_CAP)
        memory -= MEMORY_FOR_PROGRAM + threads * MEMORY_PER_THREAD;
    return memory / 1000 * SHARES[use] + memory % 1000 * SHARES[use] / 1000;
}

uint64_t threads_within(uint64_t memory) {
    return memory / (2 * MEMORY_PER_THREAD);
}
