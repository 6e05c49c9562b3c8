/* How a job divides --memory. Each part of a command asks here for its share, and spills to disk
 * whatever does not fit into it. A part may pass pieces of its share on to its own helpers. */
#pragma once

#include "base/span.h"

#define MEMORY_FLOOR (32 * MIB)

/* The shares of one paragraph are in use at about the same time. */
typedef enum {
    FOR_ONLY_PART, /* of a command that has just one large structure */

    FOR_INDEX_DRAFT,
    FOR_MERGED_DRAFT, /* in its place, which leaves room for the inputs' connections */
    FOR_DRAFTS_GAMES, /* first to find the copies, and then the rare positions */

    FOR_REPORT_DRAFT,
    FOR_REPORT_RANKING,

    FOR_GAMES_REPORT_PART, /* each of the draft, the copies of games, and the walk that finds them
                            */

    FOR_NEAR_DRAFT,
    FOR_NEAR_PUZZLES,
    FOR_NEAR_REPORT_RANKING,

    FOR_NEAR_PAIRS,
    FOR_NEAR_CANDIDATES,

    FOR_REPORT_PRINTING,

    FOR_SHUFFLE_BESIDE_KEYS, /* the keys get the rest */

    FOR_BESIDE_INDEX, /* what `export`, `verify` and `compare` build while an index is open */

    /* From here on, caps on parts that cannot spill. They are shares of all of --memory. */
    FIRST_CAP,
    MOST_FOR_NAMES = FIRST_CAP,
    MOST_FOR_STRATA,
    MOST_FOR_NEAR_SKETCHES,
    MOST_FOR_MARKS,
    MOST_FOR_UNPACKING
} memory_use;

size_t share_of(uint64_t memory, uint64_t threads, memory_use use);

/* The most threads whose own buffers leave half of `memory` for the work. */
uint64_t threads_within(uint64_t memory);
